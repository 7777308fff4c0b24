"""Has workers build and prove a push's exercises, before the push changes anything."""

from sqlalchemy.orm import Session

from grader.checking import findings
from grader.checking.built_ins import is_built_in
from grader.courses import proofs, uploads
from grader.courses.assignments import assignment_in, create_draft, version_in_use
from grader.courses.local_exercises import LocalExercise
from grader.courses.sets import add_part, find_or_create_set
from grader.errors import OutOfTurnError
from grader.exercises.packing import pack, unpack
from grader.store.locks import lock_roster, locked
from grader.store.models import Assignment, Check, Course, ExerciseVersion, JobState
from grader.store.versions import load_version
from grader.text import one_line


def stage(
    session: Session, course: Course, slug: str, name: str, archive: bytes, actor_id: int | None
) -> Check | None:
    """`name` is the exercise's in its set, if `slug` is one. None if it needs no check.

    A check needs an assignment, so one that is new is made now, empty and hidden from students.
    """
    exercise, samples = unpack(archive)
    archive, title = pack(exercise, samples), one_line(exercise.title(), 200)
    lock_roster(session, course.id)
    if name:
        whole = find_or_create_set(session, course, slug, slug)
        found = assignment_in(session, course.id, f"{slug}.{name}")
        assignment = found or add_part(session, whole, name, title)
    else:
        found = assignment_in(session, course.id, slug)
        assignment = found or create_draft(session, course, slug, title)
    assignment = locked(session, assignment)
    if _needs_no_check(session, assignment, exercise.version):
        return None
    latest = uploads.latest_check(session, assignment)
    if latest and latest.state is not JobState.FAILED and latest.archive == archive:
        return latest
    if check := uploads.check_from_elsewhere(session, assignment, exercise.version, archive):
        return check
    check = uploads.upload(session, assignment, archive, actor_id)
    check.adopts = False
    return check


def _needs_no_check(session: Session, assignment: Assignment, version: str) -> bool:
    is_stored = session.get(ExerciseVersion, version) is not None
    return version == version_in_use(session, assignment) or (is_stored and is_built_in(version))


def staged(session: Session, course: Course, slug: str, version: str) -> LocalExercise:
    """Only what this assignment was given: another course's exercise must stay unknown here."""
    assignment = assignment_in(session, course.id, slug)
    if assignment and _needs_no_check(session, assignment, version):
        return LocalExercise(*load_version(session, version), b"", None)
    check = assignment and proofs.check_of(session, assignment, version)
    if not check or check.state is not JobState.DONE:
        raise OutOfTurnError(f"the exercise of {slug} has not been sent and checked")
    found = findings.from_data(check.findings)
    return LocalExercise(*load_version(session, version), check.archive, found)
