"""How the staff's pages grow with the class: queries and time, at 200 and at 2,000 students.

Each student has 20 distinct submissions, whose verdicts are those of real Hidato files, each with
a note that makes it distinct too. A third are late, under a penalty. The database is SQLite, or
the empty one that GRADER_DATABASE_URL names.
"""

import hashlib
import json
import os
import random
import tempfile
import warnings
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median

import httpx
from rig import serving, timed
from sqlalchemy import event, insert, text

from grader.courses.assignments import Address, assign, find_assignment
from grader.dispatch import Dispatcher
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise, load_exercise, locate
from grader.exercises.suite import Suite
from grader.judging.judge import Judge
from grader.judging.verdict import JUDGE_VERSION, Line, Message, Verdict
from grader.people import enrolments, roster
from grader.people.roster_changes import Entry
from grader.sandbox.launcher import Sandbox
from grader.settings import Settings
from grader.store.database import Database
from grader.store.models import Job, JobState, Source, StoredVerdict, Submission
from grader.web.app import create_app
from grader.web.service import Service

with warnings.catch_warnings(action="ignore"):
    from fastapi.testclient import TestClient

SIZES, ATTEMPTS, ROUNDS = (200, 2000), 20, 15
PAGES = ("overview", "review", "students", "grades.csv")
DUE = datetime(2030, 3, 1, 23, 59, tzinfo=UTC)
Judged = list[tuple[str, Verdict]]


def fill(database: Database, size: int, exercise: Exercise, suite: Suite, judged: Judged) -> None:
    rng, address = random.Random(size), Address(f"class{size}", "hidato")
    assign(database, address, exercise, suite)
    with database.writing() as session:
        assignment = find_assignment(session, address)
        assignment.due_at, assignment.late_penalty = DUE, 10
        roster.enrol(session, assignment.course, [Entry(f"s{n}") for n in range(size)], None)
        owners = [each.person_id for each in enrolments.students(session, assignment.course_id)]
        # Half of the class never gets it right, so that there are mistakes to group.
        wrong = [each for each in judged if each[1].status != "correct"]
        rows = []
        for number, owner in enumerate(rng.sample(owners * ATTEMPTS, size * ATTEMPTS)):
            source, verdict = rng.choice(wrong if owner % 2 else judged)
            verdict = replace(verdict, notes=(Message("top_level_printed", line=Line(number, "")),))
            content = f"{source}# {size} {number}\n".encode()
            digest = hashlib.sha256(content).hexdigest()
            moment = DUE + timedelta(days=9 * number / (size * ATTEMPTS) - 6)
            row = {"hash": digest, "source_hash": digest, "content": content, "person_id": owner}
            row |= {"assignment_id": assignment.id, "round_id": assignment.round_id}
            row |= dict.fromkeys(("received_at", "created_at", "due_at"), moment)
            row |= {
                "filename": "a.py",
                "imported": False,
                "marked_late": False,
                "judge_version": JUDGE_VERSION,
            }
            row |= {"state": JobState.DONE, "priority": 0, "tries": 1, "data": verdict.to_data()}
            rows.append(row | {"status": verdict.status.value, "score": verdict.score})
        for table in (Source, Submission, Job, StoredVerdict):
            session.connection().execute(insert(table), rows)
        if database.engine.name == "postgresql":  # as autovacuum would, a minute later
            session.execute(text("ANALYZE"))


def main(database: Database, url: str) -> None:
    exercise = load_exercise(locate("hidato"))
    lines = (Path(__file__).parents[1] / "tests/data/hidato-common.jsonl").read_text("utf-8")
    sources = [json.loads(line)["source"] for line in lines.splitlines()]
    with Sandbox() as sandbox:
        suite = build_suite(sandbox, exercise)
        with Judge(sandbox, exercise, suite) as judge:
            judged = [(source, judge.judge(source.encode())) for source in sources]
    for size in SIZES:
        fill(database, size, exercise, suite, judged)
    with serving(GRADER_DATABASE_URL=url) as (client, _):
        compare(database, client)


def compare(database: Database, client: httpx.Client) -> None:
    """Times are those of the real server. Queries are counted in a copy of it in this process."""
    app = create_app(Service(Settings(), database, Dispatcher(""), ""))
    twin = TestClient(app, cookies=dict(client.cookies))
    queries: list[None] = []
    event.listen(database.engine, "before_cursor_execute", lambda *_: queries.append(None))

    def seconds(path: str) -> float:
        return timed(lambda: client.get(path).raise_for_status())

    def count(path: str) -> str:
        queries.clear()
        twin.get(path).raise_for_status()
        return str(len(queries))

    first = [seconds(f"/courses/class{size}/assignments/hidato/overview") for size in SIZES]
    print(f"{database.engine.name}; {SIZES[0]} and {SIZES[1]} students; medians of {ROUNDS} rounds")
    print("            seconds, their ratio, and queries")
    print(f"first view  {first[0]:.3f} and {first[1]:.3f} s, just after the server has started")
    for page in PAGES:
        paths = [f"/courses/class{size}/assignments/hidato/{page}" for size in SIZES]
        rounds = [list(map(seconds, paths)) for _ in range(ROUNDS)]
        small, large = map(median, zip(*rounds, strict=True))
        counts = " and ".join(map(count, paths))
        print(f"{page:<11} {small:.3f} and {large:.3f} s: {large / small:4.1f} times; {counts}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        url = os.environ.get("GRADER_DATABASE_URL") or f"sqlite:///{folder}/pages.db"
        with Database(url) as opened:
            main(opened, url)
