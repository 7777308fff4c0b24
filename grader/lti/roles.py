"""Whose word on someone's role holds: an instructor's here, then a launch's, then the roster's.

A launch goes before the roster because it knows the place: Moodle's non-editing teacher is an
instructor in a launch, and a learner in the roster.
"""

from sqlalchemy.orm import Session

from grader.grades import audit
from grader.people import credentials
from grader.store.models import Course, CredentialKind, Enrolment, Person, Role, RoleSource

_WEAKEST_FIRST = [None, RoleSource.PLATFORM_ROSTER, RoleSource.LAUNCH, RoleSource.INSTRUCTOR]


def take_role(
    session: Session, course: Course, line: Enrolment, role: Role, source: RoleSource
) -> None:
    """Gives them the role that the platform names, unless a stronger word stands against it."""
    # An old role does not come back with someone who had left.
    standing_source = _source_of(session, line) if line.active else None
    if _WEAKEST_FIRST.index(source) < _WEAKEST_FIRST.index(standing_source):
        return
    if line.role is not role:
        credentials.revoke_in_course(session, course.id, line.person_id, *CredentialKind)
        audit.record(session, course, None, f"Made {role} by the platform", line.person_id)
    line.role, line.role_source = role, source


def _source_of(session: Session, line: Enrolment) -> RoleSource | None:
    """Lines from before sources were kept have none.

    An instructor among them who has been here most likely came by a launch, and stays one until
    their next. Any other role is put right at once, such as a forum moderator's.
    """
    is_in_doubt = line.role_source is None and line.role is Role.INSTRUCTOR
    if is_in_doubt and session.get_one(Person, line.person_id).signed_in_at:
        return RoleSource.LAUNCH
    return line.role_source
