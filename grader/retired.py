"""Functions that a release offered, and that only programs written against it still call."""

from sqlalchemy import update
from sqlalchemy.orm import Session

from grader.exchange.columns import people_columns
from grader.exchange.grade_tables import GradeTable
from grader.exchange.sheets import Sheet
from grader.people.identifiers import ExternalIdentity
from grader.store.leases import Lease


def as_holder(session: Session, held: Lease, **values: object) -> bool:
    change = update(held.table).filter_by(id=held.job_id, lease=held.lease).values(values)
    return session.connection().execute(change).rowcount == 1


def sightings(sheet: Sheet, start: int) -> dict[int, ExternalIdentity]:
    people = people_columns(sheet.rows[start], sheet.rows[start + 1 :])
    return GradeTable(sheet, start, people=people).identities
