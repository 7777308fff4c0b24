"""The Celery app, its one task, and the background work that runs beside it."""

import gc
import logging
import threading
import time
from functools import cache, partial
from typing import Any, cast

from celery import signals

from grader.dispatch import TASK, Dispatcher, celery_app
from grader.errors import ServiceError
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
_stopping = threading.Event()


@cache
def _own_slot() -> tuple[Slot, Dispatcher]:
    """Made in the pool's process, since neither a connection nor a sandbox survives a fork."""
    slot = Slot(Database(settings.database_url), Tier(settings.sandbox), settings.lease_seconds)
    return slot, Dispatcher(settings.broker_url)


@app.task(name=TASK)
def grade() -> None:
    try:
        slot, dispatcher = _own_slot()
        deadline = time.monotonic() + _TURN_SECONDS
        while slot.grade_next():
            if time.monotonic() > deadline:
                dispatcher.announce()
                return
    except (ServiceError, SandboxError) as error:  # the sweeper calls again
        log.warning("%s", error)


@signals.worker_before_create_process.connect
def _share_memory(**_: object) -> None:
    """A collection in a slot would touch, and so copy, every page that it shares with the rest."""
    gc.freeze()


@signals.worker_ready.connect
def _start_background(sender: Any, **_: object) -> None:
    slots = sender.controller.concurrency
    database, dispatcher = Database(settings.database_url), Dispatcher(settings.broker_url)
    without = lacking(Tier(settings.sandbox))
    repeat(partial(sweep, database, dispatcher, slots, without), SWEEP_SECONDS, _stopping)
    start_background(database, Tier(settings.sandbox), settings, _stopping)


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
