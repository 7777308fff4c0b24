"""What can be told of a test that has failed: the two sides of its assertion, or its words."""

import contextlib
import re
import traceback
import unittest.case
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
_CONSTANTS = {"True": True, "False": False, "IsNone": None}


def explained(error: BaseException, compared: Comparison | None, side: TestsSide) -> dict[str, Any]:
    """Fields of a `Report`. `compared` is the last comparison that failed in an `assert`."""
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
    if asserting:
        compared, advice = _of_unittest(asserting), asserting.f_locals.get("msg")
    else:
        advice = re.split(r"(?m)^assert ", words)[0].strip() if compared else None
    if not compared:
        return found | {"words": words}
    return found | _sides(compared, side) | {"words": _text(str, advice) if advice else ""}


def _of_unittest(frame: Any) -> Comparison | None:
    kind, code = frame.f_code.co_name.removeprefix("assert"), frame.f_code
    values = [frame.f_locals.get(name) for name in code.co_varnames[1:3]]
    if kind in _CONSTANTS:
        return "==", values[0], _CONSTANTS[kind]
    return (_SIGNS[kind], values[0], values[1]) if kind in _SIGNS else None


def _sides(compared: Comparison, side: TestsSide) -> dict[str, Any]:
    """The student's comes first, if it is seen which one that is."""
    sign, left, right = compared
    result, printed = side.transcript.result, side.transcript.printed
    source = ""
    if sign in ("==", "is", "≈"):
        if (left is result) != (right is result):
            source, (left, right) = "answer", (left, right) if left is result else (right, left)
        elif printed and type(left) is type(right) is str and printed in (left, right):
            source, (left, right) = "output", (left, right) if left == printed else (right, left)
    return {"sign": sign, "left": _side(left), "right": _side(right), "left_is": source}


def _side(value: Any) -> dict[str, str]:
    encoded = encode(value, _MAX_SIDE_CHARS)
    return {"encoded": encoded} if is_plain(encoded) else {"text": _text(repr, value)}


def _text(write: Any, value: Any) -> str:
    with contextlib.suppress(BaseException):  # it may be the student's own `__repr__`
        return str(write(value))[:_SHOWN_CHARS]
    return f"<{type(value).__name__}>"
