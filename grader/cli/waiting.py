"""Waits for grading to end. With no broker set, the command grades meanwhile."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass

from grader.cli import machine
from grader.cli.output import progress, tell
from grader.errors import ServiceError
from grader.jobs.abilities import awaited_packages
from grader.jobs.pool import LocalPool
from grader.settings import Settings
from grader.store.database import Database

_PATIENCE_SECONDS = 15


@dataclass(frozen=True)
class Waiter:
    database: Database
    settings: Settings
    slots: int | None  # one for each core, if None
    no_sandbox: bool

    def until_none_left(self, left: Callable[[], int], total: int, queued: int) -> None:
        """Keeps calling `left`, which counts down from `total`. `queued` jobs are still to do."""
        with self._grading(queued), progress("Grading", total) as advance:
            remaining, worry_at = total, time.monotonic() + _PATIENCE_SECONDS
            while remaining:
                before = remaining
                with contextlib.suppress(ServiceError):  # workers outlast a restart, and so do we
                    remaining = left()
                for _ in range(before - remaining):
                    advance()
                    worry_at = time.monotonic() + _PATIENCE_SECONDS
                if time.monotonic() > worry_at:
                    tell(f"Still waiting: {self._question()} Stopping here loses nothing.")
                    worry_at = float("inf")
                time.sleep(_pause_seconds(remaining))

    def _question(self) -> str:
        with contextlib.suppress(ServiceError), self.database.reading() as session:
            if packages := awaited_packages(session):
                return f"is a worker up that has {' and '.join(packages)}?"
        return "are the workers and the broker up?"

    def _grading(self, queued: int) -> contextlib.AbstractContextManager[object]:
        if self.settings.broker_url or not queued:
            return contextlib.nullcontext()
        tier = machine.sound_tier(self.settings, self.no_sandbox)
        size = min(self.slots or machine.cores(), queued)
        return LocalPool(self.database, tier, size, self.settings.lease_seconds)


def _pause_seconds(remaining: int) -> float:
    """One verdict is shown at once. Counting many costs more, and their end is far off."""
    if remaining <= 1:
        return 0.02 * remaining
    return 0.1 if remaining < 100 else 1
