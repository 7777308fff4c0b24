"""Builds and proves uploaded exercises."""

import logging

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.checking import findings
from grader.checking.check import prove
from grader.checking.findings import Finding
from grader.courses import drafts, uploads
from grader.errors import ExerciseError, InputError, ServiceError
from grader.exercises.building import build_suite
from grader.exercises.packing import unpack
from grader.jobs import abilities, leases
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from grader.scaffolding.pasted import Pasted, from_pasted
from grader.store.database import Database
from grader.store.leases import Lease, keeping
from grader.store.locks import locked
from grader.store.models import Assignment, Check, JobState

log = logging.getLogger(__name__)


def check_next(database: Database, tier: Tier, lease_seconds: float) -> bool:
    """False if none was due."""
    without = abilities.lacking(tier)
    if not leases.due(database, Check, without=without):
        return False
    with database.writing() as session:
        if not (check := leases.take(session, Check, lease_seconds, without)):
            return False
        held, archive, proves = Lease.of(check), check.archive, check.proves
        pasted = None if archive else drafts.pasted_for(session, check)
    try:
        with keeping(database, held, lease_seconds):
            found = _check(database, held, pasted or archive, tier, proves)
    except ServiceError:
        raise
    except Exception as error:
        log.warning("check failed", extra={"check": held.job_id, "try": held.tries}, exc_info=True)
        leases.fail(database, held, leases.Trouble.GRADER, f"the grader failed: {error!r}")
        return True
    with database.writing() as session:
        check = _still_held(session, held)
        if check and not proves and check.exercise_hash:
            session.delete(check)
        elif check:
            check.state, check.lease, check.error = JobState.DONE, None, None
            check.findings = findings.to_data(found)
            uploads.use_if_allowed(session, check)
    return True


def _still_held(session: Session, held: Lease) -> Check | None:
    """Meanwhile another worker may have taken it over, or its assignment may have been deleted."""
    own = select(Check).filter_by(id=held.job_id, lease=held.lease)
    # The assignment first, as everyone locks it, so that deleting it cannot deadlock with this.
    assignment_id = own.with_only_columns(Check.assignment_id).scalar_subquery()
    if not (assignment := session.scalar(select(Assignment).filter_by(id=assignment_id))):
        return None
    locked(session, assignment)
    return session.scalar(own.with_for_update())


def _check(
    database: Database, held: Lease, given: bytes | Pasted, tier: Tier, proves: bool
) -> list[Finding]:
    try:
        with Sandbox(tier) as sandbox:
            archive = given if isinstance(given, bytes) else _made(database, held, sandbox, given)
            exercise, samples = unpack(archive)
            suite = build_suite(sandbox, exercise)
    except (ExerciseError, InputError) as error:
        return [findings.failed(str(error))]
    with database.writing() as session:
        if check := _still_held(session, held):
            uploads.built(session, check, exercise, suite)
    return list(prove(exercise, suite, samples, tier, jobs=1)) if proves else []


def _made(database: Database, held: Lease, sandbox: Sandbox, pasted: Pasted) -> bytes:
    made = from_pasted(sandbox, pasted)
    with database.writing() as session:
        check = _still_held(session, held)
        archive = drafts.take_scaffold(session, check, made) if check else b""
    if made.gaps:
        raise ExerciseError(made.gaps[0])
    return archive
