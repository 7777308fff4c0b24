"""A regrade through Celery and PostgreSQL, beside `grader grade` on the same files and cores.

Meanwhile a student submits over HTTP every two seconds and waits for the verdict, and the worker's
memory is read. The first round is only there to be replaced, so its verdicts are placeholders.
Needs an empty database and a broker in the settings. An argument gives another number of files.
"""

import os
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from processes import children, memory_mib
from rig import (
    ASSIGNMENT,
    COURSE,
    GRADER,
    Deployment,
    as_installed,
    bare_start,
    command_time,
    deployed,
    p95,
)
from sqlalchemy import func, insert, literal, select, text, update
from workload import workload

from grader.courses.assignments import Address, find_assignment
from grader.courses.importing import Bundle, Work, import_bundles
from grader.courses.queueing import open_in
from grader.judging.verdict import JUDGE_VERSION, Status, Verdict
from grader.people.identifiers import ExternalIdentity
from grader.settings import read_settings
from grader.store.database import Database
from grader.store.models import Job, JobState, Regrade, StoredVerdict

ADDRESS = Address(COURSE, ASSIGNMENT)
STUDENTS = 500


def first_round(database: Database, sources: list[str]) -> None:
    works = [Work("", "a.py", source.encode(), str(n)) for n, source in enumerate(sources)]
    bundles = [
        Bundle(ExternalIdentity(name=f"s{n}"), f"s{n}", works[n::STUDENTS]) for n in range(STUDENTS)
    ]
    fixed = {"judge_version": JUDGE_VERSION, "status": Status.WRONG.value, "score": 0.0}
    fixed |= {"data": Verdict(Status.WRONG, 0, 10).to_data()}
    values = (literal(value, getattr(StoredVerdict, name).type) for name, value in fixed.items())
    verdicts = select(Job.round_id, Job.source_hash, Job.created_at, *values)
    with database.writing() as session:
        import_bundles(session, find_assignment(session, ADDRESS), bundles, None)
        columns = ["round_id", "source_hash", "created_at", *fixed]
        session.execute(insert(StoredVerdict).from_select(columns, verdicts))
        session.execute(update(Job).values(state=JobState.DONE))
        session.execute(text("ANALYZE"))  # as autovacuum would, a minute later


def regrade(database: Database, service: Deployment, size: int) -> float:
    def slot_mib() -> float:
        return memory_mib(service.worker) / len(children(service.worker))

    waits: list[float] = []
    early, others = 0.0, workload(size, seed=1)
    start = time.perf_counter()
    command_time(GRADER, "regrade", "start", str(ADDRESS))
    while True:
        pause = time.monotonic() + 2
        waits.append(service.verdict_time(f"live{len(waits)}", others[len(waits) % size]))
        time.sleep(max(0, pause - time.monotonic()))
        with database.reading() as session:
            left = open_in(session, session.scalar(select(func.max(Regrade.round_id))))
        if left <= size * 0.9:
            early = early or slot_mib()
        if left <= 1:  # the latest live one's own
            break
    seconds = time.perf_counter() - start
    spread = f"median {median(waits):.2f} s, 95th percentile {p95(waits):.2f} s"
    print(f"live verdicts  {spread}, of {len(waits)}")
    print(f"a worker       {early:.1f} MiB a slot at a tenth, {slot_mib():.1f} at the end")
    return seconds


def main(folder: Path, size: int) -> None:
    as_installed(folder)
    command_time(GRADER, "assign", str(ADDRESS), "hidato")
    database, files = Database(read_settings().database_url), folder / "files"
    files.mkdir()
    first_round(database, sources := workload(size))
    for number, source in enumerate(sources):
        (files / f"{number}.py").write_text(source, "utf-8")

    print(f"{size:,} files on {len(os.sched_getaffinity(0))} cores")
    direct = command_time(GRADER, "grade", "hidato", files, "--json", exits=1)
    print(f"grader grade   {size / direct:.1f} a second; S is {1000 * bare_start(30):.1f} ms")
    with deployed() as service:
        queued = regrade(database, service, size)
    print(f"the regrade    {size / queued:.1f} a second: {direct / queued:.0%} of that")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 10_000)
