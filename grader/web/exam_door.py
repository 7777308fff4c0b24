"""Whether a student's browser is let into an exam. The guard of every page asks here."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from fastapi import HTTPException
from sqlalchemy.orm import Session

from grader.courses import exams
from grader.grades.terms import Terms
from grader.grades.visibility import shows_statement
from grader.store.database import now
from grader.store.models import Assignment, Sitting

_FOR_THE_SITTING_BROWSER = {"hand_in", "save_unsent", "finish_exam"}
# While the door is shut, these show only the door. Work that came in time must still be stored.
_AT_THE_DOOR = {"work", "attempt", "start_exam", "exam_clock", *_FOR_THE_SITTING_BROWSER}


class OtherExamError(HTTPException):
    def __init__(self, exam: Assignment) -> None:
        super().__init__(403, "in_an_exam")
        self.exam = exam


class Door(StrEnum):
    OPEN = "open"
    NOT_STARTED = "not_started"
    ELSEWHERE = "elsewhere"
    OVER = "over"


@dataclass(frozen=True)
class ExamVisit:
    terms: Terms
    sitting: Sitting | None
    moment: datetime
    door: Door

    @property
    def seconds_left(self) -> float:
        return self.terms.seconds_left(self.moment)


def admit_student(
    session: Session, assignment: Assignment, person_id: int, session_secret: str, route: str
) -> ExamVisit | None:
    """None if this is no exam."""
    exam = assignment.owner
    if not (own := exams.own_exams(session, person_id, exam)):
        return None
    moment = now(session)
    being_sat = [each for each, (terms, _) in own.items() if terms.is_being_sat(moment)]
    closed_book = [each for each in being_sat if not each.open_book]
    if closed_book and exam not in being_sat:
        raise OtherExamError(closed_book[0])
    if exam not in own:
        return None
    terms, sitting = own[exam]
    is_elsewhere = sitting and sitting.browser != exams.browser_of(session_secret)
    if is_elsewhere and terms.is_being_sat(moment):
        door = Door.ELSEWHERE
    elif shows_statement(exam, terms, moment):
        door = Door.OPEN
    else:
        door = Door.OVER if terms.closed(moment) else Door.NOT_STARTED
    if assignment.parent_id and not sitting and door is not Door.OPEN:
        raise HTTPException(404)  # the names of its questions tell what they are about
    if is_elsewhere and route in _FOR_THE_SITTING_BROWSER:
        raise HTTPException(403, "exam_elsewhere")
    if door is not Door.OPEN and route not in _AT_THE_DOOR:
        raise HTTPException(403, "exam_elsewhere" if door is Door.ELSEWHERE else "exam_shut")
    return ExamVisit(terms, sitting, moment, door)
