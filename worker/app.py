"""The Celery app, its one task, and the background work that runs beside it.

Each of the pool's processes is one slot. A message makes its main thread grade. Its second thread
looks in the database now and then, and grades what no message came for, so that a broker which is
down only adds a short wait. The two take turns under one lock.
"""

import gc
import logging
import threading
import time
from functools import cache, partial
from typing import Any, cast

from celery import bootsteps, signals

from grader.dispatch import TASK, Dispatcher, celery_app
from grader.errors import ServiceError
from grader.jobs import leases
from grader.jobs.abilities import lacking
from grader.jobs.background import repeat, start_background
from grader.jobs.slot import Slot
from grader.jobs.sweeper import SWEEP_SECONDS, sweep
from grader.logs import start_logging
from grader.sandbox.child import SandboxError
from grader.sandbox.protocol import Tier
from grader.settings import read_settings
from grader.store.database import Database

log = logging.getLogger(__name__)

# A task works through jobs for this long, so that a worker which is told to stop soon can.
_TURN_SECONDS = 1
_LOOK_SECONDS = 2

settings = read_settings()
app = celery_app(settings.broker_url, socket_seconds=10)
app.conf.update(
    worker_prefetch_multiplier=1,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_channel_error_retry=True,
    # Whoever can write to the broker can then wake a worker, and do nothing more.
    worker_enable_remote_control=False,
)
# Each process has its own of these three.
_stopping = threading.Event()
_slot_in_use = threading.Lock()
_task_has_come = threading.Event()


@cache
def _own_slot() -> tuple[Slot, Database, Dispatcher]:
    """Made in the pool's process, since neither a connection nor a sandbox survives a fork."""
    database = Database(settings.database_url)
    slot = Slot(database, Tier(settings.sandbox), settings.lease_seconds)
    return slot, database, Dispatcher(settings.broker_url)


@app.task(name=TASK)
def grade() -> None:
    _task_has_come.set()
    try:
        with _slot_in_use:
            slot, _, dispatcher = _own_slot()
            deadline = time.monotonic() + _TURN_SECONDS
            while slot.grade_next():
                if time.monotonic() > deadline:
                    dispatcher.announce()
                    return
    except (ServiceError, SandboxError) as error:  # the sweeper calls again
        log.warning("%s", error)
    finally:
        _task_has_come.clear()


def _grade_unannounced() -> bool:
    """False if it graded nothing."""
    # A lock is not fair, and a task that waited out a whole backlog would hold up a stop as long.
    if _task_has_come.is_set():
        return False
    with _slot_in_use:
        if _stopping.is_set():
            return False
        slot, database, _ = _own_slot()
        # Asking first spares an idle slot its sandbox, and the database a writing transaction.
        return leases.due_for_a_slot(database, without=slot.lacking) > 0 and slot.grade_next()


@signals.worker_process_init.connect
def _start_looking(**_: object) -> None:
    repeat(_grade_unannounced, _LOOK_SECONDS, _stopping)


@signals.worker_process_shutdown.connect
def _finish_job_in_hand(**_: object) -> None:
    """Celery waits only for its tasks, and knows nothing of the second thread."""
    _stopping.set()
    _slot_in_use.acquire()


@signals.worker_before_create_process.connect
def _share_memory(**_: object) -> None:
    """A collection in a slot would touch, and so copy, every page that it shares with the rest."""
    gc.freeze()


class _Background(bootsteps.StartStopStep):
    """A step, since the signal `worker_ready` comes only once the broker has answered."""

    requires = ("celery.worker.components:Pool",)  # which is best forked before there are threads

    def start(self, parent: Any) -> None:
        database, dispatcher = Database(settings.database_url), Dispatcher(settings.broker_url)
        slots, without = parent.concurrency, lacking(Tier(settings.sandbox))
        repeat(partial(sweep, database, dispatcher, slots, without), SWEEP_SECONDS, _stopping)
        start_background(database, Tier(settings.sandbox), settings, _stopping)


app.steps["worker"].add(_Background)


@signals.setup_logging.connect
def _keep_our_logging(**_: object) -> None:
    start_logging()


@signals.worker_shutting_down.connect
def _stop_background(**_: object) -> None:
    _stopping.set()


def run(slots: int) -> int:
    solitary = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    command = ["--quiet", "worker", f"--concurrency={slots}", "--loglevel=INFO", *solitary]
    return cast(int | None, app.start(command)) or 0
