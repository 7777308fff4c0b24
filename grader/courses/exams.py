"""A student's sitting of a timed exam: starting it, moving it to another browser, and ending it.

`Terms` says when it ends, from what is stored here. Nothing runs at that moment, so a restart of
the server changes nothing.
"""

import hashlib
import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import bindparam, func, select, update
from sqlalchemy.orm import Session

from grader.courses.submitting import RefusedError, obstacle
from grader.errors import InputError
from grader.grades import audit
from grader.grades.own_terms import Adjustments, adjustments, terms_for
from grader.grades.scoring import stand
from grader.grades.terms import Terms
from grader.grades.watching import watching_all
from grader.people.enrolments import students
from grader.store.database import among, insert_if_new, now
from grader.store.locks import locked
from grader.store.models import Assignment, AuditEntry, Sitting
from grader.text import count

WRONG_PASSWORD = "Gave a wrong room password"
_GUESSES_A_MINUTE = 10
_UNFINISHED = (
    select(Assignment)
    .join(Sitting)
    .where(Sitting.person_id == bindparam("person"), Sitting.finished_at.is_(None))
    .where(Assignment.minutes.is_not(None), Assignment.published)
)


def browser_of(session_secret: str) -> str:
    return hashlib.sha256(f"exam {session_secret}".encode(errors="replace")).hexdigest()


def sittings(session: Session, exam: Assignment) -> dict[int, Sitting]:
    """By person."""
    found = session.scalars(select(Sitting).filter_by(assignment_id=exam.id))
    return {each.person_id: each for each in found}


def own_exams(
    session: Session, person_id: int, at_hand: Assignment
) -> dict[Assignment, tuple[Terms, Sitting | None]]:
    """Those that they have begun and not finished, in any course, and this one if it is an exam."""
    exams = {*session.scalars(_UNFINISHED, {"person": person_id})}
    exams |= {at_hand} if at_hand.minutes else set()
    found = adjustments(session, [each.id for each in exams], [person_id]) if exams else {}
    own = {exam: found[exam.id].get(person_id, Adjustments()) for exam in exams}
    return {exam: (each.applied_to(Terms.of(exam)), each.sitting) for exam, each in own.items()}


def yet_to_finish(session: Session, exam: Assignment) -> int:
    """How many students are sitting it, or still could."""
    own, terms, moment = (
        adjustments(session, [exam.id], None)[exam.id],
        Terms.of(exam),
        now(session),
    )
    theirs = (own.get(each.person_id, Adjustments()) for each in students(session, exam.course_id))
    return sum(not each.applied_to(terms).closed(moment) for each in theirs)


def start(session: Session, exam: Assignment, person_id: int, password: str, browser: str) -> bool:
    """Or goes on in this browser. It takes no lock, since a whole class starts at once.

    False for a wrong password. Commit that too, so that guesses are counted.
    """
    moment, terms = now(session), terms_for(session, exam, person_id)
    if not terms.minutes:
        raise RefusedError("no_exam")
    reason = obstacle(session, exam, person_id, stand((), terms), moment)
    if reason and reason != "not_started":
        raise RefusedError(reason)
    if exam.password and not _knows_password(session, exam, person_id, password, moment):
        audit.record(session, exam, None, WRONG_PASSWORD, person_id)
        return False
    own = {"assignment_id": exam.id, "person_id": person_id}
    fresh = {"started_at": moment, "added_minutes": 0, "browser": browser, "moves": 0}
    if not insert_if_new(session, Sitting, **own, **fresh):
        elsewhere = update(Sitting).filter_by(**own).where(Sitting.browser != browser)
        moving = elsewhere.values(browser=browser, moves=Sitting.moves + 1)
        if session.connection().execute(moving).rowcount:
            audit.record(session, exam, None, "Went on in another browser", person_id)
    return True


def _knows_password(
    session: Session, exam: Assignment, person_id: int, typed: str, moment: datetime
) -> bool:
    """It is read from a board, so capitals and spaces do not matter."""
    guesses = select(func.count(AuditEntry.id)).where(
        AuditEntry.created_at > moment - timedelta(minutes=1)
    )
    guesses = guesses.filter_by(assignment_id=exam.id, person_id=person_id, what=WRONG_PASSWORD)
    if session.scalars(guesses).one() >= _GUESSES_A_MINUTE:
        raise RefusedError("too_many_guesses")
    given, right = ("".join(text.casefold().split()) for text in (typed, exam.password or ""))
    return secrets.compare_digest(given.encode(errors="replace"), right.encode(errors="replace"))


def finish(session: Session, exam: Assignment, person_id: int) -> None:
    if terms_for(session, exam, person_id).is_being_sat(moment := now(session)):
        own = update(Sitting).filter_by(assignment_id=exam.id, person_id=person_id)
        session.execute(own.values(finished_at=moment))


def add_time(
    session: Session,
    exam: Assignment,
    people: Collection[int],
    minutes: int,
    added_so_far: int,
    actor_id: int | None,
    reopens: bool = False,
) -> int:
    """For those of these people who have started. Gives their number.

    `added_so_far` is what the invigilator saw that they had had together. So a button that is
    pressed twice, or by two invigilators, adds once.
    """
    exam = locked(session, exam)
    query = select(Sitting).filter_by(assignment_id=exam.id).where(among(Sitting.person_id, people))
    started = session.scalars(query).all()
    if added_so_far != sum(each.added_minutes for each in started):
        raise InputError("time has been added since you opened this page: check it, and add again")
    given = [each for each in started if reopens or not each.finished_at]
    what = f"Added {count(minutes, 'minute')}"
    with watching_all(session, [exam], actor_id, what, [each.person_id for each in given]):
        for each in given:
            each.added_minutes, each.finished_at = each.added_minutes + minutes, None
    if reopens and len(given) == 1:
        audit.record(session, exam, actor_id, what, given[0].person_id)
    elif given:
        audit.record(session, exam, actor_id, f"{what} for {count(len(given), 'student')}")
    return len(given)
