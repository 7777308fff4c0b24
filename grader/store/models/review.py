"""What staff add to the verdicts, and the trail that they leave."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Numbered, done_by, part_of


class Comment(Numbered):
    """On one submission, or on all whose function fails in one way in one round."""

    __tablename__ = "comments"

    assignment_id: Mapped[int] = part_of("assignments")
    author_id: Mapped[int | None] = done_by()
    text: Mapped[str]
    created_at: Mapped[datetime]

    submission_id: Mapped[int | None] = part_of("submissions")
    line: Mapped[int | None]
    file: Mapped[str | None]  # of a project. The line then counts within it.
    # It was written while marking, and students see it when the marks are released.
    with_marks: Mapped[bool] = mapped_column(default=False, server_default=false())

    round_id: Mapped[int | None] = part_of("rounds", index=False)
    function: Mapped[str | None]
    behaviour: Mapped[str | None]


class SecondLook(Numbered):
    """A student's question about a line or, without one, about the score. Open until answered."""

    __tablename__ = "second_looks"
    __table_args__ = ({"sqlite_autoincrement": True},)  # so that an old tab answers no later one

    assignment_id: Mapped[int] = part_of("assignments")
    person_id: Mapped[int] = part_of("people")
    submission_id: Mapped[int] = part_of("submissions")
    line: Mapped[int | None]
    file: Mapped[str | None]
    text: Mapped[str]
    created_at: Mapped[datetime]
    answer_id: Mapped[int | None] = mapped_column(
        ForeignKey("comments.id", ondelete="SET NULL"), index=True
    )


class Override(Numbered):
    __tablename__ = "overrides"
    __table_args__ = (UniqueConstraint("assignment_id", "person_id"),)

    assignment_id: Mapped[int] = part_of("assignments", index=False)
    person_id: Mapped[int] = part_of("people")
    score: Mapped[float]
    reason: Mapped[str]
    automatic: Mapped[float | None]  # the score that it replaced
    out_of: Mapped[float | None]  # the full marks that both are a share of
    round_id: Mapped[int | None]  # in which it was given


class AuditEntry(Numbered):
    __tablename__ = "audit_entries"

    course_id: Mapped[int] = part_of("courses")
    assignment_id: Mapped[int | None] = part_of("assignments")
    person_id: Mapped[int | None] = part_of("people")  # whom it concerns
    actor_id: Mapped[int | None] = done_by()
    regrade_id: Mapped[int | None] = part_of("regrades", index=False)
    what: Mapped[str]
    before: Mapped[float | None]
    after: Mapped[float | None]
    max_before: Mapped[float | None]  # full marks
    max_after: Mapped[float | None]
    created_at: Mapped[datetime]
