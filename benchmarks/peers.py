"""A program on 200 inputs, and a pytest suite of 200 tests, beside check50 and plain pytest.

The others run as their users run them: a new process, with no sandbox. Each is set up in its
quickest usual way. check50 pauses between its steps, so its CPU time is given too. All share one
core. `make benchmark` installs check50, apart from the service's own libraries.
"""

import os
import resource
import shlex
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from rig import bare_start, command_time, timed
from workload import PROGRAM, RIGHT_PROGRAM

from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise, exercise_from
from grader.exercises.suite import Suite
from grader.judging.judge import Judge
from grader.judging.traces import read_trace
from grader.judging.verdict import Status
from grader.sandbox.launcher import Sandbox
from grader.sandbox.values import decode
from grader.scaffolding.from_tests import from_tests

_CHECK50 = (Path(sys.prefix, "check50/bin/check50"), "--dev", "checks", "--output", "json")
_PYTEST = (sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "test_work.py")
_BARE_PYTHON = (os.path.realpath(sys.executable), "-I", "-S")

_CHECKS_OF_PROGRAM = """
import check50

def check_of(number, typed, shown):
    def check():
        running = check50.run({command!r})
        for line in typed.splitlines():
            running.stdin(line, prompt=False)
        running.stdout(shown, regex=False).exit(0)
    check.__name__ = check.__qualname__ = check.__doc__ = f"case_{{number}}"
    return check50.check()(check)

for number, case in enumerate({cases!r}):
    globals()[f"case_{{number}}"] = check_of(number, *case)
"""
_TESTS_OF_PROGRAM = """
import io, runpy
import pytest

@pytest.mark.parametrize("typed, shown", {cases!r})
def test_program(monkeypatch, capsys, typed, shown):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    runpy.run_path("work.py", run_name="__main__")
    assert capsys.readouterr().out.endswith(shown)
"""
_SOLUTION = "def vowels(word): return sum(map(word.count, 'aeiou'))\n"
_SUITE = """
import pytest
import work

@pytest.mark.parametrize("times", range(200))
def test_vowels(times):
    assert work.vowels("queue" * times) == 4 * times
"""
_CHECK_OF_SUITE = """
import check50

@check50.check()
def suite():
    "the suite passes"
    check50.run({command!r}).exit(0, timeout=60)
"""


def ours(sandbox: Sandbox, exercise: Exercise, suite: Suite, source: str) -> None:
    def verdict(number: int) -> None:
        assert judge.judge(f"{source}# {number}\n".encode()).status is Status.CORRECT

    with Judge(sandbox, exercise, suite) as judge:
        cost = median(timed(partial(verdict, number)) / bare_start() for number in range(21))
    print(f"  {'this grader':<12}{cost:8.1f} S", flush=True)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def theirs(name: str, command: tuple[str | Path, ...], rounds: int) -> None:
    """Both exit with 0 only if every case passes."""
    walls, cpus = [], []
    for _ in range(rounds):
        s, before = bare_start(9), _children_cpu()
        walls.append(command_time(*command) / s)
        cpus.append((_children_cpu() - before) / s)
    print(f"  {name:<12}{median(walls):8.1f} S, of which {median(cpus):.0f} S is CPU", flush=True)


def lay_out(work: str, tests: str, checks: str) -> None:
    Path("checks").mkdir(exist_ok=True)
    files = {"work.py": work, "test_work.py": tests, "checks/__init__.py": checks}
    for name, text in (files | {"checks/.cs50.yml": "check50: true\n"}).items():
        Path(name).write_text(text, "utf-8")


def a_program(sandbox: Sandbox) -> None:
    suite = build_suite(sandbox, PROGRAM)
    cases = [
        (decode(case.arguments)["stdin"], read_trace(decode(case.expected))[0].printed)
        for case in suite.functions["program"].visible.cases
    ]
    assert all(shown for _, shown in cases)
    checks = _CHECKS_OF_PROGRAM.format(cases=cases, command=shlex.join([*_BARE_PYTHON, "work.py"]))
    lay_out(RIGHT_PROGRAM, _TESTS_OF_PROGRAM.format(cases=cases), checks)
    print(f"A right program, on {len(cases)} inputs")
    ours(sandbox, PROGRAM, suite, RIGHT_PROGRAM)
    theirs("pytest", _PYTEST, 5)
    theirs("check50", _CHECK50, 1)


def a_suite(sandbox: Sandbox) -> None:
    made = from_tests(sandbox, "", "work.py", _SOLUTION, {"test_work.py": _SUITE}, {})
    exercise = exercise_from({name: text.encode() for name, text in made.files.items()})
    lay_out(_SOLUTION, _SUITE, _CHECK_OF_SUITE.format(command=shlex.join(_PYTEST)))
    print("A right file, under a pytest suite of 200 tests")
    ours(sandbox, exercise, build_suite(sandbox, exercise), _SOLUTION)
    theirs("pytest", _PYTEST, 5)
    theirs("check50", _CHECK50, 5)


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as folder, Sandbox() as shared:
        os.chdir(folder)
        a_program(shared)
        a_suite(shared)
