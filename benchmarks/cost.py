"""What a verdict costs, beside gradescope-utils and pytest, as ratios within this run.

S is the wall time of `python -I -S -c pass`, taken anew beside each timing. Every timed file is
distinct, and each figure is a median. The calls' own time is that of the same functions on the
same cases, in this process, with nothing around them.
"""

import contextlib
import itertools
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any

from others import Others
from rig import GRADER, as_installed, bare_start, command_time, timed
from workload import PROGRAM, RIGHT_PROGRAM, samples, thinned, workload

from grader.exercises.building import build_suite
from grader.exercises.cache import cached_suite
from grader.exercises.exercise import load_exercise, locate
from grader.exercises.suite import Suite
from grader.judging.judge import Judge
from grader.judging.verdict import FunctionStatus, Status
from grader.sandbox.launcher import Sandbox
from grader.sandbox.values import decode

CASES, BATCH = 200, 200
HIDATO = load_exercise(locate("hidato"))
CORRECT = (locate("hidato") / "samples" / "correct.py").read_text("utf-8")
_numbers = itertools.count()

Timer = Callable[[str], float]


def row(label: str, figure: float, unit: str, target: str = "") -> None:
    print(f"{label:<54}{figure:6.2f} {unit:<7}{target}".rstrip(), flush=True)


def distinct(source: str) -> str:
    return f"{source}\n# {next(_numbers)}\n"


def in_s(timer: Timer, source: str, rounds: int) -> float:
    timer(distinct(source))  # to warm it
    return median(timer(distinct(source)) / bare_start() for _ in range(rounds))


def judging(judge: Judge, expected: Status) -> Timer:
    def run(source: str) -> None:
        assert judge.judge(source.encode()).status is expected

    return lambda source: timed(partial(run, source))


def calling(suite: Suite) -> Timer:
    functions: dict[str, Any] = {}
    exec(CORRECT, functions)
    calls = [
        (functions[name], each.visible.arguments(index))
        for name, each in suite.functions.items()
        for index in range(len(each.visible))
    ]
    return lambda _: timed(lambda: [function(*arguments) for function, arguments in calls])


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


def wrong_ones(judge: Judge, rounds: int) -> list[float]:
    """Of the wrong files, those that this judge's cases catch."""
    caught = [s for s in samples()["wrong"] if judge.judge(s.encode()).status is Status.WRONG]
    return [in_s(judging(judge, Status.WRONG), source, rounds) for source in caught]


def few_cases(judge: Judge, suite: Suite, others: Others) -> None:
    row(f"{CASES} cases: the calls themselves", in_s(calling(suite), CORRECT, 20), "S")
    row("  gradescope-utils, no sandbox", in_s(others.gradescope_utils, CORRECT, 9), "S")
    row("  pytest, no sandbox", in_s(others.pytest, CORRECT, 9), "S")
    row("  a correct file", in_s(judging(judge, Status.CORRECT), CORRECT, 150), "S", "at most 0.8")
    wrong = wrong_ones(judge, 5)
    row(f"  a wrong file, the mean of {len(wrong)}", fmean(wrong), "S", "at most 3.5")
    row("  the dearest of those", max(wrong), "S")


def all_cases(judge: Judge, suite: Suite) -> None:
    cases = sum(len(each.visible) for each in suite.functions.values())
    calls = in_s(calling(suite), CORRECT, 40)
    row(f"{cases:,} cases: the calls themselves", calls, "S")
    correct = in_s(judging(judge, Status.CORRECT), CORRECT, 40)
    row("  a correct file", correct, "S", f"at most {1 + 2 * calls:.2f}")
    row("  a wrong file", fmean(wrong_ones(judge, 1)), "S")
    for source in samples()["looping"]:
        looping(judge, source)


def a_program(sandbox: Sandbox, folder: Path) -> None:
    def each_in_a_process(source: str) -> float:
        (path := folder / "program.py").write_text(source, "utf-8")
        command = [sys.executable, "-I", "-S", str(path)]
        run = partial(subprocess.run, command, text=True, stdout=subprocess.DEVNULL, check=True)
        return timed(lambda: [run(input=text) for text in inputs])

    suite = build_suite(sandbox, PROGRAM)
    inputs = [decode(case.arguments)["stdin"] for case in suite.functions["program"].visible.cases]
    with Judge(sandbox, PROGRAM, suite) as judge:
        right = in_s(judging(judge, Status.CORRECT), RIGHT_PROGRAM, 150)
        row(f"A right program, on {len(inputs)} inputs", right, "S", "at most 2")
        wrong = RIGHT_PROGRAM.replace(">", ">=")
        row("  a wrong one", in_s(judging(judge, Status.WRONG), wrong, 30), "S")
    row("  a process for each input, no sandbox", in_s(each_in_a_process, RIGHT_PROGRAM, 3), "S")


def looping(judge: Judge, source: str) -> None:
    """A function that is right in itself has reached the loop too, through its helper."""
    reached = (FunctionStatus.TIMEOUT, FunctionStatus.MEMORY, FunctionStatus.FOLLOW_THROUGH)
    functions = sum(each.status in reached for each in judge.judge(source.encode()).functions)
    limits = functions * HIDATO.manifest.limits.call_seconds
    whole = median(judging(judge, Status.WRONG)(distinct(source)) for _ in range(9))
    usual = median(judging(judge, Status.CORRECT)(distinct(CORRECT)) for _ in range(9))
    label = f"  a loop, for each of {functions} functions that reach it"
    row(label, whole / limits, "limits", "at most 1.2")
    row("    less the time of a correct file", (whole - usual) / limits, "limits")


def whole_process(folder: Path, others: Others) -> None:
    def grade(source: str) -> float:
        (folder / "one.py").write_text(source, "utf-8")
        return command_time(GRADER, "grade", "hidato", folder / "one.py")

    def libraries(_: str) -> float:
        names = "typer, rich.console, pydantic_settings, charset_normalizer"
        return command_time(GRADER.with_name("python"), "-c", f"import {names}")

    def beside_pytest(timer: Timer) -> float:
        return median(timer(s := distinct(CORRECT)) / others.pytest(s) for _ in range(15))

    row("`grader grade`, all cases, against pytest's 200", beside_pytest(grade), "times", "under 1")
    row("  importing its four libraries, and no more", beside_pytest(libraries), "times")


def two_jobs(folder: Path) -> None:
    def grade(jobs: int) -> float:
        for number, source in enumerate(workload(BATCH)):
            (folder / f"{number}.py").write_text(distinct(source), "utf-8")
        return command_time(GRADER, "grade", "hidato", folder, "--json", f"-j{jobs}", exits=1)

    folder.mkdir()
    gain = median(grade(1) / grade(2) for _ in range(3))
    row(f"--jobs 2 against --jobs 1, on {BATCH} files", gain, "times", "at least 1.7")


def main(folder: Path) -> None:
    as_installed(folder)
    print(f"Python {platform.python_version()}, {platform.machine()}")
    row("S", 1000 * bare_start(30), "ms")
    with one_core(), Sandbox() as sandbox:
        suite = cached_suite(sandbox, HIDATO, folder / "cache")
        others = Others(folder / "others", few := thinned(suite, CASES))
        with Judge(sandbox, HIDATO, few) as judge:
            few_cases(judge, few, others)
        with Judge(sandbox, HIDATO, suite) as judge:
            all_cases(judge, suite)
        a_program(sandbox, folder)
    whole_process(folder, others)
    two_jobs(folder / "batch")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
