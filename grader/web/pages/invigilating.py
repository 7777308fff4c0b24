"""An exam as its invigilators see it: who has started, and more time for one or for all."""

from collections import Counter
from typing import NamedTuple

from fastapi import APIRouter, Response

from grader.courses import exams, unsent
from grader.errors import InputError
from grader.grades.scoring import Standing
from grader.grades.totals import grades
from grader.people import enrolments
from grader.store.database import now
from grader.store.models import Assignment, Enrolment, Sitting
from grader.store.sets import parts_of
from grader.text import count
from grader.web import paging
from grader.web.access import Extender, Staff
from grader.web.pages import ASSIGNMENT
from grader.web.rendering import page, redirect, returning_to

router = APIRouter(prefix=ASSIGNMENT + "/room")

_STATES = ("not started", "working", "finished", "time is up")


class Seat(NamedTuple):
    member: Enrolment
    state: str
    standing: Standing
    sitting: Sitting | None
    with_unsent: list[Assignment]


@router.get("")
def exam_room(visit: Staff) -> Response:
    exam = visit.assignment.owner
    with visit.reading() as session:
        students = enrolments.students(session, visit.course.id, visit.people)
        found, sittings = grades(session, exam).of, exams.sittings(session, exam)
        parts = parts_of(session, exam) or [exam]
        unsent_in, moment = unsent.saved_at(session, parts), now(session)

    def seat(member: Enrolment) -> Seat:
        standing, sitting = found[member.person_id], sittings.get(member.person_id)
        if not sitting:
            state = "not started"
        elif sitting.finished_at:
            state = "finished"
        else:
            state = "time is up" if standing.terms.closed(moment) else "working"
        own = [part for part in parts if (part.id, member.person_id) in unsent_in]
        return Seat(member, state, standing, sitting, own)

    seats = list(map(seat, students))
    matching = set(enrolments.matching(students, visit.query("q")))
    listed = [s for s in seats if s.member in matching and visit.query("show") in ("", s.state)]
    return page(
        visit,
        "exam_room",
        exam=exam,
        parts=parts,
        table=paging.page_of(visit, listed, size=100),
        states=dict.fromkeys(_STATES, 0) | Counter(each.state for each in seats),
        added_so_far=sum(each.sitting.added_minutes for each in seats if each.sitting),
        now=moment,
    )


@router.post("")
@returning_to(exam_room)
def add_time(visit: Extender) -> Response:
    """For one student, or else for all whom the page lists."""
    form, is_for_one = visit.form, visit.form.flag("person")
    if not (minutes := form.whole("minutes_to_add", 1, 600)):
        raise InputError("fill in the minutes to add")
    with visit.writing() as session:
        people = [m.person_id for m in enrolments.students(session, visit.course.id, visit.people)]
        if is_for_one:
            people = [person_id for person_id in people if person_id == form.id("person")]
        exam, seen = visit.assignment.owner, form.id("added_so_far")
        number = exams.add_time(session, exam, people, minutes, seen, visit.person_id, is_for_one)
    notice = f"Added {count(minutes, 'minute')} for {count(number, 'student')}."
    return redirect(visit, visit.list_url("exam_room"), notice)
