"""Compares what a script was seen to do with what it should do, step by step."""

from typing import Any, NamedTuple

from grader.exercises.rules import FunctionRules, ProgramRules
from grader.judging.comparing import same
from grader.judging.faults import Fault
from grader.judging.outputs import text_difference
from grader.sandbox.scripts import Script, Seen
from grader.sandbox.values import Opaque, Raised

_UNREADABLE = Seen(Opaque("object"))
# In place of files that were too large to carry.
TOO_MUCH_WRITTEN: dict[str, str | bytes | None] = {"…": ""}


class StepFault(NamedTuple):
    step: int  # from 0
    fault: Fault


def read_trace(answer: Any) -> list[Seen]:
    """Whatever a child gave, as at least one step whose fields have their types."""
    if not isinstance(answer, list) or not answer:
        return [Seen(answer) if isinstance(answer, Raised) else _UNREADABLE]
    return [_read_step(each) for each in answer]


def _read_step(fields: Any) -> Seen:
    match fields:
        case (outcome, str(printed), arguments, written) if isinstance(fields, tuple):
            if not isinstance(arguments, tuple | None):
                arguments = ()
            if written is not None and not _are_files(written):
                written = TOO_MUCH_WRITTEN
            return Seen(outcome, printed, arguments, written)
    return _UNREADABLE


def _are_files(written: Any) -> bool:
    return isinstance(written, dict) and all(
        isinstance(name, str) and isinstance(content, str | bytes | None)
        for name, content in written.items()
    )


def step_of(trace: list[Seen], index: int) -> Seen:
    return trace[index] if index < len(trace) else _UNREADABLE


def first_fault(
    script: Script,
    expected: list[Seen],
    got: list[Seen],
    rules: FunctionRules,
    checked: bool = False,
) -> StepFault | None:
    """If it is `checked`, what the author's checker is given is left to that."""
    for index, wanted in enumerate(expected):
        if fault := _fault(script, wanted, step_of(got, index), rules, checked):
            return StepFault(index, fault)
    return StepFault(len(expected) - 1, Fault.ANSWER) if len(got) > len(expected) else None


def _fault(
    script: Script, expected: Seen, got: Seen, rules: FunctionRules, checked: bool
) -> Fault | None:
    is_same = same(expected.outcome, got.outcome, rules.tolerance)
    is_value = not any(isinstance(each.outcome, Raised | Opaque) for each in (expected, got))
    if not is_same and not is_value:
        return Fault.ANSWER
    is_output_checked = checked and script.is_program
    if not (checked and script.is_one_call) and not same(
        expected.arguments, got.arguments, rules.tolerance
    ):
        return Fault.ARGUMENTS
    if not (is_same or checked or script.is_program):
        return Fault.ANSWER
    if not is_output_checked and text_difference(expected.printed, got.printed, rules):
        return Fault.OUTPUT
    if wrong_file(script, expected, got, rules) is not None:
        return Fault.FILE
    if not is_same and isinstance(rules, ProgramRules) and rules.exit_code == "compared":
        return Fault.EXIT
    return None


def content_after(script: Script, seen: Seen, name: str) -> str | bytes | None:
    """None if there is no such file or, in a longer script, if this step has left it alone."""
    before = script.files.get(name) if len(script.steps) == 1 else None
    return (seen.written or {}).get(name, before)


def wrong_file(script: Script, expected: Seen, got: Seen, rules: FunctionRules) -> str | None:
    wanted, written = expected.written or {}, got.written or {}
    for name in [*wanted, *(name for name in written if name not in wanted)]:
        one, other = content_after(script, expected, name), content_after(script, got, name)
        if isinstance(one, str) and isinstance(other, str):
            if text_difference(one, other, rules):
                return name
        elif one != other or (name in wanted) != (name in written):
            return name
    return None
