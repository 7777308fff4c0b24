"""Which of the staff's comments a student has yet to see."""

from collections.abc import Collection, Mapping, Sequence

from sqlalchemy import delete, literal, select
from sqlalchemy.orm import Session

from grader.courses.comments import Signed
from grader.store.database import among, insert_into
from grader.store.models import Assignment, Comment
from grader.store.models.reading import ReadComment


def unread_by_submission(
    session: Session, person_id: int, comments: Mapping[int, Sequence[Signed]]
) -> dict[int, set[int]]:
    """The ids of those of these comments that are unread. A group's may be on several attempts."""
    ids = {key: {signed.comment.id for signed in own} for key, own in comments.items()}
    every = set().union(*ids.values())
    if not every:
        return ids
    query = select(ReadComment.comment_id).filter_by(person_id=person_id)
    read = set(session.scalars(query.where(among(ReadComment.comment_id, every))))
    return {submission_id: own - read for submission_id, own in ids.items()}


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
