"""Tells the names that stand for an exercise, or for code, from those that stand for people."""

import re

from grader.archives import archive_ending, without_archive_ending
from grader.errors import InputError
from grader.exercises.exercise import Exercise
from grader.language import Language
from grader.people.identifiers import folded
from grader.text import one_line

# What people call their code. No student is called so.
_PROGRAM_WORDS = (
    "main init util utils helper helpers test tests solution solutions answer code program script "
    "functions lib app run setup conftest notebook untitled exercise assignment homework hw lab "
    "week task oplossing oefening opdracht opgave functies hulp model sample reference "
    "starter template check grade grader all"
)
_SECTION_WORDS = (
    "group section class submissions monday tuesday wednesday thursday friday "
    "groep reeks inzendingen maandag dinsdag woensdag donderdag vrijdag"
)
# What students and staff add to a file's name.
_STATE_WORDS = "done late final graded checked copy new old fixed v klaar laat nagekeken kopie"
# What staff also call the folders into which they sort a class.
_PILE_WORDS = (
    "submissions resubmissions resubmitted extension extensions ungraded regraded marked unmarked "
    "not yet to do todo on time ontime inzendingen te op tijd"
)
STUDENT_NUMBER = re.compile(r"[a-zA-Z]{0,2}\d{5,}")  # four digits may be a year
FULL_NAME = re.compile(r"[^\W\d_a-z][^\d_]* [^\W\d_a-z][^\d_]*(-\d+)?")


def is_section_name(name: str) -> bool:
    return bool(set(words_in(name)[:1]) & set(_SECTION_WORDS.split()))


def is_pile_name(name: str) -> bool:
    """Such as done, "late submissions" or "submissions 2". Do and To are also people's names."""
    words = set(words_in(name))
    is_known = words <= set(f"{_STATE_WORDS} {_PILE_WORDS}".split())
    return is_known and any(len(word) > 3 for word in words)


def names_nobody(word: str) -> bool:
    """For one of `words_in`."""
    return word in f"{_PROGRAM_WORDS} {_STATE_WORDS}".split()


def is_title(name: str, exercise: Exercise) -> bool:
    """In either language, whatever its capitals and punctuation."""
    titles = {_letters(exercise.title(language)) for language in Language}
    return _letters(name) in titles - {""}


def several_exercises(exercise: Exercise) -> InputError:
    return InputError(
        "this holds the work for several exercises, and no single one is called "
        f"“{one_line(exercise.title(), 200)}”: send the files of this exercise alone"
    )


def is_program_name(stem: str, exercise: Exercise) -> bool:
    """Such as main, lab3, test_hidato or the exercise's title, but not ann or lab3_ann."""
    manifest = exercise.manifest
    functions = [alias for name in manifest.functions for alias in manifest.aliases(name)]
    apart = [re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name) for name in functions]  # bank_account.py
    files = [name.removesuffix(".py") for name in (*manifest.submission, *manifest.modules)]
    known = set(words_in(" ".join([_PROGRAM_WORDS, exercise.title(), *functions, *apart, *files])))
    words = words_in(stem)
    return bool(words) and set(words) <= known


def without_ending(name: str) -> str:
    if archive_ending(name):
        return without_archive_ending(name)
    return re.sub(r"(?i)\.(py|ipynb)$", "", name)


def words_in(text: str) -> list[str]:
    """A short number only counts weeks or versions. A long one may be an id."""
    return re.findall(r"[^\W\d_]+|\d{3,}", folded(text))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", folded(name))
