"""Long writes in short transactions, so that a submission never waits long for a lock.

Plan first, in a reading session. Then write the plan here. Each slice commits by itself, so it must
leave the data whole, and must allow for what others wrote since the plan was made.
"""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from sqlalchemy.orm import Session

from grader.store.database import Database

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

_SLICE_SECONDS, _SMALL_SLICE_SECONDS = 0.4, 1
_FIRST_SIZE, _SMALLEST_SIZE = 100, 25


def write_in_slices(
    database: Database,
    items: Sequence[Item],
    write: Callable[[Session, Sequence[Item]], Outcome],
    largest: int = 1000,
) -> list[Outcome]:
    """Calls `write` for successive parts of `items`, and gives what each call returned.

    The parts are sized to take well under a second on this machine, as busy as it is.
    """
    outcomes, done, size = [], 0, min(_FIRST_SIZE, largest)
    while done < len(items):
        part = items[done : done + size]
        with database.writing_slice() as session:
            session.connection()  # the wait for SQLite's lock is no part of the slice
            started = time.monotonic()
            outcomes.append(write(session, part))
            session.flush()
            seconds = time.monotonic() - started
        done += len(part)
        size = min(largest, _next_size(size, seconds))
    return outcomes


def _next_size(size: int, seconds: float) -> int:
    if seconds < _SLICE_SECONDS / 2:
        return 2 * size
    # On a busy machine even a small part is slow, and making it smaller only makes more of them.
    allowed = _SLICE_SECONDS if size > _FIRST_SIZE else _SMALL_SLICE_SECONDS
    return max(_SMALLEST_SIZE, size // 2) if seconds > allowed else size
