"""Exercises as `grader new` makes them."""

import ast
import contextlib
import random
import re
from textwrap import dedent

from grader.checking import findings
from grader.checking.check import prove
from grader.exercises.building import build_suite
from grader.exercises.exercise import exercise_from
from grader.sandbox.protocol import Tier
from grader.scaffolding.classes import class_part
from grader.scaffolding.functions import function_part
from grader.scaffolding.parts import Trials, cases_file
from grader.scaffolding.programs import program_part
from grader.scaffolding.scaffold import scaffold
from grader.scaffolding.solution import Solution
from grader.script_writing import run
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


class _NoTrials(Trials):
    def error(self, part, with_examples=False):
        return ""


def drafted(source, *inputs):
    """The part for the last definition or for the program, made without running the solution."""
    source = dedent(source)
    samples = {f"{number}.in": text for number, text in enumerate(inputs, 1)}
    solution, trials = Solution(source, ast.parse(source), samples), _NoTrials(None, source)
    last = solution.tree.body[-1]
    if isinstance(last, ast.ClassDef):
        return class_part(solution, last.name, trials)
    if isinstance(last, ast.FunctionDef):
        return function_part(solution, last, trials)
    return program_part(solution, trials)


def function(signature, body, *examples, says=""):
    shown = "".join(f"    >>> f({each})\n" for each in examples)
    return drafted(f'def f({signature}):\n    """{says}\n\n{shown}    """\n    {body}\n')


def typed(part):
    """The lines of each random case, and the test that each of them must pass."""
    scope = {}
    exec(re.sub(r"(?m)^@.*", "", cases_file([part])), scope)
    scripts = list(scope["random_input"](random.Random(0)))
    assert all(map(scope["suits_program"], scripts))
    return [each.stdin for each in scripts], lambda *lines: scope["suits_program"](run(*lines))


def drawn(part):
    """A function's cases, and its test for valid arguments, which each of them must pass."""
    scope = {}
    # The decorators would register these for the whole process.
    exec(re.sub(r"(?m)^@.*", "", cases_file([part])), scope)
    found = list(scope[f"random_{part.name}"](random.Random(0)))
    is_valid = scope.get(f"suits_{part.name}", lambda *_: True)
    assert found and all(is_valid(*case) for case in found)
    return found, is_valid
