"""The parts of a case that a sentence can be about: arguments, or values that a program reads."""

import keyword
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from grader.exercises.suite import Case
from grader.sandbox.scripts import Script
from grader.sandbox.values import decode

STEPS = "steps"  # of a class's script: the name of each member that it uses, in order
_MAX_LINES, _MAX_WORDS = 4, 4
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,30}")


class Input(NamedTuple):
    label: str  # a parameter's name, or "@" with a key of [input] in the catalogue and its numbers
    code: str  # an expression in the parameters, in `stdin` or in `steps`
    values: list[Any]  # one for each case


def inputs_of(cases: Sequence[Case], parameters: Sequence[str]) -> list[Input]:
    decoded = [decode(case.arguments) for case in cases]
    scripts = [Script.from_data(each) for each in decoded if isinstance(each, dict)]
    if scripts and scripts[0].is_program:
        return list(_of_program([script.stdin for script in scripts]))
    if not all(script.is_one_call for script in scripts):
        used = list(map(_members_used, scripts))
        return [Input(STEPS, STEPS, used)] if len(scripts) == len(cases) else []
    given = [_by_name(each, parameters) for each in decoded]
    return [
        Input(name, name, [each[name] for each in given])
        for name in parameters
        if name.isidentifier() and not keyword.iskeyword(name) and all(name in g for g in given)
    ]


def holds_for(test: str, case: Case, parameters: Sequence[str]) -> bool:
    """`test` is a trait's, and so is made of our own templates."""
    decoded = decode(case.arguments)
    script = Script.from_data(decoded) if case.is_script else None
    names: dict[str, Any] = {}
    if script and script.is_program:
        names = {"stdin": script.text}
    elif script:
        names = {STEPS: _members_used(script)}
    if not script or script.is_one_call:
        names |= _by_name(decoded, parameters)
    try:
        return bool(eval(test, names))
    except (TypeError, ValueError, LookupError, ArithmeticError, NameError, AttributeError):
        return False


def _members_used(script: Script) -> list[str]:
    return [step.member for step in script.steps if step.member]


def _by_name(case: Any, parameters: Sequence[str]) -> dict[str, Any]:
    if isinstance(case, tuple):
        return dict(zip(parameters, case, strict=False))
    [step] = Script.from_data(case).steps
    return dict(zip(parameters, step.arguments, strict=False)) | dict(step.keywords)


def _of_program(inputs: list[tuple[str, ...]]) -> Iterator[Input]:
    counts = set(map(len, inputs))
    for index in range(min(*counts, _MAX_LINES)):
        lines, code = [each[index] for each in inputs], f"stdin.splitlines()[{index}]"
        yield from _of_line(index + 1, counts == {1}, lines, code)
    if len(counts) > 1:
        yield Input("@lines", "stdin.splitlines()", [list(each) for each in inputs])


def _of_line(number: int, is_only: bool, lines: list[str], code: str) -> Iterator[Input]:
    words = [line.split() for line in lines]
    sizes = set(map(len, words))
    are_numbers = all(_WHOLE_NUMBER.fullmatch(word) for own in words for word in own)
    place = "" if is_only else f"_on {number}"
    if are_numbers and sizes == {1}:
        yield Input(f"@number{place}", f"int({code})", [int(own[0]) for own in words])
    elif are_numbers and len(sizes) == 1 and max(sizes) <= _MAX_WORDS:
        for index in range(max(sizes)):
            values = [int(own[index]) for own in words]
            label = f"@nth_number{place or ' 1'} {index + 1}"
            yield Input(label, f"int({code}.split()[{index}])", values)
    elif are_numbers:
        numbers = [list(map(int, own)) for own in words]
        yield Input(f"@numbers{place}", f"list(map(int, {code}.split()))", numbers)
    else:
        yield Input(f"@text{place}", code, lines)
