"""Makes one student of two, in one course."""

from sqlalchemy import delete, exists, select, update
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades import audit
from grader.grades.watching import watching
from grader.people import credentials, sections
from grader.people.extra_time import extra_times, give_extra_time
from grader.people.identifiers import STUDENT_ID, ExternalIdentity
from grader.people.register import Register
from grader.store.locks import lock_assignments, lock_roster
from grader.store.models import (
    Alias,
    Assignment,
    AuditEntry,
    Award,
    Course,
    CredentialKind,
    Delivery,
    Enrolment,
    Extension,
    ExtraTime,
    HelpRequest,
    Link,
    MarkingDuty,
    Override,
    OwnDates,
    Person,
    Role,
    RubricMark,
    SecondLook,
    SectionMember,
    Sitting,
    Submission,
    UnsentText,
)
from grader.store.read_marks import move_read_marks

_OF_AN_ASSIGNMENT = (
    Submission,
    HelpRequest,
    Override,
    Extension,
    OwnDates,
    Sitting,
    UnsentText,
    RubricMark,
    Award,
    SecondLook,
)


def merge(
    session: Session, course: Course, gone: Enrolment, kept: Enrolment, actor_id: int | None
) -> None:
    """All that `gone` has here passes to `kept`, whose id and name stay."""
    lock_roster(session, course.id)
    register = Register.around_all(session, course.id, people=[gone.person_id, kept.person_id])
    if gone is kept:
        raise InputError("those two are one person already")
    if {gone.role, kept.role} != {Role.STUDENT}:
        raise InputError("only students can be merged")
    if register.tells_apart(gone, kept):
        raise InputError("those two have an account each on the platform, so they are two people")
    old, new = gone.person_id, kept.person_id
    for table in (Alias, AuditEntry):
        theirs = update(table).where(table.course_id == course.id, table.person_id == old)
        session.execute(theirs.values(person_id=new))
    what = f"Merged with {gone.name} ({gone.student})"
    _move_own_terms(session, course, old, new, actor_id)
    for assignment in lock_assignments(session, course.id):
        links = select(Link.id).where(Link.assignment_id == assignment.id)
        delivered = update(Delivery).where(Delivery.person_id == old, Delivery.link_id.in_(links))
        session.execute(delivered.values(person_id=new))
        with watching(session, assignment, actor_id, what, new, quiet=True):
            _move_work(session, assignment, old, new)
    audit.record(session, course, actor_id, what, kept.person_id)
    credentials.revoke_in_course(session, course.id, gone.person_id, *CredentialKind)
    kept.email, kept.active = kept.email or gone.email, True
    kept.is_test_user = kept.is_test_user and gone.is_test_user
    move_read_marks(session, course.id, gone.person_id, kept.person_id)
    session.delete(gone)
    session.flush()
    # So that the next file or launch finds the one who stays.
    former = [ExternalIdentity({STUDENT_ID: key}) for key in _former_ids(register, gone)]
    merged = Register.around_all(session, course.id, former, people=[kept.person_id])
    for seen in former:
        merged.learn(kept, seen)
    elsewhere = exists().where(Enrolment.person_id == Person.id)
    session.execute(delete(Person).filter_by(id=gone.person_id, is_admin=False).where(~elsewhere))


def _move_own_terms(
    session: Session, course: Course, old: int, new: int, actor_id: int | None
) -> None:
    """Who stays has the sections of both, and the most extra time that either had."""
    names = [s.name for each in (old, new) for s in sections.sections_of(session, course.id, each)]
    sections.place(session, course, {new: names}, actor_id)
    given = extra_times(session, course.id)
    if old in given:
        both = given[old], given.get(new, given[old])
        days, percent = max(each.days for each in both), max(each.percent for each in both)
        give_extra_time(session, course, new, days, percent, actor_id)
    for table in (SectionMember, ExtraTime):
        session.execute(delete(table).filter_by(course_id=course.id, person_id=old))


def _move_work(session: Session, assignment: Assignment, old: int, new: int) -> None:
    for single in (Override, Extension, OwnDates):
        holders = select(single.person_id).where(single.assignment_id == assignment.id)
        if len(session.scalars(holders.where(single.person_id.in_([old, new]))).all()) == 2:
            raise InputError(
                f"in {assignment.title} both have an override or an extension: lift one"
            )
    marked = select(RubricMark.person_id).filter_by(assignment_id=assignment.id).distinct()
    if len(session.scalars(marked.where(RubricMark.person_id.in_([old, new]))).all()) == 2:
        raise InputError(f"in {assignment.title} both have marks: clear those of one")
    session.execute(delete(MarkingDuty).filter_by(assignment_id=assignment.id, person_id=old))
    # Their clock runs from their first start, and their latest text is the one to keep.
    for timed, order in ((Sitting, Sitting.started_at), (UnsentText, UnsentText.saved_at.desc())):
        both = select(timed.id).filter_by(assignment_id=assignment.id)
        ids = session.scalars(both.where(timed.person_id.in_([old, new])).order_by(order)).all()
        if ids[1:]:
            session.execute(delete(timed).filter_by(id=ids[1]))
    for table in _OF_AN_ASSIGNMENT:
        theirs = update(table).where(table.assignment_id == assignment.id, table.person_id == old)
        session.execute(theirs.values(person_id=new))


def _former_ids(register: Register, gone: Enrolment) -> list[str]:
    """Those that no alias holds. A label that an archive made up for a platform's id is none."""
    if not register.filed_under(gone):
        return [gone.student]
    return register.ids_of(gone).get(STUDENT_ID, [])
