"""Reads an assignment's results, as its current round has them."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import and_, select
from sqlalchemy.orm import Session

from grader.grades.scoring import Attempt, Standing
from grader.grades.standings import full_marks_of, max_score, standings, verdicts
from grader.judging.verdict import Verdict, grader_error
from grader.store.database import Database
from grader.store.models import Assignment, Enrolment, Job, JobState, StoredVerdict


@dataclass(frozen=True)
class Result:
    member: Enrolment
    max_score: float
    standing: Standing
    verdict: Verdict | None  # the counted attempt's; None until there is one that is judged
    rubric_points: float = 0  # which `max_score` includes

    @property
    def max_automatic(self) -> float:
        return round(self.max_score - self.rubric_points, 6)

    @property
    def student(self) -> str:
        return self.member.student

    @property
    def status(self) -> str:
        return self.standing.status

    @property
    def attempts(self) -> Sequence[Attempt]:
        return self.standing.attempts

    @property
    def counted(self) -> Attempt | None:
        return self.standing.counted


def results_of(
    session: Session, assignment: Assignment, members: Sequence[Enrolment]
) -> list[Result]:
    full_marks, by_hand = full_marks_of(session, assignment), assignment.rubric_points
    found = standings(session, assignment, [member.person_id for member in members])
    stored = verdicts(session, (standing.counted for standing in found.values()))
    listed = []
    for member in members:
        own = found[member.person_id]
        verdict = verdict_of(own.counted, stored, full_marks - by_hand) if own.counted else None
        listed.append(Result(member, full_marks, own, verdict, by_hand))
    return listed


def verdict_of(
    attempt: Attempt, stored: dict[int | None, Verdict], full_marks: float
) -> Verdict | None:
    return grader_error(full_marks) if attempt.error is not None else stored.get(attempt.verdict_id)


@dataclass(frozen=True)
class JobOutcome:
    verdict: Verdict
    error: str | None  # for staff: why the grader gave up


def outcomes(database: Database, job_ids: Sequence[int]) -> dict[int, JobOutcome]:
    """What came of those of these jobs that have ended."""
    same_work = and_(
        StoredVerdict.round_id == Job.round_id, StoredVerdict.source_hash == Job.source_hash
    )
    query = select(Job.id, Job.round_id, Job.error, StoredVerdict.data).outerjoin(
        StoredVerdict, same_work
    )
    with database.reading() as session:
        rows = session.execute(query.where(Job.id.in_(job_ids), Job.state != JobState.OPEN)).all()
        return {
            row.id: JobOutcome(Verdict.from_data(row.data), None)
            if row.data
            else JobOutcome(grader_error(max_score(session, row.round_id)), row.error)
            for row in rows
        }
