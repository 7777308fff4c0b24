"""Whether a version of an exercise may come into use. Every way in asks here.

A version whose reference fails never may. One whose check found other problems may once an
instructor has accepted them, which the audit trail records. What is in use already stays in use.

A built-in exercise need not wait for its check: the project's own tests prove it. A version with no
check at all is a built-in one, or was stored by a program that answers for it.
"""

from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.checking import findings
from grader.checking.built_ins import is_built_in
from grader.courses.assignments import has_grades, version_in_use
from grader.errors import InputError
from grader.grades import audit
from grader.store.database import now
from grader.store.models import Assignment, Check, JobState, Regrade, Round
from grader.store.sets import parts_of
from grader.text import count


class CheckOutcome(StrEnum):
    RUNNING = "running"
    NOT_RUN = "not_run"  # the grader failed, which says nothing of the exercise
    UNUSABLE = "unusable"
    PROBLEMS = "problems"
    ACCEPTED = "accepted"
    PASSED = "passed"


class UnprovedError(InputError):
    """This version's check keeps it out of use."""


def outcome_of(check: Check) -> CheckOutcome:
    if check.state is JobState.OPEN:
        return CheckOutcome.RUNNING
    if check.state is JobState.FAILED:
        return CheckOutcome.NOT_RUN
    found = findings.from_data(check.findings)
    if not findings.reference_passes(found):
        return CheckOutcome.UNUSABLE
    if not findings.problems(found):
        return CheckOutcome.PASSED
    return CheckOutcome.ACCEPTED if check.accepted_at else CheckOutcome.PROBLEMS


def problems_in(check: Check) -> str:
    return count(len(findings.problems(findings.from_data(check.findings))), "problem")


def check_of(session: Session, assignment: Assignment, version: str) -> Check | None:
    """The one that speaks for a version: its latest that has finished, or else its latest."""
    query = select(Check).filter_by(assignment_id=assignment.id, exercise_hash=version)
    finished_first = (Check.state == JobState.DONE).desc()
    return session.scalar(query.order_by(finished_first, Check.id.desc()).limit(1))


def _outcome_for_use(check: Check | None) -> CheckOutcome:
    if not check:
        return CheckOutcome.PASSED
    if check.state is not JobState.DONE and is_built_in(check.exercise_hash or ""):
        return CheckOutcome.PASSED
    return outcome_of(check)


def objection(check: Check | None) -> str | None:
    """Why the version that this check speaks for may not come into use, and what to do next."""
    if not check:
        return None
    match _outcome_for_use(check):
        case CheckOutcome.RUNNING:
            return "this version's check has not finished"
        case CheckOutcome.NOT_RUN:
            return "this version's check could not be run: upload the exercise again"
        case CheckOutcome.UNUSABLE:
            return (
                "this version can never be used, because its own reference does not get full "
                "marks: fix the exercise"
            )
        case CheckOutcome.PROBLEMS:
            return (
                f"this version failed its check, with {problems_in(check)}: fix the exercise, or "
                "accept it as it is on the Exercise tab"
            )
    return None


def _check_for_regrade(session: Session, regrade: Regrade) -> Check | None:
    """None under the version in use: judging by it again brings nothing new into use."""
    assignment = session.get_one(Assignment, regrade.assignment_id)
    version = session.get_one(Round, regrade.round_id).exercise_hash
    if version == version_in_use(session, assignment):
        return None
    return check_of(session, assignment, version)


def regrade_must_wait(session: Session, regrade: Regrade) -> bool:
    return _outcome_for_use(_check_for_regrade(session, regrade)) is CheckOutcome.RUNNING


def objection_to_regrade(session: Session, regrade: Regrade) -> str | None:
    return objection(_check_for_regrade(session, regrade))


def require_for_regrade(session: Session, regrade: Regrade) -> None:
    """A check that is still running is no bar to asking: the grades then wait for it."""
    if regrade_must_wait(session, regrade):
        return
    if reason := objection_to_regrade(session, regrade):
        raise UnprovedError(f"it was not applied, because {reason}")


def require_for_publishing(session: Session, assignment: Assignment) -> None:
    """A draft can hold a version that was put in place before its check had a say."""
    if parts := parts_of(session, assignment):
        for part in parts:
            try:
                require_for_publishing(session, part)
            except UnprovedError as error:
                raise UnprovedError(f"in {part.title}, {error}") from None
        return
    if not (version := version_in_use(session, assignment)):
        raise UnprovedError(
            "it can be published once its exercise has passed its check, or you have accepted the "
            "problems: see the Exercise tab"
        )
    if assignment.is_published or has_grades(session, assignment):
        return
    if reason := objection(check_of(session, assignment, version)):
        raise UnprovedError(f"it was not published, because {reason}")


def accept(session: Session, assignment: Assignment, check: Check, actor_id: int | None) -> None:
    """An instructor's word that a version may be used with the problems that its check found."""
    outcome = outcome_of(check)
    if outcome is CheckOutcome.PROBLEMS:
        check.accepted_at = now(session)
        version = (check.exercise_hash or "")[:10]
        what = f"Version {version} accepted for use, with {problems_in(check)}"
        audit.record(session, assignment, actor_id, what)
    elif reason := objection(check):
        raise UnprovedError(reason)
