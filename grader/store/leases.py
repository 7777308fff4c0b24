"""Leases on rows of work, so that one worker does each and a dead worker loses none.

Open work may be claimed once it is due. Claiming counts a try, hands out a lease and moves the
due time to the lease's end; the holder keeps pushing that back. So the work of a worker that died
simply falls due again. Every later step is on condition of the lease, so a worker that was taken
for dead can write nothing.
"""

import contextlib
import secrets
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import TypeVar, TypeVarTuple

from sqlalchemy import ColumnElement, Select, Update, and_, select, update
from sqlalchemy.orm import Session

from grader.errors import ServiceError
from grader.store.database import Database, now
from grader.store.models import JobState, Leased
from grader.store.statements import given

_Work = TypeVar("_Work", bound=Leased)
_Columns = TypeVarTuple("_Columns")


@dataclass(frozen=True)
class Lease:
    table: type[Leased]
    job_id: int
    lease: str | None
    tries: int

    @staticmethod
    def of(work: Leased) -> "Lease":
        return Lease(type(work), work.id, work.lease, work.tries)


def is_due(table: type[Leased], moment: datetime) -> ColumnElement[bool]:
    return and_(table.state == JobState.OPEN, table.due_at <= moment)


def first_unclaimed(due: Select[*_Columns], table: type[Leased]) -> Select[*_Columns]:
    """The first row of `due` that no other worker is claiming just now.

    The lock makes a claim conditional: PostgreSQL tests `due` again once it holds the row.
    """
    return due.limit(1).with_for_update(of=table, skip_locked=True)


def grant(work: Leased, moment: datetime, lease_seconds: float) -> None:
    """For a row that `first_unclaimed` has found."""
    work.tries += 1
    work.lease = secrets.token_hex(16)
    work.due_at = moment + timedelta(seconds=lease_seconds)


def still_held(session: Session, work: _Work) -> _Work | None:
    """Its row as it is now, and locked, unless the lease has passed to another worker."""
    own = select(type(work)).filter_by(id=work.id, lease=work.lease)
    return session.scalar(own.with_for_update())


@cache
def _held_row(table: type[Leased]) -> Update:
    return update(table).where(table.id == given("held_id"), table.lease == given("held_lease"))


def _change(session: Session, held: Lease, **columns: object) -> bool:
    values = {"held_id": held.job_id, "held_lease": held.lease, **columns}
    return session.connection().execute(_held_row(held.table), values).rowcount == 1


def release(
    session: Session,
    held: Lease,
    state: JobState,
    error: str | None = None,
    due_at: datetime | None = None,
) -> bool:
    """False, with nothing written, if the lease has passed to another worker."""
    later = {"due_at": due_at} if due_at else {}
    return _change(session, held, state=state, lease=None, error=error, **later)


@contextlib.contextmanager
def keeping(database: Database, held: Lease, lease_seconds: float) -> Iterator[None]:
    """Renews the lease, so that it can be short however long the work takes."""
    done = threading.Event()

    def keep() -> None:
        while not done.wait(lease_seconds / 3):
            with contextlib.suppress(ServiceError), database.writing() as session:
                _change(session, held, due_at=now(session) + timedelta(seconds=lease_seconds))

    threading.Thread(target=keep, daemon=True).start()
    try:
        yield
    finally:
        done.set()
