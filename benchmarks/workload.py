"""Distinct Hidato submissions, from the model-written ones, and a suite of 200 cases for them."""

import json
import random
from dataclasses import replace
from pathlib import Path

from grader.exercises.exercise import Exercise
from grader.exercises.suite import FunctionSuite, Suite

_SHARES = {"looping": 2, "wrong": 40, "right": 58}

RIGHT_PROGRAM = """
limit = int(input("Limit: "))
numbers = [int(word) for word in input("Numbers: ").split()]
above = 0
for number in numbers:
    if number > limit:
        above += 1
print(f"{above} of {len(numbers)} are above {limit}")
"""
_PROGRAM_CASES = """
from grader.authoring import cases, run

@cases("program")
def some_numbers(rng):
    for limit in range(200):
        yield run(limit, " ".join(str(limit + rng.randint(-3, 3)) for _ in range(8)))
"""
_PROGRAM_REFERENCE = """
limit, numbers = int(input()), input().split()
print(sum(int(each) > limit for each in numbers), "of", len(numbers), "are above", limit)
"""
PROGRAM = Exercise(
    {
        "exercise.toml": 'title = "Above the limit"\n[program]',
        "reference.py": _PROGRAM_REFERENCE,
        "cases.py": _PROGRAM_CASES,
    }
)


def samples() -> dict[str, list[str]]:
    data = Path(__file__).parents[1] / "tests/data/hidato-common.jsonl"
    kinds: dict[str, list[str]] = {kind: [] for kind in _SHARES}
    for sample in map(json.loads, data.read_text("utf-8").splitlines()):
        fails = "failed" in sample["expect"].values()
        kind = "looping" if sample["loops"] else "wrong" if fails else "right"
        kinds[kind].append(sample["source"])
    return kinds


def workload(size: int, seed: int = 0) -> list[str]:
    """Of every hundred, 58 are right, 40 are wrong and 2 loop."""
    kinds, rng = samples(), random.Random(seed)
    hundred = [kind for kind, share in _SHARES.items() for _ in range(share)]
    chosen = [kind for _ in range(0, size, 100) for kind in rng.sample(hundred, 100)][:size]
    return [f"{rng.choice(kinds[kind])}\n# {seed} {n}\n" for n, kind in enumerate(chosen)]


def thinned(suite: Suite, cases: int) -> Suite:
    """As many for each function, spread evenly from its smallest case to its largest."""
    each = cases // len(suite.functions)
    return Suite({name: _thinned(own, each) for name, own in suite.functions.items()})


def _thinned(suite: FunctionSuite, cases: int) -> FunctionSuite:
    kept = {new * len(suite.visible) // cases: new for new in range(cases)}
    families = tuple(
        replace(family, members=tuple(kept[n] for n in family.members if n in kept))
        for family in suite.families
    )
    mistakes = tuple(
        replace(mistake, answers={kept[n]: a for n, a in mistake.answers.items() if n in kept})
        for mistake in suite.mistakes
    )
    return replace(suite, visible=suite.visible.pick(*kept), families=families, mistakes=mistakes)
