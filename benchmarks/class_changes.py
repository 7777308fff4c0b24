"""How long a change to a whole class holds the assignment's lock, which submissions wait for.

The class is that of `pages.py`, and the regrade lowers most attempts. Each change starts
as in a fresh process. The database is SQLite, or the empty one that GRADER_DATABASE_URL names.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from zoneinfo import ZoneInfo

import pages
from sqlalchemy import text
from sqlalchemy.orm import Session

from grader.courses.assignments import Address, find_assignment
from grader.courses.settings import AssignmentSettings, configure, configure_course
from grader.exercises.building import build_suite
from grader.exercises.exercise import load_exercise, locate
from grader.grades import attempts
from grader.grades.standings import read_ahead, standings
from grader.judging.judge import Judge
from grader.regrading import lifecycle
from grader.sandbox.launcher import Sandbox
from grader.store.database import Database
from grader.store.models import Assignment, Policy

_JUDGED_AGAIN = """
    INSERT INTO verdicts (round_id, source_hash, judge_version, status, score, created_at, data)
    SELECT :new, source_hash, judge_version, status,
        CASE WHEN id % 3 = 0 THEN score ELSE score / 2 END, created_at, data
    FROM verdicts WHERE round_id = :old
"""


def fill(database: Database, size: int) -> None:
    exercise = load_exercise(locate("hidato"))
    lines = (Path(__file__).parents[1] / "tests/data/hidato-common.jsonl").read_text("utf-8")
    sources = [json.loads(line)["source"] for line in lines.splitlines()[:8]]
    with Sandbox() as sandbox:
        suite = build_suite(sandbox, exercise)
        with Judge(sandbox, exercise, suite) as judge:
            judged = [(source, judge.judge(source.encode())) for source in sources]
    pages.fill(database, size, exercise, suite, judged)


def main(database: Database, size: int) -> None:
    fill(database, size)
    address = Address(f"class{size}", "hidato")

    def measure(
        name: str,
        change: Callable[[Session, Assignment], object],
        ahead: Callable[[Assignment], None] | None = None,
    ) -> float:
        attempts._settled.cache_clear()
        with database.reading() as session:
            assignment = find_assignment(session, address)
        if ahead:
            ahead(assignment)
        wall, cpu = time.perf_counter(), time.process_time()
        with database.writing() as session:
            change(session, find_assignment(session, address))
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{name:<22} {wall:5.2f} s, {cpu:5.2f} s of CPU here: {cpu / (unit or cpu):4.2f} R")
        return cpu

    def for_settings(assignment: Assignment) -> None:
        read_ahead(database, assignment)

    def for_regrade(_: Assignment) -> None:
        lifecycle.prepare(database, 1)

    print(f"{database.engine.name}; {size} students with {pages.ATTEMPTS} attempts each")
    unit = 0.0
    unit = measure("R: reading the class", standings)
    terms = AssignmentSettings("Hidato", due_at=pages.DUE, late_penalty=5, policy=Policy.LATEST)
    measure("settings", lambda s, a: configure(s, a, terms, None), for_settings)
    zone = ZoneInfo("Europe/Brussels")
    measure("time zone", lambda s, a: configure_course(s, a.course, "C", zone, None))
    measure("start", lambda s, a: lifecycle.start(s, a, None, None, with_jobs=False))
    with database.reading() as session:
        started = lifecycle.find(session, 1)
    lifecycle.open_jobs(database, started)
    with database.writing() as session:
        old, new = find_assignment(session, address).round_id, lifecycle.find(session, 1).round_id
        session.execute(text(_JUDGED_AGAIN), {"old": old, "new": new})
        session.execute(text("UPDATE jobs SET state = 'DONE'"))
        session.execute(text("ANALYZE"))
    measure(
        "apply, never lower",
        lambda s, _: lifecycle.apply(s, lifecycle.find(s, 1), True, None),
        for_regrade,
    )
    measure("undo", lambda s, _: lifecycle.undo(s, lifecycle.find(s, 1), None), for_regrade)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        url = os.environ.get("GRADER_DATABASE_URL") or f"sqlite:///{folder}/changes.db"
        with Database(url) as opened:
            main(opened, int(sys.argv[1]) if sys.argv[1:] else 2000)
