"""Text that a student has typed in an exam and not sent. Only staff can make it an attempt."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.courses.submitting import Receipt, RefusedError, store_for
from grader.errors import InputError
from grader.exercises.manifest import MAX_SOURCE_KIB
from grader.grades import audit
from grader.grades.own_terms import terms_for
from grader.judging.source import file_of
from grader.store.database import among, insert_into
from grader.store.locks import locked
from grader.store.models import Assignment, UnsentText
from grader.text import clean


def save(
    session: Session, assignment: Assignment, person_id: int, text: str, moment: datetime
) -> None:
    """Only while they are sitting the exam. An empty text says that all has been sent."""
    if not terms_for(session, assignment, person_id).is_being_sat(moment):
        raise RefusedError("closed")
    if len(text) > MAX_SOURCE_KIB << 10:
        raise RefusedError("too_much_to_run")
    if not text.strip():
        discard(session, assignment, person_id)
        return
    new = {"text": clean(text), "saved_at": moment}
    adding = insert_into(session, UnsentText)
    adding = adding.values(assignment_id=assignment.id, person_id=person_id, **new)
    is_newer = UnsentText.saved_at < moment
    keys = ["assignment_id", "person_id"]
    session.execute(adding.on_conflict_do_update(index_elements=keys, set_=new, where=is_newer))


def discard(session: Session, assignment: Assignment, person_id: int) -> None:
    session.execute(delete(UnsentText).filter_by(assignment_id=assignment.id, person_id=person_id))


def unsent_of(session: Session, assignment: Assignment, person_id: int) -> UnsentText | None:
    query = select(UnsentText).filter_by(assignment_id=assignment.id, person_id=person_id)
    return session.scalar(query)


def saved_at(
    session: Session, assignments: Sequence[Assignment], person_id: int | None = None
) -> dict[tuple[int, int], datetime]:
    """When each unsent text was saved, by assignment and person."""
    query = select(UnsentText.assignment_id, UnsentText.person_id, UnsentText.saved_at)
    query = query.where(among(UnsentText.assignment_id, (each.id for each in assignments)))
    rows = session.execute(query.filter_by(person_id=person_id) if person_id else query)
    return {(assignment_id, owner): moment for assignment_id, owner, moment in rows}


def submit_unsent(
    session: Session, assignment: Assignment, person_id: int, actor_id: int | None
) -> Receipt:
    assignment = locked(session, assignment)
    if not (unsent := unsent_of(session, assignment, person_id)):
        raise InputError("this student has no unsent text any more")
    receipt = store_for(
        session, assignment, person_id, f"{assignment.slug}.py", file_of(unsent.text)
    )
    session.delete(unsent)
    audit.record(session, assignment, actor_id, "Their unsent text was submitted", person_id)
    return receipt
