"""Extensions, overrides and retries. Each can move a grade, and goes into the audit trail."""

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from grader.courses.queueing import retry_failed
from grader.errors import InputError
from grader.grades import audit
from grader.grades.standings import full_marks_of, standing_of
from grader.grades.watching import watching
from grader.store.locks import locked
from grader.store.models import Assignment, Extension, Override, Regrade
from grader.text import count


def extend(
    session: Session,
    assignment: Assignment,
    person_id: int,
    days: int,
    minutes: int,
    attempts: int,
    actor_id: int | None,
) -> None:
    """Replaces the student's extension, so that granting it twice grants it once.

    One for a part holds for its whole set.
    """
    assignment = locked(session, assignment.owner)
    amounts = {"day": days, "hour": minutes // 60, "minute": minutes % 60, "attempt": attempts}
    what = ", ".join(count(amount, unit) for unit, amount in amounts.items() if amount) or "none"
    with watching(session, assignment, actor_id, f"Extension: {what}", person_id):
        session.execute(delete(Extension).where(_theirs(Extension, assignment, person_id)))
        if any(amounts.values()):
            given = Extension(assignment_id=assignment.id, person_id=person_id)
            given.days, given.minutes, given.attempts = days, minutes, attempts
            session.add(given)


def extension_of(session: Session, assignment: Assignment, person_id: int) -> Extension | None:
    return session.scalar(select(Extension).where(_theirs(Extension, assignment.owner, person_id)))


def override(
    session: Session,
    assignment: Assignment,
    person_id: int,
    score: float | None,
    reason: str,
    actor_id: int | None,
) -> None:
    """It keeps its share of full marks, and no penalty is taken off it. None lifts it."""
    assignment = locked(session, assignment)
    full_marks = full_marks_of(session, assignment)
    if score is not None and not 0 <= score <= full_marks:
        raise InputError(f"the score must be from 0 to {full_marks:g}")
    what = "Override lifted" if score is None else f"Override: {reason}"
    with watching(session, assignment, actor_id, what, person_id):
        automatic = standing_of(session, assignment, person_id).automatic
        session.execute(delete(Override).where(_theirs(Override, assignment, person_id)))
        if score is not None:
            given = Override(assignment_id=assignment.id, person_id=person_id)
            given.score, given.reason, given.automatic = score, reason, automatic
            given.out_of, given.round_id = full_marks, assignment.round_id
            session.add(given)


def retry(session: Session, assignment: Assignment, actor_id: int | None) -> int:
    if number := retry_failed(session, locked(session, assignment)):
        audit.record(session, assignment, actor_id, f"Grader errors retried: {number}")
        # A regrade that was refused because of them may be applied again.
        session.execute(update(Regrade).filter_by(assignment_id=assignment.id).values(refusal=None))
    return number


def _theirs(
    table: type[Extension | Override], assignment: Assignment, person_id: int
) -> ColumnElement[bool]:
    return (table.assignment_id == assignment.id) & (table.person_id == person_id)
