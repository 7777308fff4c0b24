"""Loads only the lines of a roster that a few of a platform's people could be, or could clash with.

That is done under a lock, so it must not cost more in a class of 20,000 than in one of 20.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from grader.courses.people import STUDENT_ID
from grader.courses.recognising import LTI, USERNAME, Register, Sighting
from grader.store.database import among
from grader.store.models import Alias, Enrolment, Identity, Platform


def label_for(seen: Sighting) -> str:
    """What stands in the place of a student id on their line."""
    label = seen.ids.get(STUDENT_ID) or seen.ids.get(USERNAME) or seen.email or seen.name
    return label or f"user-{seen.ids[LTI][:12]}"


def issuer_of(platform: Platform) -> str:
    return f"{platform.issuer} {platform.client_id}"


def holders_of(session: Session, platform: Platform, accounts: Iterable[str]) -> dict[str, int]:
    """The people who are known by these accounts, in any course."""
    issued = select(Identity.key, Identity.person_id).filter_by(
        kind=LTI, issuer=issuer_of(platform)
    )
    return dict(session.execute(issued.where(Identity.key.in_(list(accounts)))).all())


def register_near(
    session: Session, platform: Platform, course_id: int, sightings: Sequence[Sighting]
) -> Register:
    keys = defaultdict[str, set[str]](set)
    for seen in sightings:
        for kind, key in seen.keys.items():
            keys[kind].add(key)
    # One's student id is another source's username.
    keys[STUDENT_ID] = keys[USERNAME] = keys[STUDENT_ID] | keys[USERNAME]
    near, known_accounts = set(holders_of(session, platform, keys[LTI]).values()), set[str]()
    for kind, wanted in keys.items():
        aliases = select(Alias.key, Alias.person_id).filter_by(course_id=course_id, kind=kind)
        holders = dict(session.execute(aliases.where(Alias.key.in_(wanted))).all())
        near.update(holders.values())
        if kind == LTI:
            known_accounts.update(holders)
    numbered = select(Identity.person_id).filter_by(kind=STUDENT_ID, issuer="")
    near.update(session.scalars(numbered.where(Identity.key.in_(keys[STUDENT_ID]))))
    addresses = {seen.email for seen in sightings if seen.email}
    near.update(session.scalars(select(Enrolment.person_id).where(Enrolment.email.in_(addresses))))
    if labels := {label_for(seen) for seen in sightings if seen.ids[LTI] not in known_accounts}:
        near.update(_labelled(session, course_id, labels))
    return Register(session, course_id, only=among(Enrolment.person_id, near))


def _labelled(session: Session, course_id: int, labels: set[str]) -> Sequence[int]:
    """Who has one of these labels, or one that got a number because it was taken."""
    could_clash = or_(
        Enrolment.student.in_(labels),  # SQLite lowers no accented letter
        func.lower(Enrolment.student).in_({label.lower() for label in labels}),
        Enrolment.student.like("% (%)"),
    )
    lines = select(Enrolment.person_id).filter_by(course_id=course_id)
    return session.scalars(lines.where(could_clash)).all()
