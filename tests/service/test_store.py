"""Migrations and connections, on SQLite and on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import literal, select, text

from grader.errors import ServiceError
from grader.jobs import leases
from grader.store import schema
from grader.store.database import Database
from grader.store.failures import SqlBugError
from grader.store.models import Base, Course, Identity, UtcDateTime


def test_the_migrations_make_exactly_the_models(database):
    with database.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, Base.metadata) == []


def test_the_migrations_form_one_line_and_never_import_the_models():
    assert ScriptDirectory(schema.migrations_folder()).get_heads() == [schema.HEAD]
    for path in schema.migrations_folder().rglob("*.py"):
        assert "from grader" not in path.read_text() and "import grader" not in path.read_text()


@pytest.mark.slow
def test_many_processes_can_meet_a_new_database_at_once(database_url, grader):
    with ThreadPoolExecutor(5) as threads:
        done = threads.map(lambda _: grader("migrate", GRADER_DATABASE_URL=database_url), range(5))
        assert all(f"schema {schema.HEAD}" in each.stdout for each in done)


def test_an_unknown_schema_is_refused_also_by_a_running_worker(database, database_url):
    with database.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    for attempt in (lambda: Database(database_url), lambda: leases.claim(database, 30)):
        with pytest.raises(ServiceError, match=r"schema 9999.*upgrade"):
            attempt()


def test_a_moment_keeps_its_meaning(database):
    moment = datetime(2026, 10, 25, 2, 30, tzinfo=timezone(timedelta(hours=2)))
    with database.reading() as session:
        back = session.scalar(select(literal(moment, UtcDateTime)))
    assert (back, back.tzinfo) == (moment, UTC)


def test_foreign_keys_hold_after_migrating(database_url):
    with (
        Database(database_url) as database,
        pytest.raises(SqlBugError, match=r"(?i)foreign key"),
        database.writing() as session,
    ):
        session.add(Identity(person_id=7, kind="", issuer="", key="", value=""))


def test_concurrent_updates_are_all_kept(database):
    def add_one(_):
        with database.writing() as session:
            session.scalar(select(Course).with_for_update()).slug += "x"

    with database.writing() as session:
        session.add(Course(slug=""))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(add_one, range(60)))
    with database.reading() as session:
        assert session.scalar(select(Course.slug)) == "x" * 60
