"""Sign-in links, the sessions that they become, and API tokens. Only their hashes are stored.

A person is one row across courses, and an instructor may put any id beside any address. So a
credential reaches no further than whoever vouched for it:

- One from staff or from a platform names their course, and opens only that.
- One that was mailed, or that the university's sign-in gave, names its address, and opens
  the courses whose roster gives that address.
- One from the server's own command line names neither, and opens all that the person has.
"""

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, delete, func, or_, select
from sqlalchemy.orm import Session

from grader.store.database import now
from grader.store.models import Credential, CredentialKind, Enrolment, Person
from grader.store.statements import given

LINK, SESSION, TOKEN = CredentialKind
MAILED_LIFE = timedelta(hours=1)
ISSUED_LIFE = timedelta(days=14)
SESSION_LIFE = timedelta(days=30)
LAUNCH_LIFE = timedelta(hours=24)
_UNSPENT_MAILS = 5


def _lasts(moment: datetime) -> ColumnElement[bool]:
    return or_(Credential.expires_at.is_(None), Credential.expires_at > moment)


_TOKEN_BY_HASH = select(Credential).filter_by(kind=TOKEN, hash=given("hash"))
_SIGNED_IN = (
    select(Credential, Person)
    .join_from(Credential, Person)
    .where(Credential.kind == SESSION, Credential.hash == given("hash"), _lasts(given("moment")))
)


class Reach(NamedTuple):
    course_id: int | None = None
    email: str | None = None


@dataclass(frozen=True)
class SignedIn:
    person: Person
    grants: Sequence[Credential]  # one for each link that this browser has spent

    def reaches(self, member: Enrolment) -> bool:
        return member.active and any(
            grant.course_id in (None, member.course_id) and grant.email in (None, member.email)
            for grant in self.grants
        )

    @property
    def is_admin(self) -> bool:
        return self.person.is_admin and any(
            grant.course_id is None and grant.email in (None, self.person.admin_email)
            for grant in self.grants
        )


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _live(session: Session, kind: CredentialKind, secret: str) -> Select[Credential]:
    return select(Credential).filter_by(kind=kind, hash=_hash(secret)).where(_lasts(now(session)))


def _issue(
    session: Session,
    kind: CredentialKind,
    life: timedelta | None,
    secret: str,
    person_id: int,
    course_id: int | None = None,
    email: str | None = None,
    label: str = "",
) -> str:
    moment = now(session)
    made = Credential(
        kind=kind,
        hash=_hash(secret),
        person_id=person_id,
        course_id=course_id,
        email=email,
        label=label,
        created_at=moment,
        expires_at=moment + life if life else None,
    )
    session.add(made)
    return secret


def _new_secret() -> str:
    return secrets.token_hex(24)  # letters and digits, which no mail program breaks off


def issue_link(
    session: Session, person_id: int, course_id: int | None, launched: bool = False
) -> str:
    life = ISSUED_LIFE if course_id and not launched else MAILED_LIFE
    return _issue(session, LINK, life, _new_secret(), person_id, course_id)


def links_to_mail(session: Session, email: str) -> list[tuple[str, str]]:
    """Name and secret for each person with this address. None once its inbox has had enough."""
    unspent = select(func.count()).where(Credential.kind == LINK, Credential.email == email)
    if session.scalars(unspent.where(Credential.expires_at > now(session))).one() >= _UNSPENT_MAILS:
        return []
    return [
        (name, issue_link_to(session, person_id, [Reach(email=email)]))
        for person_id, name in addressees(session, email).items()
    ]


def addressees(session: Session, email: str) -> dict[int, str]:
    """Their names, by person."""
    admins = select(Person.id, Person.name).filter_by(admin_email=email, is_admin=True)
    members = select(Enrolment.person_id, Enrolment.name).filter_by(email=email, active=True)
    return {id_: name for query in (admins, members) for id_, name in session.execute(query)}


def issue_link_to(session: Session, person_id: int, reaches: Sequence[Reach]) -> str:
    """One secret, with a row for each thing that it opens."""
    secret = _new_secret()
    for reach in reaches:
        _issue(session, LINK, MAILED_LIFE, secret, person_id, *reach)
    return secret


def find_link(session: Session, secret: str) -> Credential | None:
    """Looking spends nothing: mail scanners open every link."""
    return session.scalar(_live(session, LINK, secret))


def holder_name(session: Session, link: Credential) -> str:
    """As the link's own course knows them."""
    listed = select(Enrolment.name).filter_by(person_id=link.person_id)
    if link.course_id:
        listed = listed.filter_by(course_id=link.course_id)
    else:
        listed = listed.filter_by(email=link.email or "")
    return session.scalar(listed) or session.get_one(Person, link.person_id).name


def withdraw_links(session: Session, links: Iterable[str]) -> None:
    for secret in links:
        session.execute(delete(Credential).filter_by(kind=LINK, hash=_hash(secret)))


def spend_link(session: Session, secret: str, old_session: str) -> str | None:
    """A new session's secret. It keeps what the old one reached, if that was the same person's."""
    if not (rows := session.scalars(_live(session, LINK, secret).with_for_update()).all()):
        return None
    new, expires_at = _new_secret(), now(session) + SESSION_LIFE
    for link in rows:
        link.kind, link.hash, link.expires_at = SESSION, _hash(new), expires_at
    for grant in session.scalars(_live(session, SESSION, old_session)).all():
        if grant.person_id == link.person_id:
            grant.hash = link.hash
        else:
            session.delete(grant)
    session.get_one(Person, link.person_id).signed_in_at = now(session)
    session.flush()
    session.execute(delete(Credential).where(Credential.expires_at < now(session)))
    return new


def open_session(session: Session, person_id: int, course_id: int, old: str) -> str:
    """For a launch. It is short, since the platform may take someone off the course.

    The same person keeps their secret, so that a tab on another of their courses goes on working.
    """
    session.get_one(Person, person_id).signed_in_at = now(session)
    theirs = delete(Credential).filter_by(person_id=person_id)
    session.execute(theirs.where(Credential.expires_at < now(session)))
    who = signed_in(session, old)
    if not who or who.person.id != person_id:
        return _issue(session, SESSION, LAUNCH_LIFE, _new_secret(), person_id, course_id)
    session.execute(delete(Credential).filter_by(hash=_hash(old), course_id=course_id))
    return _issue(session, SESSION, LAUNCH_LIFE, old, person_id, course_id)


def signed_in(session: Session, secret: str) -> SignedIn | None:
    rows = session.execute(_SIGNED_IN, {"hash": _hash(secret), "moment": now(session)}).all()
    return SignedIn(rows[0][1], [grant for grant, _ in rows]) if rows else None


def sign_out(session: Session, secret: str) -> None:
    session.execute(delete(Credential).filter_by(kind=SESSION, hash=_hash(secret)))


def issue_token(session: Session, person_id: int, course_id: int, label: str) -> str:
    return _issue(
        session, TOKEN, None, f"grader_{_new_secret()}", person_id, course_id, label=label
    )


def find_token(session: Session, secret: str) -> Credential | None:
    """Tokens do not expire."""
    return session.scalar(_TOKEN_BY_HASH, {"hash": _hash(secret)})


def tokens(session: Session, course_id: int) -> Sequence[Credential]:
    query = select(Credential).filter_by(kind=TOKEN, course_id=course_id).order_by(Credential.id)
    return session.scalars(query).all()


def revoke_token(session: Session, course_id: int, token_id: int) -> str | None:
    """Gives its label, if there was such a token."""
    revoking = delete(Credential).filter_by(kind=TOKEN, course_id=course_id, id=token_id)
    return session.scalar(revoking.returning(Credential.label))


def revoke_in_course(
    session: Session, course_id: int, person_id: int, *kinds: CredentialKind
) -> list[str]:
    """Gives their labels."""
    theirs = delete(Credential).filter_by(course_id=course_id, person_id=person_id)
    return list(
        session.scalars(theirs.where(Credential.kind.in_(kinds)).returning(Credential.label))
    )
