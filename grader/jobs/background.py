"""What a worker does beside grading. Each task has a thread, so that no submission waits for it."""

import logging
import threading
from collections.abc import Callable
from functools import partial

from grader.courses.asking import discard_old
from grader.errors import ServiceError
from grader.jobs.amending import amend_next
from grader.jobs.checks import check_next
from grader.jobs.comparing import compare_next
from grader.lti.client import PlatformClient
from grader.lti.members import read_next_roster
from grader.lti.outbox import deliver_next
from grader.lti.scores import collect
from grader.people.pending_imports import discard_expired
from grader.regrading.lifecycle import advance_all
from grader.sandbox.protocol import Tier
from grader.settings import Settings
from grader.store.database import Database

log = logging.getLogger(__name__)

_PAUSE_SECONDS = 0.5
_REPORT_SECONDS, _TIDY_SECONDS = 2, 60


def start_background(
    database: Database, tier: Tier, settings: Settings, stopping: threading.Event
) -> None:
    """Nobody waits for these at the end: what they leave undone falls due again."""
    repeat(partial(check_next, database, tier, settings.lease_seconds), _PAUSE_SECONDS, stopping)
    repeat(partial(amend_next, database, tier, settings.lease_seconds), _REPORT_SECONDS, stopping)
    repeat(partial(compare_next, database, settings.lease_seconds), _REPORT_SECONDS, stopping)
    repeat(partial(advance_all, database), _PAUSE_SECONDS, stopping)
    repeat(partial(discard_expired, database), _TIDY_SECONDS, stopping)
    repeat(partial(discard_old, database), _TIDY_SECONDS, stopping)
    client = PlatformClient(database)
    repeat(partial(read_next_roster, database, client), 2 * _PAUSE_SECONDS, stopping)
    for task in (partial(collect, database), partial(deliver_next, database, client)):
        repeat(task, _PAUSE_SECONDS, stopping)


def repeat(task: Callable[[], object], seconds: float, stopping: threading.Event) -> None:
    """With a pause of `seconds`, unless the task returns True: it then has more to do."""

    def run() -> None:
        while not stopping.is_set():
            try:
                if task() is True:
                    continue
            except Exception as error:  # a task that ended here would end for good
                log.warning("%s", error, exc_info=not isinstance(error, ServiceError))
                stopping.wait(2)
            stopping.wait(seconds)

    threading.Thread(target=run, daemon=True).start()
