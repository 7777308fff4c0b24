"""Exercises, submissions, and the work of judging them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint, text, true
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Base, Leased, Numbered, part_of

_EMPTY = text("''")


class ExerciseVersion(Base):
    """All that a worker needs, so that workers share no disk."""

    __tablename__ = "exercise_versions"

    hash: Mapped[str] = mapped_column(primary_key=True)
    title: Mapped[str]
    max_score: Mapped[float]
    files: Mapped[dict[str, Any]] = mapped_column(deferred=True)
    suite: Mapped[bytes] = mapped_column(deferred=True)  # JSON, compressed with zlib
    packages: Mapped[str] = mapped_column(server_default=_EMPTY)  # with spaces between them


class Check(Leased):
    """The duty to build and prove an exercise that was uploaded for an assignment."""

    __tablename__ = "checks"

    assignment_id: Mapped[int] = part_of("assignments")
    exercise_hash: Mapped[str | None] = mapped_column(ForeignKey("exercise_versions.hash"))
    findings: Mapped[list[Any]] = mapped_column(JSON)
    archive: Mapped[bytes] = mapped_column(deferred=True)
    accepted_at: Mapped[datetime | None]  # when an instructor chose to use it despite its problems
    packages: Mapped[str] = mapped_column(server_default=_EMPTY)  # as in `ExerciseVersion`
    # False if it is not to come into use by itself, as when a push waits for all its exercises.
    adopts: Mapped[bool] = mapped_column(default=True, server_default=true())
    # False for a built-in exercise that only needs its cases. The row goes once it has them.
    proves: Mapped[bool] = mapped_column(default=True, server_default=true())


class DeletedLink(Numbered):
    """A platform's link whose assignment was deleted, so that a click does not make it anew."""

    __tablename__ = "deleted_links"

    context_id: Mapped[int] = part_of("contexts")
    key: Mapped[str]  # empty for any link, opened before or not, that names the assignment
    choice: Mapped[str]  # as the link had it; with an empty key, the assignment's address


class Round(Numbered):
    """One judging of an assignment's submissions, by one version of an exercise."""

    __tablename__ = "rounds"

    assignment_id: Mapped[int] = part_of("assignments")
    exercise_hash: Mapped[str] = mapped_column(ForeignKey("exercise_versions.hash"))
    created_at: Mapped[datetime]


class Source(Base):
    __tablename__ = "sources"

    hash: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]  # as received


class Submission(Numbered):
    __tablename__ = "submissions"
    __table_args__ = (
        Index(None, "assignment_id", "person_id", "id"),
        {"sqlite_autoincrement": True},  # the id is a receipt, and is never given out twice
    )

    assignment_id: Mapped[int] = part_of("assignments", index=False)
    person_id: Mapped[int] = part_of("people")
    source_hash: Mapped[str] = mapped_column(ForeignKey("sources.hash"), index=True)
    filename: Mapped[str]
    received_at: Mapped[datetime]
    imported: Mapped[bool]  # brought in by staff, so its time says nothing of lateness
    marked_late: Mapped[bool] = mapped_column(default=False)  # by a platform that gave no time


class IdempotencyKey(Numbered):
    __tablename__ = "idempotency_keys"
    __table_args__ = (UniqueConstraint("assignment_id", "key"),)

    assignment_id: Mapped[int] = part_of("assignments", index=False)
    key: Mapped[str]
    submission_id: Mapped[int] = part_of("submissions")


def _of_source() -> Mapped[str]:
    return mapped_column(ForeignKey("sources.hash", ondelete="CASCADE"), index=True)


class Job(Leased):
    """The duty to judge one source in one round."""

    __tablename__ = "jobs"
    __table_args__ = (
        UniqueConstraint("round_id", "source_hash"),
        Index(None, "state", "priority", "id"),
    )

    round_id: Mapped[int] = part_of("rounds", index=False)
    source_hash: Mapped[str] = _of_source()


class StoredVerdict(Numbered):
    __tablename__ = "verdicts"
    __table_args__ = (UniqueConstraint("round_id", "source_hash"),)

    round_id: Mapped[int] = part_of("rounds", index=False)
    source_hash: Mapped[str] = _of_source()
    judge_version: Mapped[int]
    judge_build: Mapped[str | None]  # which also differs where only the feedback may
    status: Mapped[str]
    score: Mapped[float]
    created_at: Mapped[datetime]
    data: Mapped[dict[str, Any]]  # `Verdict.to_data`


class Tally(Numbered):
    __tablename__ = "tallies"
    __table_args__ = (UniqueConstraint("name", "shard"),)

    name: Mapped[str]
    shard: Mapped[int]
    value: Mapped[float]
