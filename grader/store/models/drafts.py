"""An exercise that is being edited in the browser."""

from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Numbered, done_by


class ExerciseDraft(Numbered):
    """Nothing of it reaches students until it is published."""

    __tablename__ = "drafts"

    assignment_id: Mapped[int] = mapped_column(
        ForeignKey("assignments.id", ondelete="CASCADE"), unique=True
    )
    archive: Mapped[bytes]  # its folder. Empty until a worker has made that from what was pasted.
    pasted: Mapped[dict[str, Any] | None]
    notes: Mapped[list[Any]] = mapped_column(JSON)  # what was guessed and left out in making it
    revision: Mapped[int]
    based_on: Mapped[str | None]  # the version it began from and those it published, with spaces
    check_id: Mapped[int | None] = mapped_column(ForeignKey("checks.id", ondelete="SET NULL"))
    actor_id: Mapped[int | None] = done_by()  # who saved last
