"""Exercises that an instructor's own tests grade. The tests import the student's file as `work`."""

import contextlib
import subprocess
import sys
from textwrap import dedent

from grader.exercises.exercise import exercise_from
from grader.scaffolding.from_tests import from_tests
from tests.support.kinds import judging


def made(sandbox, solution, tests, data=None, **helpers):
    given = {"test_work.py": tests} | {f"{name}.py": text for name, text in helpers.items()}
    given = {name: dedent(text) for name, text in given.items()}
    return from_tests(sandbox, "T", "work.py", dedent(solution), given, data or {})


def exercise_of(own, settings="", **files):
    """`settings` go at the end of exercise.toml."""
    texts = own.files | {f"{name}.py": dedent(text) for name, text in files.items()}
    texts["exercise.toml"] += settings
    return exercise_from({name: text.encode() for name, text in texts.items()}, None, own.data.get)


@contextlib.contextmanager
def graded_by(sandbox, solution, tests, settings="", data=None, **helpers):
    """Gives a function from source to verdict."""
    own = made(sandbox, solution, tests, data, **helpers)
    with judging(sandbox, exercise_of(own, settings)) as judge:
        yield judge


def passes_plain_pytest(folder, source, tests):
    (folder / "work.py").write_text(dedent(source))
    (folder / "test_work.py").write_text(dedent(tests))
    command = [sys.executable, "-B", "-m", "pytest", "--disable-plugin-autoload", "test_work.py"]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0
