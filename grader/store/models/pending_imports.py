"""Rosters and archives that wait for an instructor's confirmation."""

from datetime import datetime
from typing import Any

from sqlalchemy.orm import Mapped

from grader.store.models.base import Numbered, part_of


class PendingImport(Numbered):
    __tablename__ = "pending_imports"
    # An old tab must never confirm a newer file that was given its id.
    __table_args__ = ({"sqlite_autoincrement": True},)

    course_id: Mapped[int] = part_of("courses")
    assignment_id: Mapped[int | None] = part_of("assignments")  # empty for a roster
    filename: Mapped[str]
    expires_at: Mapped[datetime]
    reading: Mapped[dict[str, Any]]  # the encoding and the columns that were chosen
    decisions: Mapped[dict[str, Any]]  # who a row is, by its index


class PendingImportPart(Numbered):
    """A file is written in parts, since 256 MiB at once would keep other writers waiting."""

    __tablename__ = "pending_import_parts"

    import_id: Mapped[int] = part_of("pending_imports")
    content: Mapped[bytes]
