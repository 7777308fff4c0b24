"""Regrading from a shell, monitoring, and coming back from a backup."""

import json
import signal
import subprocess

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import func, select

from grader.people import administrators, credentials
from grader.store.database import Database
from grader.store.models import Base, Regrade, StoredVerdict
from tests.support.browser import serving
from tests.support.databases import new_postgresql
from tests.support.samples import DOUBLE, NO_NEGATIVES, NO_ZERO, doubling, signed, write_exercise
from tests.support.servers import eventually, program
from tests.support.site import API, BOOM, WORK, WRONG

pytestmark = pytest.mark.slow


@pytest.fixture(params=["embedded", "celery"])
def course(request, grader):
    """Ann is right and Bob wrong, until the folder `signed` turns that round."""
    grader.env |= {"GRADER_DATABASE_URL": f"sqlite:///{grader.folder}/a.db"}
    if request.param == "celery":
        grader.env["GRADER_DATABASE_URL"] = new_postgresql(request.getfixturevalue("postgresql"))
        grader.env["GRADER_BROKER_URL"] = request.getfixturevalue("redis").url
    grader.env["GRADER_LEASE_SECONDS"] = "2"
    write_exercise(signed(), grader.folder / "signed")
    grader("assign", "cs/double", write_exercise(doubling(), grader.folder / "double"))
    grader(
        "submit", "cs/double", grader.write("ann.py", NO_NEGATIVES), grader.write("bob.py", NO_ZERO)
    )
    return grader


def scores(course):
    return {student: row["score"] for student, row in course.settled("cs/double").items()}


def opened(course):
    return Database(course.env["GRADER_DATABASE_URL"])


def test_a_regrade_from_the_shell(course):
    with course.running("worker", "-c", "2"):
        course.settled("cs/double")
        for _ in range(2):
            [seen] = course.json("regrade", "start", "cs/double", "signed", "--wait")
            assert seen["id"] == 1
        assert [(c["student"], c["before"], c["after"]) for c in seen["changes"]] == [
            ("ann", 10, 0),
            ("bob", 0, 10),
        ]
        assert "double(-1) gives 2, not -2" in course("regrade", "show", 1).stdout
        assert scores(course) == {"ann": 10, "bob": 0}
        course("submit", "cs/double", course.write("cy.py", f"{NO_NEGATIVES}#"))
        course("regrade", "apply", 1)
        assert scores(course) == {"ann": 0, "bob": 10, "cy": 0}
        course("regrade", "undo", 1)
        assert scores(course) == {"ann": 10, "bob": 0, "cy": 10}
    assert "start a new one" in course.refusal("regrade", "apply", 1)
    assert "no regrade 7" in course.refusal("regrade", "cancel", 7)
    lines = (course.folder / "log").read_text().splitlines()
    judged = [json.loads(line) for line in lines if '"judged"' in line]
    assert {(line["submissions"][0], line["status"]) for line in judged[:2]} == {
        (1, "correct"),
        (2, "wrong"),
    }


def test_a_regrade_carries_on_after_its_worker_and_its_shell_were_killed(course):
    def read(query):
        """Not by a command: with no broker, the shell can finish before another has started."""
        with opened(course) as database, database.reading() as session:
            return session.scalar(query)

    def judged():
        return read(select(func.count(StoredVerdict.id)))

    slow = "import time\ntime.sleep(0.2)\n" + NO_NEGATIVES
    course("submit", "cs/double", *(course.write(f"s{n}.py", f"{slow}#{n}") for n in range(6)))
    course("regrade", "start", "cs/double", "signed")
    with course.running("regrade", "apply", "1") as shell:
        eventually(lambda: read(select(Regrade.state)) == "applying")
        shell.kill()
    assert course.json("regrade", "show", 1)[0]["state"] == "applying"
    with course.running("worker", "-c", "1") as worker:
        eventually(lambda: judged() > 9)
        worker.kill()
    with course.running("worker", "-c", "2"):
        eventually(lambda: course.json("regrade", "show", 1)[0]["state"] == "applied")
    assert sum(scores(course).values()) == 10 and judged() == 16


def test_a_restored_backup_has_every_row_and_finishes_what_was_queued(course, request):
    def rows():
        with opened(course) as database, database.reading() as session:
            tables = Base.metadata.tables.values()
            return [session.execute(select(t).order_by(*t.primary_key)).all() for t in tables]

    with course.running("worker", "-c", "1"):
        course("regrade", "start", "cs/double", "signed", "--wait")
        course("regrade", "apply", 1, "--never-lower")
    course("submit", "cs/double", course.write("cy.py", DOUBLE))
    before, url, dump = rows(), course.env["GRADER_DATABASE_URL"], course.folder / "backup"
    if url.startswith("sqlite"):
        course("backup", dump)
        assert "exists" in course.refusal("backup", dump)
        restored = f"sqlite:///{dump}"
    else:
        restored = request.getfixturevalue("postgresql").new_database()
        subprocess.run([program("pg_dump"), "--format=custom", f"--file={dump}", url], check=True)
        restore = ["--single-transaction", "--no-owner", f"--dbname={restored}", dump]
        subprocess.run([program("pg_restore"), *restore], check=True)
    course.env["GRADER_DATABASE_URL"] = restored
    assert rows() == before
    with course.running("worker", "-c", "1"):
        course("submit", "cs/double", course.write("di.py", WRONG))
        assert scores(course) == {"ann": 10, "bob": 10, "cy": 10, "di": 0}
        course("regrade", "undo", 1)
        assert scores(course)["bob"] == 0


@pytest.mark.parametrize("course", ["celery"], indirect=True)
def test_the_web_service_outlasts_a_frozen_broker_and_says_when_the_database_is_down(
    course, redis, postgresql
):
    with opened(course) as database, database.writing() as session:
        token = credentials.issue_token(
            session, administrators.first_administrator(session).id, 1, ""
        )
    with (
        serving(course) as (url, _),
        httpx.Client(base_url=url, headers={"Authorization": f"Bearer {token}"}, timeout=60) as web,
    ):
        redis.process.send_signal(signal.SIGSTOP)
        body = {"student": "cy", "source": DOUBLE}
        assert web.post(f"{API}/submissions", json=body).status_code == 201
        assert web.get("/readyz").status_code == 200
        redis.process.send_signal(signal.SIGCONT)
        postgresql.stop()
        try:
            statuses = [web.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")]
        finally:
            postgresql.start()
        assert statuses == [200, 503, 503] and web.get("/readyz").status_code == 200
        with course.running("worker", "-c", "1"):
            assert scores(course)["cy"] == 10


def test_the_metrics_count_the_queue_the_verdicts_and_the_failures(site):
    for code in (DOUBLE, WRONG, BOOM):
        site.hand_in("ann", code)
    site["bob"].form(WORK, code="def")
    site["prof"].form(f"{WORK}/regrades")
    families = text_string_to_metric_families(site.visitor().get("/metrics").text)
    seen = {
        " ".join([each.name.removeprefix("grader_"), *each.labels.values()]): each.value
        for family in families
        for each in family.samples
    }
    expected = {
        "queue_depth live": 1,
        "queue_depth regrade": 4,
        "queue_age_seconds bulk": 0,
        "verdicts_total correct": 1,
        "verdicts_total wrong": 1,
        "verdicts_total grader_error": 1,
        "failures_total exercise": 3,
        "failures_total sandbox": 0,
        "latency_seconds_count": 2,
    }
    assert expected.items() <= seen.items() and seen["queue_age_seconds live"] > 0
