"""On PostgreSQL, submissions wait for their own student's and for staff, and for nobody else."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import column, func, select, table

from grader.courses import submitting
from grader.courses.assignments import find_assignment
from grader.people import enrolments
from grader.store.database import now
from grader.store.models import Job, Submission
from tests.support.servers import eventually
from tests.support.site import ADDRESS

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("database_url", ["postgresql"], indirect=True),
]


@pytest.fixture
def threads(site):
    with ThreadPoolExecutor(2) as pool:
        yield pool


def hand_in(session, name, code, key=None):
    assignment = find_assignment(session, ADDRESS)
    member = enrolments.find_member(session, assignment.course_id, name)
    return submitting.hand_in(session, assignment, member, "a.py", code, now(session), key)


def send(site, *arguments):
    with site.database.writing() as session:
        return hand_in(session, *arguments)


def waiting(site):
    with site.database.reading() as session:
        blocked = func.cardinality(func.pg_blocking_pids(column("pid"))) > 0
        own = column("datname") == func.current_database()
        return session.scalar(
            select(func.count()).select_from(table("pg_stat_activity")).where(own, blocked)
        )


def test_another_student_does_not_wait(site, threads):
    with site.database.writing() as session:
        hand_in(session, "ann", b"a = 1")
        assert threads.submit(send, site, "bob", b"b = 1").result(30).queued


@pytest.mark.parametrize(
    ("second", "reason"),
    [(("ann", b"a = 2"), "no_attempts_left"), (("bob", b"b = 1", "key"), "key_reused")],
)
def test_the_last_attempt_and_a_key_are_spent_once(site, threads, second, reason):
    site.set(attempt_limit=1)
    with site.database.writing() as session:
        hand_in(session, "ann", b"a = 1", "key")
        later = threads.submit(send, site, *second)
        eventually(lambda: waiting(site))
    assert later.exception().reason == reason and len(site.all(Submission.id)) == 1


def test_one_file_from_two_students_has_one_job(site, threads):
    with site.database.writing() as session:
        first = hand_in(session, "ann", b"a = 1")
        later = threads.submit(send, site, "bob", b"a = 1")
        eventually(lambda: waiting(site))
    assert site.all(Job.id) == [first.job_id] == [later.result().job_id]


def test_staff_who_wait_are_not_passed_by_later_submissions(site, threads):
    def close():
        with site.database.writing() as session:
            find_assignment(session, ADDRESS, lock=True).published = False

    with site.database.writing() as session:
        hand_in(session, "ann", b"a = 1")
        threads.submit(close)
        eventually(lambda: waiting(site) == 1)
        later = threads.submit(send, site, "bob", b"b = 1")
        eventually(lambda: waiting(site) == 2)
    assert later.exception().reason == "not_open"
