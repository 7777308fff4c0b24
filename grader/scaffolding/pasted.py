"""An exercise from what an instructor has pasted, where no file has a name."""

import ast
import contextlib
import re
import sys
from dataclasses import dataclass

from grader.errors import ExerciseError
from grader.exercises.building import build_suite
from grader.exercises.exercise import exercise_from
from grader.sandbox.launcher import Sandbox
from grader.sandbox.packages import PACKAGES
from grader.scaffolding.from_tests import from_tests
from grader.scaffolding.scaffold import Scaffold, parsed, scaffold
from grader.scaffolding.shown_answers import has_texts_to_show, shown_answers

_KNOWN = {*sys.stdlib_module_names, *PACKAGES, "pytest"}


@dataclass(frozen=True)
class Pasted:
    title: str
    solution: str
    tests: str = ""
    samples: str = ""  # of a program's input, with a line of dashes between them
    statement: str = ""


def from_pasted(sandbox: Sandbox, pasted: Pasted) -> Scaffold:
    made = _scaffold(sandbox, pasted)
    if words := pasted.statement.strip():
        title, _, rest = made.files.get("statement.en.md", f"# {pasted.title}").partition("\n")
        made.files["statement.en.md"] = f"{title}\n\n{words}\n{rest}"
    if not (pasted.tests.strip() or made.gaps):
        with contextlib.suppress(ExerciseError):  # which the draft's check reports
            made.files["statement.en.md"] += _examples(sandbox, made, pasted)
    return made


def _examples(sandbox: Sandbox, made: Scaffold, pasted: Pasted) -> str:
    """They add cases to a program, so the suite that is built here cannot serve the draft."""
    files = {name: text.encode() for name, text in made.files.items()}
    exercise = exercise_from(files, None, made.data.get)
    if not has_texts_to_show(exercise):
        return ""
    paragraphs = shown_answers(build_suite(sandbox, exercise), _samples(pasted).values())
    return "".join(f"\n{each}\n" for each in paragraphs)


def _scaffold(sandbox: Sandbox, pasted: Pasted) -> Scaffold:
    solution = pasted.solution.rstrip() + "\n"
    if not pasted.tests.strip():
        samples = _samples(pasted)
        return scaffold(sandbox, pasted.title, "solution.py", solution, samples, guesses_types=True)
    module, tests = _imported_as(pasted.tests), pasted.tests.rstrip() + "\n"
    if not module:  # the tests stood in one file with the solution
        module, tests = "solution", f"from solution import *\n\n{tests}"
    return from_tests(
        sandbox, pasted.title, f"{module}.py", solution, {f"test_{module}.py": tests}, {}
    )


def _samples(pasted: Pasted) -> dict[str, str]:
    texts = (each.strip("\n") for each in re.split(r"(?m)^ *-{3,} *$", pasted.samples))
    return {f"sample {n}": f"{text}\n" for n, text in enumerate(filter(None, texts), 1)}


def _imported_as(tests: str) -> str | None:
    """The first module that they import and that is no library."""
    names: list[str] = []
    for node in ast.walk(parsed(tests, "the tests")):
        if isinstance(node, ast.Import):
            names += (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.append(node.module)
    return next((name for name in names if "." not in name and name not in _KNOWN), None)
