"""Course platforms that launch this service, and the scores that go back to them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Leased, Numbered, part_of


class Platform(Numbered):
    """A registration. Hosted schools share its issuer, so only its deployments are let in."""

    __tablename__ = "platforms"
    __table_args__ = (UniqueConstraint("issuer", "client_id"),)

    name: Mapped[str]
    issuer: Mapped[str]
    client_id: Mapped[str]
    deployments: Mapped[list[str]] = mapped_column(JSON)
    login_url: Mapped[str]
    token_url: Mapped[str]
    keys_url: Mapped[str]
    audience: Mapped[str]  # of a request for a token, where that is not `token_url`


class SigningKey(Numbered):
    __tablename__ = "signing_keys"

    kid: Mapped[str]
    pem: Mapped[str]
    created_at: Mapped[datetime]


class Nonce(Numbered):
    """Of a launch or an invitation that has been used."""

    __tablename__ = "nonces"

    hash: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[datetime] = mapped_column(index=True)


class Context(Numbered):
    """A course, as its platform knows it."""

    __tablename__ = "contexts"
    __table_args__ = (UniqueConstraint("platform_id", "deployment", "key"),)

    platform_id: Mapped[int] = part_of("platforms", index=False)
    deployment: Mapped[str]
    key: Mapped[str]
    course_id: Mapped[int] = part_of("courses")
    # The keys of the contexts from which one of their own instructors has copied into this one.
    origins: Mapped[list[str]] = mapped_column(JSON)
    roster_url: Mapped[str | None]
    roster_due_at: Mapped[datetime | None]
    roster_read_at: Mapped[datetime | None]
    roster_error: Mapped[str | None]


class Link(Numbered):
    """What a student clicks on the platform."""

    __tablename__ = "links"
    __table_args__ = (UniqueConstraint("context_id", "key"),)

    context_id: Mapped[int] = part_of("contexts", index=False)
    key: Mapped[str]
    choice: Mapped[str]  # what its parameters asked for; they change if the instructor picks anew
    assignment_id: Mapped[int] = part_of("assignments")
    column_url: Mapped[str | None]


class OwnDates(Numbered):
    """From a student's latest launch. Each that is set replaces the assignment's."""

    __tablename__ = "own_dates"
    __table_args__ = (UniqueConstraint("assignment_id", "person_id"),)

    assignment_id: Mapped[int] = part_of("assignments", index=False)
    person_id: Mapped[int] = part_of("people")
    link: Mapped[str]  # the key of the one that sent them
    opens_at: Mapped[datetime | None]
    due_at: Mapped[datetime | None]
    closes_at: Mapped[datetime | None]


class ScoreChange(Numbered):
    """This score may have moved. Without a person: any score of the assignment."""

    __tablename__ = "stirs"

    assignment_id: Mapped[int] = part_of("assignments")
    person_id: Mapped[int | None] = part_of("people")


class Delivery(Leased):
    """The latest score for one cell of a gradebook. `grader.lti.outbox` has its life."""

    __tablename__ = "deliveries"
    __table_args__ = (UniqueConstraint("link_id", "person_id"), Index(None, "state", "due_at"))

    link_id: Mapped[int] = part_of("links", index=False)
    person_id: Mapped[int] = part_of("people")
    score: Mapped[dict[str, Any]]  # the message, without its timestamp
    stamp: Mapped[datetime]
