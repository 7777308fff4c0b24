"""Work on a whole class that staff ask a worker for."""

from typing import Any

from sqlalchemy import JSON
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Leased, Numbered, done_by, part_of


class SimilarityReport(Leased):
    """An assignment has at most one. It is no part of any grade."""

    __tablename__ = "similarity_reports"
    __table_args__ = ({"sqlite_autoincrement": True},)

    assignment_id: Mapped[int] = part_of("assignments")
    compared: Mapped[int] = mapped_column(default=0)  # files


class SimilarPair(Numbered):
    """By submissions and not by people, so that one student's export never names the other."""

    __tablename__ = "similar_pairs"
    __table_args__ = ({"sqlite_autoincrement": True},)

    report_id: Mapped[int] = part_of("similarity_reports")
    one_id: Mapped[int] = part_of("submissions")
    other_id: Mapped[int] = part_of("submissions")
    share: Mapped[float]
    lines: Mapped[list[Any]] = mapped_column(JSON)  # for each of the two, those that they share
    functions: Mapped[list[Any]] = mapped_column(JSON)  # in which they share a rare wrong answer


class Amendment(Leased):
    """To keep a `hint` for what these submissions do or, with none, to leave out what they fail."""

    __tablename__ = "amendments"

    assignment_id: Mapped[int] = part_of("assignments")
    round_id: Mapped[int] = part_of("rounds")  # in which staff saw them
    actor_id: Mapped[int | None] = done_by()
    function: Mapped[str]
    submissions: Mapped[list[Any]] = mapped_column(JSON)  # their ids
    hint: Mapped[str | None]
    regrade_id: Mapped[int | None] = part_of("regrades")  # that came of it
