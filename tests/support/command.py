"""Runs the real `grader` command, apart from the settings of whoever runs the tests."""

import contextlib
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryFile

from grader.courses.assignments import parse_address
from grader.courses.class_results import results
from grader.grades.scoring import QUEUED
from grader.store.database import Database
from tests.support.forking import Forked
from tests.support.servers import eventually

GRADER = str(Path(sys.executable).with_name("grader"))


class Command:
    """With `launch=subprocess.Popen`, each command starts from nothing, as a user's does."""

    def __init__(self, folder, cache, launch=Forked):
        self.folder, self.launch = folder, launch
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("GRADER_", "XDG_"))}
        self.env |= {"HOME": str(folder), "GRADER_CACHE_DIR": str(cache), "COLUMNS": "100"}
        self.env.pop("FORCE_COLOR", None)

    def _start(self, arguments, env, stdout, stderr):
        command = [GRADER, *map(str, arguments)]
        return self.launch(command, cwd=self.folder, env=env, stdout=stdout, stderr=stderr)

    def _run(self, arguments, env):
        with TemporaryFile("w+") as stdout, TemporaryFile("w+") as stderr:
            process = self._start(arguments, env, stdout, stderr)
            try:
                code = process.wait(1800)
            finally:
                process.kill()
            stdout.seek(0)
            stderr.seek(0)
            return subprocess.CompletedProcess(process.args, code, stdout.read(), stderr.read())

    def __call__(self, *arguments, code=0, **env):
        done = self._run(arguments, self.env | env)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return list(map(json.loads, self(*arguments, "--json", **options).stdout.splitlines()))

    def refusal(self, *arguments, **env):
        """The one sentence with which it gives up."""
        done = self(*arguments, code=2, **env)
        assert not done.stdout
        [sentence] = done.stderr.splitlines()
        return sentence

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def settled(self, assignment):
        """What `grader results` says once nothing is queued."""

        def finished():
            rows = self.json("results", assignment)
            return all(row["status"] != "queued" for row in rows) and rows

        if url := self.env.get("GRADER_DATABASE_URL"):
            _await_verdicts(url, parse_address(assignment))
        return {row["student"]: row for row in eventually(finished, 180)}

    @contextlib.contextmanager
    def running(self, *arguments):
        with (self.folder / "log").open("a") as log:
            process = self._start(arguments, self.env, log, log)
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(60)
            finally:
                process.kill()


def _await_verdicts(url, address):
    """Looking from this process costs a tenth of what a command does."""
    with Database(url) as database:

        def finished():
            return all(each.standing.status != QUEUED for each in results(database, address))

        eventually(finished, 180)


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, listing.read_text().split()):
                found += [child, *descendants(child)]
    return found


def state(pid):
    """The kernel's letter for a process, or "" once it is dead."""
    try:
        letter = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return ""
    return "" if letter == "Z" else letter
