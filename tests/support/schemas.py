"""Takes a database back to an earlier schema, with its rows, so that a migration can be tried."""

import sqlite3
import tempfile
from contextlib import closing

from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, text

from grader.store.schema import migrations_folder


def rewind(database, revision):
    with tempfile.NamedTemporaryFile(suffix=".db") as file:
        engine, old = create_engine(f"sqlite:///{file.name}"), MetaData()
        with engine.begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(migrations_folder()))
            command.upgrade(config, revision)
            old.reflect(connection)
        engine.dispose()
        if database.engine.name == "sqlite":
            _copy_into(file.name, old, database.url.database)
        else:
            _drop_what_is_newer(database, old, revision)
    database.engine.dispose()


def _copy_into(old_file, old, path):
    """SQLite cannot drop every column, so the rows go to the old tables and those come back."""
    with closing(sqlite3.connect(old_file, isolation_level=None)) as copy:
        copy.execute("ATTACH ? AS new", [path])
        for name in old.tables.keys() - {"alembic_version"}:
            columns = ", ".join(f'"{column.name}"' for column in old.tables[name].columns)
            copy.execute(f"REPLACE INTO {name} ({columns}) SELECT {columns} FROM new.{name}")
        copy.execute("DETACH new")
        with closing(sqlite3.connect(path)) as original:
            copy.backup(original)


def _drop_what_is_newer(database, old, revision):
    with database.engine.begin() as connection:
        (new := MetaData()).reflect(connection)
        for name, table in new.tables.items():
            if name not in old.tables:
                connection.execute(text(f"DROP TABLE {name} CASCADE"))
                continue
            for index in {i.name for i in table.indexes} - {
                i.name for i in old.tables[name].indexes
            }:
                connection.execute(text(f"DROP INDEX {index}"))
            for column in set(table.columns.keys()) - set(old.tables[name].columns.keys()):
                connection.execute(text(f'ALTER TABLE {name} DROP COLUMN "{column}" CASCADE'))
        connection.execute(text("UPDATE alembic_version SET version_num = :to"), {"to": revision})
