"""The place in an attempt that a comment is for, as the pages and the API check it."""

from sqlalchemy.orm import Session

from grader.courses.submitting import content_of
from grader.errors import InputError
from grader.language import Language
from grader.review.comments import OnAttempt
from grader.store.models import Assignment
from grader.store.versions import listed_files
from grader.web import listings


def comment_target(
    session: Session, assignment: Assignment, submission_id: int, file: str, line: int | None
) -> OnAttempt:
    listed = listed_files(session, assignment.round_id)
    source = listings.source_of(content_of(session, submission_id), listed)
    rows = listings.whole_listing(source, Language.EN)
    if not file and line is not None and rows:
        file = rows[0].file
    numbers = [row.number for row in rows if row.file == file]
    if file and not numbers:
        raise InputError("this attempt has no such file")
    last = min(max([1, *numbers]), listings.MAX_LINES)
    if line is not None and not 1 <= line <= last:
        raise InputError(f"the line must be a number from 1 to {last}")
    return OnAttempt(submission_id, line, file or None)
