"""Databases that have today's tables. Copying one is far quicker than migrating and filling it.

They have no rows, unless `fill` adds some. It is called once, with the original.
"""

import functools
import tempfile
from pathlib import Path

from grader.store.database import Database


def _prepare(url, fill):
    with Database(url) as database:
        if fill:
            fill(database)


@functools.cache
def _original_file(fill):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "original.db")
        _prepare(new_sqlite(path) if fill else f"sqlite:///{path}", fill)
        return path.read_bytes()


def new_sqlite(path, fill=None):
    """Gives its URL."""
    path.touch(mode=0o600)
    path.write_bytes(_original_file(fill))
    return f"sqlite:///{path}"


@functools.cache
def _template(server, fill):
    _prepare(url := new_postgresql(server) if fill else server.new_database(), fill)
    return url.rpartition("/")[2]


def new_postgresql(server, fill=None):
    """Gives its URL."""
    return server.new_database(like=_template(server, fill))
