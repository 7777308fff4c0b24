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

_SLICE_SECONDS = 0.2
_FIRST_SIZE = 100


def write_in_slices(
    database: Database,
    items: Sequence[Item],
    write: Callable[[Session, Sequence[Item]], Outcome],
    largest: int = 1000,
) -> list[Outcome]:
    """Calls `write` for successive parts of `items`, and gives what each call returned.

    The parts are sized to take about a fifth of a second on this machine, as busy as it is.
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
        if seconds > _SLICE_SECONDS:
            # Not lower than a tenth of the first: the time may have gone into waiting for a lock.
            size = min(size, max(_FIRST_SIZE // 10, size // 2))
        elif seconds < _SLICE_SECONDS / 2:
            size = min(largest, 2 * size)
    return outcomes
