"""A bug in our SQL, a busy database and a full disk each get an answer of their own."""

import resource
import shutil
import sqlite3
import traceback
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import event, insert, text

from grader.courses import submitting
from grader.jobs import leases
from grader.store import database as database_module
from grader.store.database import Database
from grader.store.failures import SqlBugError
from grader.store.models import Course, Job, Submission
from grader.web import intake
from tests.support.databases import new_sqlite
from tests.support.samples import DOUBLE
from tests.support.servers import eventually, free_port
from tests.support.site import API, WORK, Site

PRIVATE = "Marieke's own words"
LARGE = DOUBLE + "# filler\n" * 20_000


def submit(program, source=DOUBLE):
    return program.post(f"{API}/submissions", json={"student": "ann", "source": source})


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT INTO courses (slug, title, time_zone) VALUES (:value, :value, 'UTC')",
        "INSERT INTO courses (slug, title, time_zone) VALUES (NULL, :value, 'UTC')",
        "INSERT INTO courses (id, slug, title, time_zone) VALUES (:value, 'a', 'a', 'UTC')",
        "SELECT no_such_column FROM courses WHERE slug = :value",
        "SELECT FROM WHERE :value",
    ],
    ids=["unique", "null", "type", "column", "syntax"],
)
def test_a_bug_has_its_traceback_and_no_data_and_keeps_the_pool(database, statement):
    with database.writing() as session:
        session.execute(insert(Course).values(slug=PRIVATE))
    pool = database.engine.pool
    with pytest.raises(SqlBugError) as caught, database.writing() as session:
        session.execute(text(statement), {"value": PRIVATE})
    shown = "".join(traceback.format_exception(caught.value))
    assert "session.execute(text(statement)" in shown and statement.partition(":")[0] in shown
    assert "Marieke" not in shown and database.engine.pool is pool


@pytest.mark.slow
def test_a_bug_in_a_request_gives_500_and_the_server_stays_ready(site):
    with site.database.writing() as session:
        session.execute(text("ALTER TABLE submissions RENAME COLUMN filename TO other"))
    program = TestClient(site.app, headers=site.program().headers, raise_server_exceptions=False)
    assert submit(program).json()["error"]["code"] == "server_error"
    assert program.get("/readyz").status_code == 200
    with pytest.raises(SqlBugError, match="filename"):  # which the server gets, and logs
        submit(site.program())


@pytest.mark.slow
def test_a_verdict_that_cannot_be_stored_for_a_bug_is_a_grader_error_that_says_so(lite):
    submit(lite.program())
    with lite.database.writing() as session:
        session.execute(text("ALTER TABLE verdicts RENAME COLUMN judge_version TO other"))
    lite.grade()
    [reason] = lite.all(Job.error)
    assert "judge_version" in reason and not leases.backlog(lite.database)


def test_a_submission_outlasts_sqlites_own_patience(tmp_path, doubling_suite, monkeypatch):
    monkeypatch.setattr(database_module, "_BUSY_SECONDS", 0.05)
    with Database(new_sqlite(tmp_path / "busy.db")) as database:
        program, tries = Site(database, doubling_suite).program(), []
        other = sqlite3.connect(database.place, isolation_level=None, check_same_thread=False)
        other.execute("BEGIN IMMEDIATE")

        @event.listens_for(database.engine, "handle_error")
        def release_after_three_tries(_):
            tries.append(None)
            if len(tries) == 3:
                other.close()

        assert submit(program).status_code == 201 and len(tries) == 3


@pytest.mark.slow
def test_the_databases_clock_dates_a_submission_and_not_the_servers(lite, monkeypatch):
    then = datetime(2020, 1, 1, 12, tzinfo=UTC)
    monkeypatch.setattr(intake, "now", lambda session: then)
    lite.set(closes_at=then)
    lite["ann"].form(WORK, code=DOUBLE)
    [moment] = lite.all(Submission.received_at)
    assert then - timedelta(minutes=1) < moment < then


def limit_sqlite(database):
    """Gives a function that lifts the limit."""

    def limit(connection, *_):
        connection.execute(f"PRAGMA max_page_count = {most[0]}")

    most = [1]  # which SQLite raises to the pages that it has
    event.listen(database.engine, "checkout", limit)
    return lambda: most.insert(0, 2**30)


def limit_postgresql(database):
    """It has no such setting, so a trigger gives the error that a full disk gives."""

    def run(statement):
        with database.writing() as session:
            session.execute(text(statement))

    run(
        "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS "
        "'BEGIN RAISE disk_full; END'; "
        "CREATE TRIGGER refuse BEFORE INSERT ON sources EXECUTE FUNCTION refuse()"
    )
    return lambda: run("DROP TRIGGER refuse ON sources")


@pytest.mark.slow
def test_a_full_database_gives_503_and_is_not_ready_until_there_is_room(site):
    ann, program, pool = site["ann"], site.program(), site.database.engine.pool
    limit = limit_sqlite if site.database.engine.name == "sqlite" else limit_postgresql
    make_room = limit(site.database)
    assert "# filler" in ann.form(WORK, code=LARGE, status=503)
    assert submit(program, LARGE).status_code == 503
    assert "disk is full" in program.read("/readyz", 503)
    assert ann.read(WORK) and site.all(Submission.id) == []
    make_room()
    assert program.read("/readyz") == "ok" and site.database.engine.pool is pool
    assert submit(program, LARGE).status_code == 201
    with site.database.reading() as session:
        assert submitting.content_of(session, *site.all(Submission.id)) == LARGE.encode()


@pytest.mark.parametrize("full", ["database", "temporary"])
def test_a_disk_with_no_room_is_not_ready_before_anything_fails(lite, monkeypatch, full):
    def disk_usage(path):
        is_full = (path == lite.database.place) == (full == "database")
        return real(path)._replace(free=4096) if is_full else real(path)

    real = shutil.disk_usage
    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    assert full in lite.visitor().read("/readyz", 503)


@pytest.mark.slow
def test_an_upload_that_cannot_be_spooled_gives_503(grader):
    def is_up():
        try:
            return httpx.get(f"{url}/healthz")
        except httpx.TransportError:
            return None

    url = f"http://127.0.0.1:{(port := free_port())}"
    with grader.running("serve", "--port", str(port), "--concurrency", "1") as server:
        eventually(is_up)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (2**21, 2**21))
        answer = httpx.post(f"{url}{WORK}", files={"file": ("a.py", b"#" * 2**22)}, timeout=90)
    assert answer.status_code == 503
    assert "Traceback" not in (grader.folder / "log").read_text()


@pytest.mark.slow
def test_a_database_without_an_encoding_is_refused_with_the_remedy(postgresql, grader):
    with postgresql.connect() as connection:
        connection.execute("CREATE DATABASE plain ENCODING SQL_ASCII TEMPLATE template0")
    grader.env["GRADER_DATABASE_URL"] = postgresql.url("plain")
    assert "createdb --encoding UTF8" in grader.refusal("migrate")
