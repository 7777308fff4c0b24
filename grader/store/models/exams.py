"""What a student has in a timed exam, besides their submissions."""

from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped

from grader.store.models.base import Numbered, part_of


class Sitting(Numbered):
    """It begins when the student presses Start."""

    __tablename__ = "sittings"
    __table_args__ = (UniqueConstraint("assignment_id", "person_id"),)

    assignment_id: Mapped[int] = part_of("assignments", index=False)
    person_id: Mapped[int] = part_of("people")
    started_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]  # if they ended it themselves
    added_minutes: Mapped[int]  # by invigilators
    browser: Mapped[str]  # a hash of the one session that may work on it
    moves: Mapped[int]  # to another browser


class UnsentText(Numbered):
    """What stood in the box of one of an exam's exercises."""

    __tablename__ = "unsent_texts"
    __table_args__ = (UniqueConstraint("assignment_id", "person_id"),)

    assignment_id: Mapped[int] = part_of("assignments", index=False)
    person_id: Mapped[int] = part_of("people")
    text: Mapped[str]
    saved_at: Mapped[datetime]
