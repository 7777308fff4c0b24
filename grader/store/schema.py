"""Runs the migrations, by itself and under a lock, and refuses a schema that it does not know."""

import contextlib
import sqlite3
import time
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from grader.errors import ServiceError

_LOCK = int.from_bytes(b"grader")
_REVISION = text("SELECT version_num FROM alembic_version")


def migrations_folder() -> Path:
    package = Path(__file__).parent.parent
    # A wheel carries them inside the package; in a checkout they lie beside it.
    return next(p for p in (package / "migrations", package.parent / "migrations") if p.is_dir())


# The newest migration, by its file's name, so that most commands need not import Alembic.
HEAD = max(path.name[:4] for path in migrations_folder().glob("versions/[0-9]*.py"))


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(_REVISION)
    return revision


def _unknown(revision: str | None) -> ServiceError:
    return ServiceError(
        f"the database has schema {revision}, and this grader knows {HEAD}: upgrade the grader"
    )


def require_known(connection: Connection) -> None:
    """For a worker that is running while a newer release migrates the database."""
    if (revision := connection.scalar(_REVISION)) != HEAD:
        raise _unknown(revision)


def bring_up_to_date(engine: Engine) -> None:
    with engine.connect() as connection:
        # A restored SQLite file has its schema, and is not yet in the mode that lets all read.
        if _revision(connection) == HEAD and (
            engine.dialect.name != "sqlite"
            or connection.scalar(text("PRAGMA journal_mode")) == "wal"
        ):
            return
    with engine.execution_options(writing=True).connect() as connection:
        try:
            if engine.dialect.name == "sqlite":
                _prepare_sqlite(connection)
            with connection.begin():
                if engine.dialect.name == "postgresql":
                    connection.execute(text(f"SELECT pg_advisory_xact_lock({_LOCK})"))
                _upgrade(connection)
        finally:
            connection.invalidate()  # it must not be used again with foreign keys off


def _prepare_sqlite(connection: Connection) -> None:
    """Both settings have no effect inside a transaction."""
    driver = connection.connection.cursor()
    for _ in range(100):
        # SQLite does not wait for a lock here, as it does elsewhere.
        with contextlib.suppress(sqlite3.OperationalError):
            driver.execute("PRAGMA journal_mode = WAL").fetchall()
            break
        time.sleep(0.02)
    # Alembic changes a table by copying it, and dropping the old one would cascade.
    driver.execute("PRAGMA foreign_keys = OFF")


def _upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if (revision := _revision(connection)) and revision not in known:
        raise _unknown(revision)
    command.upgrade(config, "head")
