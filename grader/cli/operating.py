"""`grader worker`, `grader migrate` and `grader backup`."""

import contextlib
import signal
import sys
import threading
from pathlib import Path

from grader.cli import machine
from grader.cli.output import out, tell
from grader.dispatch import Dispatcher
from grader.jobs.background import start_background
from grader.jobs.pool import LocalPool
from grader.logs import start_logging
from grader.settings import read_settings
from grader.store import schema
from grader.store.database import Database
from grader.text import count, one_line

_STOP = {signal.SIGINT, signal.SIGTERM}


def migrate() -> None:
    with Database(read_settings().database_url) as database:
        out.print(one_line(f"{database.place} has schema {schema.HEAD}, the newest."))


def back_up(target: Path) -> None:
    with Database(read_settings().database_url) as database:
        database.back_up(target)
        out.print(one_line(f"Copied {database.place} to {target}"))


def work(concurrency: int | None) -> None:
    settings, slots = read_settings(), concurrency or machine.cores()
    broker = Dispatcher(settings.broker_url).place
    with Database(settings.database_url) as database:
        tier = machine.sound_tier(settings)
        tell(
            f"Grading from {database.place} in {count(slots, 'slot')}, "
            f"{f'woken by {broker}' if broker else 'with no broker'}. "
            f"The sandbox ({tier}) passed its self-test."
        )
        if not broker:
            start_logging()
            for number in _STOP:
                signal.signal(number, signal.default_int_handler)
            with (
                contextlib.suppress(KeyboardInterrupt),
                LocalPool(database, tier, slots, settings.lease_seconds),
            ):
                start_background(database, tier, settings, never := threading.Event())
                never.wait()
            return
    from worker.app import run

    sys.exit(run(slots))
