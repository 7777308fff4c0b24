"""Databases that have today's tables and no rows. Copying one is far quicker than migrating."""

import functools
import tempfile
from pathlib import Path

from grader.store.database import Database


@functools.cache
def _migrated_file():
    with tempfile.TemporaryDirectory() as folder:
        Database(f"sqlite:///{folder}/empty.db").close()
        return Path(folder, "empty.db").read_bytes()


def new_sqlite(path):
    """Gives its URL."""
    path.touch(mode=0o600)
    path.write_bytes(_migrated_file())
    return f"sqlite:///{path}"


@functools.cache
def _migrated_template(server):
    Database(url := server.new_database()).close()
    return url.rpartition("/")[2]


def new_postgresql(server):
    """Gives its URL."""
    return server.new_database(like=_migrated_template(server))
