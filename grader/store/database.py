"""Connections and transactions, alike on SQLite and PostgreSQL."""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Self

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Dialect,
    Engine,
    Executable,
    bindparam,
    create_engine,
    event,
    exc,
    func,
    make_url,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import QueryableAttribute, Session
from sqlalchemy.types import UserDefinedType

from grader.errors import BusyError, InputError, ServiceError
from grader.store import failures, giving_way, schema
from grader.store.failures import FailureCause
from grader.store.models import Base

_BUSY_SECONDS = 30
# Writers may have to wait for a lock, so they never get all connections: readers must go on.
_KEPT_CONNECTIONS, _MOST_CONNECTIONS, _MOST_WRITERS = 5, 25, 18
_ENGINE = {
    "pool_size": _KEPT_CONNECTIONS,
    "max_overflow": _MOST_CONNECTIONS - _KEPT_CONNECTIONS,
    "hide_parameters": True,  # errors are logged, and parameters are students' data
}
_SECRETS = ("password", "sslpassword")
# A host that is cut off closes nothing, so each end gives up on a connection that stays silent.
# That timeout runs only while a packet is unanswered: an end that merely waits must send probes.
_SILENCE_MS, _PROBE_SECONDS = 30_000, 10
_ON_THE_SERVER = {
    # A client that freezes while it holds a lock must not stop everyone else.
    "idle_in_transaction_session_timeout": "60s",
    "tcp_user_timeout": _SILENCE_MS,
    "tcp_keepalives_idle": _PROBE_SECONDS,
    "tcp_keepalives_interval": _PROBE_SECONDS,
}
_POSTGRESQL = {
    "connect_timeout": 5,
    "tcp_user_timeout": _SILENCE_MS,
    "keepalives_idle": _PROBE_SECONDS,
    "keepalives_interval": _PROBE_SECONDS,
    "options": " ".join(f"-c {name}={value}" for name, value in _ON_THE_SERVER.items()),
}
_CLOCK = select(func.clock_timestamp())


class Database:
    """Opening one brings its schema up to date. Safe for threads; not across a fork."""

    def __init__(self, url: str) -> None:
        self.url = _parse(url)
        is_file = self.url.drivername == "sqlite"
        self.place = str(
            self.url.database if is_file else self.url.difference_update_query(_SECRETS)
        )
        self._log = Path(f"{Path(self.place).resolve()}-wal") if is_file else None
        self.engine = _sqlite(self.url) if is_file else _postgresql(self.url)
        self._writer = self.engine.execution_options(writing=True)
        self._writers = threading.BoundedSemaphore(_MOST_WRITERS)
        self.ran_out_of_room = False  # until `grader.store.room` finds some again
        try:
            schema.bring_up_to_date(self.engine)
        except exc.DBAPIError as error:  # no bug, even if it is SQL: this may be another's database
            self.engine.dispose()
            raise self._unusable(error) from error

    @contextlib.contextmanager
    def reading(self) -> Iterator[Session]:
        with self._explained(), Session(self.engine) as session:
            yield session

    @contextlib.contextmanager
    def writing(self) -> Iterator[Session]:
        """Commits at the end. On SQLite it excludes every other writer from its start."""
        announced = giving_way.announced(self._log) if self._log else contextlib.nullcontext()
        with announced, self._transaction() as session:
            yield session

    @contextlib.contextmanager
    def writing_slice(self) -> Iterator[Session]:
        """The same, for one step of long work: whoever is waiting to write goes first."""
        if self._log:
            giving_way.wait_until_quiet(self._log)
        else:
            time.sleep(giving_way.PAUSE_SECONDS)  # for whom PostgreSQL woke at our last commit
        with self._transaction() as session:
            yield session

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[Session]:
        if not self._writers.acquire(timeout=_BUSY_SECONDS):
            raise self._too_busy()
        try:
            session = Session(self._writer, expire_on_commit=False)
            with self._explained(), session, session.begin():
                yield session
        finally:
            self._writers.release()

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except exc.TimeoutError as error:
            raise self._too_busy() from error
        except exc.DBAPIError as error:
            match failures.cause_of(error):
                case FailureCause.BUG:
                    raise failures.as_bug(error) from None
                case FailureCause.BUSY:
                    raise self._too_busy() from error
                case FailureCause.NO_ROOM:
                    self.ran_out_of_room = True
                case FailureCause.UNUSABLE:
                    self.engine.dispose()
            raise self._unusable(error) from error

    def _too_busy(self) -> BusyError:
        return BusyError(f"the database at {self.place} is too busy")

    def _unusable(self, error: exc.DBAPIError) -> ServiceError:
        reason = failures.reason_of(error)
        return ServiceError(f"the database at {self.place} cannot be used: {reason}")

    def back_up(self, target: Path) -> None:
        """A consistent copy, also while others write."""
        if self.engine.name != "sqlite":
            raise InputError("back PostgreSQL up with pg_dump: see docs/operators.md")
        target.touch(mode=0o600, exist_ok=False)
        with self._explained(), self.engine.connect() as connection:
            try:
                connection.connection.cursor().execute("VACUUM INTO ?", [str(target)])
            except sqlite3.Error as error:
                target.unlink()  # half a backup must not pass for one
                raise ServiceError(f"the backup failed: {error}") from None

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _parse(text: str) -> URL:
    with contextlib.suppress(exc.ArgumentError, ValueError):
        url = make_url(text)
        if url.get_backend_name() in ("postgres", "postgresql"):
            return url.set(drivername="postgresql")
        # A database in memory would lose every grade when the command ends.
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return url.set(drivername="sqlite")
    raise ServiceError(
        "GRADER_DATABASE_URL must look like postgresql://user:password@host/name "
        "or sqlite:///path/to/file.db"
    )


def _postgresql(url: URL) -> Engine:
    engine = create_engine(
        url.set(drivername="postgresql+psycopg"),
        connect_args={name: value for name, value in _POSTGRESQL.items() if name not in url.query},
        pool_pre_ping=True,
        **_ENGINE,
    )

    @event.listens_for(engine, "connect", insert=True)
    def require_an_encoding(driver: Any, _: object) -> None:
        """`initdb` chooses SQL_ASCII where no locale is set, and psycopg then gives bytes."""
        if driver.info.parameter_status("server_encoding") == "SQL_ASCII":
            driver.close()
            raise ServiceError(
                f"the database {url.database} has the encoding SQL_ASCII, and needs UTF8: "
                "make it with `createdb --encoding UTF8 --template template0`"
            )

    @event.listens_for(engine, "rollback")
    def keep_plans(connection: Connection) -> None:
        """Every reader ends with a rollback, at which psycopg drops all prepared statements.

        That is needed only after an error, so a sound transaction is ended beneath psycopg.
        """
        if connection.invalidated:
            return
        driver = connection.connection.driver_connection
        if driver and driver.info.transaction_status.name == "INTRANS":
            driver.pgconn.exec_(b"ROLLBACK")

    return engine


def _sqlite(url: URL) -> Engine:
    path = Path(str(url.database))
    with contextlib.suppress(OSError):  # connecting gives the reason
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)  # it holds grades and reference solutions
    driver_options = {"timeout": _BUSY_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=driver_options, **_ENGINE)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute(f"PRAGMA mmap_size = {2**30}")  # halves the time to read a class
        connection.execute("PRAGMA secure_delete = ON")  # what is erased leaves the file

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A plain BEGIN that reads and then writes fails at once if another writer came between.
        writing = connection.get_execution_options().get("writing")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")

    return engine


def now(session: Session) -> datetime:
    """The database's time, so that machines whose clocks differ agree on leases and deadlines."""
    if dialect_of(session) == "sqlite":
        return datetime.now(UTC)
    moment: datetime = session.scalars(_CLOCK).one()
    return moment.astimezone(UTC)


def is_writing(session: Session) -> bool:
    return bool(session.connection().get_execution_options().get("writing"))


class _Ids(UserDefinedType[list[int]]):
    """Written out in one go: SQLAlchemy's way, number by number, takes longer than the query."""

    cache_ok = True

    def literal_processor(self, dialect: Dialect) -> Callable[[list[int]], str]:
        return lambda ids: "(" + (",".join([f"{each:d}" for each in ids]) or "NULL") + ")"


def among(column: QueryableAttribute[Any], ids: Iterable[int]) -> ColumnElement[bool]:
    """`IN`, for any number of ids: both databases limit the number of parameters."""
    return column.bool_op("IN")(bindparam(None, list(ids), _Ids(), literal_execute=True))


def insert_if_new(session: Session, table: type[Base], /, **values: object) -> bool:
    """Insert a row unless one of its unique keys is taken, even by a concurrent transaction."""
    session.flush()
    counting = _counting_insert(dialect_of(session), table)
    return session.connection().execute(counting, values).rowcount == 1


@cache
def _counting_insert(dialect: str, table: type[Base]) -> Executable:
    insert = insert_for(dialect, table).on_conflict_do_nothing()
    return insert.execution_options(preserve_rowcount=True)


def insert_into(session: Session, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that can say what happens on a conflict."""
    return insert_for(dialect_of(session), table)


def insert_for(dialect: str, table: type[Base]) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)


def dialect_of(session: Session) -> str:
    return session.get_bind().dialect.name
