"""Keeps an uploaded roster or archive between its preview and its confirmation.

It is in the database, since the next request may reach another web server.
"""

import io
from datetime import timedelta
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.people.matching import Decision
from grader.store.database import Database, now
from grader.store.models import Enrolment, PendingImport, PendingImportPart
from grader.text import one_line

LIFE = timedelta(hours=1)
_PART_BYTES = 4 * 2**20


def keep(
    database: Database,
    course_id: int,
    assignment_id: int | None,
    filename: str,
    content: bytes,
    reading: dict[str, Any] | None = None,
) -> int:
    discard_expired(database)
    with database.writing() as session:
        pending = PendingImport(course_id=course_id, assignment_id=assignment_id)
        pending.filename, pending.expires_at = one_line(filename, 200), now(session) + LIFE
        pending.reading, pending.decisions = reading or {}, {}
        session.add(pending)
        session.flush()
        import_id = pending.id
    for start in range(0, len(content), _PART_BYTES):
        with database.writing() as session:
            part = content[start : start + _PART_BYTES]
            session.add(PendingImportPart(import_id=import_id, content=part))
    return import_id


def find(
    session: Session, course_id: int, assignment_id: int | None, import_id: int
) -> PendingImport | None:
    own = select(PendingImport).filter_by(course_id=course_id, assignment_id=assignment_id)
    return session.scalar(
        own.where(PendingImport.id == import_id, PendingImport.expires_at > now(session))
    )


def content_of(session: Session, pending: PendingImport) -> bytes:
    parts = select(PendingImportPart.content).filter_by(import_id=pending.id)
    whole = io.BytesIO()
    whole.writelines(
        session.scalars(parts.order_by(PendingImportPart.id).execution_options(yield_per=1))
    )
    return whole.getvalue()


def decisions_of(pending: PendingImport) -> dict[int, Decision]:
    return {
        int(index): Decision(stored["person_id"], stored["leave_out"])
        for index, stored in pending.decisions.items()
    }


def decide(pending: PendingImport, index: int, decision: Decision | None) -> None:
    """None leaves the row to the matcher again."""
    decisions = {key: value for key, value in pending.decisions.items() if key != str(index)}
    if decision:
        decisions[str(index)] = {"person_id": decision.person_id, "leave_out": decision.leave_out}
    pending.decisions = decisions


def read_otherwise(pending: PendingImport, reading: dict[str, Any]) -> None:
    """Another reading may have other rows, so what was decided on these lapses."""
    pending.reading, pending.decisions = reading, {}


def discard(database: Database, import_id: int) -> None:
    with database.writing() as session:
        if pending := session.get(PendingImport, import_id):
            pending.expires_at = now(session)  # nobody may find half of it
        parts = session.scalars(select(PendingImportPart.id).filter_by(import_id=import_id)).all()
    for part_id in parts:
        with database.writing() as session:
            session.execute(delete(PendingImportPart).filter_by(id=part_id, import_id=import_id))
    with database.writing() as session:
        session.execute(delete(PendingImport).filter_by(id=import_id))


def discard_expired(database: Database) -> None:
    with database.reading() as session:
        query = select(PendingImport.id).where(PendingImport.expires_at <= now(session))
        expired = session.scalars(query).all()
    for import_id in expired:
        discard(database, import_id)


def discard_in_courses_of(session: Session, person_id: int) -> None:
    """For someone who is erased: any of those files may hold their name or their work."""
    courses = select(Enrolment.course_id).filter_by(person_id=person_id)
    session.execute(delete(PendingImport).where(PendingImport.course_id.in_(courses)))
