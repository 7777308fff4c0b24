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
from grader.review.groups import wrong_answers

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
        for function in _failing(result.verdict):
            if _is_an_answer(function) and (key := wrong_answers(function)):
                alike[key].append((result, function))
    largest = {own[0][1].name: key for key, own in sorted(alike.items(), key=lambda i: len(i[1]))}
    common = {name: key for name, key in largest.items() if len(alike[key]) >= _LEAST_AGREEING}
    earlier = _earlier_answers(session, judged) if common else {}
    found = []
    for name, key in common.items():
        own, passing = alike[key], [each for each in judged if _passes(each.verdict, name)]
        adapted = sum(key in earlier.get(each.member.person_id, ()) for each in passing)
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


def _earlier_answers(session: Session, results: Sequence[Result]) -> dict[int, set[str | None]]:
    """By person, in the attempt just before they had their score, to spare reading the rest."""
    before = {}
    for result in results:
        reached = (result.counted and result.counted.score) or 0
        lower = (a for a in reversed(result.attempts) if a.is_used and (a.score or 0) < reached)
        if attempt := next(lower, None):
            before[result.member.person_id] = attempt
    stored = verdicts(session, before.values())
    return {
        person_id: {wrong_answers(each) for each in _failing(stored.get(attempt.verdict_id))}
        for person_id, attempt in before.items()
    }


def _failing(verdict: Verdict | None) -> list[FunctionVerdict]:
    return [each for each in verdict.functions if not each.status.earns_points] if verdict else []
