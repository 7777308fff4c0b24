"""Work that arrived in time is accepted, whatever it then waits for. The server is the real one."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select

from grader.courses.assignments import find_assignment, find_course
from grader.people import roster
from grader.people.roster_changes import Entry
from grader.store.models import Enrolment, Submission
from tests.support.live import live_site
from tests.support.samples import DOUBLE, zipped
from tests.support.site import ADDRESS, API, WORK

pytestmark = pytest.mark.slow

ELSEWHERE = "/courses/other/assignments/double"
SECOND = timedelta(seconds=1)


@pytest.fixture
def live(grader, database, database_url, doubling_suite):
    with live_site(grader, database, database_url, doubling_suite) as site:
        yield site


def enrol(site, size):
    names = [f"s{number}" for number in range(size)]
    with site.database.writing() as session:
        roster.enrol(session, find_course(session, "cs"), list(map(Entry, names)), None)
    return names


@contextlib.contextmanager
def holding_the_lock(site):
    with site.database.writing() as session:
        find_assignment(session, ADDRESS, lock=True)
        yield


def sleep_until(moment):
    time.sleep(max(0, (moment - datetime.now(UTC)).total_seconds()))


def by_page(browser, source=DOUBLE):
    return browser.post(WORK, data={"csrf": browser.csrf, "code": source})


def by_api(program, student, source=DOUBLE, path=API):
    return program.post(f"{path}/submissions", json={"student": student, "source": source})


def received(site):
    query = select(Enrolment.student, Submission.received_at)
    query = query.join(Submission, Submission.person_id == Enrolment.person_id)
    with site.database.reading() as session:
        return dict(session.execute(query).all())


def test_a_lock_held_across_closing_makes_nobody_late_and_stops_no_other_page(live):
    names, program, stranger = enrol(live, 30), live.program(), live.browser("stranger")
    browsers = {name: live.browser(name) for name in names[::2]}
    # A deadline includes the whole of its minute, so the end must be at a whole one.
    end = (datetime.now(UTC) + 78 * SECOND).replace(second=0, microsecond=0)
    live.set(closes_at=end - 60 * SECOND)

    def send(name, moment):
        sleep_until(moment)
        sent_at = datetime.now(UTC)
        answer = by_page(browsers[name]) if name in browsers else by_api(program, name)
        return sent_at, answer

    sleep_until(end - 16.5 * SECOND)
    with ThreadPoolExecutor(31) as threads, holding_the_lock(live):
        sending = {
            name: threads.submit(send, name, end - (16 - 12 * number / 29) * SECOND)
            for number, name in enumerate(names)
        }
        too_late = threads.submit(send, "ann", end + 0.5 * SECOND)
        sleep_until(end - 3 * SECOND)
        # The lock is held until these have answered, so they cannot have waited for it.
        for path in (ELSEWHERE, "/readyz", "/metrics"):
            assert stranger.get(path).status_code == 200
        assert browsers["s0"].get(WORK).status_code == 200
        sleep_until(end + 1.5 * SECOND)
        assert not any(each.done() for each in sending.values())
    times = received(live)
    assert set(times) == set(names)
    for name, each in sending.items():
        sent_at, answer = each.result()
        assert answer.status_code == (303 if name in browsers else 201)
        assert sent_at - SECOND < times[name] < min(end, sent_at + 4 * SECOND)
    assert too_late.result()[1].json()["error"]["code"] == "closed"


def test_more_waiters_than_threads_and_connections_starve_nobody(live):
    names, program, stranger = enrol(live, 60), live.program(), live.browser("stranger")
    other_program, link = live.program("other"), live.link("bob")
    staff = [live.browser("prof") for _ in range(8)]

    def retry(browser):
        return browser.post(f"{WORK}/retry", data={"csrf": browser.csrf})

    with ThreadPoolExecutor(110) as threads, holding_the_lock(live):
        submissions = [threads.submit(by_api, program, name) for name in names]
        retries = [threads.submit(retry, browser) for browser in staff * 6]
        time.sleep(3)
        for path in (ELSEWHERE, "/readyz"):
            assert stranger.get(path).status_code == 200
        if live.database.engine.name == "postgresql":  # SQLite has one lock for all writers
            assert by_api(other_program, "zoe", path=f"/api/v1{ELSEWHERE}").status_code == 201
            assert live.client().post(link).status_code == 303
        assert not any(each.done() for each in submissions + retries)
    assert {each.result().status_code for each in submissions} == {201}
    assert {each.result().status_code for each in retries} == {303}


def test_a_submission_is_dated_by_the_end_of_its_body_and_not_its_start(live):
    def body():
        yield b'{"student": "ann", '
        time.sleep(1)
        moments.append(datetime.now(UTC))
        yield b'"source": "pass"}'

    moments, as_json = [], {"Content-Type": "application/json"}
    answer = live.program().post(f"{API}/submissions", content=body(), headers=as_json)
    assert answer.status_code == 201
    assert received(live)["ann"] > moments[0] - SECOND / 2


def submit_throughout(site, work, rows):
    """Submits until `work` has ended. Gives what `rows` counted after each accepted submission."""
    program, counts = site.program(), []
    with ThreadPoolExecutor(1) as threads:
        working = threads.submit(work)
        while not working.done():
            answer = by_api(program, f"live{len(counts)}")
            assert answer.status_code == 201, answer.text
            with site.database.reading() as session:
                counts.append(session.scalar(rows))
            time.sleep(0.25)
    working.result()
    return counts


def test_nobody_is_refused_while_a_roster_of_20000_is_imported(live):
    lines = [f"r{number},Student {number},r{number}@example.org" for number in range(20_000)]
    sheet, prof = "\n".join(["student id,name,email", *lines]).encode(), live.browser("prof")

    def work():
        files = {"roster": ("roster.csv", sheet)}
        answer = prof.post("/courses/cs/people/roster", data={"csrf": prof.csrf}, files=files)
        assert answer.status_code == 303, answer.text

    imported = select(func.count()).where(Enrolment.student.startswith("r"))
    counts = submit_throughout(live, work, imported)
    assert any(0 < count < 20_000 for count in counts)
    with live.database.reading() as session:
        assert session.scalar(imported) == 20_000


def test_nobody_is_refused_while_another_process_imports_5000_files(live, grader):
    files = {
        f"student{number}_{1000 + number}_{9000 + number}_double.py": f"{DOUBLE}# {number}\n"
        for number in range(5000)
    }
    archive = grader.write("submissions.zip", zipped(files))
    imported = select(func.count()).where(Submission.imported)
    counts = submit_throughout(live, lambda: grader("submit", "cs/double", archive), imported)
    assert any(0 < count < 5000 for count in counts)
    with live.database.reading() as session:
        assert session.scalar(imported) == 5000
