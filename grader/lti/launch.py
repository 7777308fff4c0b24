"""What a launch that is believed does: it finds or makes the course, the member and the link."""

import contextlib
from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import available_timezones

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses.assignments import slug_from
from grader.errors import InputError
from grader.grades.watching import watching
from grader.lti import keys, links, members
from grader.lti.handshake import LaunchError
from grader.lti.messages import Launch, role_of
from grader.lti.scores import links_of
from grader.people import sections
from grader.store.database import insert_if_new, now
from grader.store.locks import lock_roster, locked
from grader.store.models import (
    Assignment,
    Context,
    Course,
    Enrolment,
    OwnDates,
    Person,
    Platform,
    Role,
)
from grader.text import numbered

_ROSTER_LASTS = timedelta(hours=1)


@dataclass(frozen=True)
class Arrival:
    course: Course
    context: Context
    member: Enrolment
    assignment: Assignment | None  # none for deep linking, or for a link that is not set up


def arrive(session: Session, platform: Platform, launch: Launch) -> Arrival:
    if not (role := role_of(launch.roles)):
        raise LaunchError("the platform gives you no role as a student or teacher in this course")
    if launch.kind == "LtiDeepLinkingRequest":
        if not launch.linking:
            raise LaunchError("it does not say where the link is to go")
    elif not launch.link:
        raise LaunchError("it names no link")
    if not keys.spend(session, f"launch {launch.nonce}"):
        raise LaunchError("it has been used already: open the link in your course again")
    context = _context(session, platform, launch)
    course = session.get_one(Course, context.course_id)
    lock_roster(session, course.id)
    member = members.admit_at_launch(session, platform, course, launch.identity, role)
    member.is_test_user = launch.is_test_user
    if launch.kind == "LtiDeepLinkingRequest" and member.role is not Role.INSTRUCTOR:
        raise LaunchError("only an instructor of this course can add an exercise")
    if launch.sections is not None and member.role is not Role.INSTRUCTOR:
        own = {member.person_id: list(filter(None, launch.sections))}
        with contextlib.suppress(InputError):  # too many sections are no reason to shut anyone out
            sections.place(session, course, own, None, from_platform=True)
    if launch.language:
        session.get_one(Person, member.person_id).language = launch.language
    context.roster_url = launch.roster_url or context.roster_url
    _ask_for_roster(context, now(session))
    assignment = None
    if launch.kind == "LtiResourceLinkRequest":
        assignment = links.follow(session, context, launch, member)
    if assignment and member.role is Role.STUDENT:
        _take_dates(session, assignment, member, launch)
    return Arrival(course, context, member, assignment)


def _ask_for_roster(context: Context, moment: datetime) -> None:
    is_fresh = context.roster_read_at and moment - context.roster_read_at < _ROSTER_LASTS
    if context.roster_url and not is_fresh and not context.roster_due_at:
        context.roster_due_at = moment


def _context(session: Session, platform: Platform, launch: Launch) -> Context:
    existing = select(Context).where(
        Context.platform_id == platform.id,
        Context.deployment == launch.deployment,
        Context.key == launch.context,
    )
    if known := session.scalar(existing):
        return known
    # So that a class which arrives at once makes one course.
    session.execute(select(Platform.id).filter_by(id=platform.id).with_for_update(key_share=True))
    if known := session.scalar(existing):
        return known
    title = launch.context_title or launch.context_label or "Course"
    zone, base = launch.parameter("time_zone"), slug_from(launch.context_label or title)
    if zone not in available_timezones():
        zone = "UTC"
    for slug in numbered(base):
        if insert_if_new(session, Course, slug=slug, title=title, time_zone=zone):
            break
    course_id = session.scalars(select(Course.id).filter_by(slug=slug)).one()
    context = Context(platform_id=platform.id, course_id=course_id, origins=[])
    context.deployment, context.key = launch.deployment, launch.context
    session.add(context)
    session.flush()
    return context


def _take_dates(
    session: Session, assignment: Assignment, member: Enrolment, launch: Launch
) -> None:
    sent = (
        launch.moment("opens_at"),
        launch.moment("own_due_at", "canvas_due_at", "due_at"),
        launch.moment("closes_at"),
    )
    graded = [link.key for link in links_of(session, assignment) if link.column_url]
    of_assignment = select(OwnDates).where(OwnDates.assignment_id == assignment.id)
    own = session.scalar(of_assignment.where(OwnDates.person_id == member.person_id))
    # A second link must be no way round the dates of the one that counts.
    if (graded and launch.link not in graded) or (
        own and own.link != launch.link and not any(sent)
    ):
        return
    own = own or OwnDates(assignment_id=assignment.id, person_id=member.person_id)
    session.add(own)
    own.link = launch.link or ""
    if (own.opens_at, own.due_at, own.closes_at) != sent:
        what = "The platform changed their dates"
        with watching(
            session, locked(session, assignment), None, what, member.person_id, quiet=True
        ):
            own.opens_at, own.due_at, own.closes_at = sent
