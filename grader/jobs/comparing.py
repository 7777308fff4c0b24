"""Makes similarity reports."""

import logging

from sqlalchemy import select

from grader.errors import ServiceError
from grader.jobs import leases
from grader.review.copies import compare_class
from grader.store.database import Database, among
from grader.store.leases import Lease, keeping, still_held
from grader.store.models import Assignment, JobState, SimilarityReport, Submission

log = logging.getLogger(__name__)


def compare_next(database: Database, lease_seconds: float) -> None:
    """It waits until no submission does."""
    if not leases.due(database, SimilarityReport) or leases.due(database):
        return
    with database.writing() as session:
        if not (taken := leases.take(session, SimilarityReport, lease_seconds)):
            return
        held, assignment = Lease.of(taken), session.get_one(Assignment, taken.assignment_id)
    try:
        with keeping(database, held, lease_seconds):
            found, compared = compare_class(database, assignment)
    except ServiceError:
        raise
    except Exception as error:
        log.warning("comparing failed", extra={"report": held.job_id}, exc_info=True)
        leases.fail(database, held, leases.Trouble.GRADER, f"the grader failed: {error!r}")
        return
    with database.writing() as session:
        if not (report := still_held(session, taken)):
            return
        report.state, report.lease, report.error, report.compared = (
            JobState.DONE,
            None,
            None,
            compared,
        )
        ids = {id_ for each in found for id_ in (each.pair.one_id, each.pair.other_id)}
        not_erased = set(session.scalars(select(Submission.id).where(among(Submission.id, ids))))
        for pair in (each.pair for each in found):
            if {pair.one_id, pair.other_id} <= not_erased:
                pair.report_id = report.id
                session.add(pair)
                session.flush()  # since their ids hold the ranking
