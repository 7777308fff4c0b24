"""A real grader error, from the first try to the verdict after a retry, with real workers."""

import contextlib
import json
import os
import signal
from pathlib import Path

import pytest

from grader.store.models import Job, JobState, StoredVerdict
from tests.support.command import descendants
from tests.support.samples import DOUBLE
from tests.support.servers import eventually
from tests.support.site import API, WORK

pytestmark = pytest.mark.slow

# Long enough for the test to find its process.
LINGERING = f"import time\ntime.sleep(0.5)\n{DOUBLE}"


@pytest.fixture
def worker(request, grader, site, database_url):
    """A local pool on SQLite, and Celery on PostgreSQL."""
    grader.env["GRADER_DATABASE_URL"] = database_url
    if site.database.engine.name == "postgresql":
        grader.env["GRADER_BROKER_URL"] = request.getfixturevalue("redis").url
    with grader.running("worker", "-c", "1") as process:
        yield process


def kill_sandboxed_processes(worker):
    """As a machine that is short of memory would. The template, whose forks they are, is spared."""
    for pid in descendants(worker.pid):
        with contextlib.suppress(OSError):
            if b"-S" in Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0"):
                for child in descendants(pid):
                    os.kill(child, signal.SIGKILL)


def logged(grader, message):
    lines = (grader.folder / "log").read_text().splitlines()
    return [json.loads(line) for line in lines if f'"message": "{message}"' in line]


def test_a_sandbox_that_keeps_dying_costs_nothing_and_a_retry_brings_the_verdict(
    site, worker, grader
):
    def has_failed():
        kill_sandboxed_processes(worker)
        return JobState.FAILED in site.all(Job.state)

    site.set(attempt_limit=1)
    ann, ta, program = site["ann"], site["ta"], site.program()
    site["bob"].form(WORK, code=DOUBLE)
    eventually(lambda: site.scores()["bob"] == 10)  # the worker is past its self-test
    ann.form(WORK, code=LINGERING)
    eventually(has_failed)

    assert [line["try"] for line in logged(grader, "try failed")] == [1, 2, 3]
    [error] = program.get(f"{API}/errors").json()["errors"]
    seen = program.get(f"{API}/submissions/{error['submission']}").json()
    assert (seen["status"], seen["score"], seen["attempts_left"]) == ("grader_error", None, 1)
    assert site.scores()["ann"] is None and len(site.all(StoredVerdict.id)) == 1
    assert error["error"].startswith("the sandbox failed: ")
    assert "grader error" in ann.read(WORK) and error["error"] not in ann.read(WORK)
    assert "1 submission ended in a grader error" in ta.read(f"{WORK}/overview")
    assert error["error"] in ta.read(f"{WORK}/regrades")

    assert "Trying 1 file again" in ta.form(f"{WORK}/retry")
    eventually(lambda: site.scores()["ann"] == 10)
    seen = program.get(f"{API}/submissions/{error['submission']}").json()
    assert (seen["status"], seen["attempts_left"]) == ("correct", 0)
    assert program.get(f"{API}/errors").json()["errors"] == []
    assert "grader error" not in ann.read(WORK)
