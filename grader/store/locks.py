"""The locks that keep changes to a course apart. Each is held until its transaction ends.

Whoever needs both takes the roster's lock first, and then an assignment's. A set's comes before its
parts'. Otherwise, only a holder of the roster's lock may take those of several assignments.

Submitting shares an assignment's lock with others who submit. PostgreSQL lets a row's sharers pass
whoever waits to have it alone, for ever if they keep coming. So an advisory lock, for which all
wait in turn, goes with the row's.
"""

import zlib
from collections.abc import Sequence
from typing import Any, cast

from sqlalchemy import Integer, Select, func, select
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import Session
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import Function

from grader.errors import NotFoundError
from grader.store.database import dialect_of
from grader.store.models import Assignment, Course
from grader.store.statements import given

_WHOLE = 0  # in place of a person's id


class _Turn(Function[Any]):
    """An advisory lock on a pair of numbers."""

    inherit_cache = True


@compiles(_Turn, "sqlite")
def _without_turns(element: _Turn, compiler: SQLCompiler, **_: object) -> str:
    return "NULL"  # its one lock is held already


def locking(query: Select[Assignment], is_shared: bool = False) -> Select[Assignment]:
    """Read the result with `scalar` or `scalars`."""
    turn = _Turn(f"pg_advisory_xact_lock{'_shared' if is_shared else ''}", Assignment.id, _WHOLE)
    fresh = query.add_columns(turn).execution_options(populate_existing=True)
    rows = fresh.with_for_update(of=Assignment, read=is_shared, key_share=not is_shared)
    return cast(Select[Assignment], rows)


_ONE = select(Assignment).where(Assignment.id == given("id"))
_ALONE, _SHARED = locking(_ONE), locking(_ONE, is_shared=True)
_TURN = select(func.pg_advisory_xact_lock(given("assignment", Integer), given("number", Integer)))


def _found(session: Session, assignment: Assignment, query: Select[Assignment]) -> Assignment:
    if not (found := session.scalar(query, {"id": assignment.id})):
        raise NotFoundError("this assignment no longer exists")
    return found


def locked(session: Session, assignment: Assignment) -> Assignment:
    """The assignment as it is now. Whoever changes what a grade rests on locks it."""
    return _found(session, assignment, _ALONE)


def held_still(session: Session, assignment: Assignment) -> Assignment:
    """For submitting. Never call `locked` after it: two who did so would wait for each other."""
    return _found(session, assignment, _SHARED)


def lock_attempts(
    session: Session, assignment: Assignment, person_id: int, key: str | None
) -> None:
    """One student's submissions go in turn, and so do those with one idempotency key."""
    if dialect_of(session) != "sqlite":
        numbers = [-1 - zlib.crc32(key.encode(errors="replace")) // 2] if key else []
        for number in (*numbers, person_id):
            session.execute(_TURN, {"assignment": assignment.id, "number": number})


def lock_assignments(session: Session, course_id: int) -> Sequence[Assignment]:
    """All of a course's. Hold the roster's lock."""
    query = select(Assignment).filter_by(course_id=course_id).order_by(Assignment.id)
    return session.scalars(locking(query)).all()


def lock_roster(session: Session, course_id: int) -> None:
    """Whoever adds, changes or merges a course's people locks its roster."""
    session.execute(select(Course.id).filter_by(id=course_id).with_for_update(key_share=True))
