"""Stores which comments a student has seen."""

from collections.abc import Collection

from sqlalchemy import delete, literal, select
from sqlalchemy.orm import Session

from grader.store.database import among, insert_into
from grader.store.models import Assignment, Comment, ReadComment


def mark_read(session: Session, person_id: int, ids: Collection[int]) -> None:
    """A comment that has been deleted meanwhile is passed over."""
    existing = select(literal(person_id), Comment.id).where(among(Comment.id, ids))
    marking = insert_into(session, ReadComment).from_select(["person_id", "comment_id"], existing)
    session.execute(marking.on_conflict_do_nothing())


def move_read_marks(session: Session, course_id: int, from_person: int, to_person: int) -> None:
    """For when one person's work in a course passes to another."""
    in_course = select(Comment.id).join(Assignment).where(Assignment.course_id == course_id)
    removing = delete(ReadComment).where(
        ReadComment.person_id == from_person, ReadComment.comment_id.in_(in_course)
    )
    mark_read(session, to_person, session.scalars(removing.returning(ReadComment.comment_id)).all())
