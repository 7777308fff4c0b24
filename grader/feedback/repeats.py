"""Finds the methods that share one failure, such as a wrong `__init__`, so that it is told once."""

from collections.abc import Iterable

from grader.exercises.rules import Kind
from grader.judging.verdict import FunctionVerdict


def failing_alike(functions: Iterable[FunctionVerdict]) -> list[list[FunctionVerdict]]:
    groups: list[list[FunctionVerdict]] = []
    for function in functions:
        may_join = function.kind is Kind.METHOD and function.problem
        alike = (group for group in groups if may_join and _story(group[0]) == _story(function))
        if group := next(alike, None):
            group.append(function)
        else:
            groups.append([function])
    return groups


def told_earlier(functions: Iterable[FunctionVerdict]) -> dict[str, str]:
    """By name, each method that repeats a failure, with the method that has it first."""
    return {
        repeat.name: first.written
        for first, *repeats in failing_alike(functions)
        for repeat in repeats
    }


def _story(verdict: FunctionVerdict) -> tuple[object, ...]:
    notes = [n for n in verdict.notes if n.id not in ("fails_before_method", "methods_first")]
    owner = verdict.name.partition(".")[0]
    return owner, verdict.problem, verdict.counterexample, verdict.hint, notes
