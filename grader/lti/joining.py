"""Has a platform's course use a course that exists here, instead of the one that its launch made.

A platform's frame cannot see an instructor's own session. So they carry a code from the one
course to the other, which shows that they teach both.
"""

from datetime import timedelta

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades import audit
from grader.lti import keys
from grader.lti.keys import Keyring
from grader.people.privacy import purge_course
from grader.store.locks import lock_roster
from grader.store.models import Assignment, Context, Course

_PURPOSE, _LIFE = "code", timedelta(days=1)


def code_for(keyring: Keyring, course: Course) -> str:
    return keyring.sign({"aud": _PURPOSE, "course": course.id, "slug": course.slug}, _LIFE)


def context_of(session: Session, course_id: int) -> Context | None:
    return session.scalar(select(Context).filter_by(course_id=course_id))


def can_join_another(session: Session, course_id: int) -> bool:
    """Only what a launch has made, and nobody has put anything in."""
    is_linked = exists().where(Context.course_id == course_id)
    return bool(
        session.scalar(select(is_linked & ~exists().where(Assignment.course_id == course_id)))
    )


def join(session: Session, keyring: Keyring, made: Course, code: str) -> Course:
    """`made` goes, and the platform's people are put on the other's roster as they arrive."""
    claims = keyring.own("".join(code.split()), _PURPOSE)
    for course_id in sorted({made.id, claims["course"]}):
        lock_roster(session, course_id)
    wanted = session.scalar(select(Course).filter_by(id=claims["course"], slug=claims["slug"]))
    if not wanted or not keys.spend(session, f"join {claims['jti']}"):
        raise InputError("this code has been used, or its course is gone: make a new one")
    if context_of(session, wanted.id):
        raise InputError(f"{wanted.title} belongs to a course on a platform already")
    context = context_of(session, made.id)
    if not context or not can_join_another(session, made.id):
        raise InputError("this course has assignments of its own: delete those first")
    context.course_id, context.roster_read_at = wanted.id, None
    audit.record(session, wanted, None, f"Joined with the platform's course {made.title}")
    session.flush()
    purge_course(session, made.id)
    return wanted
