"""Makes one student of two, in one course."""

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from grader.courses import audit, credentials, unread
from grader.courses.assignments import assignments_of, locked
from grader.courses.people import STUDENT_ID
from grader.courses.recognising import Register, Sighting, lock_roster
from grader.errors import InputError
from grader.store.models import (
    Alias,
    AuditEntry,
    Course,
    CredentialKind,
    Delivery,
    Enrolment,
    Extension,
    Link,
    Override,
    OwnDates,
    Person,
    Role,
    Submission,
)


def merge(
    session: Session, course: Course, gone: Enrolment, kept: Enrolment, actor_id: int | None
) -> None:
    """All that `gone` has here passes to `kept`, whose id and name stay."""
    lock_roster(session, course.id)
    register = Register.around(session, course.id, people=[gone.person_id, kept.person_id])
    if gone is kept:
        raise InputError("those two are one person already")
    if {gone.role, kept.role} != {Role.STUDENT}:
        raise InputError("only students can be merged")
    if register.tells_apart(gone, kept):
        raise InputError("those two have an account each on the platform, so they are two people")
    old, new = {"person_id": gone.person_id}, {"person_id": kept.person_id}
    for table in (Alias, AuditEntry):
        session.execute(update(table).filter_by(course_id=course.id, **old).values(**new))
    what = f"Merged with {gone.name} ({gone.student})"
    for assignment in assignments_of(session, course.id):
        here = {"assignment_id": locked(session, assignment).id}
        links = select(Link.id).filter_by(**here)
        delivered = update(Delivery).filter_by(**old).where(Delivery.link_id.in_(links))
        session.execute(delivered.values(**new))
        with audit.watching(session, assignment, actor_id, what, kept.person_id, quiet=True):
            session.execute(update(Submission).filter_by(**here, **old).values(**new))
            for single in (Override, Extension, OwnDates):
                rows = [session.scalar(select(single).filter_by(**here, **p)) for p in (old, new)]
                if all(rows):
                    raise InputError(
                        f"in {assignment.title} both have an override or an extension: lift one"
                    )
                session.execute(update(single).filter_by(**here, **old).values(**new))
    audit.record(session, course, actor_id, what, kept.person_id)
    credentials.revoke_in_course(session, course.id, gone.person_id, *CredentialKind)
    kept.email, kept.active = kept.email or gone.email, True
    kept.is_test_user = kept.is_test_user and gone.is_test_user
    unread.move_read_marks(session, course.id, gone.person_id, kept.person_id)
    session.delete(gone)
    session.flush()
    # So that the next file or launch finds the one who stays.
    former = [Sighting({STUDENT_ID: key}) for key in _former_ids(register, gone)]
    merged = Register.around(session, course.id, *former, people=[kept.person_id])
    for seen in former:
        merged.learn(kept, seen)
    elsewhere = exists().where(Enrolment.person_id == Person.id)
    session.execute(delete(Person).filter_by(id=gone.person_id, is_admin=False).where(~elsewhere))


def _former_ids(register: Register, gone: Enrolment) -> list[str]:
    """Those that no alias holds. A label that an archive made up for a platform's id is none."""
    ids = register.ids_of(gone)
    return ids.get(STUDENT_ID, []) if ids else [gone.student]
