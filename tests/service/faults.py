"""Sends submissions and a regrade through the real service, while its parts are being killed.

    python -m tests.service.faults [SUBMISSIONS [SEED]]

Everything that is killed here was started here. At the end each acknowledged submission must be
stored once, and have in each round the one verdict that `grader grade` gave it in a quiet run.
"""

import contextlib
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
from sqlalchemy import func, select

from benchmarks.workload import workload
from grader.courses.assignments import find_course
from grader.errors import ServiceError
from grader.exercises.exercise import Exercise, load_exercise, locate
from grader.feedback.as_json import verdict_json
from grader.jobs import leases
from grader.judging.verdict import Verdict
from grader.language import Language
from grader.people import administrators, credentials
from grader.store.database import Database
from grader.store.models import Job, JobState, StoredVerdict, Submission
from tests.support import servers
from tests.support.browser import serving
from tests.support.command import Command, descendants, state
from tests.support.databases import new_postgresql
from tests.support.samples import write_exercise
from tests.support.servers import eventually

API = "/api/v1/courses/cs/assignments"
RESUMES_WITHIN = 60
# Hidato with few cases, so that the time goes to the queue and not to the judge.
FEW_CASES = """
import grids
from grader.authoring import cases

@cases("first", "last", "hidato")
def chains(rng):
    for length in range(1, 12):
        yield (grids.to_rows(grids.broken(rng, 3, 4, length)),)

@cases("successor")
def steps(rng):
    for cell in (order := grids.broken(rng, 3, 4, 7)):
        yield grids.to_rows(order), *cell
"""


class Rig:
    def __init__(self, grader, postgresql, redis, stack, assignment, exercise):
        self.grader, self.postgresql, self.redis, self.stack = grader, postgresql, redis, stack
        grader.env |= {
            "GRADER_DATABASE_URL": new_postgresql(postgresql),
            "GRADER_BROKER_URL": redis.url,
        }
        # Few cases let some known mistakes pass, which the check objects to.
        grader("assign", f"cs/{assignment}", exercise, "--accept-problems")
        self.database = stack.enter_context(Database(grader.env["GRADER_DATABASE_URL"]))
        with self.database.writing() as session:
            owner, course = administrators.first_administrator(session), find_course(session, "cs")
            token = credentials.issue_token(session, owner.id, course.id, "faults")
        url = f"{self.serve()}{API}/{assignment}"
        headers = {"Authorization": f"Bearer {token}"}
        self.client = stack.enter_context(
            httpx.Client(base_url=url, headers=headers, timeout=90, trust_env=False)
        )
        self.workers = self.new_workers()

    def serve(self):
        return self.stack.enter_context(serving(self.grader, quiet=False))[0]

    def new_workers(self):
        command = ("worker", "--concurrency", "1")
        return [self.stack.enter_context(self.grader.running(*command)) for _ in range(2)]

    def call(self, method, path, **options):
        """As a platform would: again, until the database is back."""

        def answered():
            response = self.client.request(method, path, **options)
            return response.status_code != 503 and response.raise_for_status().json()

        return eventually(answered)

    def scalar(self, query):
        def read():
            with contextlib.suppress(ServiceError), self.database.reading() as session:
                return [session.scalar(query)]

        return eventually(read)[0]

    def count(self, table, *tests):
        return self.scalar(select(func.count()).select_from(table).where(*tests))

    def kill_workers(self):
        family = [pid for worker in self.workers for pid in descendants(worker.pid)]
        for worker in self.workers:
            worker.kill()
        eventually(lambda: not any(map(state, family)))
        self.workers = self.new_workers()

    def kill_templates(self):
        for worker in self.workers:
            for slot in descendants(worker.pid)[:1]:
                for template in descendants(slot)[:1]:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(template, signal.SIGKILL)

    def flush_redis(self):
        self.redis.connect().flushall()

    def restart_redis(self):
        self.redis.crash()
        time.sleep(1)
        self.redis.start()

    def restart_postgresql(self):
        self.postgresql.crash()
        time.sleep(1)
        self.postgresql.start()


FAULTS = (
    Rig.kill_workers,
    Rig.kill_templates,
    Rig.flush_redis,
    Rig.restart_redis,
    Rig.restart_postgresql,
)


def send_all(rig, sources, pace):
    """The regrade starts halfway, and is applied while submissions still arrive."""
    receipts, regrade = [], None
    for number, source in enumerate(sources):
        body = {"student": f"s{number // 5}", "source": source}
        key = {"Idempotency-Key": str(number)}
        receipts.append(rig.call("POST", "/submissions", json=body, headers=key)["id"])
        if number == len(sources) // 2:
            regrade = f"/regrades/{rig.call('POST', '/regrades')['id']}"
        if number == len(sources) * 4 // 5:
            rig.call("POST", f"{regrade}/apply")
        pace(number)
    return receipts, regrade


def disturb(rig, rng, pause, sending, injected):
    """Each fault in turn, until all is judged. Gives the longest wait for work to resume."""
    longest, turn = 0, []

    def idle():
        return not rig.count(Job, Job.state == JobState.OPEN)

    while not (sending.done() and idle()):
        time.sleep(rng.uniform(0, 2 * pause))
        turn = turn or rng.sample(FAULTS, len(FAULTS))
        fault, start = turn.pop(), time.monotonic()
        fault(rig)
        injected[fault.__name__] += 1
        before = rig.count(StoredVerdict)
        # More than the two that were in hand, so that the queue is known to flow again.
        eventually(lambda n=before: rig.count(StoredVerdict) > n + 2 or idle(), RESUMES_WITHIN)
        longest = max(longest, time.monotonic() - start)
    return longest


def run(grader, postgresql, redis, size, seed, pause):
    write_exercise(
        Exercise(load_exercise(locate("hidato")).files | {"cases.py": FEW_CASES}),
        grader.folder / "brief",
    )
    sources, injected = workload(size, seed), Counter()
    files = [grader.write(f"quiet/{number:05}.py", source) for number, source in enumerate(sources)]
    quiet = {row.pop("file"): row for row in grader.json("grade", "brief", "quiet", code=1)}

    def pace(number):
        """Even a short run meets every kind of fault while it is still sending."""
        eventually(lambda: injected.total() >= (len(FAULTS) + 1) * number // size, 300)
        time.sleep(0.03)

    with contextlib.ExitStack() as stack:
        rig = Rig(grader, postgresql, redis, stack, "hidato", "brief")
        sending = stack.enter_context(ThreadPoolExecutor(1)).submit(send_all, rig, sources, pace)
        longest = disturb(rig, random.Random(seed), pause, sending, injected)
        receipts, regrade = sending.result()
        eventually(lambda: rig.call("GET", regrade)["state"] == "applied")
        assert leases.backlog(rig.database) == 0, "a job is stuck"
        assert rig.count(Submission) == len(set(receipts)) == size, "one is lost or doubled"
        same_source = StoredVerdict.source_hash == Submission.source_hash
        query = select(Submission.id, StoredVerdict.round_id, StoredVerdict.data)
        with rig.database.reading() as session:
            rows = session.execute(query.join(StoredVerdict, same_source)).all()
        retried = rig.count(Job, Job.tries > 1)

    expected, rounds = dict(zip(receipts, map(quiet.get, files), strict=True)), Counter()
    for id_, round_id, data in rows:
        got = verdict_json(Verdict.from_data(data), Language.EN)
        assert got == expected[id_], (
            f"submission {id_} in round {round_id}:\n{got}\n{expected[id_]}"
        )
        rounds[id_, round_id] += 1
    first, second = sorted({round_id for _, round_id in rounds})
    assert set(rounds.values()) == {1}, "a verdict is doubled"
    assert all(rounds[id_, second] for id_ in receipts), "a verdict of the regrade is missing"
    # What arrived after the regrade was applied has no first round.
    assert all(rounds[id_, first] for id_ in receipts[: size * 4 // 5]), "a verdict is missing"
    assert len(injected) == len(FAULTS), f"not every fault was met: {injected}"
    return (
        f"{size:,} submissions, {len(rows):,} verdicts, all as in the quiet run; {retried} jobs "
        f"tried again\n{dict(injected)}\nwork resumed within {longest:.1f} s"
    )


def main(size=5000, seed=1):
    with (
        tempfile.TemporaryDirectory() as folder,
        servers.PostgreSQL() as db,
        servers.Redis() as broker,
    ):
        grader = Command(Path(folder), Path(folder, "cache"), launch=subprocess.Popen)
        print(run(grader, db, broker, size, seed, pause=8))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
