"""Groups failing functions by how they fail, so that staff read each mistake once."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from grader.judging.verdict import FunctionStatus, FunctionVerdict, Status, Verdict, When

if TYPE_CHECKING:  # so that results may load comments, which are matched by behaviour
    from grader.grades.results import Result

RAISED = ("raised", "program_raised", "step_raised")  # the problems that name an exception


def behaviour(function: FunctionVerdict) -> str | None:
    """A key that equal failures share, or None if it passes. Comments are stored under these.

    A hint names the mistake. Without one, exactly when it fails stands for it, or else the smallest
    call that fails.
    """
    if function.status.earns_points:
        return None
    if function.status is FunctionStatus.MISSING:
        parts = ["missing"]
    elif function.hint:
        parts = ["hint", function.hint.id]
    elif when := grouping_when(function):
        parts = ["when", when.test]
    else:
        example, problem = function.counterexample, function.problem
        parts = [function.status, problem.id if problem else ""]
        if problem and (problem.id in (*RAISED, "uses_forbidden") or "test" in problem.values):
            parts += problem.values.values()
        elif example:
            parts.append(example.call.removeprefix(function.written))
            if example.stdin or example.files:
                parts += [example.stdin or "", repr(example.files)]
    return hashlib.sha256(repr(list(map(str, parts))).encode()).hexdigest()[:16]


def wrong_answers(function: FunctionVerdict) -> str | None:
    """A key that two share if they fail as many cases, and give one answer on the smallest."""
    if not (example := function.counterexample):
        return None
    call = example.call.replace(function.written.partition(".")[0], "")
    parts = function.name, function.passed, call, example.stdin, example.files, example.got
    printed = example.printed if example.expected_printed is not None else ""
    return hashlib.sha256(repr((*parts, printed)).encode()).hexdigest()[:16]


def grouping_when(function: FunctionVerdict) -> When | None:
    when = function.diagnosis and function.diagnosis.when
    return when if when and when.exactly and not function.hint else None


def failures(verdict: Verdict | None) -> list[tuple[FunctionVerdict, str]]:
    """Each function that fails, with its behaviour. A file that does not compile has none."""
    if not verdict or verdict.status is not Status.WRONG:
        return []
    return [(function, key) for function in verdict.functions if (key := behaviour(function))]


@dataclass(frozen=True)
class Group:
    function: str
    key: str
    members: list[tuple["Result", FunctionVerdict]]  # those with the shortest counterexample first

    @property
    def example(self) -> FunctionVerdict:
        return self.members[0][1]


def groups(results: Iterable["Result"]) -> list[Group]:
    """Of the attempts that count, the largest first."""
    found = defaultdict(list)
    for result in results:
        for function, key in failures(result.verdict):
            found[function.name, key].append((result, function))

    def length(member: tuple["Result", FunctionVerdict]) -> int:
        if not (example := member[1].counterexample):
            return 0
        return sum(map(len, [example.call, example.stdin or "", *example.files.values()]))

    made = (Group(name, key, sorted(each, key=length)) for (name, key), each in found.items())
    return sorted(made, key=lambda group: -len(group.members))
