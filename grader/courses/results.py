"""Reads an assignment's results, as its current round has them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import and_, select
from sqlalchemy.orm import Session

from grader.courses.assignments import Address, find_assignment
from grader.courses.people import find_member, students
from grader.courses.scoring import Attempt, Standing
from grader.courses.standings import max_score, standings, verdicts
from grader.courses.visibility import HELD as HELD
from grader.courses.visibility import is_withheld as is_withheld
from grader.errors import NotFoundError
from grader.feedback.as_json import Json, verdict_json
from grader.feedback.catalogue import points
from grader.judging.verdict import Verdict, grader_error
from grader.language import Language
from grader.store.database import Database
from grader.store.models import Assignment, Enrolment, Job, JobState, StoredVerdict

_PAGE = 500


@dataclass(frozen=True)
class Result:
    member: Enrolment
    max_score: float
    standing: Standing
    verdict: Verdict | None  # the counted attempt's; None until there is one that is judged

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


def results(database: Database, address: Address, student: str | None = None) -> Iterator[Result]:
    """One for each student who has submitted or has an override, by id."""
    with database.reading() as session:
        assignment = find_assignment(session, address)
        if student is None:
            members = students(session, assignment.course_id)
        else:
            members = list(filter(None, [find_member(session, assignment.course_id, student)]))
    found = False
    # No transaction stays open while the caller works: it may be writing to a pager.
    for start in range(0, len(members), _PAGE):
        with database.reading() as session:
            page = results_of(session, assignment, members[start : start + _PAGE])
        for result in page:
            if result.attempts or result.standing.override:
                found = True
                yield result
    if student is not None and not found:
        raise NotFoundError(f"{student} has submitted nothing to {address}")


def results_of(
    session: Session, assignment: Assignment, members: Sequence[Enrolment]
) -> list[Result]:
    most = max_score(session, assignment.round_id)
    found = standings(session, assignment, [member.person_id for member in members])
    stored = verdicts(session, (standing.counted for standing in found.values()))
    listed = []
    for member in members:
        own = found[member.person_id]
        verdict = verdict_of(own.counted, stored, most) if own.counted else None
        listed.append(Result(member, most, own, verdict))
    return listed


def verdict_of(attempt: Attempt, stored: dict[int | None, Verdict], most: float) -> Verdict | None:
    return grader_error(most) if attempt.error is not None else stored.get(attempt.verdict_id)


def result_json(result: Result, language: Language) -> Json:
    """As `results --json` and the API give it. Fields may be added, and never change."""
    standing, counted = result.standing, result.counted
    unjudged: Json = {"max_score": points(result.max_score), "notes": [], "functions": []}
    return {
        "student": result.student,
        "name": result.member.name,
        **(verdict_json(result.verdict, language) if result.verdict else unjudged),
        "status": result.status,
        "score": None if standing.score is None else points(standing.score),
        "submission": counted and counted.submission_id,
        "file": counted and counted.filename,
        "received_at": counted and counted.received_at.isoformat(),
        "days_late": standing.days_late,
        "overridden": bool(standing.override),
        "kept": bool(counted and counted.kept and not standing.override),
        "attempts": len(result.attempts),
        "errors": [attempt.error for attempt in result.attempts if attempt.error is not None],
    }


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    error: str | None  # for staff: why the grader gave up


def outcomes(database: Database, job_ids: Sequence[int]) -> dict[int, Outcome]:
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
            row.id: Outcome(Verdict.from_data(row.data), None)
            if row.data
            else Outcome(grader_error(max_score(session, row.round_id)), row.error)
            for row in rows
        }
