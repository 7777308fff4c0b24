"""Whether there is room on disk for more submissions."""

import os
import shutil
import tempfile
import threading

from sqlalchemy import delete, insert

from grader.errors import ServiceError
from grader.store.database import Database
from grader.store.models import Source

_ENOUGH_BYTES = 2**20
_one_trial = threading.Lock()


def in_database(database: Database) -> bool:
    """PostgreSQL's disk, or a quota, shows only when a write fails. After that, we try one."""
    if database.engine.name == "sqlite" and not _has_room(database.place):
        return False
    # A trial may wait for SQLite's lock, and those who ask meanwhile must not pile up behind it.
    if database.ran_out_of_room and _one_trial.acquire(blocking=False):
        try:
            database.ran_out_of_room = not _takes_a_file(database)
        finally:
            _one_trial.release()
    return not database.ran_out_of_room


def for_temporary_files() -> bool:
    try:
        return _has_room(tempfile.gettempdir())
    except FileNotFoundError:  # no folder could be written to
        return False


def _has_room(path: str) -> bool:
    try:
        disk = shutil.disk_usage(path)
    except OSError:
        return False
    return disk.free >= _ENOUGH_BYTES or not disk.total  # some file systems report no sizes


def _takes_a_file(database: Database) -> bool:
    content = os.urandom(_ENOUGH_BYTES)  # which PostgreSQL cannot compress
    name = content[:32].hex()
    try:
        with database.writing() as session:
            session.execute(insert(Source).values(hash=name, content=content))
            session.execute(delete(Source).filter_by(hash=name))
    except ServiceError:
        return False
    return True
