"""Grades without a broker: threads that look in the database for work."""

import logging
import threading
from typing import Self

from grader.errors import ServiceError
from grader.jobs import leases
from grader.jobs.slot import Slot
from grader.sandbox.child import SandboxError
from grader.sandbox.protocol import Tier
from grader.store.database import Database

log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.1
_TROUBLE_SECONDS = 2


class LocalPool:
    """Runs inside its `with` block. On leaving, each thread first finishes the job that it has."""

    def __init__(self, database: Database, tier: Tier, size: int, lease_seconds: float) -> None:
        self._database = database
        self._stopping = threading.Event()
        slots = (Slot(database, tier, lease_seconds) for _ in range(size))
        self._threads = [threading.Thread(target=self._work, args=[s], daemon=True) for s in slots]

    def _work(self, slot: Slot) -> None:
        with slot:
            busy = False
            while not self._stopping.is_set():
                try:
                    busy = busy or leases.due_for_a_slot(self._database, without=slot.lacking) > 0
                    busy = busy and slot.grade_next()
                    self._stopping.wait(0 if busy else _IDLE_SECONDS)
                except Exception as error:  # a thread that ended here would grade no more
                    known = isinstance(error, ServiceError | SandboxError)
                    log.warning("%s", error, exc_info=not known)
                    self._stopping.wait(_TROUBLE_SECONDS)

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()
