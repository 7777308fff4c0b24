"""Builds and proves uploaded exercises."""

import logging

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.checking import findings
from grader.checking.check import prove
from grader.checking.findings import Finding
from grader.courses import uploads
from grader.errors import ExerciseError, ServiceError
from grader.exercises.building import build_suite
from grader.exercises.packing import unpack
from grader.jobs import abilities, leases
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from grader.store.database import Database
from grader.store.leases import Lease, keeping
from grader.store.locks import locked
from grader.store.models import Assignment, Check, JobState

log = logging.getLogger(__name__)


def check_next(database: Database, tier: Tier, lease_seconds: float) -> None:
    without = abilities.lacking(tier)
    if not leases.due(database, Check, without=without):
        return
    with database.writing() as session:
        if not (check := leases.take(session, Check, lease_seconds, without)):
            return
        held, archive = Lease.of(check), check.archive
    try:
        with keeping(database, held, lease_seconds):
            found = _check(database, held, archive, tier)
    except ServiceError:
        raise
    except Exception as error:
        log.warning("check failed", extra={"check": held.job_id, "try": held.tries}, exc_info=True)
        leases.fail(database, held, leases.Trouble.GRADER, f"the grader failed: {error!r}")
        return
    with database.writing() as session:
        if check := _still_held(session, held):
            check.state, check.lease, check.error = JobState.DONE, None, None
            check.findings = findings.to_data(found)
            uploads.use_if_allowed(session, check)


def _still_held(session: Session, held: Lease) -> Check | None:
    """Meanwhile another worker may have taken it over, or its assignment may have been deleted."""
    own = select(Check).filter_by(id=held.job_id, lease=held.lease)
    # The assignment first, as everyone locks it, so that deleting it cannot deadlock with this.
    assignment_id = own.with_only_columns(Check.assignment_id).scalar_subquery()
    if not (assignment := session.scalar(select(Assignment).filter_by(id=assignment_id))):
        return None
    locked(session, assignment)
    return session.scalar(own.with_for_update())


def _check(database: Database, held: Lease, archive: bytes, tier: Tier) -> list[Finding]:
    try:
        exercise, samples = unpack(archive)
        with Sandbox(tier) as sandbox:
            suite = build_suite(sandbox, exercise)
    except ExerciseError as error:
        return [findings.failed(str(error))]
    with database.writing() as session:
        if check := _still_held(session, held):
            uploads.built(session, check, exercise, suite)
    return list(prove(exercise, suite, samples, tier, jobs=1))
