"""Counters for monitoring. They are in the database, so that one address speaks for all workers."""

import random
from collections.abc import Mapping
from functools import cache

from sqlalchemy import Executable, func, select
from sqlalchemy.orm import Session

from grader.store.database import dialect_of, insert_for
from grader.store.models import Tally

# Each counter has several rows, so that workers seldom wait for each other's commits.
_SHARDS = 16
LATENCY_BUCKETS = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, float("inf"))


def add(session: Session, amounts: Mapping[str, float]) -> None:
    shard = random.randrange(_SHARDS)
    rows = [
        {"name": name, "shard": shard, "value": float(amounts[name])} for name in sorted(amounts)
    ]
    session.connection().execute(_adding(dialect_of(session)), rows)


@cache
def _adding(dialect: str) -> Executable:
    insert = insert_for(dialect, Tally)
    more = {"value": Tally.value + insert.excluded.value}
    return insert.on_conflict_do_update(index_elements=["name", "shard"], set_=more)


def latency(seconds: float) -> dict[str, float]:
    bucket = next(limit for limit in LATENCY_BUCKETS if seconds <= limit)
    return {f"latency.{bucket}": 1, "latency.sum": max(0, seconds)}


def read(session: Session) -> dict[str, float]:
    return dict(
        session.execute(select(Tally.name, func.sum(Tally.value)).group_by(Tally.name)).all()
    )
