"""What the benchmarks share: clocks, and the real service."""

import compileall
import contextlib
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

import httpx

import grader

GRADER = Path(sys.executable).with_name("grader")
COURSE, ASSIGNMENT = "bench", "hidato"
SUBMIT = f"/api/v1/courses/{COURSE}/assignments/{ASSIGNMENT}/submissions?wait=30"
_SILENT = subprocess.DEVNULL


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command_time(*command: str | Path, exits: int = 0) -> float:
    start = time.perf_counter()
    code = subprocess.run(command, stdout=_SILENT, stderr=_SILENT).returncode
    assert code == exits, f"{command[:3]} exited with {code}"
    return time.perf_counter() - start


def bare_start(rounds: int = 3) -> float:
    """S, the unit of the figures. Take it beside each timing: a shared machine's speed drifts."""
    bare = (os.path.realpath(sys.executable), "-I", "-S", "-c", "pass")
    return median(command_time(*bare) for _ in range(rounds))


def p95(values: list[float]) -> float:
    return quantiles(values, n=20, method="inclusive")[-1]


def as_installed(folder: Path) -> None:
    """With bytecode, as pip leaves a package, and with a cache of its own."""
    compileall.compile_dir(Path(grader.__file__).parent, quiet=1)
    os.environ["GRADER_CACHE_DIR"] = str(folder / "cache")


@contextlib.contextmanager
def _running(*arguments: str, **settings: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(
        [GRADER, *arguments], env=os.environ | settings, stdout=subprocess.PIPE, stderr=_SILENT
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def serving(**settings: str) -> Iterator[tuple[httpx.Client, int]]:
    """Runs `grader serve` on a new database. Gives an administrator's browser, and the pid."""
    with _running("serve", "--port", "0", **settings) as server:
        assert server.stdout
        link = next(line for line in server.stdout if line.startswith(b"http")).decode().strip()
        with httpx.Client(base_url=link.partition("/sign-in")[0], timeout=60) as client:
            client.post(link)
            yield client, server.pid


@dataclass(frozen=True)
class Deployment:
    api: httpx.Client
    server: int
    worker: int

    def verdict_time(self, student: str, source: str) -> float:
        start = time.perf_counter()
        verdict = self.api.post(SUBMIT, json={"student": student, "source": source}).json()
        assert verdict["score"] is not None, verdict
        return time.perf_counter() - start


@contextlib.contextmanager
def deployed() -> Iterator[Deployment]:
    """A server and a worker, on the database and the broker in the settings."""
    with serving() as (client, server), _running("worker") as worker:
        [csrf, *_] = re.findall(r'name="csrf" value="(\w+)"', client.get("/").text)
        form = {"csrf": csrf, "purpose": "bench"}
        page = client.post(f"/courses/{COURSE}/tokens", data=form, follow_redirects=True)
        client.headers["Authorization"] = "Bearer " + re.findall(r"grader_\w{48}", page.text)[0]
        client.cookies.clear()
        deployment = Deployment(client, server, worker.pid)
        deployment.verdict_time("early", "# has the worker started?")
        yield deployment
