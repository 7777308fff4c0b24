"""What students have read."""

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped

from grader.store.models.base import Numbered, part_of


class ReadComment(Numbered):
    """This student has had this comment on their screen."""

    __tablename__ = "read_comments"
    __table_args__ = (UniqueConstraint("person_id", "comment_id"),)

    person_id: Mapped[int] = part_of("people", index=False)
    comment_id: Mapped[int] = part_of("comments")
