"""Which assignment a platform's link opens.

A link's parameters name the assignment that was picked, and its exercise if that is built in. A
copied course has the same parameters under new ids, and gets an assignment of its own. Anyone can
read and retype parameters, so an uploaded exercise is copied only once an instructor of the
original has opened the copy. A link whose assignment was deleted opens nothing, until an instructor
chooses for it again.
"""

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.courses import proofs, uploads
from grader.courses.assignments import assignment_in, slug_from
from grader.courses.copying import copy_exercises, copy_settings
from grader.errors import InputError
from grader.exercises.exercise import Exercise, built_in, load_exercise
from grader.exercises.packing import pack_folder
from grader.grades.score_changed import note_score_change
from grader.lti.messages import Launch
from grader.people.identifiers import LTI
from grader.store.database import insert_if_new
from grader.store.locks import locked
from grader.store.models import (
    Alias,
    Assignment,
    Context,
    Course,
    DeletedLink,
    Delivery,
    Enrolment,
    Link,
    Role,
)
from grader.text import numbered


def choice_of(launch: Launch) -> str:
    return f"{launch.parameter('assignment')} {launch.parameter('exercise')}"


def follow(
    session: Session, context: Context, launch: Launch, member: Enrolment
) -> Assignment | None:
    """Hold the roster's lock."""
    link = session.scalar(select(Link).filter_by(context_id=context.id, key=launch.link))
    if link and link.choice == choice_of(launch):
        assignment = session.get_one(Assignment, link.assignment_id)
    elif was_deleted(session, context, launch.link or "", choice_of(launch)):
        return None
    elif chosen := _chosen(session, context, launch, member):
        assignment = chosen
    else:
        return None
    bind(session, context, launch.link or "", choice_of(launch), launch.column_url, assignment)
    return assignment


def was_deleted(session: Session, context: Context, key: str, choice: str) -> bool:
    """Whether the assignment that a link with no assignment asks for has been deleted."""
    address = choice.partition(" ")[0]
    course_slug, _, slug = address.partition("/")
    is_own = course_slug == session.get_one(Course, context.course_id).slug
    if is_own and assignment_in(session, context.course_id, slug):
        return False  # one of that name has been made since
    this_link = (DeletedLink.key == key) & (DeletedLink.choice == choice)
    any_link = (DeletedLink.key == "") & (DeletedLink.choice == address)
    deleted = select(DeletedLink.id).filter_by(context_id=context.id).where(this_link | any_link)
    return bool(session.scalar(deleted.limit(1)))


def bind(
    session: Session,
    context: Context,
    key: str,
    choice: str,
    column_url: str | None,
    assignment: Assignment,
) -> None:
    link = session.scalar(select(Link).filter_by(context_id=context.id, key=key))
    link = link or Link(context_id=context.id, key=key)
    link.choice, wanted = choice, (assignment.id, column_url or link.column_url)
    if (link.assignment_id, link.column_url) != wanted:
        locked(session, assignment).by_link = True
        # In the same column, what another assignment left there is replaced or cleared.
        if link.column_url != wanted[1]:
            session.execute(delete(Delivery).filter_by(link_id=link.id))
        link.assignment_id, link.column_url = wanted
        session.add(link)
        note_score_change(session, None, id=assignment.id)


def _chosen(
    session: Session, context: Context, launch: Launch, member: Enrolment
) -> Assignment | None:
    course_slug, _, slug = launch.parameter("assignment").partition("/")
    named = (
        select(Assignment, Context)
        .join(Course, Course.id == Assignment.course_id)
        .join(Context, Context.course_id == Course.id)
        .where(Course.slug == course_slug, Assignment.slug == slug)
        .where(Context.platform_id == context.platform_id, Assignment.parent_id.is_(None))
    )
    original, origin = session.execute(named).first() or (None, None)
    if original and origin:
        if origin.id == context.id:
            return original
        if member.role is Role.INSTRUCTOR and _teaches(session, origin.course_id, launch.sub):
            context.origins = sorted({*context.origins, origin.key})
    twin = select(Assignment).join(Link).where(Link.context_id == context.id)
    if original and (copied := session.scalar(twin.where(Link.choice == choice_of(launch)))):
        return copied  # two links to one assignment stay that in the copy
    name = launch.parameter("exercise").lower()
    may_copy = origin and origin.key in context.origins
    if original and may_copy and original.is_ready:
        copy = _new(session, context.course_id, launch.link_title or original.title)
        copy_exercises(session, original, copy)
    elif folder := built_in().get(name):
        exercise = load_exercise(folder)
        copy = create(
            session, context.course_id, launch.link_title, exercise, pack_folder(folder), None
        )
    else:
        return None
    if original:
        copy_settings(original, copy)
    session.flush()
    return copy


def _teaches(session: Session, course_id: int, sub: str) -> bool:
    them = select(Alias.person_id).filter_by(course_id=course_id, kind=LTI, key=sub)
    lines = select(Enrolment.id).filter_by(course_id=course_id, role=Role.INSTRUCTOR, active=True)
    return bool(session.scalar(lines.where(Enrolment.person_id.in_(them))))


def _new(session: Session, course_id: int, title: str) -> Assignment:
    """Published, since the platform decides who sees its link."""
    for slug in numbered(slug_from(title)):
        if insert_if_new(
            session, Assignment, course_id=course_id, slug=slug, title=title, by_link=True
        ):
            break
    return session.scalars(select(Assignment).filter_by(course_id=course_id, slug=slug)).one()


def create(
    session: Session,
    course_id: int,
    title: str,
    exercise: Exercise,
    archive: bytes,
    actor_id: int | None,
) -> Assignment:
    assignment = _new(session, course_id, title or exercise.title()[:200])
    uploads.use_or_upload(session, assignment, exercise, archive, actor_id)
    return assignment


def publish_for_link(session: Session, assignment: Assignment) -> None:
    if assignment.parent_id:
        raise InputError("a link opens a whole set, and not one of its exercises")
    assignment = locked(session, assignment)
    proofs.require_for_publishing(session, assignment)
    assignment.published = assignment.by_link = True
