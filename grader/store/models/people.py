"""Who people are, and how they prove it."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from grader.store.models.base import Numbered, part_of


class Person(Numbered):
    __tablename__ = "people"
    __table_args__ = ({"sqlite_autoincrement": True},)  # an erased person's id is never reused

    name: Mapped[str]
    is_admin: Mapped[bool] = mapped_column(default=False)
    admin_email: Mapped[str | None]  # the one address whose links carry that power
    language: Mapped[str | None]
    signed_in_at: Mapped[datetime | None]


class Identity(Numbered):
    """One of the ways in which a person is known. `issuer` is empty for the institution's own."""

    __tablename__ = "identities"
    __table_args__ = (UniqueConstraint("kind", "issuer", "key"),)

    person_id: Mapped[int] = part_of("people")
    kind: Mapped[str]
    issuer: Mapped[str]
    key: Mapped[str]  # what is matched
    value: Mapped[str]  # as it was first written


class CredentialKind(StrEnum):
    LINK = "LINK"
    SESSION = "SESSION"
    TOKEN = "TOKEN"


class Credential(Numbered):
    """`grader.people.credentials` explains how far each reaches."""

    __tablename__ = "credentials"

    kind: Mapped[CredentialKind]
    hash: Mapped[str] = mapped_column(index=True)  # the secret itself is never stored
    person_id: Mapped[int] = part_of("people")
    course_id: Mapped[int | None] = part_of("courses")
    email: Mapped[str | None]
    label: Mapped[str]
    created_at: Mapped[datetime]
    expires_at: Mapped[datetime | None] = mapped_column(index=True)
