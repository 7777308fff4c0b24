"""What a verdict on a small exercise with a package costs, as a ratio to importing that package."""

import os
import sys
from functools import partial
from statistics import median

from rig import command_time, timed

from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise
from grader.judging.judge import Judge
from grader.sandbox.launcher import Sandbox

_ROUNDS = 15
_CASES = """
import {package}
from grader.authoring import cases

@cases("centred")
def tables(rng):
    for _ in range({cases}):
        yield {make}([[rng.uniform(0, 9) for _ in range(3)] for _ in range(rng.randint(1, 5))])
"""
_REFERENCE = "def centred(m): return m - m.mean(axis=0)"
_FILES = {"right": "def centred(m): return m - m.sum(axis=0) / len(m)", "wrong": "centred = abs"}


def measure(sandbox: Sandbox, package: str, make: str, cases: int) -> None:
    files = {
        "exercise.toml": f'title = ""\npackages = ["{package}"]\n[functions.centred]\npoints = 1',
        "reference.py": _REFERENCE,
        "cases.py": _CASES.format(package=package, make=make, cases=cases),
    }
    importing = partial(command_time, sys.executable, "-c", f"import {package}")
    with Judge(sandbox, exercise := Exercise(files), build_suite(sandbox, exercise)) as judge:
        for name, source in _FILES.items():
            judging = partial(judge.judge, source.encode())
            assert bool(judging().score) == (name == "right")
            ratio = median(timed(judging) / importing() for _ in range(_ROUNDS))
            print(f"{package}, {cases} cases, a {name} file: {ratio:.2f} times `import {package}`")


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with Sandbox() as sandbox:
        measure(sandbox, "numpy", "numpy.array", 100)
        measure(sandbox, "pandas", "pandas.DataFrame", 100)
