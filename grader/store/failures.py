"""Tells apart the reasons for which a statement fails, on SQLite and on PostgreSQL."""

import sqlite3
from enum import Enum, auto

from sqlalchemy import exc

from grader.text import one_line, printable


class SqlBugError(Exception):
    """Our SQL is wrong, or broke a constraint. It holds the statement, and none of its values."""


class FailureCause(Enum):
    BUG = auto()
    BUSY = auto()  # the same transaction may succeed when it is tried again
    NO_ROOM = auto()
    UNUSABLE = auto()


_SQLITE = {
    sqlite3.SQLITE_ERROR: FailureCause.BUG,
    sqlite3.SQLITE_CONSTRAINT: FailureCause.BUG,
    sqlite3.SQLITE_MISMATCH: FailureCause.BUG,
    sqlite3.SQLITE_TOOBIG: FailureCause.BUG,
    sqlite3.SQLITE_BUSY: FailureCause.BUSY,
    sqlite3.SQLITE_FULL: FailureCause.NO_ROOM,
    sqlite3.SQLITE_IOERR: FailureCause.NO_ROOM,  # as a quota is reported
}
# By SQLSTATE, or else by its class: the first two characters.
_POSTGRESQL = {
    "0A": FailureCause.BUG,  # not supported
    "21": FailureCause.BUG,  # more rows than one
    "22": FailureCause.BUG,  # a value that does not fit
    "23": FailureCause.BUG,  # a constraint
    "25P02": FailureCause.BUG,  # going on after an error
    "40": FailureCause.BUSY,  # a deadlock
    "42": FailureCause.BUG,  # syntax, or an unknown name
    "42501": FailureCause.UNUSABLE,  # no permission
    "53100": FailureCause.NO_ROOM,
    "54": FailureCause.BUG,  # past a limit of PostgreSQL's
    "55P03": FailureCause.BUSY,  # an operator's lock_timeout
}


def cause_of(error: exc.DBAPIError) -> FailureCause:
    if code := getattr(error.orig, "sqlite_errorcode", None):
        return _SQLITE.get(code & 0xFF, FailureCause.UNUSABLE)  # the higher bits only give detail
    if state := getattr(error.orig, "sqlstate", None):
        return _POSTGRESQL.get(state) or _POSTGRESQL.get(state[:2], FailureCause.UNUSABLE)
    refused_by_the_driver = isinstance(error, exc.ProgrammingError | exc.DataError)
    return FailureCause.BUG if refused_by_the_driver else FailureCause.UNUSABLE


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
