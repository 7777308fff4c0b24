"""Loads what staff have added to scores by hand: marks by a rubric, and awards for near misses."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.grades.scoring import Attempt, Credit, Marking
from grader.judging.verdict import Status, Verdict
from grader.store.database import among
from grader.store.models import Assignment, Award, Criterion, RubricMark
from grader.store.statements import ByIds, given_few

_AWARDS = ByIds(
    select(Award).where(Award.assignment_id.in_(given_few("assignments"))).order_by(Award.id),
    Award.person_id,
)


class ByHand(NamedTuple):
    markings: dict[tuple[int, int], Marking]  # by assignment and person
    awards: dict[int, list[Award]]  # by submission

    def marking_of(self, assignment: Assignment, person_id: int | None) -> Marking | None:
        if not assignment.rubric_points:
            return None
        unmarked = Marking(is_released=assignment.marks_released)
        return self.markings.get((assignment.id, person_id or 0), unmarked)


def given_by_hand(
    session: Session, assignments: Sequence[Assignment], people: Collection[int] | None
) -> ByHand:
    awards = defaultdict(list)
    assignment_ids = [each.id for each in assignments]
    for award in _AWARDS.objects(session, people, assignments=assignment_ids).scalars():
        awards[award.submission_id].append(award)
    with_rubric = {each.id: each for each in assignments if each.rubric_points}
    return ByHand(_markings(session, with_rubric, people) if with_rubric else {}, awards)


def _markings(
    session: Session, assignments: dict[int, Assignment], people: Collection[int] | None
) -> dict[tuple[int, int], Marking]:
    size = select(func.count(Criterion.id)).where(
        Criterion.assignment_id == RubricMark.assignment_id
    )
    query = select(
        RubricMark.assignment_id,
        RubricMark.person_id,
        size.scalar_subquery(),
        RubricMark.points,
        RubricMark.submission_id,
    )
    query = query.where(among(RubricMark.assignment_id, assignments))
    if people is not None:
        query = query.where(among(RubricMark.person_id, people))
    rows = defaultdict(list)
    for assignment_id, person_id, criteria, points, submission_id in session.execute(query):
        rows[assignment_id, person_id, criteria].append((points, submission_id))
    return {
        (assignment_id, person_id): Marking(
            points=round(sum(points for points, _ in own), 6),
            is_complete=len(own) == criteria,
            is_released=assignments[assignment_id].marks_released,
            seen=frozenset(submission_id for _, submission_id in own),
        )
        for (assignment_id, person_id, criteria), own in rows.items()
    }


def credited(attempt: Attempt, awards: Sequence[Award], verdict: Verdict | None) -> Attempt:
    """An award raises a function to its share. Once a regrade gives that much, it adds nothing."""
    if not verdict or verdict.status is not Status.WRONG or attempt.score is None:
        return attempt
    functions, credits = {each.name: each for each in verdict.functions}, []
    room = verdict.max_score - attempt.score  # a kept score may have taken some of it
    for award in awards:
        if function := functions.get(award.function):
            points = round(min(award.share * function.max_score - function.score, room), 6)
            if points > 0:
                credits.append(Credit(function.written, points, award.reason))
                room -= points
    return attempt._replace(credits=tuple(credits))
