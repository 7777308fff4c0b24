"""An exercise on its way to an assignment: stored by a request, built and proved by a worker."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.checking import findings
from grader.courses import audit
from grader.courses.assignments import Assigned, adopt, locked
from grader.courses.regrading import OutOfTurnError
from grader.errors import InputError, NotFoundError
from grader.exercises.exercise import Exercise
from grader.exercises.suite import Suite
from grader.store.database import now
from grader.store.models import Assignment, Check, JobState
from grader.store.versions import save_version
from grader.text import count


def upload(session: Session, assignment: Assignment, archive: bytes, actor_id: int | None) -> Check:
    check = Check(assignment_id=assignment.id, archive=archive, findings=[])
    check.state, check.priority, check.tries = JobState.OPEN, 0, 0
    check.due_at = check.created_at = now(session)
    session.add(check)
    audit.record(session, assignment, actor_id, "Exercise uploaded")
    session.flush()
    return check


def find_check(session: Session, assignment: Assignment, id_: int) -> Check:
    if not (check := session.get(Check, id_)) or check.assignment_id != assignment.id:
        raise NotFoundError("this assignment has no such upload")
    return check


def version_of(session: Session, assignment: Assignment, check_id: int) -> str:
    check = find_check(session, assignment, check_id)
    if check.exercise_hash:
        return check.exercise_hash
    if check.state is JobState.OPEN:
        raise OutOfTurnError("that upload's cases are still being built: try again in a moment")
    raise InputError("that upload's cases could not be built: read its check")


def latest_check(session: Session, assignment: Assignment) -> Check | None:
    query = select(Check).filter_by(assignment_id=assignment.id)
    return session.scalar(query.order_by(Check.id.desc()).limit(1))


def doubt_about(session: Session, assignment: Assignment, version: str) -> str | None:
    """A warning, and no bar: a mutant that survives must not hold up an urgent repair."""
    query = select(Check).filter_by(assignment_id=assignment.id, exercise_hash=version)
    if not (check := session.scalar(query.order_by(Check.id.desc()).limit(1))):
        return None
    if check.state is not JobState.DONE:
        return "This version's check has not finished."
    outcomes = [finding.outcome for finding in findings.from_data(check.findings)]
    if problems := outcomes.count(findings.Outcome.FAILED):
        return f"This version failed its check, with {count(problems, 'problem')}."
    return None


def built(session: Session, check: Check, exercise: Exercise, suite: Suite) -> Assigned | None:
    """Puts the exercise in place, so that staff can try it while the slower proofs run."""
    assignment = locked(session, session.get_one(Assignment, check.assignment_id))
    save_version(session, exercise, suite)
    check.exercise_hash = exercise.version
    latest = latest_check(session, assignment)
    return adopt(session, assignment, exercise.version) if latest is check else None
