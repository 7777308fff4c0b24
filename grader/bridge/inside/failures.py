"""What can be told of a test that has failed: the two sides of its assertion, or its words."""

import contextlib
import dis
import re
import traceback
import unittest.case
from types import CodeType
from typing import Any

from grader.bridge.inside.tests_side import TestsSide
from grader.sandbox.protocol import is_untrusted_file
from grader.sandbox.values import encode, is_plain

Comparison = tuple[str, Any, Any]
_MAX_SIDE_CHARS = 100_000
_SHOWN_CHARS = 1000
_SIGNS = {
    "Equal": "==",
    "NotEqual": "!=",
    "Is": "is",
    "IsNot": "is not",
    "In": "in",
    "NotIn": "not in",
    "Less": "<",
    "LessEqual": "<=",
    "Greater": ">",
    "GreaterEqual": ">=",
    "AlmostEqual": "≈",
    **{f"{kind}Equal": "==" for kind in ("List", "Tuple", "Dict", "Set", "Sequence", "MultiLine")},
}
_ARRAY_TESTING = ("numpy.testing", "pandas._testing")
_CONSTANTS = {"True": True, "False": False, "IsNone": None}


def explained(error: BaseException, compared: Comparison | None, side: TestsSide) -> dict[str, Any]:
    """Fields of a `TestReport`. `compared` is the last comparison that failed in an `assert`."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    places = [
        f"{frame.f_code.co_filename}, line {line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_untrusted_file(frame.f_code.co_filename)
    ]
    found: dict[str, Any] = {"place": places[-1] if places else ""}
    if id(error) in side.raised:
        return found | {"raised": side.raised[id(error)][1][:_MAX_SIDE_CHARS]}
    words = _text(str, error)
    if not isinstance(error, AssertionError):
        is_verdict = type(error).__name__ == "Failed"  # as when `raises` saw nothing
        return found | {"words": words if is_verdict else f"{type(error).__name__}: {words}"}
    in_unittest = [frame for frame in frames if frame.f_globals is vars(unittest.case)]
    asserting = next((f for f in in_unittest if f.f_code.co_name.startswith("assert")), None)
    if of_arrays := next(filter(_asserts_on_arrays, frames), None):
        left, right = (of_arrays.f_locals.get(name) for name in of_arrays.f_code.co_varnames[:2])
        # Its first words say how they differ, and the rest lists the two sides.
        compared, advice = ("≈", left, right), words.strip().partition("\n\n")[0]
    elif asserting:
        compared, advice = _of_unittest(asserting), asserting.f_locals.get("msg", "")
        if not compared:
            return found | {"words": words}
        # By now `assertTrue` has put its own words before the author's.
        advice = re.sub(r"(?s)^.*? is not (true|false)( : |$)", "", _text(str, advice or ""))
    else:
        advice, claim = [*re.split(r"(?m)^assert ", words, maxsplit=1), ""][:2]
        if not compared:
            claim = claim.partition("\n")[0]
            return found | {"words": advice.strip(), "claim": "" if claim == "False" else claim}
    own_frames = [frame for frame in frames if is_untrusted_file(frame.f_code.co_filename)]
    literals = _literals(own_frames[-1].f_code) if own_frames else ()
    return found | _sides(compared, side, literals) | {"words": advice.strip()}


def _literals(code: CodeType) -> tuple[Any, ...]:
    """From Python 3.14 on, a small integer is part of its instruction, and no constant."""
    small = (each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_SMALL_INT")
    return (*code.co_consts, *small)


def _asserts_on_arrays(frame: Any) -> bool:
    is_of_package = frame.f_globals.get("__name__", "").startswith(_ARRAY_TESTING)
    return is_of_package and bool(re.fullmatch(r"assert_.*(equal|close)", frame.f_code.co_name))


def _of_unittest(frame: Any) -> Comparison | None:
    kind, code = frame.f_code.co_name.removeprefix("assert"), frame.f_code
    values = [frame.f_locals.get(name) for name in code.co_varnames[1:3]]
    if kind in _CONSTANTS:
        return "==", values[0], _CONSTANTS[kind]
    return (_SIGNS[kind], values[0], values[1]) if kind in _SIGNS else None


def _sides(compared: Comparison, side: TestsSide, literals: tuple[Any, ...]) -> dict[str, Any]:
    """The student's comes first, if it is seen which one that is."""
    sign, left, right = compared
    result, printed = side.transcript.result, side.transcript.printed

    def is_written_out(value: Any) -> bool:
        return any(value is literal for literal in (*literals, None, True, False))

    source = ""
    if sign in ("==", "≈") or (sign == "is" and is_written_out(right)):
        if (left is result) != (right is result):
            ours, theirs = (left, right) if left is result else (right, left)
            # There is only one 3, so the test's own may be the last answer by chance.
            if is_written_out(theirs) or not any(ours is literal for literal in literals):
                source, left, right = "answer", ours, theirs
        elif printed and type(left) is type(right) is str and printed in (left, right):
            source, (left, right) = "output", (left, right) if left == printed else (right, left)
    if not source and type(left) is type(right) is bool:  # which would tell nobody anything
        return {}
    sides = [_side(left), _side(right)]
    for index, value in enumerate((left, right)):
        # Which object it is shows in its variable, where its `repr` does not tell.
        is_anonymous = sign.startswith("is") or sides[index].get("text", "").endswith(" object>")
        if is_anonymous and (variable := side.transcript.variable_of(value)):
            sides[index] = {"text": variable}
    return {"sign": sign, "left": sides[0], "right": sides[1], "left_is": source}


def _side(value: Any) -> dict[str, str]:
    encoded = encode(value, _MAX_SIDE_CHARS)
    return {"encoded": encoded} if is_plain(encoded) else {"text": _text(repr, value)}


def _text(write: Any, value: Any) -> str:
    with contextlib.suppress(BaseException):  # it may be the student's own `__repr__`
        return str(write(value))[:_SHOWN_CHARS]
    return f"<{type(value).__name__}>"
