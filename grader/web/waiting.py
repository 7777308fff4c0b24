"""Waits for a verdict without holding a thread or a connection."""

import asyncio
import contextlib
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator

from starlette.concurrency import run_in_threadpool

from grader.courses.queueing import awaited_job
from grader.store import notices
from grader.store.database import Database

log = logging.getLogger(__name__)

_FIRST_PAUSE, _FIRST_PAUSE_WITH_NOTICES = 0.015, 0.5
# How the pause between looks grows, and to what: with a notice to count on, and without.
_WITH_NOTICES, _WITHOUT = (10, 2.0), (1.25, 0.5)
_LINGER_SECONDS = 30
_REMEMBERED = 256


class WaitingRoom:
    """One thread hears the database's notices for all who wait. It ends soon after the last."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._seats: dict[Callable[[], object], int] = {}  # how to wake each, and for which job
        self._listening = threading.Lock()
        # A notice may come between a look and the taking of a seat.
        self._lately_judged = deque[int](maxlen=_REMEMBERED)

    async def until_judged(
        self,
        seconds: float,
        id: int,
        assignment_id: int | None = None,
        person_id: int | None = None,
        job_id: int | None = None,
    ) -> None:
        """For the submission with this `id`. If it is not theirs, this returns at once.

        Whoever has just queued it gives its `job_id`, and saves a look.
        """

        def look() -> int | None:
            with self._database.reading() as session:
                return awaited_job(session, id, assignment_id, person_id)

        deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
        if self._listening.locked():
            pause = max(pause, _FIRST_PAUSE_WITH_NOTICES)
        if not seconds or not (job_id := job_id or await run_in_threadpool(look)):
            return
        with self._seat(job_id) as judged:
            while (left := deadline - time.monotonic()) > 0:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(judged.wait(), min(pause, left))
                if judged.is_set() or not await run_in_threadpool(look):
                    return
                growth, longest = _WITH_NOTICES if self._listening.locked() else _WITHOUT
                pause = min(growth * pause, longest)

    @contextlib.contextmanager
    def _seat(self, job_id: int) -> Iterator[asyncio.Event]:
        judged, loop = asyncio.Event(), asyncio.get_running_loop()

        def wake() -> None:
            loop.call_soon_threadsafe(judged.set)

        self._seats[wake] = job_id
        if job_id in self._lately_judged.copy():
            judged.set()
        if self._database.engine.name == "postgresql" and self._listening.acquire(blocking=False):
            threading.Thread(target=self._listen, daemon=True).start()
        try:
            yield judged
        finally:
            del self._seats[wake]

    def _listen(self) -> None:
        try:
            with contextlib.closing(notices.receive(self._database, _LINGER_SECONDS)) as heard:
                for job_id in heard:
                    if job_id is None and not self._seats:
                        return
                    if job_id is not None:
                        self._lately_judged.append(job_id)
                    for wake, awaited in self._seats.copy().items():
                        if awaited == job_id:
                            wake()
        except Exception as error:  # those who wait look for themselves, and the next starts anew
            log.warning("notices of verdicts have stopped: %s", error)
        finally:
            self._listening.release()
