"""Tells apart the reasons for which a statement fails, on SQLite and on PostgreSQL."""

import sqlite3
from enum import Enum, auto

from sqlalchemy import exc

from grader.text import one_line, printable


class SqlBugError(Exception):
    """Our SQL is wrong, or broke a constraint. It holds the statement, and none of its values."""


class Cause(Enum):
    BUG = auto()
    BUSY = auto()  # the same transaction may succeed when it is tried again
    NO_ROOM = auto()
    UNUSABLE = auto()


_SQLITE = {
    sqlite3.SQLITE_ERROR: Cause.BUG,
    sqlite3.SQLITE_CONSTRAINT: Cause.BUG,
    sqlite3.SQLITE_MISMATCH: Cause.BUG,
    sqlite3.SQLITE_TOOBIG: Cause.BUG,
    sqlite3.SQLITE_BUSY: Cause.BUSY,
    sqlite3.SQLITE_FULL: Cause.NO_ROOM,
    sqlite3.SQLITE_IOERR: Cause.NO_ROOM,  # as a quota is reported
}
# By SQLSTATE, or else by its class: the first two characters.
_POSTGRESQL = {
    "0A": Cause.BUG,  # not supported
    "21": Cause.BUG,  # more rows than one
    "22": Cause.BUG,  # a value that does not fit
    "23": Cause.BUG,  # a constraint
    "25P02": Cause.BUG,  # going on after an error
    "40": Cause.BUSY,  # a deadlock
    "42": Cause.BUG,  # syntax, or an unknown name
    "42501": Cause.UNUSABLE,  # no permission
    "53100": Cause.NO_ROOM,
    "54": Cause.BUG,  # past a limit of PostgreSQL's
    "55P03": Cause.BUSY,  # an operator's lock_timeout
}


def cause_of(error: exc.DBAPIError) -> Cause:
    if code := getattr(error.orig, "sqlite_errorcode", None):
        return _SQLITE.get(code & 0xFF, Cause.UNUSABLE)  # the higher bits only give detail
    if state := getattr(error.orig, "sqlstate", None):
        return _POSTGRESQL.get(state) or _POSTGRESQL.get(state[:2], Cause.UNUSABLE)
    refused_by_the_driver = isinstance(error, exc.ProgrammingError | exc.DataError)
    return Cause.BUG if refused_by_the_driver else Cause.UNUSABLE


def reason_of(error: exc.DBAPIError) -> str:
    return printable(_first_line(error).rpartition("failed: ")[2], 200)


def as_bug(error: exc.DBAPIError) -> SqlBugError:
    """Raise it `from None`, since the driver's own error may quote a whole row."""
    what = type(error.orig).__name__
    if not isinstance(error, exc.DataError):  # whose very first line quotes the value
        what += f": {_first_line(error)}"
    statement = one_line(error.statement or "COMMIT", 1000)
    return SqlBugError(f"{what}, in {statement}").with_traceback(error.__traceback__)


def _first_line(error: exc.DBAPIError) -> str:
    return str(error.orig).partition("\n")[0]
