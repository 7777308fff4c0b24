"""An exercise that a command has built and proved on its own machine, with no worker."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy.orm import Session

from grader.checking import findings
from grader.checking.findings import Finding
from grader.courses import proofs, uploads
from grader.courses.assignments import (
    Address,
    Assigned,
    adopt_or_refuse,
    find_or_create,
    version_in_use,
)
from grader.courses.proofs import CheckOutcome, UnprovedError
from grader.exercises.exercise import Exercise
from grader.exercises.suite import Suite
from grader.store.database import Database
from grader.store.locks import locked
from grader.store.models import Assignment, Check, JobState
from grader.store.versions import save_version


@dataclass(frozen=True)
class LocalExercise:
    exercise: Exercise
    suite: Suite
    archive: bytes
    found: Sequence[Finding] | None  # None if it needed no proof


def assign_local(
    database: Database, address: Address, local: LocalExercise, accept_problems: bool
) -> Assigned:
    """A refusal leaves nothing behind, not even the course."""
    with database.writing() as session:
        assignment = find_or_create(session, address, local.exercise)
        version = admit(session, assignment, local, accept_problems)
        return adopt_or_refuse(session, assignment, version)


def admit(
    session: Session, assignment: Assignment, local: LocalExercise, accept_problems: bool
) -> str:
    """Stores it with its check, and gives its version. Refuses one that may not come into use."""
    assignment, version = locked(session, assignment), local.exercise.version
    save_version(session, local.exercise, local.suite)
    if local.found is None or version == version_in_use(session, assignment):
        return version
    check = proofs.check_of(session, assignment, version)
    if not check or not _stands(check):
        check = uploads.add_finished_check(session, assignment, version, local.archive, local.found)
    if accept_problems:
        proofs.accept(session, assignment, check, None)
    if proofs.outcome_of(check) is CheckOutcome.PROBLEMS:
        first = findings.problems(findings.from_data(check.findings))[0].text
        raise UnprovedError(
            f"this exercise has {proofs.problems_in(check)}, starting with “{first}”: "
            "`grader check` lists all, and --accept-problems uses it as it is"
        )
    if proofs.outcome_of(check) is CheckOutcome.UNUSABLE:
        first = findings.problems(findings.from_data(check.findings))[0].text
        raise UnprovedError(
            "this exercise cannot be used, because its own reference does not get full marks "
            f"(“{first}”): `grader check` shows why"
        )
    return version


def _stands(earlier: Check) -> bool:
    """A worker's finished check has tried the mutants too, so a command does not overrule it."""
    if earlier.state is not JobState.DONE:
        return False
    return bool(earlier.accepted_at) or findings.tried_mutants(findings.from_data(earlier.findings))
