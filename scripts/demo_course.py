"""Fills the database with a class's work on Hidato. Its submissions are model-written."""

import json
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from grader.courses import submitting, uploads
from grader.courses.assignments import Address, assign, create_course, find_assignment, find_course
from grader.courses.settings import AssignmentSettings, configure
from grader.exercises.cache import cached_suite
from grader.exercises.exercise import load_exercise, locate
from grader.exercises.packing import pack_folder
from grader.people import enrolments, roster
from grader.people.roster_changes import Entry
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from grader.settings import read_settings
from grader.store.database import Database, now
from grader.store.models import Assignment, Course, Role

ZONE = ZoneInfo("Europe/Brussels")
WEEK, EXAM = Address("demo", "hidato"), Address("demo", "exam")
STUDENTS, ABSENT = 56, 6
ROOT = Path(__file__).parents[1]
TIER = Tier.LANDLOCK if sys.platform == "linux" else Tier.NONE


def labelled(name: str) -> tuple[list[str], list[str]]:
    """The right and the wrong files of one set."""
    lines = (ROOT / f"tests/data/hidato-{name}.jsonl").read_text("utf-8").splitlines()
    files = [json.loads(line) for line in lines]
    right = [each["source"] for each in files if "failed" not in each["expect"].values()]
    return right, [each["source"] for each in files if each["source"] not in right]


def histories(rng: random.Random) -> list[list[str]]:
    """Each student's attempts. As in a real class, a few mistakes are common and many are rare."""
    (right, common), (_, rare), (unusual, _) = map(labelled, ("common", "blind", "subtle"))
    favourites = [
        path.read_text("utf-8") for path in sorted(locate("hidato").glob("samples/[np]*.py"))
    ]

    def wrong() -> str:
        return rng.choice(rng.choice([favourites, favourites, common, rare]))

    stuck = [[f"{code}\n# try {n}\n" for n in range(5)] for code in favourites[:2]]
    unreadable = [[common[0].replace("):", ")", 1)]]
    others = [
        [wrong() for _ in range(rng.choice([0, 1, 1, 2]))]
        + [rng.choice(right + unusual) if rng.random() < 0.42 else wrong()]
        for _ in range(STUDENTS - ABSENT - 3)
    ]
    return stuck + unreadable + others


def hand_in(session: Session, assignment: Assignment, rng: random.Random) -> None:
    for member, attempts in zip(
        enrolments.students(session, assignment.course_id), histories(rng), strict=False
    ):
        moment = now(session) - timedelta(hours=rng.uniform(12, 120))
        for code in attempts:
            moment += timedelta(minutes=rng.uniform(3, 90))
            submitting.hand_in(session, assignment, member, "hidato.py", code.encode(), moment)


def create_class(session: Session, slug: str, title: str) -> Course:
    course = create_course(session, slug, title, ZONE.key)
    entries = [
        Entry(f"s{n:02}", f"Student {n:02}", f"s{n:02}@example.org") for n in range(1, STUDENTS + 1)
    ]
    entries += [
        Entry(role, f"Demo {role}", f"{role}@example.org", role)
        for role in (Role.INSTRUCTOR, Role.ASSISTANT)
    ]
    roster.enrol(session, course, entries, None)
    return course


def end_of_today(session: Session) -> datetime:
    return now(session).astimezone(ZONE).replace(hour=23, minute=59, second=0, microsecond=0)


def fill(database: Database, tier: Tier) -> None:
    exercise = load_exercise(locate("hidato"))
    with Sandbox(tier) as sandbox:
        suite = cached_suite(sandbox, exercise, read_settings().cache_dir)
    with database.writing() as session:
        if find_course(session, WEEK.course):
            return
        create_class(session, WEEK.course, "Puzzles (demo)")
    for address in (WEEK, EXAM):
        assign(database, address, exercise, suite)
    with database.writing() as session:
        tonight = end_of_today(session)
        week, exam = (find_assignment(session, address) for address in (WEEK, EXAM))
        due, closes, exam_day = (tonight + timedelta(days) for days in (3, 6, 14))
        terms = AssignmentSettings("Hidato", due_at=due, closes_at=closes, late_penalty=10)
        configure(session, week, terms, None)
        opens, ends = exam_day.replace(hour=9, minute=0), exam_day.replace(hour=11, minute=0)
        terms = AssignmentSettings(
            "Practice exam", held=True, opens_at=opens, closes_at=ends, attempt_limit=3
        )
        configure(session, exam, terms, None)
        uploads.upload(session, week, pack_folder(locate("hidato")), None)
        hand_in(session, week, random.Random(4))


if __name__ == "__main__":
    with Database(read_settings().database_url) as opened:
        fill(opened, TIER)
