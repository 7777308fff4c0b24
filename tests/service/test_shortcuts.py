"""What spares a submission some work must give what the long way gives."""

import asyncio
import time

import pytest
from sqlalchemy import select, text, update

from grader.courses.assignments import find_assignment, find_course
from grader.people import enrolments, roster
from grader.people.roster_changes import Entry
from grader.store import notices
from grader.store.models import Course, Job, JobState, Round, Submission
from grader.store.versions import exercise_of, save_version
from grader.web import waiting
from tests.support.samples import signed
from tests.support.site import ADDRESS, EXERCISE, WORK, WRONG

on_postgresql = pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)


@pytest.mark.slow
@on_postgresql
def test_a_reader_keeps_its_plans_and_none_of_its_changes(site):
    database = site.database
    for _ in range(10):
        with database.reading() as session:
            assert session.scalar(select(Course.id).filter_by(slug="cs"))
            session.execute(update(Course).filter_by(slug="cs").values(slug="renamed"))
    with database.reading() as session:
        plans = session.scalars(text("SELECT statement FROM pg_prepared_statements")).all()
    assert any("FROM courses" in plan for plan in plans)


def test_a_remembered_exercise_is_not_that_of_another_databases_round(site, doubling_suite):
    with site.database.writing() as session:
        round_id = find_assignment(session, ADDRESS).round_id
        first = exercise_of(session, round_id)
        assert first == EXERCISE and exercise_of(session, round_id) is first

        # As after a restored backup, the same number now stands for another exercise.
        save_version(session, other := signed(), doubling_suite)
        session.execute(update(Round).filter_by(id=round_id).values(exercise_hash=other.version))
        assert exercise_of(session, round_id) == other
        assert exercise_of(session, round_id + 1000) is None


def test_a_student_is_found_by_id_or_address_and_only_in_that_course(site):
    with site.database.writing() as session:
        ours, theirs = find_course(session, "cs"), find_course(session, "other")
        roster.enrol(session, theirs, [Entry("cas", "Cas", "cas@example.org")], None)

        def found(course, student):
            member = enrolments.find_member(session, course.id, student)
            return member and (member.course_id, member.student)

        assert found(ours, " ANN ") == found(ours, "ann@example.org") == (ours.id, "ann")
        assert found(theirs, "cas") == (theirs.id, "cas")
        assert found(ours, "cas") is found(theirs, "ann") is None


@pytest.mark.slow
@on_postgresql
def test_a_verdict_announced_just_before_the_wait_is_not_missed(site, monkeypatch):
    """The job stays open, so that only the notice can end the wait."""
    room = waiting.WaitingRoom(site.database)
    monkeypatch.setattr(waiting, "_LINGER_SECONDS", 1)
    site["ann"].form(WORK, code=WRONG)
    [submission_id], [job_id] = site.all(Submission.id), site.all(Job.id)

    async def announce_then_wait():
        with room._seat(job_id + 1):  # someone else waits, so the room listens
            give_up = time.monotonic() + 30
            while job_id not in room._lately_judged and time.monotonic() < give_up:
                with site.database.writing() as session:
                    notices.send(session, job_id)
                await asyncio.sleep(0.02)
            await asyncio.wait_for(room.until_judged(600, submission_id, job_id=job_id), 30)

    site["ann"].portal.call(announce_then_wait)
    assert site.all(Job.state) == [JobState.OPEN]
