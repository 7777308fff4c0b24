"""Grades files of Python functions: sandbox, judge, store and feedback."""

# The sandbox and every command load this file, so it loads nothing that they may not need.
from os import PathLike
from typing import TYPE_CHECKING

from grader import old_imports

if TYPE_CHECKING:
    from grader.judging.verdict import Verdict

__all__ = ["grade"]

old_imports.install()


def grade(exercise: str | PathLike[str], source: str | bytes) -> "Verdict":
    """Judges one file in the sandbox, as `grader grade` does, and stores nothing.

    `exercise` is a built-in exercise's name, or the path of an exercise's folder.
    `source` is the student's code, or the content of their `.py` file or notebook.
    """
    from grader.judging.one_file import judge_one_file

    return judge_one_file(exercise, source)
