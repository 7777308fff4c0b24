"""Puts a platform's people on a course's roster: one at a launch, and all from its own roster."""

from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from urllib.parse import urljoin, urlsplit

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades import audit
from grader.grades.score_changed import note_score_change
from grader.lti.client import PlatformClient, PlatformError
from grader.lti.messages import ROSTER_SCOPE, Member, role_of
from grader.lti.roles import take_role
from grader.people import reconciling
from grader.people.accounts import without_shared_numbers
from grader.people.identifiers import LTI, STUDENT_ID, USERNAME, ExternalIdentity
from grader.people.register import Register
from grader.store.database import Database, among, insert_into, now
from grader.store.locks import lock_roster
from grader.store.models import (
    Alias,
    Context,
    Course,
    Enrolment,
    Identity,
    Person,
    Platform,
    Role,
    RoleSource,
)
from grader.store.slices import write_in_slices

_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_LISTED = "listed"  # the kind of an alias that only says: the roster has had them
_MAX_PAGES = 1000
_AGAIN = timedelta(minutes=10)  # after an outage, or a worker that died at it
_MEMBERS = TypeAdapter(list[Member])


def admit_at_launch(
    session: Session, platform: Platform, course: Course, seen: ExternalIdentity, role: Role
) -> Enrolment:
    """Hold the roster's lock."""
    register = reconciling.register_for_launch(session, course, seen)
    known = register.holder(LTI, seen.ids[LTI])
    is_news = not known or seen.name not in ("", known.name)
    line = admit(session, register, platform, course, seen, role)
    if is_news:  # which spares most launches a look at the whole class
        reconciling.heed_namesakes(session, course, None, line.name)
    return line


def admit(
    session: Session,
    register: Register,
    platform: Platform,
    course: Course,
    seen: ExternalIdentity,
    role: Role,
    source: RoleSource = RoleSource.LAUNCH,
    person_id: int | None = None,
) -> Enrolment:
    """The platform's word on the name holds, and `roles` has the rest. Hold the roster's lock.

    `person_id` is of the account's holder, where the caller has found that already.
    """
    line = register.by_id(seen)
    if line and not register.key_of(line, LTI):
        # Some platforms let people edit their own student number, so that leads to no staff line.
        if not role.includes(line.role):
            line = None
        elif source is RoleSource.LAUNCH:  # a roster's read ends by noting a change for everybody
            note_score_change(
                session, line.person_id, course_id=course.id
            )  # their scores have a place to go
    if not line:
        person_id = person_id or _holders(register, platform, [seen])[seen.ids[LTI]]
        line = register.lines.get(person_id) or register.add(seen, _label(seen), person_id)
    register.learn(line, seen)
    take_role(session, course, line, role, source)
    line.active, line.name = True, seen.name or line.name
    return line


def _label(seen: ExternalIdentity) -> str:
    """What stands in the place of a student id on their line."""
    label = seen.ids.get(STUDENT_ID) or seen.ids.get(USERNAME) or seen.email or seen.name
    return label or f"user-{seen.ids[LTI][:12]}"


def _holders(
    register: Register, platform: Platform, identities: list[ExternalIdentity]
) -> dict[str, int]:
    """The person behind each account, who is one in all courses. Those who are new are made."""
    session, by_account = register.session, {seen.ids[LTI]: seen for seen in identities}
    issuer = f"{platform.issuer} {platform.client_id}"
    known = select(Identity.key, Identity.person_id).filter_by(kind=LTI, issuer=issuer)
    holders = dict(session.execute(known.where(Identity.key.in_(by_account))).all())
    if holders:  # they may have a line here that knows none of their ids
        register.load(among(Enrolment.person_id, holders.values()))
    new = {
        account: Person(name=seen.name or _label(seen))
        for account, seen in by_account.items()
        if account not in holders
    }
    if new:
        session.add_all(new.values())
        session.flush()
        issued = {"kind": LTI, "issuer": issuer}
        rows = [
            issued | {"key": account, "value": account, "person_id": person.id}
            for account, person in new.items()
        ]
        session.execute(insert_into(session, Identity).on_conflict_do_nothing(), rows)
    return holders | {account: person.id for account, person in new.items()}


def request_roster(session: Session, course_id: int) -> None:
    """Has a worker read the course's roster from its platform."""
    own = update(Context).filter_by(course_id=course_id).where(Context.roster_url.is_not(None))
    session.execute(own.values(roster_due_at=now(session)))


def read_next_roster(database: Database, caller: PlatformClient) -> None:
    with database.reading() as session:
        due = select(Context, Platform).join(Platform).where(Context.roster_due_at <= now(session))
        if not (found := session.execute(due.limit(1)).first()):
            return
    context, platform = found
    own = update(Context).filter_by(id=context.id)
    with database.writing() as session:
        claim = own.filter_by(roster_due_at=context.roster_due_at)
        claim = claim.values(roster_due_at=now(session) + _AGAIN)
        if not session.connection().execute(claim).rowcount:
            return
    try:
        members = _fetch(caller, platform, context.roster_url or "")
    except InputError as error:
        failure = own.values(roster_error=str(error))
        if not (isinstance(error, PlatformError) and error.may_pass):
            failure = failure.values(roster_due_at=None)
        with database.writing() as session:
            session.execute(failure)
        return
    _take(database, platform, context, members)
    with database.writing() as session:
        note_score_change(session, None, course_id=context.course_id)
        session.execute(
            own.values(roster_due_at=None, roster_read_at=now(session), roster_error=None)
        )


def _fetch(caller: PlatformClient, platform: Platform, first: str) -> list[Member]:
    members, url = [], first
    for _ in range(_MAX_PAGES):
        answer = caller.service(platform, ROSTER_SCOPE, "GET", url, headers={"Accept": _MEDIA_TYPE})
        try:
            members += _MEMBERS.validate_python(answer.json().get("members"))
        except ValidationError:
            raise InputError("the platform's answer is not a roster") from None
        if not answer.next_url:
            return members
        url = urljoin(url, answer.next_url)
        if urlsplit(url)[:2] != urlsplit(first)[:2]:
            raise InputError(
                "the roster's next page is on another site, which gets no token of ours"
            )
    raise InputError(f"the roster has more than {_MAX_PAGES:,} pages")


def _take(database: Database, platform: Platform, context: Context, members: list[Member]) -> None:
    """In slices. If one fails, the next read does the rest, and nobody has been taken off."""
    with database.reading() as session:
        if not (course := session.get(Course, context.course_id)):
            return
    identities = without_shared_numbers([member.identity for member in members])
    listed = list(zip(members, identities, strict=True))
    students = [seen for member, seen in listed if _role_here(member) is Role.STUDENT]
    reconciling.reconcile_with_platform(database, course, students)
    admitted = write_in_slices(database, listed, partial(_admit_all, platform, context), 500)
    reconciling.heed_namesakes_in_slices(database, course, None)
    present = {person_id for part in admitted for person_id in part}
    if not present:  # that is a fault of the platform's, and not a course that everybody left
        return
    accounts = {member.user_id for member in members}
    with database.reading() as session:
        gone = _once_listed(session, context.course_id, accounts) - present
    write_in_slices(database, sorted(gone), partial(_take_off, context))


def _role_here(member: Member) -> Role | None:
    takes_part = member.status in ("Active", "") and not member.is_test_user
    return role_of(member.roles) if takes_part else None


def _locked_course(session: Session, context: Context) -> Course | None:
    """None if the course or its platform was deleted while the roster was being read."""
    lock_roster(session, context.course_id)
    own = select(Course).join(Context).where(Context.id == context.id)
    return session.scalar(own.where(Course.id == context.course_id))


def _admit_all(
    platform: Platform,
    context: Context,
    session: Session,
    listed: Sequence[tuple[Member, ExternalIdentity]],
) -> list[int]:
    """Gives the people who are in the course."""
    if not (course := _locked_course(session, context)):
        return []
    register = Register.around_all(session, course.id, [seen for _, seen in listed])
    taking_part = []
    for member, seen in listed:
        if role := _role_here(member):
            taking_part.append((seen, role))
        elif member.is_test_user and (line := register.by_id(seen)):
            line.is_test_user = True
    unknown = [seen for seen, _ in taking_part if not register.by_id(seen)]
    holders, present = _holders(register, platform, unknown), []
    for seen, role in taking_part:
        account, source = seen.ids[LTI], RoleSource.PLATFORM_ROSTER
        line = admit(session, register, platform, course, seen, role, source, holders.get(account))
        register.learn(line, ExternalIdentity({_LISTED: account}))
        present.append(line.person_id)
    return present


def _once_listed(session: Session, course_id: int, accounts: set[str]) -> set[int]:
    """Those here whom the roster names or has named. An administrator launches without that."""
    query = (
        select(Alias.person_id, Alias.kind, Alias.key)
        .join(Enrolment, Enrolment.person_id == Alias.person_id)
        .where(Alias.course_id == course_id, Alias.kind.in_([LTI, _LISTED]))
        .where(Enrolment.course_id == course_id, Enrolment.active, ~Enrolment.is_test_user)
    )
    rows = session.execute(query)
    return {person_id for person_id, kind, key in rows if kind == _LISTED or key in accounts}


def _take_off(context: Context, session: Session, gone: Sequence[int]) -> None:
    if not (course := _locked_course(session, context)):
        return
    lines = select(Enrolment).filter_by(course_id=course.id, active=True)
    for line in session.scalars(lines.where(among(Enrolment.person_id, gone))).all():
        line.active = False
        audit.record(session, course, None, "Left the course on the platform", line.person_id)
