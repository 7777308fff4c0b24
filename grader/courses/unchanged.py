"""Files that hold no new work, and so must not use an attempt.

An editor or a download may change a file's encoding, its line ends and its last newline. Nothing
else is overlooked: a comment or a notebook's prose may be what the student wants staff to read.
"""

from sqlalchemy.orm import Session

from grader.judging.source import text_of_file
from grader.language import Language
from grader.store.models import Assignment
from grader.store.versions import exercise_of


def is_same_text(one: bytes, other: bytes) -> bool:
    first, second = text_of_file(one), text_of_file(other)
    if first is None or second is None:
        return False
    return first.rstrip("\n") == second.rstrip("\n")


def is_starter(session: Session, assignment: Assignment, content: bytes) -> bool:
    """Whether this is the starter code as it was given, in any language."""
    exercise, text = exercise_of(session, assignment.round_id), text_of_file(content)
    if not exercise or not text:
        return False
    starters = (exercise.starter(language) for language in Language)
    return any(starter and starter.strip() == text.strip() for starter in starters)
