"""Lets long work wait until the short transactions of every process have had their turn.

SQLite keeps no queue of writers. One that finds the database locked sleeps, up to a tenth of a
second at a time, so work that commits and begins again at once would nearly always win. Therefore
a short transaction announces itself, with a shared `flock` that it holds while it waits and while
it writes, and long work begins only when nobody has done so for a moment.

The `flock` is on the write-ahead log. That file is there while any connection is open, and SQLite
keeps no lock of its own on it, which closing our descriptor would drop.
"""

import contextlib
import fcntl
import time
from collections.abc import Iterator
from pathlib import Path

PAUSE_SECONDS = 0.01
_QUIET_LOOKS = 2  # a server that works off a line of submissions is quiet between two of them
_PATIENCE_SECONDS = 1  # on a database that is never quiet, long work must still come to an end


@contextlib.contextmanager
def announced(log: Path) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # then SQLite's own waiting is all that there is
            fcntl.flock(stack.enter_context(log.open("rb")), fcntl.LOCK_SH)
        yield


def wait_until_quiet(log: Path) -> None:
    deadline, quiet_looks = time.monotonic() + _PATIENCE_SECONDS, 0
    while quiet_looks < _QUIET_LOOKS and time.monotonic() < deadline:
        time.sleep(PAUSE_SECONDS)
        quiet_looks = 0 if _anyone_announced(log) else quiet_looks + 1


def _anyone_announced(log: Path) -> bool:
    try:
        with log.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
