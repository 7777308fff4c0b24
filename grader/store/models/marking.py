"""Points that staff give by hand."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Numbered, done_by, part_of


class Criterion(Numbered):
    """A line of an assignment's rubric."""

    __tablename__ = "criteria"
    __table_args__ = ({"sqlite_autoincrement": True},)  # so that an old tab means no later one

    assignment_id: Mapped[int] = part_of("assignments")
    title: Mapped[str]
    points: Mapped[float]
    levels: Mapped[list[Any]] = mapped_column(JSON)  # pairs of points and words, the highest first


class RubricMark(Numbered):
    """It belongs to the student and not to a round, so regrades leave it alone."""

    __tablename__ = "marks"
    __table_args__ = (UniqueConstraint("criterion_id", "person_id"),)

    criterion_id: Mapped[int] = part_of("criteria", index=False)
    assignment_id: Mapped[int] = part_of("assignments")
    person_id: Mapped[int] = part_of("people")
    submission_id: Mapped[int] = part_of("submissions")  # which the marker saw
    actor_id: Mapped[int | None] = done_by()
    points: Mapped[float]
    note: Mapped[str]


class MarkingDuty(Numbered):
    """Who is to mark a student. Others still may."""

    __tablename__ = "marking_duties"
    __table_args__ = (UniqueConstraint("assignment_id", "person_id"),)

    assignment_id: Mapped[int] = part_of("assignments", index=False)
    person_id: Mapped[int] = part_of("people")
    marker_id: Mapped[int] = part_of("people")


class Award(Numbered):
    """A share of a function's points, for one attempt that nearly had it right."""

    __tablename__ = "awards"
    __table_args__ = (UniqueConstraint("submission_id", "function"),)

    submission_id: Mapped[int] = part_of("submissions", index=False)
    assignment_id: Mapped[int] = part_of("assignments")
    person_id: Mapped[int] = part_of("people")
    actor_id: Mapped[int | None] = done_by()
    function: Mapped[str]
    share: Mapped[float]
    reason: Mapped[str]
    created_at: Mapped[datetime]
