"""The failing case that teaches most, and a passing one to put beside it."""

from itertools import islice
from typing import Any

from grader.exercises.display import show, show_call
from grader.exercises.rules import Kind
from grader.judging.counterexample import Failure, confirm, failure_at
from grader.judging.differences import shared_length
from grader.judging.function_run import Subject
from grader.judging.marking import Marks
from grader.judging.traces import read_trace
from grader.judging.verdict import NearCase
from grader.sandbox.scripts import Script
from grader.sandbox.values import Raised, decode
from grader.text import printable

_CASES_TRIED = 150
_MAX_CHARS = 120
_LEAST_PASSING = 5
_MAX_CHANGED_CHARS = 6


def more_telling(subject: Subject, shown: Failure, marks: Marks) -> Failure:
    """Zero is a special case of nearly everything, so `leap_year(2000)` says more than `(0)`.

    Another failure is taken only if it goes wrong in just the same way. An example comes first.
    """
    if shown.script or shown.stop or not shown.alone:
        return shown
    arguments = decode(shown.case.arguments)
    if not arguments or set(map(type, arguments)) - {int, float} or all(arguments):
        return shown
    examples = (index for index in subject.task.examples if index in marks.faults)
    candidates = [*examples, *islice(marks.faults, _CASES_TRIED)]
    for index in candidates:
        other = failure_at(marks, index)
        is_alike = (other.fault, other.answer, other.case.expected) == (
            shown.fault,
            shown.answer,
            shown.case.expected,
        )
        if is_alike and not other.script and all(marks.batch.arguments(index)):
            return confirm(subject, marks, index) or shown
    return shown


def near_case(subject: Subject, shown: Failure, marks: Marks) -> NearCase | None:
    """One that passes, and differs from the failing call or input in a few characters."""
    rules, text = subject.task.rules, shown.case.arguments
    is_plain = not shown.script and rules.printing != "compared" and rules.draws == 1
    if (
        len(text) > 3 * _MAX_CHARS
        or not shown.alone
        or not (is_plain or rules.kind is Kind.PROGRAM)
    ):
        return None
    if marks.passed < _LEAST_PASSING:  # so few pass only by luck, as on an empty list
        return None
    sizes = range(len(text) - _MAX_CHANGED_CHARS, len(text) + _MAX_CHANGED_CHARS + 1)
    cases = marks.batch.cases
    passing = (n for n in range(marks.ran) if n not in marks.faults)
    alike = islice((n for n in passing if len(cases[n].arguments) in sizes), _CASES_TRIED)
    distances = ((_distance(text, cases[n].arguments), n) for n in alike)
    (changed, _), index = min(distances, default=((_MAX_CHANGED_CHARS + 1, 0), 0))
    if changed > _MAX_CHANGED_CHARS or cases[index].is_script != shown.case.is_script:
        return None
    case, answer = decode(cases[index].arguments), decode(marks.answer(index))
    near = _of_program(case, answer) if shown.script else _of_call(subject, case, answer)
    is_short = near and max(map(len, (near.call, near.stdin, near.answer))) <= _MAX_CHARS
    return near if is_short else None


def _distance(one: str, other: str) -> tuple[int, int]:
    """The characters between what they start and end with, and then how far apart those are."""
    start = shared_length(one, other)
    end = shared_length(one[start:][::-1], other[start:][::-1])
    parts = [text[start : len(text) - end] for text in (one, other)]
    are_numbers = all(part.isascii() and part.isdigit() for part in parts)
    if are_numbers:
        return 1, abs(int(parts[0]) - int(parts[1]))
    return max(map(len, parts)) + 1, 0


def _of_call(subject: Subject, arguments: Any, answer: Any) -> NearCase | None:
    call = show_call(subject.written, arguments)
    if "\n" in call or isinstance(answer, Raised):
        return None
    return NearCase(call, show(answer, _MAX_CHARS + 1))


def _of_program(case: Any, answer: Any) -> NearCase | None:
    script, [seen, *_] = Script.from_data(case), read_trace(answer)
    if script.argv or script.files or not script.stdin or not seen.printed.strip():
        return None
    return NearCase("", printable(seen.printed.rstrip()), printable(script.text))
