"""Runs each part of the service on a host of its own, and cuts hosts off in the middle of a job.

    python -m tests.service.hosts

A process that is killed closes its connections. One that is cut off closes nothing, goes on
working, and comes back believing that it still holds its job.
"""

import contextlib
import json
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psycopg
from sqlalchemy import select

from grader.dispatch import Dispatcher
from grader.feedback.as_json import verdict_json
from grader.judging.verdict import Verdict
from grader.language import Language
from grader.store.models import Job, JobState, StoredVerdict, Submission
from tests.service.faults import Rig
from tests.support import servers
from tests.support.browser import serving
from tests.support.command import Command
from tests.support.network import NoNetworkError, network
from tests.support.samples import doubling, write_exercise
from tests.support.servers import eventually

WORKERS = ("one", "two")
LEASE_SECONDS = 10
# Above the 30 s after which a silent connection is dropped, and below the 60 s after which
# PostgreSQL would end an idle transaction anyway.
GIVES_UP_WITHIN = 50
SLOW = "import time\ndef double(n):\n    time.sleep(0.3)\n    return 2 * n"
SOURCES = (f"{SLOW}\n", f"{SLOW} or 1\n")


class Hosts(Rig):
    def __init__(self, grader, postgresql, redis, stack, hosts):
        self.hosts, self.sent = hosts, {}
        super().__init__(grader, postgresql, redis, stack, "double", "double")

    def serve(self):
        web = self.hosts["web"]
        with web.entered():
            return self.stack.enter_context(serving(self.grader, "--host", web.address))[0]

    def new_workers(self):
        return [self.worker_on(name) for name in WORKERS]

    def worker_on(self, name):
        """With a folder of its own, since hosts share no disk."""
        (folder := self.grader.folder / name).mkdir()
        own = Command(folder, folder / "cache", launch=subprocess.Popen)
        own.env = self.grader.env | own.env
        with self.hosts[name].entered():
            return self.stack.enter_context(own.running("worker", "--concurrency", "1"))

    def logged(self, name, message):
        """The jobs of which that worker has said so."""
        lines = (self.grader.folder / name / "log").read_text().splitlines()
        entries = (json.loads(line) for line in lines if line[:1] + line[-1:] == "{}")
        return [entry["job"] for entry in entries if entry["message"] == message]

    def send_two(self):
        for source in SOURCES:
            number = len(self.sent)
            body = {"student": f"s{number}", "source": f"{source}# {number}\n"}
            self.sent[self.call("POST", "/submissions", json=body)["id"]] = source

    def occupy_both(self):
        """Each worker has one slot, so two leases mean that each holds a job."""
        self.send_two()
        eventually(lambda: self.count(Job, Job.lease.is_not(None)) == 2)

    def settle(self):
        eventually(lambda: not self.count(Job, Job.state == JobState.OPEN))

    def hears_broker(self, name):
        here = f"{self.hosts[name].address}:"
        with self.redis.connect() as broker:
            waiting = (each for each in broker.client_list() if each["cmd"] == "brpop")
            # One that is really there asks anew every second.
            return any(each["addr"].startswith(here) and int(each["idle"]) < 2 for each in waiting)

    def await_workers(self):
        eventually(lambda: all(map(self.hears_broker, WORKERS)))

    def connections(self, test):
        with self.postgresql.connect() as connection:
            query = f"SELECT count(*) FROM pg_stat_activity WHERE {test}"
            return connection.execute(query).fetchone()[0]


def timed(step, *arguments):
    start = time.monotonic()
    step(*arguments)
    return f"{time.monotonic() - start:.1f} s"


def a_worker_comes_back_late(rig):
    """It returns with a verdict for a job that the other has taken over."""
    rig.occupy_both()
    with rig.hosts["one"].cut_off():
        taken_over = timed(eventually, lambda: rig.count(Job, Job.tries == 2))
        job = rig.scalar(select(Job.id).filter_by(tries=2))
    endings = ("lease lost", "judged", "try failed")
    said = eventually(lambda: [each for each in endings if job in rig.logged("one", each)])
    assert said == ["lease lost"], f"a late worker went on to write: {said}"
    rig.settle()
    return f"its job was taken over after {taken_over}, and its own verdict was refused"


def a_worker_is_cut_off_inside_a_transaction(rig):
    """It holds locks, and waits for an answer to a statement that did arrive."""
    with contextlib.ExitStack() as cut:
        with psycopg.connect(rig.grader.env["GRADER_DATABASE_URL"]) as gate:
            rig.occupy_both()
            gate.execute("LOCK TABLE tallies")  # the last that is written with a verdict
            eventually(lambda: rig.connections("wait_event = 'relation'") == 2)
            time.sleep(0.5)  # for TCP's delayed acknowledgement
            before = rig.logged("one", "judged")
            cut.enter_context(rig.hosts["one"].cut_off())
        own = f"client_addr = '{rig.hosts['one'].address}'"
        dropped = timed(eventually, lambda: not rig.connections(own), GIVES_UP_WITHIN)
        rig.settle()

    def works_again():
        rig.await_workers()
        rig.occupy_both()

    again = timed(works_again)
    rig.settle()
    eventually(lambda: len(rig.logged("one", "judged")) == len(before) + 1)
    return f"its locks were freed after {dropped}, and it took a job {again} after its return"


def the_broker_is_cut_off(rig):
    rig.occupy_both()
    with rig.hosts["broker"].cut_off():
        rig.settle()
        taken = timed(rig.occupy_both)
        rig.settle()
        time.sleep(GIVES_UP_WITHIN)
        rig.occupy_both()
        rig.settle()
    heard = timed(rig.await_workers)
    with Dispatcher(rig.redis.url) as dispatcher, rig.redis.connect() as broker:
        assert dispatcher.announce(5)
        eventually(lambda: not broker.llen("grader"))
    return f"new jobs were taken within {taken}, and it was heard {heard} after its return"


def workers_are_stopped_while_the_broker_is_cut_off(rig):
    with rig.hosts["broker"].cut_off():
        rig.occupy_both()
        for worker in rig.workers:
            worker.terminate()
        took = timed(eventually, lambda: all(each.poll() is not None for each in rig.workers))
    assert [worker.returncode for worker in rig.workers] == [0, 0]
    assert not rig.count(Job, Job.state == JobState.OPEN), "a job in hand was dropped"
    return f"they finished their jobs and left within {took}"


CUTS = (
    a_worker_comes_back_late,
    a_worker_is_cut_off_inside_a_transaction,
    the_broker_is_cut_off,
    workers_are_stopped_while_the_broker_is_cut_off,
)


def compare(rig, quiet):
    query = select(Submission.id, StoredVerdict.data)
    with rig.database.reading() as session:
        same_source = StoredVerdict.source_hash == Submission.source_hash
        rows = session.execute(query.join(StoredVerdict, same_source)).all()
        jobs = session.scalars(select(Job.id)).all()
    assert sorted(id_ for id_, _ in rows) == sorted(rig.sent), "a verdict is lost or doubled"
    for id_, data in rows:
        got = verdict_json(Verdict.from_data(data), Language.EN)
        assert got == quiet[rig.sent[id_]], f"submission {id_}:\n{got}\n{quiet[rig.sent[id_]]}"
    stored = Counter(job for name in WORKERS for job in rig.logged(name, "judged"))
    assert stored == Counter(jobs), f"not each job was ended by one worker: {stored}"
    return f"{len(rows)} submissions on several hosts, each with one verdict, as in the quiet run"


def run(hosts, stack):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    grader = Command(folder, folder / "cache", launch=subprocess.Popen)
    grader.env["GRADER_LEASE_SECONDS"] = str(LEASE_SECONDS)
    write_exercise(doubling(), folder / "double")
    files = {grader.write(f"quiet/{n}.py", source): source for n, source in enumerate(SOURCES)}
    quiet = {files[row.pop("file")]: row for row in grader.json("grade", "double", "quiet", code=1)}
    with hosts["database"].entered():
        postgresql = stack.enter_context(servers.PostgreSQL(address=hosts["database"].address))
    with hosts["broker"].entered():
        redis = stack.enter_context(servers.Redis(address=hosts["broker"].address))
    stack.enter_context(hosts["client"].entered())
    rig = Hosts(grader, postgresql, redis, stack, hosts)
    for cut in CUTS:
        rig.await_workers()
        print(f"{cut.__name__.replace('_', ' ')}: {cut(rig)}", flush=True)
    print(compare(rig, quiet))


def main():
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped"))  # so that all is cleared away
    try:
        with (
            network("client", "web", "database", "broker", *WORKERS) as hosts,
            contextlib.ExitStack() as stack,
        ):
            run(hosts, stack)
    except NoNetworkError as error:
        print(f"Skipped the run on several hosts: {error}")


if __name__ == "__main__":
    main()
