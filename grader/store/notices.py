"""Word that a job has its verdict, from a worker to whoever waits, through PostgreSQL.

A notice only saves time. It may be lost, and SQLite has none, so whoever waits also looks.
"""

from collections.abc import Generator

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.store.database import Database, dialect_of
from grader.store.statements import given

_CHANNEL = "judged"
_NOTIFY = select(func.pg_notify(_CHANNEL, given("job")))


def send(session: Session, job_id: int) -> None:
    """It goes out with the commit."""
    if dialect_of(session) == "postgresql":
        session.connection().execute(_NOTIFY, {"job": str(job_id)})


def receive(database: Database, patience: float) -> Generator[int | None, None, None]:
    """Jobs' ids as they come, and None when there was nothing for `patience` seconds."""
    with database.reading() as session:
        connection = session.connection(execution_options={"isolation_level": "AUTOCOMMIT"})
        connection.exec_driver_sql(f"LISTEN {_CHANNEL}")
        driver = connection.connection.driver_connection
        assert driver
        try:
            while True:
                yield from (int(notice.payload) for notice in driver.notifies(timeout=patience))
                yield None
        finally:
            connection.invalidate()  # back in the pool, it would go on collecting notices
