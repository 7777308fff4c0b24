"""A student's request for a second look. Its answer is a comment, and so reaches them as one."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from grader.courses.submitting import RefusedError
from grader.errors import InputError, NotFoundError
from grader.grades import audit
from grader.grades.visibility import is_held
from grader.review.comments import OnAttempt, write_comment
from grader.store.database import among, now
from grader.store.locks import locked
from grader.store.models import Assignment, Enrolment, SecondLook

MAX_CHARS, MAX_OPEN = 2000, 3  # for one student in one assignment


def ask(
    session: Session, assignment: Assignment, person_id: int, about: OnAttempt, text: str
) -> None:
    """A button pressed twice asks once."""
    assignment = locked(session, assignment)
    if is_held(assignment):
        raise RefusedError("no_second_look")
    waiting = [each for each in asked_by(session, assignment, person_id) if not each.answer_id]
    if any(
        (each.submission_id, each.line, each.file, each.text) == (*about, text) for each in waiting
    ):
        return
    if len(waiting) >= MAX_OPEN:
        raise RefusedError("too_many_questions")
    new = SecondLook(assignment_id=assignment.id, person_id=person_id, text=text)
    (new.submission_id, new.line, new.file), new.created_at = about, now(session)
    session.add(new)


def asked_by(session: Session, assignment: Assignment, person_id: int) -> Sequence[SecondLook]:
    query = select(SecondLook).filter_by(assignment_id=assignment.id, person_id=person_id)
    return session.scalars(query.order_by(SecondLook.id)).all()


class OpenQuestion(NamedTuple):
    question: SecondLook
    assignment: Assignment
    member: Enrolment


def _open(
    course_id: int, only: Collection[int] | None
) -> Select[SecondLook, Assignment, Enrolment]:
    is_theirs = (Enrolment.person_id == SecondLook.person_id) & (Enrolment.course_id == course_id)
    query = select(SecondLook, Assignment, Enrolment).select_from(SecondLook).join(Assignment)
    query = query.join(Enrolment, is_theirs).where(Assignment.course_id == course_id)
    query = query.where(SecondLook.answer_id.is_(None), Enrolment.active)
    return query if only is None else query.where(among(SecondLook.person_id, only))


def open_questions(
    session: Session, course_id: int, only: Collection[int] | None
) -> list[OpenQuestion]:
    """The oldest first."""
    rows = session.execute(_open(course_id, only).order_by(SecondLook.id))
    return [OpenQuestion(*row) for row in rows]


def count_open(session: Session, course_id: int, only: Collection[int] | None) -> int:
    return session.scalars(_open(course_id, only).with_only_columns(func.count())).one()


def find_question(session: Session, course_id: int, id_: int) -> SecondLook:
    query = select(SecondLook).join(Assignment).where(Assignment.course_id == course_id)
    if not (found := session.scalar(query.where(SecondLook.id == id_))):
        raise NotFoundError("this course has no such question")
    return found


def answer(session: Session, question: SecondLook, text: str, actor_id: int | None) -> None:
    assignment = locked(session, session.get_one(Assignment, question.assignment_id))
    session.refresh(question)
    about = OnAttempt(question.submission_id, question.line, question.file)
    comment = write_comment(session, assignment, actor_id, text, about)
    session.flush()
    if question.answer_id not in (None, comment.id):
        raise InputError("someone else has answered this meanwhile, so yours was not sent")
    if not question.answer_id:
        question.answer_id = comment.id
        audit.record(session, assignment, actor_id, "Second look given", question.person_id)
