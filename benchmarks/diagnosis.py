"""How often a wrong file is explained with no known mistakes, and what that costs in S.

With no arguments it takes Hidato without its known mistakes, and the wrong files in tests/data.
Otherwise give pairs of an exercise's folder and a folder of wrong files.
"""

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any
from unittest.mock import patch

from rig import bare_start

from grader.diagnosis.where import WhereFinder
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise, load_exercise, locate
from grader.judging import function as judging
from grader.judging.judge import Judge
from grader.judging.verdict import FunctionVerdict, Status
from grader.sandbox.launcher import Sandbox

_EXPLAINING = ("diagnose", "more_telling", "near_case")
_ROUNDS = 5


@dataclass
class Tally:
    told: list[bool] = field(default_factory=list)  # for each file: all its failing functions
    located: list[bool] = field(default_factory=list)
    explaining: list[float] = field(default_factory=list)  # for each file
    searching: list[float] = field(default_factory=list)  # for each function, as a student asks


def hidato() -> tuple[Exercise, list[bytes]]:
    files = load_exercise(locate("hidato")).files
    bare = {n: text for n, text in files.items() if not n.startswith(("mistakes", "symptoms"))}
    sets = sorted((Path(__file__).parents[1] / "tests/data").glob("hidato*.jsonl"))
    samples = [json.loads(line) for path in sets for line in path.read_text("utf-8").splitlines()]
    wrong = [each["source"] for each in samples if "failed" in each["expect"].values()]
    return Exercise(bare), [each.encode() for each in wrong]


@contextlib.contextmanager
def stopwatch() -> Iterator[list[float]]:
    """Gives the seconds of each call that is made for the sake of *when* and *how*."""
    seconds: list[float] = []

    def watched(work: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            start = time.perf_counter()
            result = work(*arguments, **keywords)
            seconds.append(time.perf_counter() - start)
            return result

        return call

    with patch.dict(vars(judging), {name: watched(vars(judging)[name]) for name in _EXPLAINING}):
        yield seconds


def is_told(function: FunctionVerdict) -> bool:
    own = function.diagnosis
    return bool(function.hint or (own and (own.when or own.how or own.values)))


def measure(judge: Judge, data: bytes, tally: Tally) -> None:
    if judge.judge(data).status is not Status.WRONG:  # this also fills what a worker keeps
        return
    rounds = []
    for _ in range(_ROUNDS):
        with stopwatch() as seconds:
            verdict = judge.judge(data)
        rounds.append(sum(seconds) / bare_start(1))
    unit = bare_start()
    failing = [each for each in verdict.functions if not each.status.earns_points]
    tally.explaining.append(median(rounds))
    tally.told.append(all(map(is_told, failing)))
    found = []
    for function in failing:
        start = time.perf_counter()
        found.append(WhereFinder(judge, data, verdict).find(function.name))
        tally.searching.append((time.perf_counter() - start) / unit)
    tally.located.append(all(found))


def main(paths: list[Path]) -> None:
    sets = [
        (load_exercise(folder), [each.read_bytes() for each in sorted(files.glob("*.py"))])
        for folder, files in zip(paths[::2], paths[1::2], strict=True)
    ]
    tally = Tally()
    with Sandbox() as sandbox:
        for exercise, files in sets or [hidato()]:
            with Judge(sandbox, exercise, build_suite(sandbox, exercise)) as judge:
                for data in files:
                    measure(judge, data, tally)
    count = len(tally.told)
    print(f"{count} wrong files: {sum(tally.told) / count:.1%} get a hint or a diagnosis,", end=" ")
    print(f"and {sum(tally.located) / count:.1%} get where")
    for label, costs in (("When and how", tally.explaining), ("Where", tally.searching)):
        print(f"{label}: {median(costs):.2f} S at the median, {max(costs):.2f} S at worst")


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
