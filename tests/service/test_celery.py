"""The whole way: `grader submit`, Redis, a Celery worker, the sandbox, PostgreSQL, feedback."""

import os
import signal

import pytest
from sqlalchemy import func, select

from grader.courses.assignments import find_assignment, parse_address
from grader.dispatch import Dispatcher
from grader.review.copies import ask_for_report
from grader.store.database import Database
from grader.store.models import Job, JobState, SimilarityReport, StoredVerdict
from tests.service import faults
from tests.support.command import descendants, state
from tests.support.databases import new_postgresql
from tests.support.samples import DOUBLE, doubling, label, labelled, write_exercise
from tests.support.servers import eventually

pytestmark = pytest.mark.slow

SLOW = "import time\ndef double(n):\n    time.sleep(0.3)\n    return 2 * n\n"


@pytest.fixture
def service(grader, postgresql, redis):
    grader.env |= {
        "GRADER_DATABASE_URL": new_postgresql(postgresql),
        "GRADER_BROKER_URL": redis.url,
    }
    grader("assign", "cs/double", write_exercise(doubling(), grader.folder / "double"))
    return grader


def scalar(service, query):
    with Database(service.env["GRADER_DATABASE_URL"]) as database, database.reading() as session:
        return session.scalar(query)


def await_claim(service):
    eventually(lambda: scalar(service, select(func.max(Job.lease))))


def test_every_labelled_file_gets_its_verdict(service, redis):
    samples = labelled("hidato-common")
    for sample in samples:
        service.write(f"class/{sample['name']}.py", sample["source"])
    service("assign", "cs/hidato", "hidato")
    service("submit", "cs/hidato", "class")
    assert {row["status"] for row in service.json("results", "cs/hidato")} == {"queued"}
    assert redis.connect().llen("grader") > 0

    with service.running("worker", "--concurrency", "2"):
        stored = service.settled("cs/hidato")

    direct = {row["file"]: row for row in service.json("grade", "hidato", "class", code=1)}
    assert len(stored) == len(direct) == 27
    for sample in samples:
        functions = stored[sample["name"]]["functions"]
        assert {f["name"]: label(f["status"]) for f in functions} == sample["expect"]
        assert functions == direct[f"class/{sample['name']}.py"]["functions"]


def test_wait_brings_the_feedback_back(service):
    file = service.write("s1.py", "def double(n):\n    print(2 * n)\n")
    with service.running("worker", "-c", "1") as worker:
        assert "printed, not returned" in service("submit", "cs/double", file, "--wait").stdout
    assert worker.returncode == 0


@pytest.mark.parametrize("fault", ["stopped", "frozen"])
def test_submitting_and_grading_outlast_the_broker(service, redis, fault):
    with service.running("worker", "-c", "1"):
        service("submit", "cs/double", service.write("s0.py", DOUBLE + "#"), "--wait")
        redis.stop() if fault == "stopped" else redis.process.send_signal(signal.SIGSTOP)
        done = service("submit", "cs/double", service.write("s1.py", DOUBLE))
        assert "does not answer" in done.stderr
        assert redis.password not in done.stderr
        assert service.settled("cs/double")["s1"]["score"] == 10
        redis.start() if fault == "stopped" else redis.process.send_signal(signal.SIGCONT)
        # A verdict does not show that the worker hears the broker again.
        with Dispatcher(redis.url) as dispatcher:
            assert dispatcher.announce(5)
        eventually(lambda: redis.connect().llen("grader") == 0)


def test_a_busy_worker_goes_on_after_the_broker_has_crashed(service, redis):
    """It starts on a message that it had fetched ahead, and cannot tell the broker so."""
    for number in range(2):
        service("submit", "cs/double", service.write(f"s{number}.py", f"{SLOW}#{number}"))
    with service.running("worker", "-c", "1"):
        await_claim(service)
        redis.crash()
        eventually(lambda: scalar(service, select(func.count(StoredVerdict.id))))
        redis.start()
        service("submit", "cs/double", service.write("s2.py", DOUBLE))
        assert [row["score"] for row in service.settled("cs/double").values()] == [10] * 3


def test_a_worker_that_starts_without_its_broker_does_all_its_work(service, redis):
    redis.stop()
    service("submit", "cs/double", service.write("s1.py", DOUBLE))
    with service.running("worker", "-c", "1"):
        assert service.settled("cs/double")["s1"]["score"] == 10
        with (
            Database(service.env["GRADER_DATABASE_URL"]) as database,
            database.writing() as session,
        ):
            ask_for_report(session, find_assignment(session, parse_address("cs/double")))
        eventually(lambda: scalar(service, select(SimilarityReport.state)) is JobState.DONE)


def test_a_worker_without_its_broker_finishes_its_job_and_no_more_when_stopped(service, redis):
    redis.stop()
    for number in range(5):
        service.write(f"class/s{number}.py", f"{SLOW}#{number}")
    service("submit", "cs/double", "class")
    with service.running("worker", "-c", "1") as worker:
        await_claim(service)
    assert worker.returncode == 0
    assert scalar(service, select(func.max(Job.lease))) is None
    assert 0 < scalar(service, select(func.count(StoredVerdict.id))) < 5


def test_a_lost_message_loses_no_work(service, redis):
    service("submit", "cs/double", service.write("s1.py", DOUBLE))
    redis.connect().flushall()
    with service.running("worker", "-c", "1"):
        assert service.settled("cs/double")["s1"]["score"] == 10


def test_surplus_messages_make_one_verdict(service, redis):
    service("submit", "cs/double", service.write("s1.py", DOUBLE))
    with Dispatcher(redis.url) as dispatcher:
        assert dispatcher.announce(20)
    with service.running("worker", "-c", "2"):
        service.settled("cs/double")
        eventually(lambda: redis.connect().llen("grader") == 0)
    assert scalar(service, select(func.count(StoredVerdict.id))) == 1
    assert scalar(service, select(Job.tries)) == 1


def test_a_killed_worker_leaves_no_process_and_loses_no_job(service):
    service.env["GRADER_LEASE_SECONDS"] = "2"
    service("submit", "cs/double", service.write("s1.py", SLOW))
    with service.running("worker", "-c", "1") as worker:
        await_claim(service)
        family = eventually(lambda: len(found := descendants(worker.pid)) >= 3 and found)
        worker.kill()
        eventually(lambda: not any(map(state, family)))
    with service.running("worker", "-c", "1"):
        assert service.settled("cs/double")["s1"]["score"] == 10
    assert scalar(service, select(Job.tries)) == 2


def test_a_killed_pool_process_is_replaced(service, redis):
    service.env["GRADER_LEASE_SECONDS"] = "2"
    service("submit", "cs/double", service.write("s1.py", SLOW))
    with service.running("worker", "-c", "1") as worker:
        # Until Celery takes its first message, it reads a death as a failure to start, and exits.
        eventually(lambda: redis.connect().llen("grader") == 0)
        await_claim(service)
        os.kill(descendants(worker.pid)[0], signal.SIGKILL)
        assert service.settled("cs/double")["s1"]["score"] == 10


def test_a_worker_that_is_told_to_stop_finishes_its_job(service):
    service("submit", "cs/double", service.write("s1.py", SLOW))
    with service.running("worker", "-c", "1"):
        await_claim(service)
    assert service.json("results", "cs/double")[0]["score"] == 10


def test_a_verdict_outlasts_a_restart_of_the_database(service, postgresql):
    service("submit", "cs/double", service.write("s1.py", SLOW))
    with service.running("worker", "-c", "1"):
        await_claim(service)
        postgresql.stop()
        postgresql.start()
        assert service.settled("cs/double")["s1"]["score"] == 10
    log = (service.folder / "log").read_text()
    assert postgresql.password not in log


def test_no_grade_is_lost_doubled_or_changed_under_faults(grader, postgresql, redis):
    grader.env["GRADER_LEASE_SECONDS"] = "4"
    assert "all as in the quiet run" in faults.run(grader, postgresql, redis, 60, seed=1, pause=0.5)
