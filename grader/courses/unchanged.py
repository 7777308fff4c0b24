"""Files that hold no new work, and so must not use an attempt.

An editor or a download may change a file's encoding, its line ends and its last newline. Nothing
else is overlooked: a comment or a notebook's prose may be what the student wants staff to read.
"""

import contextlib

from grader import projects
from grader.archives import is_zip
from grader.errors import InputError
from grader.exercises.exercise import Exercise
from grader.judging.project_source import source_for
from grader.judging.source import text_of_file
from grader.language import Language


def is_same_text(one: bytes, other: bytes) -> bool:
    if is_zip(one) and is_zip(other):
        return _hold_the_same(one, other)
    first, second = text_of_file(one), text_of_file(other)
    if first is None or second is None:
        return False
    return first.rstrip("\n") == second.rstrip("\n")


def _hold_the_same(one: bytes, other: bytes) -> bool:
    """Zipping the same folder again gives other bytes."""
    with contextlib.suppress(InputError):
        return projects.checksums(one) == projects.checksums(other) and (
            projects.code_in(one) == projects.code_in(other)
        )
    return False


def is_starter(exercise: Exercise, content: bytes) -> bool:
    """Whether this is the starter code as it was given, in any language."""
    starters = list(filter(None, map(exercise.starter, Language)))
    if starters and (listed := exercise.manifest.submission):
        sent = source_for(content, listed)
        return bool(sent) and any(source_for(each.encode(), listed) == sent for each in starters)
    text = text_of_file(content)
    return bool(text) and any(each.strip() == (text or "").strip() for each in starters)
