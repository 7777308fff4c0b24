"""What a verdict by an instructor's own tests costs, as a ratio to a plain pytest process.

    python benchmarks/own_tests.py [suites.jsonl]

Each line of that file has `name`, `module`, `solution` and `tests`, which maps names of files to
their text. Without it, one small suite is timed. The plain process loads no plugins, and keeps its
bytecode from run to run.
"""

import json
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from rig import timed

from grader.exercises.building import build_suite
from grader.exercises.exercise import exercise_from
from grader.judging.judge import Judge
from grader.judging.verdict import Status
from grader.sandbox.launcher import Sandbox
from grader.scaffolding.from_tests import from_tests

_ROUNDS = 3
_SMALL_SUITE = {
    "name": "vowels",
    "module": "vowels",
    "solution": "def count(word): return sum(map(word.count, 'aeiou'))",
    "tests": {
        "test_vowels.py": "import pytest, vowels\n"
        "@pytest.mark.parametrize('times', range(15))\n"
        "def test_count(times): assert vowels.count('queue' * times) == 4 * times\n"
    },
}


def ratio(sandbox: Sandbox, suite: dict[str, Any], folder: Path) -> float:
    filename, solution = f"{suite['module'].removesuffix('.py')}.py", suite["solution"]
    for name, text in (suite["tests"] | {filename: solution}).items():
        (folder / name).write_text(text, "utf-8")
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", *suite["tests"]]
    plain = partial(subprocess.run, command, cwd=folder, capture_output=True, check=True)
    made = from_tests(sandbox, "", filename, solution, suite["tests"], {})
    exercise = exercise_from({name: text.encode() for name, text in made.files.items()})
    with Judge(sandbox, exercise, build_suite(sandbox, exercise)) as judge:

        def ours() -> None:
            assert judge.judge(solution.encode()).status is Status.CORRECT

        return median(timed(ours) / timed(plain) for _ in range(_ROUNDS))


def main(suites: list[dict[str, Any]]) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    ratios = {}
    with Sandbox() as sandbox:
        for suite in suites:
            with tempfile.TemporaryDirectory() as folder:
                ratios[suite["name"]] = ratio(sandbox, suite, Path(folder))
    dearest = max(ratios, key=ratios.__getitem__)
    print(f"The median of {len(ratios)}: {median(ratios.values()):.2f} times pytest, at most 0.25")
    print(f"The dearest, {dearest}: {ratios[dearest]:.2f} times")


if __name__ == "__main__":
    texts = (Path(path).read_text("utf-8") for path in sys.argv[1:])
    main(
        [json.loads(line) for text in texts for line in text.split("\n") if line] or [_SMALL_SUITE]
    )
