"""Keeps the outbox in step with the scores that count."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import delete, insert, literal, select, union
from sqlalchemy.orm import Session

from grader.grades.totals import grades
from grader.lti import score_messages
from grader.people.enrolments import studies
from grader.people.identifiers import LTI
from grader.store.database import Database, among, now
from grader.store.locks import locked
from grader.store.models import (
    Alias,
    Assignment,
    Delivery,
    Enrolment,
    JobState,
    Link,
    Override,
    OwnDates,
    ScoreChange,
    Submission,
)
from grader.store.sets import parts_of

APART = timedelta(seconds=1)  # Moodle compares whole seconds, and refuses an equal one
_PEOPLE_AT_ONCE = 250  # this holds the assignment's lock, which submitting needs


def links_of(session: Session, assignment: Assignment) -> Sequence[Link]:
    return session.scalars(
        select(Link).filter_by(assignment_id=assignment.id).order_by(Link.id)
    ).all()


def accounts(
    session: Session, course_id: int, people: Collection[int] | None = None
) -> dict[int, str]:
    """The platform's id for each student who has one, by person."""
    query = select(Alias.person_id, Alias.key).filter_by(course_id=course_id, kind=LTI)
    query = query.join(Enrolment, Enrolment.person_id == Alias.person_id).where(studies(course_id))
    if people is not None:
        query = query.where(among(Enrolment.person_id, people))
    return dict(session.execute(query).all())


def collect(database: Database) -> bool:
    """Takes up some of one assignment's score changes. False if there are none."""
    with database.reading() as session:
        if not (
            id_ := session.scalar(
                select(ScoreChange.assignment_id).order_by(ScoreChange.id).limit(1)
            )
        ):
            return False
    with database.writing_slice() as session:
        if assignment := session.get(Assignment, id_):
            # Under the lock, so that of two workers the one who read later also writes later.
            assignment = locked(session, assignment)
            if assignment.published and not assignment.held:
                _update(session, assignment, _take_stirred(session, assignment))
            else:  # releasing notes a change for them all again
                session.execute(delete(ScoreChange).filter_by(assignment_id=id_))
    return True


def _take_stirred(session: Session, assignment: Assignment) -> set[int]:
    """The people who are next. A change for everybody first becomes one for each of them."""
    own = ScoreChange.assignment_id == assignment.id
    if session.scalar(select(ScoreChange.id).where(own, ScoreChange.person_id.is_(None)).limit(1)):
        session.execute(delete(ScoreChange).where(own))
        ids = [each.id for each in (assignment, *parts_of(session, assignment))]
        concerned = union(
            select(Submission.person_id).where(Submission.assignment_id.in_(ids)),
            select(Override.person_id).where(Override.assignment_id.in_(ids)),
            select(Delivery.person_id).join(Link).where(Link.assignment_id == assignment.id),
        ).subquery()
        each = select(literal(assignment.id), concerned.c.person_id)
        session.execute(insert(ScoreChange).from_select(["assignment_id", "person_id"], each))
    oldest = (
        select(ScoreChange.person_id).where(own).order_by(ScoreChange.id).limit(_PEOPLE_AT_ONCE)
    )
    people = {person_id for person_id in session.scalars(oldest) if person_id}
    session.execute(delete(ScoreChange).where(own, among(ScoreChange.person_id, people)))
    return people


def _update(session: Session, assignment: Assignment, people: set[int]) -> None:
    known, moment = accounts(session, assignment.course_id, people), now(session)
    found, full_marks = grades(session, assignment, known.keys())
    dates = select(OwnDates.person_id, OwnDates.due_at).filter_by(assignment_id=assignment.id)
    their_due = dict(session.execute(dates.where(among(OwnDates.person_id, known))).all())
    for link in links_of(session, assignment):
        if not link.column_url:
            continue
        rows = select(Delivery).filter_by(link_id=link.id).where(among(Delivery.person_id, known))
        earlier = {each.person_id: each for each in session.scalars(rows.with_for_update())}
        for person_id, account in known.items():
            delivery = earlier.get(person_id)
            message = score_messages.compose(
                account,
                found[person_id].as_released(),
                full_marks,
                their_due.get(person_id),
                delivery,
                moment,
            )
            if not message:
                continue
            if not delivery:
                delivery = Delivery(link_id=link.id, person_id=person_id, priority=0)
                session.add(delivery)
            delivery.score = message
            reopen(delivery, moment)


def reopen(delivery: Delivery, moment: datetime) -> None:
    """Its timestamp is the moment of the change, so that a late retry never beats a newer grade."""
    if not delivery.state:
        delivery.stamp = moment
    elif delivery.tries or delivery.stamp <= moment:  # else it has yet to come, and will do
        delivery.stamp = max(moment, delivery.stamp + APART)
    if not delivery.lease:  # its holder will see that it has changed
        delivery.due_at = delivery.stamp
    delivery.state, delivery.tries, delivery.error = JobState.OPEN, 0, None
    delivery.created_at = moment
