"""Sends scores to gradebooks.

Each cell has one row, with its latest score. A worker leases a row and posts it. An outage leaves
it open, to be tried for as long as it takes; a refusal fails it, with the reason for staff. If the
score changes meanwhile, the row has a new timestamp and stays open.
"""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import urlsplit

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades.score_changed import note_score_change
from grader.grades.totals import grades
from grader.lti import score_messages
from grader.lti.client import PlatformClient, PlatformError
from grader.lti.messages import SCORE_SCOPE
from grader.lti.scores import APART, accounts, links_of, reopen
from grader.people.enrolments import students
from grader.store import leases
from grader.store.database import Database, now
from grader.store.locks import locked
from grader.store.models import Assignment, Context, Delivery, Enrolment, JobState, Link, Platform
from grader.store.statements import given

log = logging.getLogger(__name__)

_HEADERS = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
_LEASE_SECONDS = 90  # longer than the requests for a token and a score, twice over
_LONGEST_WAIT = 300
_SUPERSEDED = "the platform has this score already, or a newer one"
_NO_ATTEMPT_LEFT = "the platform allows no more attempts: resend to set the score all the same"
_TIME_NOT_TAKEN = (
    "the platform allows no more attempts, so it kept the earlier time of submission: "
    "see there whether it counts as late"
)
_DUE = (
    select(Delivery, Link.column_url, Platform)
    .join_from(Delivery, Link)
    .join(Assignment, Assignment.id == Link.assignment_id)
    .join(Context, Context.id == Link.context_id)
    .join(Platform)
    .where(leases.is_due(Delivery, given("moment")), ~Assignment.held)
    .order_by(Delivery.due_at)
    .limit(1)
)


def deliver_next(database: Database, caller: PlatformClient) -> bool:
    """False if none is due."""
    with database.reading() as session:
        if not session.execute(_DUE, {"moment": now(session)}).first():
            return False
    with database.writing() as session:
        unclaimed = leases.first_unclaimed(_DUE, Delivery)
        found = session.execute(unclaimed, {"moment": now(session)}).first()
        if not found:
            return False
        sent, column_url, platform = found
        leases.grant(sent, now(session), _LEASE_SECONDS)
    error, remark = None, None
    try:
        remark = _send(caller, platform, column_url or "", sent)
    except InputError as refusal:
        error = refusal if isinstance(refusal, PlatformError) else PlatformError(str(refusal), 400)
        log.warning("score not delivered", extra={"delivery": sent.id, "status": error.status})
    with database.writing() as session:
        if delivery := leases.still_held(session, sent):
            _settle(session, delivery, sent, error, remark)
    return True


def _send(
    caller: PlatformClient, platform: Platform, column_url: str, sent: Delivery
) -> str | None:
    """Gives a remark for staff, if only the score arrived."""
    parts = urlsplit(column_url)
    url = parts._replace(path=parts.path.rstrip("/") + "/scores").geturl()
    body = sent.score | {"timestamp": sent.stamp.isoformat(timespec="milliseconds")}
    try:
        caller.service(platform, SCORE_SCOPE, "POST", url, headers=_HEADERS, json=body)
    except PlatformError as error:
        # The platform's limit is on the student's attempts, and not on what staff decide.
        if not _is_out_of_attempts(error) or score_messages.is_new_attempt(body):
            raise
        body = score_messages.as_score_only(body)
        caller.service(platform, SCORE_SCOPE, "POST", url, headers=_HEADERS, json=body)
        return _TIME_NOT_TAKEN
    return None


def _is_out_of_attempts(error: PlatformError) -> bool:
    return error.status == 422 and "allowed attempts" in str(error)  # Canvas's words


def _settle(
    session: Session,
    delivery: Delivery,
    sent: Delivery,
    error: PlatformError | None,
    remark: str | None,
) -> None:
    delivery.lease, moment = None, now(session)
    if score_messages.submitted_at(delivery.score) == score_messages.submitted_at(sent.score):
        if not error:
            delivery.score = score_messages.as_score_only(delivery.score)
        elif _is_out_of_attempts(error):  # whatever follows is the word of staff
            delivery.score = score_messages.as_correction(delivery.score)
    if delivery.stamp != sent.stamp:
        delivery.due_at = max(delivery.stamp, moment + APART)
    elif not error:
        delivery.state, delivery.error = JobState.DONE, remark
    elif error.may_pass:
        wait = timedelta(seconds=error.wait or min(2 ** min(delivery.tries, 9), _LONGEST_WAIT))
        delivery.due_at, delivery.error = moment + wait, str(error)
        # The rest of its column waits too, so that an outage costs one timeout and not hundreds.
        rest = select(Delivery.id).filter_by(
            link_id=delivery.link_id, state=JobState.OPEN, lease=None
        )
        rest = rest.where(Delivery.due_at <= moment).with_for_update(skip_locked=True)
        sooner = moment + (wait if error.wait else min(wait / 2, timedelta(seconds=30)))
        session.execute(update(Delivery).where(Delivery.id.in_(rest)).values(due_at=sooner))
    else:
        delivery.state, delivery.error = JobState.FAILED, _reason_for_staff(error)


def _reason_for_staff(error: PlatformError) -> str:
    if _is_out_of_attempts(error):
        return _NO_ATTEMPT_LEFT
    if error.status == 409 or (error.status == 400 and "timestamp" in str(error).lower()):
        return f"{_SUPERSEDED}: {error}"
    return str(error)


def resend(session: Session, assignment: Assignment, person_id: int | None) -> int:
    """One student's, or all that have not arrived. With a new timestamp, so that ours prevails."""
    links = select(Link.id).filter_by(assignment_id=locked(session, assignment).id)
    whose = Delivery.person_id == person_id if person_id else Delivery.state != JobState.DONE
    chosen, moment = Delivery.link_id.in_(links) & whose, now(session)
    # After an outage that is the whole class, which must not hold the lock row by row.
    at_rest = (Delivery.state != JobState.DONE) & Delivery.lease.is_(None)
    at_rest &= Delivery.stamp <= moment - APART
    others = session.scalars(select(Delivery).where(chosen, ~at_rest).with_for_update()).all()
    in_bulk = update(Delivery).where(chosen, at_rest)
    in_bulk = in_bulk.values(state=JobState.OPEN, tries=0, error=None)
    in_bulk = in_bulk.values(stamp=moment, due_at=moment, created_at=moment)
    number = session.connection().execute(in_bulk).rowcount
    for delivery in others:
        if delivery.state is JobState.DONE:
            delivery.score = score_messages.as_score_only(delivery.score)
        reopen(delivery, moment)
    note_score_change(session, person_id, id=assignment.id)
    return number + len(others)


@dataclass(frozen=True)
class Cell:
    member: Enrolment
    score: float | None
    state: str
    reason: str = ""


_STATES = {JobState.FAILED: "refused", JobState.OPEN: "waiting", JobState.DONE: "delivered"}
_ORDER = ["refused", "not sent", "waiting", "held back", "delivered"]
_NO_ACCOUNT = "they have no account from the platform: if they are here twice, merge them"
_NO_COLUMN = "its link has not been opened yet, or has no gradebook column"


def cells(
    session: Session, assignment: Assignment, only: Collection[int] | None = None
) -> list[Cell]:
    """For each student with a score, the most troubled first."""
    links = [link.id for link in links_of(session, assignment) if link.column_url]
    rows = session.scalars(select(Delivery).where(Delivery.link_id.in_(links)))
    best_first = sorted(rows, key=lambda each: -list(_STATES).index(each.state))
    worst = {each.person_id: each for each in best_first}
    found, full_marks = grades(session, assignment)
    known, listed = accounts(session, assignment.course_id), []
    for member in students(session, assignment.course_id, only):
        score, delivery = found[member.person_id].as_released().score, worst.get(member.person_id)
        if score is None and not delivery:
            continue
        if delivery and not score_messages.holds(delivery.score, score, full_marks):
            delivery = None  # of an earlier score: this one has yet to be collected
        has_arrived = delivery and delivery.state is JobState.DONE
        if member.person_id not in known:
            state, reason = "not sent", _NO_ACCOUNT
        elif not links:
            state, reason = "not sent", _NO_COLUMN
        elif (assignment.held or not assignment.published) and not has_arrived:
            state, reason = "held back", ""
        elif delivery:
            state, reason = _STATES[delivery.state], delivery.error or ""
        else:
            state, reason = "waiting", ""
        listed.append(Cell(member, score, state, reason))
    return sorted(listed, key=lambda cell: (_ORDER.index(cell.state), not cell.reason))


def census(session: Session, assignment_id: int | None = None) -> Counter[str]:
    """How many scores are undelivered, by state: of one assignment, or else of all."""
    links = select(Link.id)
    if assignment_id is not None:
        links = links.where(Link.assignment_id == assignment_id)
    own = Delivery.link_id.in_(links)
    query = select(Delivery.state, func.count()).where(own, Delivery.state != JobState.DONE)
    return Counter(
        {_STATES[state]: n for state, n in session.execute(query.group_by(Delivery.state))}
    )
