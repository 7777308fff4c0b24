"""Help that someone has asked for. It is no part of any grade."""

from enum import StrEnum
from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Leased, part_of


class HelpKind(StrEnum):
    RUN = "run"  # on their own call or input
    EXAMPLES = "examples"
    WATCH = "watch"
    WHERE = "where"
    TRIAL = "trial"  # a whole verdict, by an instructor's draft


class HelpRequest(Leased):
    """A run has its own `code`. The other kinds are about one function of a submission."""

    __tablename__ = "help_requests"
    __table_args__ = (Index(None, "state", "priority", "id"), {"sqlite_autoincrement": True})

    assignment_id: Mapped[int] = part_of("assignments")
    person_id: Mapped[int] = part_of("people")  # who asked
    round_id: Mapped[int] = part_of("rounds")  # whose exercise answers it
    kind: Mapped[HelpKind]

    submission_id: Mapped[int | None] = part_of("submissions")
    function: Mapped[str] = mapped_column(default="")

    code: Mapped[bytes | None]
    call: Mapped[str] = mapped_column(default="")
    stdin: Mapped[str] = mapped_column(default="")

    result: Mapped[dict[str, Any] | None]  # `Help.to_data`, without the mended file
    mended: Mapped[str | None]  # apart, since it is for staff alone
