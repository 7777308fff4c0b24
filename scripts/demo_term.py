"""The built-in course in its sixth week. Its submissions are the exercises' model-written samples.

`begin` is quick, and runs no exercise's code. `fill` can run while the service does.
"""

import random
import sys
import time
from dataclasses import replace
from datetime import timedelta

import demo_course
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses import submitting
from grader.courses.assignments import find_course
from grader.courses.sets import name_in_set
from grader.courses.settings import configure, settings_of
from grader.exchange.first_course import add_first_course
from grader.exercises.exercise import load_exercise, locate
from grader.exercises.layouts import solution_as_sent
from grader.jobs.checks import check_next
from grader.people import enrolments
from grader.settings import read_settings
from grader.store.database import Database, now
from grader.store.models import Assignment, Check, Course, JobState, Submission

COURSE, THIS_WEEK = "python1", 6


def begin(session: Session) -> None:
    if find_course(session, COURSE):
        return
    course = demo_course.create_class(session, COURSE, "A first course in Python (demo)")
    for number, week in enumerate(add_first_course(session, course), 1):
        due = demo_course.end_of_today(session) + timedelta(days=3, weeks=number - THIS_WEEK)
        configure(session, week, replace(settings_of(week), due_at=due, late_penalty=10), None)


def hand_in(session: Session, part: Assignment) -> None:
    """Most have done the past weeks, half are busy with this one, and a few are ahead."""
    rng, folder, due = random.Random(part.slug), locate(name_in_set(part)), part.owner.due_at
    if not due or not (
        wrong := [path.read_bytes() for path in sorted(folder.glob("samples/*.py"))]
    ):
        return
    right, today = [solution_as_sent(load_exercise(folder))], now(session)
    weeks_left = (due - today) / timedelta(weeks=1)
    share = 0.9 if weeks_left < 0 else 0.5 if weeks_left < 1 else 0.05
    for member in enrolments.students(session, part.course_id):
        if rng.random() < share:
            moment = min(due, today) - timedelta(hours=rng.uniform(6, 120))
            attempts = rng.sample(wrong, rng.choice([0, 0, 1])) + right
            for code in attempts if weeks_left < 1 and rng.random() < 0.8 else [rng.choice(wrong)]:
                moment += timedelta(minutes=rng.uniform(3, 90))
                submitting.hand_in(session, part, member, "solution.py", code, moment)


def fill(database: Database) -> None:
    """Helps to build the cases, so that it ends also if the service is stopped."""
    is_untouched = Assignment.round_id.is_not(None) & Assignment.id.not_in(
        select(Submission.assignment_id)
    )
    parts = select(Assignment.id).join(Course).where(Course.slug == COURSE, is_untouched)
    seen: set[int] = set()
    while True:
        with database.reading() as session:
            is_built = not session.scalar(select(Check.id).filter_by(state=JobState.OPEN).limit(1))
            ready = sorted(set(session.scalars(parts)) - seen)
        for part_id in ready:
            with database.writing() as session:
                hand_in(session, session.get_one(Assignment, part_id))
        seen.update(ready)
        if is_built:
            return
        if not check_next(database, demo_course.TIER, read_settings().lease_seconds):
            time.sleep(0.5)


if __name__ == "__main__":
    with Database(read_settings().database_url) as opened:
        if sys.argv[1:] == ["begin"]:
            with opened.writing() as writing:
                begin(writing)
        else:
            fill(opened)
            demo_course.fill(opened, demo_course.TIER)
