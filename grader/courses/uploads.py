"""An exercise on its way to an assignment: stored by a request, built and proved by a worker.

The latest upload comes into use as soon as `grader.courses.proofs` allows it, unless grades rest on
the version that is there. It then waits for a regrade.
"""

import contextlib
from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.checking import findings
from grader.checking.built_ins import is_built_in
from grader.checking.findings import Finding
from grader.courses import proofs
from grader.courses.assignments import Assigned, adopt, version_in_use
from grader.courses.proofs import CheckOutcome, UnprovedError
from grader.errors import ExerciseError, InputError, NotFoundError, OutOfTurnError
from grader.exercises.exercise import Exercise
from grader.exercises.packing import pack, unpack
from grader.exercises.suite import Suite
from grader.grades import audit
from grader.store.database import now
from grader.store.locks import locked
from grader.store.models import Assignment, Check, ExerciseVersion, JobState
from grader.store.versions import save_version


def add_check(session: Session, assignment: Assignment, archive: bytes) -> Check:
    check = Check(assignment_id=assignment.id, archive=archive, findings=[])
    check.state, check.priority, check.tries = JobState.OPEN, 0, 0
    check.due_at = check.created_at = now(session)
    with contextlib.suppress(InputError, ExerciseError):  # which any worker can then report
        check.packages = " ".join(unpack(archive)[0].manifest.packages)
    session.add(check)
    session.flush()
    return check


def upload(session: Session, assignment: Assignment, archive: bytes, actor_id: int | None) -> Check:
    assignment = locked(session, assignment)
    audit.record(session, assignment, actor_id, "Exercise uploaded")
    return add_check(session, assignment, archive)


def add_finished_check(
    session: Session, assignment: Assignment, version: str, archive: bytes, found: Sequence[Finding]
) -> Check:
    """For a stored version that was proved elsewhere."""
    check = add_check(session, assignment, archive)
    check.state, check.exercise_hash = JobState.DONE, version
    check.findings = findings.to_data(found)
    return check


def find_check(session: Session, assignment: Assignment, id_: int) -> Check:
    if not (check := session.get(Check, id_)) or check.assignment_id != assignment.id:
        raise NotFoundError("this assignment has no such upload")
    return check


def version_of(session: Session, assignment: Assignment, check_id: int) -> str:
    """To preview a regrade with, which changes no grade, so its problems are no bar."""
    check = find_check(session, assignment, check_id)
    if not check.exercise_hash:
        if check.state is JobState.OPEN:
            raise OutOfTurnError("that upload's cases are still being built: try again in a moment")
        raise InputError("that upload's cases could not be built: read its check")
    if proofs.outcome_of(check) is CheckOutcome.UNUSABLE:
        raise UnprovedError(proofs.objection(check))
    return check.exercise_hash


def latest_check(session: Session, assignment: Assignment) -> Check | None:
    query = select(Check).filter_by(assignment_id=assignment.id)
    return session.scalar(query.order_by(Check.id.desc()).limit(1))


def doubt_about(session: Session, assignment: Assignment, version: str) -> str | None:
    """What whoever regrades with this version should know of its check."""
    if not (check := proofs.check_of(session, assignment, version)):
        return None
    reason = proofs.objection(check)
    if reason and version != version_in_use(session, assignment):
        return f"{reason[0].upper()}{reason[1:]}. As it stands, no grade moves to it."
    match proofs.outcome_of(check):
        case CheckOutcome.ACCEPTED:
            return f"This version was accepted with {proofs.problems_in(check)}."
        case CheckOutcome.PROBLEMS | CheckOutcome.UNUSABLE:
            return f"This version failed its check, with {proofs.problems_in(check)}."
    return None


def built(session: Session, check: Check, exercise: Exercise, suite: Suite) -> Assigned | None:
    """Stores the version, so that a regrade can be previewed while the slower proofs run."""
    save_version(session, exercise, suite)
    check.exercise_hash = exercise.version
    return use_if_allowed(session, check)


def use_if_allowed(session: Session, check: Check) -> Assigned | None:
    assignment = locked(session, session.get_one(Assignment, check.assignment_id))
    if not check.exercise_hash or latest_check(session, assignment) is not check:
        return None
    if not check.adopts or proofs.objection(check):
        return None
    return adopt(session, assignment, check.exercise_hash)


def accept(
    session: Session, assignment: Assignment, check_id: int, actor_id: int | None
) -> Assigned | None:
    """The word is for one check, so an old tab cannot accept problems that it never showed."""
    assignment = locked(session, assignment)
    check = find_check(session, assignment, check_id)
    proofs.accept(session, assignment, check, actor_id)
    check.adopts = True
    return use_if_allowed(session, check)


def use_or_upload(
    session: Session,
    assignment: Assignment,
    exercise: Exercise,
    archive: bytes,
    actor_id: int | None,
) -> None:
    """For a new assignment. A version that is known to be sound does not wait for a worker."""
    version = exercise.version
    if is_built_in(version) and session.get(ExerciseVersion, version) is not None:
        adopt(session, assignment, version)
        return
    if check := check_from_elsewhere(session, assignment, version, archive):
        use_if_allowed(session, check)
    else:
        upload(session, assignment, archive, actor_id)


def check_from_elsewhere(
    session: Session, assignment: Assignment, version: str, archive: bytes
) -> Check | None:
    """A copy of the full check that this version has passed for any assignment, if it has."""
    finished = select(Check).filter_by(exercise_hash=version, state=JobState.DONE)
    known = session.scalar(finished.order_by(Check.id.desc()).limit(1))
    found = findings.from_data(known.findings) if known else []
    if not findings.is_full_pass(found):
        return None
    return add_finished_check(session, assignment, version, archive, found)


def copy_exercise(
    session: Session, original: Assignment, copy: Assignment, exercise: Exercise
) -> None:
    """The original's check comes along, with an instructor's word on it if there is one."""
    known = proofs.check_of(session, original, exercise.version)
    if not known or known.state is not JobState.DONE:
        archive = known.archive if known else pack(exercise, {})
        use_or_upload(session, copy, exercise, archive, None)
        return
    found = findings.from_data(known.findings)
    check = add_finished_check(session, copy, exercise.version, known.archive, found)
    check.accepted_at = known.accepted_at
    if known.accepted_at:
        what = f"Copied from {original.course.slug}/{original.slug}, where it was accepted with "
        audit.record(session, copy, None, what + proofs.problems_in(check))
    use_if_allowed(session, check)
