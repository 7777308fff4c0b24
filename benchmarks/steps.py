"""Where the time of a verdict goes, on one core: for one right file, and for a deadline's mix.

It times the judge's own calls into the sandbox, so that the steps add up to the whole.
"""

import contextlib
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any
from unittest import mock

from cost import CASES, CORRECT, HIDATO, distinct, one_core, row
from rig import bare_start, timed
from workload import thinned, workload

from grader.exercises.cache import cached_suite
from grader.judging.judge import Judge
from grader.sandbox.child import Child
from grader.sandbox.launcher import Sandbox

_STEPS = {
    "fork and confine a process": (Sandbox, "spawn"),
    "compile and load the file": (Child, "load"),
    "run the cases": (Child, "call"),
    "end the process": (Child, "close"),
}
_LOOPS, _REST = "wait out the limits of endless loops", "compare, shrink and explain"


@contextlib.contextmanager
def timing_steps(spent: Counter[str]) -> Iterator[None]:
    """Adds to `spent` the nanoseconds of each step."""

    def timer(step: str, method: Any) -> Any:
        def run(*arguments: Any, **keywords: Any) -> Any:
            start = time.perf_counter_ns()
            result = method(*arguments, **keywords)
            spent[_LOOPS if getattr(result, "stop", None) else step] += (
                time.perf_counter_ns() - start
            )
            return result

        return run

    with contextlib.ExitStack() as stack:
        for step, (owner, name) in _STEPS.items():
            stack.enter_context(mock.patch.object(owner, name, timer(step, getattr(owner, name))))
        yield


def profile(title: str, judge: Judge, sources: list[str]) -> None:
    for source in sources:  # to warm it
        judge.judge(source.encode())
    spent, wholes, starts = Counter[str](), [], []
    with timing_steps(spent):
        for source in sources:
            wholes.append(timed(partial(judge.judge, distinct(source).encode())))
            starts.append(bare_start(1))
    s = median(starts)
    row(f"{title}, on average", fmean(wholes) / s, "S")
    row("  at the median", median(wholes) / s, "S")
    spent[_REST] = round(1e9 * sum(wholes)) - spent.total()
    for step, nanoseconds in spent.items():
        row(f"  {step}", nanoseconds / 1e9 / len(sources) / s, "S")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, one_core(), Sandbox() as sandbox:
        suite = cached_suite(sandbox, HIDATO, Path(folder))
        with Judge(sandbox, HIDATO, thinned(suite, CASES)) as few:
            profile(f"A right file, on {CASES} cases", few, [CORRECT] * 200)
        with Judge(sandbox, HIDATO, suite) as every:
            profile("A deadline's file, on all cases", every, workload(100))
