"""Exercises as `grader new` makes them."""

import contextlib
from textwrap import dedent

from grader.checking import findings
from grader.checking.check import prove
from grader.exercises.building import build_suite
from grader.exercises.exercise import exercise_from
from grader.sandbox.protocol import Tier
from grader.scaffolding.scaffold import scaffold
from tests.support.kinds import judging


def made(sandbox, source, *inputs, path=None):
    samples = {f"{number}.in": text for number, text in enumerate(inputs, 1)}
    return scaffold(sandbox, "T", "s.py", dedent(source), samples, path)


def _exercise(own):
    files = {name: text.encode() for name, text in own.files.items()}
    return exercise_from(files, None, own.data.get)


@contextlib.contextmanager
def made_from(sandbox, source, *inputs, path=None):
    """Gives the scaffold, and a function from source to verdict."""
    own = made(sandbox, source, *inputs, path=path)
    assert own.gaps == []
    with judging(sandbox, _exercise(own)) as judge:
        yield own, judge


def problems(sandbox, own):
    exercise = _exercise(own)
    found = prove(exercise, build_suite(sandbox, exercise), {}, Tier.LANDLOCK, 1)
    return findings.problems(list(found))


def lines_shown(verdict):
    return verdict.functions[0].counterexample.call.split("\n")
