"""Finds a program's files among those of other exercises, which only its title can do."""

import re

from grader.errors import InputError
from grader.exercises.exercise import Exercise
from grader.language import Language
from grader.people.identifiers import folded
from grader.text import one_line


def is_title(name: str, exercise: Exercise) -> bool:
    """In either language, whatever its capitals and punctuation."""
    titles = {_letters(exercise.title(language)) for language in Language}
    return _letters(name) in titles - {""}


def several_exercises(exercise: Exercise) -> InputError:
    return InputError(
        "this holds the work for several exercises, and no single one is called "
        f"“{one_line(exercise.title(), 200)}”: send the files of this exercise alone"
    )


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", folded(name))
