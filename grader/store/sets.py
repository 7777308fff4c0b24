"""A set's parts. `Assignment.owner` says which of their settings are the set's."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from grader.store.locks import locking
from grader.store.models import Assignment

OWNER_ID: ColumnElement[int] = func.coalesce(Assignment.parent_id, Assignment.id)


def parts_of(session: Session, whole: Assignment) -> Sequence[Assignment]:
    """In the order in which students meet them. What is no set has none."""
    if not whole.is_set:
        return []
    query = select(Assignment).filter_by(parent_id=whole.id)
    return session.scalars(query.order_by(Assignment.position, Assignment.id)).all()


def locked_parts(session: Session, whole: Assignment) -> Sequence[Assignment]:
    """Hold the set's lock."""
    query = select(Assignment).filter_by(parent_id=whole.id).order_by(Assignment.id)
    return session.scalars(locking(query)).all() if whole.is_set else []
