"""Submitting, leases and results, on SQLite and on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import func, select, update

from grader.courses.assignments import Assigned, assign, parse_address
from grader.courses.class_results import results
from grader.courses.queueing import Priority
from grader.courses.submitting import submit
from grader.errors import InputError
from grader.exercises.building import build_suite
from grader.jobs import leases
from grader.jobs.pool import LocalPool
from grader.jobs.slot import Slot
from grader.judging.verdict import Status, Verdict
from grader.sandbox.child import SandboxError
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from grader.store.database import now
from grader.store.models import Job, Person, Source, StoredVerdict, Submission
from tests.support.samples import DOUBLE, doubling
from tests.support.servers import eventually

ADDRESS = parse_address("cs/double")
WRONG = "def double(n): return n"
FRAGILE = doubling(
    checker="@checker('double')\ndef ok(answer, n):\n"
    " if answer == 'boom': raise OSError('oops')\n return answer == 2 * n"
)


class Course:
    def __init__(self, database):
        self.database = database

    def send(self, student, source, **options):
        content = source if isinstance(source, bytes) else source.encode()
        return submit(self.database, ADDRESS, student, "a.py", content, **options)

    def grade(self):
        with Slot(self.database, Tier.LANDLOCK, 30) as slot:
            while leases.backlog(self.database):
                self.let_time_pass()
                slot.grade_next()
        return self.results()

    def let_time_pass(self):
        with self.database.writing() as session:
            session.execute(update(Job).values(due_at=now(session)))

    def results(self):
        return {result.student: result for result in results(self.database, ADDRESS)}

    def scalar(self, query):
        with self.database.reading() as session:
            return session.scalar(query)

    def count(self, table):
        return self.scalar(select(func.count()).select_from(table))


@pytest.fixture
def course(database, sandbox):
    assert assign(database, ADDRESS, FRAGILE, build_suite(sandbox, FRAGILE)) is Assigned.CREATED
    return Course(database)


def scoring(points):
    return Verdict(Status.WRONG, points, 10)


@pytest.mark.slow
def test_equal_sources_are_judged_once_and_kept_as_received(course):
    content = DOUBLE.replace("\n", "\r\n").encode("utf-16")
    course.send("s1", content)
    course.send("s2", content)
    assert [result.status for result in course.results().values()] == ["queued"] * 2
    assert [result.verdict.score for result in course.grade().values()] == [10, 10]
    assert (course.count(Job), course.count(StoredVerdict)) == (1, 1)
    assert course.scalar(select(Source.content)) == content
    assert not course.send("s3", content).queued


@pytest.mark.slow
def test_hostile_text_is_stored(course):
    source = r"def double(n): print('\0\x1b[2J'); raise ValueError('\ud800')"
    submit(course.database, ADDRESS, "Robert'); --", "a\0\udc80\n.py", source.encode())
    [result] = course.grade().values()
    assert result.verdict.functions[0].counterexample.got == "ValueError: \\ud800"
    assert (result.student, result.counted.filename) == ("Robert'); --", "a\\x00\\udc80\\n.py")


def test_one_student_however_the_id_is_spelt_and_however_many_send_at_once(course):
    spellings = ["Ré1", "re\u03011", " RÉ1 "] * 4
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda student: course.send(student, DOUBLE), spellings))
    assert (course.count(Person), course.count(Submission), course.count(Job)) == (1, 1, 1)


def test_the_best_attempt_counts_in_whatever_order_they_are_judged(course):
    receipts = [course.send("s1", f"# {n}") for n in range(3)]
    claims = [leases.claim(course.database, 30) for _ in receipts]
    leases.finish(course.database, claims[2], scoring(2))
    leases.finish(course.database, claims[1], scoring(6))
    assert course.results()["s1"].status == "queued"
    leases.finish(course.database, claims[0], scoring(6))
    result = course.results()["s1"]
    assert (result.status, result.counted.submission_id) == ("wrong", receipts[1].submission_id)


def test_a_live_submission_goes_ahead_of_a_bulk_import(course):
    course.send("s1", WRONG, priority=Priority.BULK)
    live = course.send("s2", DOUBLE)
    assert leases.claim(course.database, 30).job_id == live.job_id


@pytest.mark.slow
def test_each_job_is_claimed_by_one(course):
    sent = [course.send(f"s{n}", f"# {n}").job_id for n in range(20)]
    with ThreadPoolExecutor(5) as threads:
        claims = threads.map(lambda _: leases.claim(course.database, 30), range(30))
        assert sorted(held.job_id for held in claims if held) == sent


def test_only_the_holder_of_the_lease_can_write(course):
    course.send("s1", WRONG)
    stale = leases.claim(course.database, 30)
    assert leases.claim(course.database, 30) is None
    course.let_time_pass()
    fresh = leases.claim(course.database, 30)
    assert not leases.finish(course.database, stale, scoring(1))
    leases.fail(course.database, stale, leases.Trouble.GRADER, "too late")
    assert leases.finish(course.database, fresh, scoring(2))
    assert not leases.finish(course.database, fresh, scoring(3))
    assert course.results()["s1"].verdict.score == 2


@pytest.mark.slow
def test_a_job_that_outlasts_its_lease_keeps_it(course):
    course.send("s1", "import time\ndef double(n):\n    time.sleep(0.3)\n    return 2 * n")
    with LocalPool(course.database, Tier.LANDLOCK, 2, lease_seconds=2):
        eventually(lambda: course.results()["s1"].verdict)
    assert course.scalar(select(Job.tries)) == 1


@pytest.mark.slow
def test_three_vanished_workers_make_a_grader_error_and_sending_again_retries(course):
    course.send("s1", DOUBLE)
    for _ in range(3):
        assert leases.claim(course.database, 30)
        course.let_time_pass()
    result = course.grade()["s1"]
    assert (result.status, result.verdict.score) == ("grader_error", None)
    assert course.send("s1", DOUBLE).repeated
    assert course.grade()["s1"].verdict.score == 10


@pytest.mark.slow
def test_an_authors_error_is_no_zero_and_staff_see_why(course):
    for student, source in [("s1", None), ("s2", WRONG), ("s2", None)]:
        course.send(student, source or "def double(n): return 'boom'")
    first, second = course.grade().values()
    assert (first.status, first.verdict.score) == ("grader_error", None)
    assert first.counted.error == "the exercise failed: checker.py, line 4: OSError: oops"
    assert (second.status, second.attempts[1].error) == ("wrong", first.counted.error)
    assert course.scalar(select(func.max(Job.tries))) == 3


def test_a_machine_without_a_sandbox_spends_no_tries(course, monkeypatch):
    def refuse(_):
        raise SandboxError("none here")

    course.send("s1", DOUBLE)
    monkeypatch.setattr(Sandbox, "start", refuse)
    with pytest.raises(SandboxError):
        course.grade()
    assert course.scalar(select(Job.tries)) == 0


@pytest.mark.slow
def test_an_exercise_is_replaced_only_while_no_grade_depends_on_it(course, sandbox):
    other = doubling(), build_suite(sandbox, doubling())
    assert assign(course.database, ADDRESS, *other) is Assigned.REPLACED
    course.send("s1", DOUBLE)
    assert assign(course.database, ADDRESS, *other) is Assigned.UNCHANGED
    with pytest.raises(InputError, match="has submissions"):
        assign(course.database, ADDRESS, FRAGILE, other[1])
    assert course.grade()["s1"].verdict.score == 10
