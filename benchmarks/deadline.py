"""From an HTTP request to its verdict, through Redis, Celery and PostgreSQL: idle, and in a burst.

Each request is that of another student on the roster, with a distinct file. In a burst they come at
seeded random moments within a minute, whether or not the earlier ones have their answers. Needs an
empty database and a broker in the settings. Arguments give other sizes for the bursts.
"""

import asyncio
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx
from processes import cpu_seconds, machine_cpu_seconds
from rig import (
    ASSIGNMENT,
    COURSE,
    GRADER,
    SUBMIT,
    Deployment,
    as_installed,
    bare_start,
    command_time,
    deployed,
    p95,
)
from sqlalchemy import func, select
from workload import workload

from grader.courses.assignments import Address, find_assignment
from grader.people import roster
from grader.people.roster_changes import Entry
from grader.settings import read_settings
from grader.store.database import Database

BURSTS, SECONDS, IDLE = (200, 1000), 60, 100


def idle(service: Deployment) -> None:
    for number, source in enumerate(workload(IDLE, seed=1)):  # until every slot is warm
        service.verdict_time(f"s{number}", source)
    pairs = [
        (bare_start(), service.verdict_time(f"s{IDLE + number}", source))
        for number, source in enumerate(workload(IDLE, seed=2))
    ]
    print(f"S is {1000 * median(s for s, _ in pairs):.1f} ms")
    print(f"idle: median {median(wait / s for s, wait in pairs):.1f} S  (target 8)", flush=True)


async def _students(api: httpx.Client, size: int) -> list[float | None]:
    """Each one's wait, or None if they were refused or got no score."""
    # A connection for each, as for real students. One pool for all would be slower than the server.
    trust = httpx.create_ssl_context()

    async def student(number: int, source: str, delay: float) -> float | None:
        await asyncio.sleep(delay)
        start, body = time.perf_counter(), {"student": f"s{number}", "source": source}
        async with httpx.AsyncClient(
            base_url=api.base_url, headers=api.headers, timeout=120, verify=trust
        ) as client:
            response = await client.post(SUBMIT, json=body)
            again = f"{response.headers.get('location')}?wait=30"
            while response.is_success and response.json()["status"] == "queued":
                response = await client.get(again)
        scored = response.is_success and response.json()["score"] is not None
        return time.perf_counter() - start if scored else None

    rng, sources = random.Random(size), enumerate(workload(size, seed=size))
    return await asyncio.gather(*(student(n, s, rng.uniform(0, SECONDS)) for n, s in sources))


def stored_kib(database: Database) -> float:
    with database.reading() as session:
        return (
            int(session.scalars(select(func.pg_database_size(database.url.database))).one()) / 1024
        )


def burst(database: Database, service: Deployment, size: int) -> None:
    def used() -> list[float]:
        own = cpu_seconds(service.worker), cpu_seconds(service.server), time.process_time()
        return [*own, machine_cpu_seconds() - sum(own)]

    kib = stored_kib(database)
    s, before, start = bare_start(15), used(), time.perf_counter()
    outcomes = asyncio.run(_students(service.api, size))
    seconds, after = time.perf_counter() - start, used()
    s = min(s, bare_start(15))  # the database may still be tidying up, which would flatter us
    waits = [wait for wait in outcomes if wait is not None]
    print(
        f"{size:,} in {SECONDS} s: {size - len(waits)} refused; median {median(waits):.2f} s, "
        f"95th percentile {p95(waits):.2f} s  (target 2); all done after {seconds:.0f} s"
    )
    each = [(end - begin) / size / s for begin, end in zip(before, after, strict=True)]
    parts = dict(zip(("worker", "server", "students", "database and broker"), each, strict=True))
    costs = ", ".join(f"{name} {cost:.1f} S" for name, cost in parts.items())
    print(f"  CPU for each, with S {1000 * s:.1f} ms: {costs}")
    print(f"  without the students: {sum(each) - parts['students']:.1f} S  (target 10)")
    print(f"  stored for each: {(stored_kib(database) - kib) / size:.1f} KiB", flush=True)


def enrol(database: Database, size: int) -> None:
    with database.writing() as session:
        course = find_assignment(session, Address(COURSE, ASSIGNMENT)).course
        roster.enrol(session, course, [Entry(f"s{n}") for n in range(size)], None)


if __name__ == "__main__":
    sizes = [int(size) for size in sys.argv[1:]] or BURSTS
    with tempfile.TemporaryDirectory() as temporary, Database(read_settings().database_url) as db:
        as_installed(Path(temporary))
        command_time(GRADER, "assign", f"{COURSE}/{ASSIGNMENT}", "hidato")
        enrol(db, max(2 * IDLE, *sizes))
        print(f"Everything on {len(os.sched_getaffinity(0))} cores")
        with deployed() as deployment:
            idle(deployment)
            for students in sizes:
                burst(db, deployment, students)
