"""Finds where the class, by agreeing on another answer, casts doubt on the exercise.

A mistake may be common, but then others avoid it. Where the reference is at fault, nearly nobody
passes, except by bending to the feedback. So the agreeing must far outnumber those who passed
without ever giving that answer.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from grader.grades.results import Result
from grader.grades.standings import verdicts
from grader.judging.verdict import FunctionStatus, FunctionVerdict, Verdict
from grader.review.groups import failures, wrong_answers

_LEAST_AGREEING, _LEAST_SHARE, _TIMES_THE_PASSING = 4, 0.25, 3


@dataclass(frozen=True)
class Doubt:
    key: str
    example: FunctionVerdict
    agreeing: list[Result]  # whose attempt that counts gives this answer
    adapted: int  # who gave it, and passed later
    passing: int  # who never gave it


def doubts(session: Session, results: Sequence[Result]) -> list[Doubt]:
    judged = [each for each in results if each.verdict and each.verdict.score is not None]
    alike = defaultdict(list)
    for result in judged:
        for function, _ in failures(result.verdict):
            if _is_an_answer(function) and (key := wrong_answers(function)):
                alike[key].append((result, function))
    largest = {own[0][1].name: key for key, own in sorted(alike.items(), key=lambda i: len(i[1]))}
    found = []
    for name, key in largest.items():
        if len(own := alike[key]) < _LEAST_AGREEING:
            continue
        passing = [each for each in judged if _passes(each.verdict, name)]
        adapted = _who_adapted(session, passing, key)
        agreeing, others = len(own) + adapted, len(passing) - adapted
        if agreeing >= max(_TIMES_THE_PASSING * others, _LEAST_SHARE * len(judged)):
            found.append(Doubt(key, own[0][1], [result for result, _ in own], adapted, others))
    return found


def _is_an_answer(function: FunctionVerdict) -> bool:
    """Not a crash, and not what starter code does."""
    if function.status is not FunctionStatus.WRONG or not function.counterexample:
        return False
    is_mostly_right = 2 * function.passed >= function.total
    how = function.diagnosis and function.diagnosis.how
    is_constant = bool(how and how.id in ("always_same_answer", "prints_nothing"))
    return is_mostly_right or not (is_constant or function.counterexample.got in ("None", "''", ""))


def _passes(verdict: Verdict | None, name: str) -> bool:
    functions = verdict.functions if verdict else ()
    return any(each.name == name and each.status.earns_points for each in functions)


def _who_adapted(session: Session, passing: Sequence[Result], key: str) -> int:
    """By the attempt just before they had their score, which spares reading all others."""
    before = []
    for result in passing:
        reached = (result.counted and result.counted.score) or 0
        before += [
            each for each in result.attempts if each.is_used and (each.score or 0) < reached
        ][-1:]
    stored = verdicts(session, before)
    failing = (failures(stored.get(attempt.verdict_id)) for attempt in before)
    return sum(any(wrong_answers(function) == key for function, _ in own) for own in failing)
