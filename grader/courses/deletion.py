"""Deletes an assignment, with all that belongs to it."""

from typing import NamedTuple

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from grader.courses.assignments import Address
from grader.grades import audit
from grader.grades.score_changed import note_score_change
from grader.people.identifiers import moodle_kind
from grader.people.privacy import drop_orphans
from grader.store.clearing import clear_assignments
from grader.store.database import Database
from grader.store.locks import lock_roster, locked
from grader.store.models import (
    Alias,
    Assignment,
    Comment,
    Context,
    DeletedLink,
    Link,
    Override,
    Submission,
)
from grader.store.sets import locked_parts, parts_of
from grader.text import count


class Belongings(NamedTuple):
    submissions: int
    submitters: int
    overrides: int
    comments: int


def belongings_of(session: Session, assignment: Assignment) -> Belongings:
    ids = [each.id for each in (assignment, *parts_of(session, assignment))]

    def rows(table: type[Submission | Override | Comment]) -> int:
        return session.scalars(select(func.count()).where(table.assignment_id.in_(ids))).one()

    submitters = select(func.count(Submission.person_id.distinct()))
    return Belongings(
        submissions=rows(Submission),
        submitters=session.scalars(submitters.where(Submission.assignment_id.in_(ids))).one(),
        overrides=rows(Override),
        comments=rows(Comment),
    )


def delete_assignment(database: Database, assignment: Assignment, actor_id: int | None) -> None:
    """A file that was also submitted elsewhere stays there. The roster stays as it is.

    If this is cut short, the assignment is left hidden, and deleting it again finishes it.
    """
    with database.reading() as session:
        submissions = count(belongings_of(session, assignment).submissions, "submission")
        ids = [each.id for each in (assignment, *parts_of(session, assignment))]
    clear_assignments(database, ids)
    with database.writing() as session:
        lock_roster(session, assignment.course_id)  # a launch binds its link under this lock
        locked(session, assignment.owner)
        assignment = locked(session, assignment)
        what = f"Assignment deleted, with {submissions}: {assignment.title} ({assignment.slug})"
        audit.record(session, assignment.course, actor_id, what)
        _mark_links(session, assignment)
        if assignment.parent_id:
            note_score_change(session, None, id=assignment.id)
        for each in (*locked_parts(session, assignment), assignment):
            # These ids were issued for it, and SQLite may give its number to the next.
            session.execute(delete(Alias).filter_by(kind=moodle_kind(each.id)))
            session.execute(delete(Assignment).filter_by(id=each.id))
        drop_orphans(session)


def _mark_links(session: Session, assignment: Assignment) -> None:
    for link in session.scalars(select(Link).filter_by(assignment_id=assignment.id)).all():
        session.add(DeletedLink(context_id=link.context_id, key=link.key, choice=link.choice))
    # A link that nobody has opened yet is known only by the address that it names.
    address = str(Address(assignment.course.slug, assignment.slug))
    contexts = select(Context.id).filter_by(course_id=assignment.course_id)
    for context_id in session.scalars(contexts).all():
        session.add(DeletedLink(context_id=context_id, key="", choice=address))
