"""Deletes a platform's registration. Its courses stay, as if they had been made here."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Select, delete, func, select
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades import audit
from grader.store.database import Database, among
from grader.store.locks import lock_roster, locked
from grader.store.models import Assignment, Context, Course, Delivery, JobState, Link, Platform
from grader.store.slices import write_in_slices


@dataclass(frozen=True)
class PlatformUse:
    courses: int
    undelivered: int  # scores that are waiting, or were refused


def _courses(platform_id: int) -> Select[Course]:
    return select(Course).join(Context).where(Context.platform_id == platform_id)


def _deliveries(platform_id: int) -> Select[int]:
    return select(Delivery.id).join(Link).join(Context).where(Context.platform_id == platform_id)


def use_of(session: Session, platform: Platform) -> PlatformUse:
    undelivered = _deliveries(platform.id).where(Delivery.state != JobState.DONE)
    return PlatformUse(
        session.scalars(select(func.count()).select_from(_courses(platform.id).subquery())).one(),
        session.scalars(select(func.count()).select_from(undelivered.subquery())).one(),
    )


def delete_platform(
    database: Database, platform_id: int, typed_name: str, actor_id: int | None
) -> str:
    """Gives its name. Students keep the dates that it sent, so that no grade moves."""
    with database.writing() as session:
        if not (platform := session.get(Platform, platform_id)):
            raise InputError("this platform has been deleted already")
        if typed_name.casefold() != platform.name.casefold():
            raise InputError(f"to delete this platform, type its name: {platform.name}")
        platform.deployments = []  # so that no launch comes between the steps below
    with database.reading() as session:
        deliveries = session.scalars(_deliveries(platform_id)).all()
        course_ids = [course.id for course in session.scalars(_courses(platform_id))]
    # A whole university's rows are too many to leave to one cascade, while students submit.
    write_in_slices(database, deliveries, _delete_deliveries, largest=10_000)
    for course_id in course_ids:
        with database.writing_slice() as session:
            _disconnect(session, platform, course_id, actor_id)
    with database.writing() as session:
        session.execute(delete(Platform).filter_by(id=platform_id))
    return platform.name


def _delete_deliveries(session: Session, ids: Sequence[int]) -> None:
    session.execute(delete(Delivery).where(among(Delivery.id, ids)))


def _disconnect(session: Session, platform: Platform, course_id: int, actor_id: int | None) -> None:
    lock_roster(session, course_id)
    if not (course := session.get(Course, course_id)):
        return
    linked = select(Assignment).filter_by(course_id=course_id, by_link=True).order_by(Assignment.id)
    for assignment in session.scalars(linked).all():
        locked(session, assignment).by_link = False  # or students would be sent to a dead link
    session.execute(delete(Context).filter_by(platform_id=platform.id, course_id=course_id))
    audit.record(session, course, actor_id, f"Its platform was deleted: {platform.name}")
