"""Regrades, and the scores that one was told not to lower."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Numbered, done_by, part_of


class RegradeState(StrEnum):
    PREVIEW = "preview"
    APPLYING = "applying"
    APPLIED = "applied"
    UNDOING = "undoing"
    UNDONE = "undone"
    CANCELLED = "cancelled"


class Regrade(Numbered):
    """`grader.regrading.lifecycle` has its life story."""

    __tablename__ = "regrades"

    assignment_id: Mapped[int] = part_of("assignments")
    round_id: Mapped[int] = part_of("rounds", index=False)
    replaced_round_id: Mapped[int | None] = part_of("rounds", index=False)  # once it is applied
    last_submission: Mapped[int | None]  # the highest id then, which may since have been erased
    state: Mapped[RegradeState] = mapped_column(index=True)
    never_lower: Mapped[bool] = mapped_column(default=False)
    refusal: Mapped[str | None]  # why it was not applied when that was last asked
    actor_id: Mapped[int | None] = done_by()  # who last decided on it
    created_at: Mapped[datetime]
    decided_at: Mapped[datetime]


class KeptScore(Numbered):
    """In this round, this submission scores no less. Lateness is reckoned on top, as ever."""

    __tablename__ = "floors"
    __table_args__ = (UniqueConstraint("round_id", "submission_id"),)

    round_id: Mapped[int] = part_of("rounds", index=False)
    submission_id: Mapped[int] = part_of("submissions")
    score: Mapped[float]
