"""A term's two peaks: 400 students who start an exam, and pages of a course with 80 exercises.

The students come at seeded random moments within ten seconds, to the real server. Each presses
Start, with the room password, and opens the first question. The database is SQLite, or the empty
one that GRADER_DATABASE_URL names.
"""

import asyncio
import os
import random
import tempfile
import time
import warnings
from statistics import median

import httpx
from rig import bare_start, p95, serving
from sqlalchemy import event

from grader.courses import submitting
from grader.courses.assignments import adopt, create_course
from grader.courses.sets import add_part, find_or_create_set
from grader.dispatch import Dispatcher
from grader.exercises.building import build_suite
from grader.exercises.exercise import load_exercise, locate
from grader.jobs import leases
from grader.people import credentials, enrolments, roster
from grader.people.roster_changes import Entry
from grader.sandbox.launcher import Sandbox
from grader.settings import Settings
from grader.store.database import Database
from grader.store.models import Role
from grader.store.versions import save_version
from grader.web.access import SESSION_COOKIE, csrf_proof
from grader.web.app import create_app
from grader.web.service import Service

with warnings.catch_warnings(action="ignore"):
    from fastapi.testclient import TestClient

STUDENTS, SECONDS, PASSWORD = 400, 10, "blue fox"
COURSES = {"small": (2, 4), "large": (10, 8)}  # sets, and exercises in each


def fill(database: Database, slug: str, version: str) -> list[str]:
    """Its first set is the exam. Gives the students' sessions, and then an instructor's."""
    entries = [Entry(f"{slug}{n:03}", sections=(f"Lab {n % 16}",)) for n in range(STUDENTS)]
    with database.writing() as session:
        course = create_course(session, slug, slug, "UTC")
        roster.enrol(session, course, [*entries, Entry("teacher", role=Role.INSTRUCTOR)], None)
        members, (sets, size) = enrolments.members(session, course.id), COURSES[slug]
        for week in range(sets):
            whole = find_or_create_set(session, course, f"week{week}", f"Week {week}")
            whole.published = True
            if not week:
                whole.minutes, whole.password, whole.held = 120, PASSWORD, True
            for number in range(size):
                adopt(session, part := add_part(session, whole, str(number), "Grid"), version)
                submitting.store_for(session, part, members[0].person_id, "a.py", b"pass")
        return [credentials.open_session(session, m.person_id, course.id, "") for m in members]


def count_queries(database: Database, sessions: dict[str, list[str]]) -> None:
    app, queries = create_app(Service(Settings(), database, Dispatcher(""), "")), list[None]()
    event.listen(database.engine, "before_cursor_execute", lambda *_: queries.append(None))
    paths = [p for p in app.state.paths.values() if p.startswith("/courses/")]
    counts: dict[str, dict[tuple[int, str], int]] = {slug: {} for slug in COURSES}
    for slug, secrets in sessions.items():
        for reader in (0, -1):
            browser = TestClient(app, cookies={SESSION_COOKIE: secrets[reader]})
            for assignment in ("week0", "week1", "week1.0"):
                for path in paths:
                    url = path.replace("{course}", slug).replace("{assignment}", assignment)
                    if "{" not in url and browser.get(url).is_success:
                        queries.clear()
                        browser.get(url)
                        counts[slug][reader, url.removeprefix(f"/courses/{slug}")] = len(queries)
    grown = [page for page, number in counts["large"].items() if number > counts["small"][page]]
    print(
        f"{len(counts['large'])} pages make at most {max(counts['large'].values())} queries;",
        end=" ",
    )
    print(f"{len(grown)} make more for 80 exercises than for 8", *grown)


async def start_exam(url: str, secrets: list[str]) -> list[float | None]:
    """Each one's wait for the first question, or None if they were refused."""
    exam, trust = f"{url}/courses/large/assignments/week0", httpx.create_ssl_context()

    async def student(secret: str, delay: float) -> float | None:
        await asyncio.sleep(delay)
        begun, form = time.perf_counter(), {"csrf": csrf_proof(secret), "password": PASSWORD}
        cookies = {SESSION_COOKIE: secret}
        async with httpx.AsyncClient(cookies=cookies, timeout=120, verify=trust) as browser:
            started = await browser.post(f"{exam}/exam/start", data=form, follow_redirects=True)
            question = await browser.get(f"{exam}.0")
        is_in = started.is_success and "Time left" in question.text
        return time.perf_counter() - begun if is_in else None

    rng = random.Random(0)
    return await asyncio.gather(*(student(each, rng.uniform(0, SECONDS)) for each in secrets))


def main(database: Database, url: str) -> None:
    exercise = load_exercise(locate("hidato"))
    with Sandbox() as sandbox, database.writing() as session:
        save_version(session, exercise, build_suite(sandbox, exercise))
    sessions = {slug: fill(database, slug, exercise.version) for slug in COURSES}
    count_queries(database, sessions)
    with serving(GRADER_DATABASE_URL=url) as (client, _):
        while leases.backlog(database):
            time.sleep(1)
        unit, outcomes = (
            bare_start(),
            asyncio.run(start_exam(str(client.base_url), sessions["large"][:-1])),
        )
    waits = [each for each in outcomes if each is not None]
    print(
        f"{database.engine.name}: {len(outcomes) - len(waits)} of {len(outcomes)} refused;", end=" "
    )
    print(
        f"to the first question, median {median(waits):.1f} s and p95 {p95(waits):.1f} s", end=" "
    )
    print(f"({median(waits) / unit:.0f} S and {p95(waits) / unit:.0f} S)")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        url = os.environ.get("GRADER_DATABASE_URL") or f"sqlite:///{folder}/term.db"
        with Database(url) as opened:
            main(opened, url)
