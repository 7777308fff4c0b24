"""Which of the staff's comments a student has yet to see."""

from collections.abc import Mapping, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.review.comments import Signed
from grader.store.database import among
from grader.store.models import ReadComment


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
