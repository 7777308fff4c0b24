"""What grading Hidato costs here, as a ratio to another installation, such as the last release:

    python benchmarks/against.py path/to/other/.venv/bin/python

Each runs in a process of its own. They take turns on one core, file by file, so that a machine
whose speed drifts slows both alike. Each figure is the median of the ratios of those turns.
"""

import os
import subprocess
import sys
import time
from statistics import median

from workload import samples, thinned

from grader.exercises.cache import cached_suite
from grader.exercises.exercise import load_exercise, locate
from grader.judging.judge import Judge
from grader.sandbox.launcher import Sandbox
from grader.settings import read_settings

FEW_CASES = 200


def serve() -> None:
    """Answers each line, which names a suite and a file, with the seconds that its verdict took."""

    hidato = load_exercise(locate("hidato"))
    sources = [(locate("hidato") / "samples/correct.py").read_text("utf-8"), *samples()["wrong"]]
    with Sandbox() as sandbox:
        suite = cached_suite(sandbox, hidato, read_settings().cache_dir)
        suites = {"all": suite, "few": thinned(suite, FEW_CASES)}
        judges = {name: Judge(sandbox, hidato, each) for name, each in suites.items()}
        for turn, line in enumerate(sys.stdin):
            cases, number = line.split()
            data = f"{sources[int(number)]}\n# {turn}\n".encode()
            started = time.perf_counter()
            judges[cases].judge(data)
            print(time.perf_counter() - started, flush=True)


def seconds(server: subprocess.Popen[str], request: str) -> float:
    assert server.stdin and server.stdout
    print(request, file=server.stdin, flush=True)
    return float(server.stdout.readline())


def compare(other_python: str) -> None:

    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    wrong = range(1, 1 + len(samples()["wrong"]))
    work = {
        f"A correct file, {FEW_CASES} cases": ["few 0"] * 400,
        f"A wrong file, {FEW_CASES} cases": [f"few {number}" for number in wrong] * 4,
        "A correct file, all cases": ["all 0"] * 100,
        "A wrong file, all cases": [f"all {number}" for number in wrong] * 2,
    }
    with started(sys.executable) as ours, started(other_python) as theirs:
        for label, requests in work.items():
            for request in set(requests):  # to warm both
                seconds(ours, request), seconds(theirs, request)
            ratios = [seconds(ours, each) / seconds(theirs, each) for each in requests]
            print(f"{label:<30}{median(ratios):6.3f} times", flush=True)


def started(python: str) -> subprocess.Popen[str]:
    command = [python, __file__, "--serve"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--serve"]:
            serve()
        case [python]:
            compare(python)
        case _:
            sys.exit(__doc__)
