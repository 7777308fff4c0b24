"""An exam as a student meets it: its door, its clock, and the saving of what they type."""

from datetime import datetime, timedelta

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import JSONResponse

from grader.courses import exams, unsent
from grader.courses.submitting import RefusedError
from grader.grades.scoring import Standing
from grader.grades.standings import standings_of
from grader.grades.visibility import visible_standing
from grader.store.database import now
from grader.store.models import Assignment
from grader.store.sets import parts_of
from grader.web.access import Member, Visit
from grader.web.bodies import seconds_since_arrival
from grader.web.exam_door import Door, ExamVisit
from grader.web.pages import ASSIGNMENT
from grader.web.problems import status_of
from grader.web.rendering import page, redirect

router = APIRouter(prefix=ASSIGNMENT + "/exam")


def is_at_the_door(visit: Visit) -> bool:
    return bool(visit.exam and visit.exam.door is not Door.OPEN)


def door_page(visit: Visit) -> Response:
    """Afterwards it is a receipt. It never shows a statement or code."""
    visit.assignment = visit.assignment.owner
    has_sat = visit.exam and visit.exam.sitting and visit.exam.door is Door.OVER
    return page(visit, "exam_door", translated=True, received=_received(visit) if has_sat else [])


def _received(visit: Visit) -> list[tuple[Assignment, Standing, datetime | None]]:
    """For each question, with when its unsent text was saved."""
    with visit.reading() as session:
        parts = parts_of(session, visit.assignment) or [visit.assignment]
        found = standings_of(session, parts, visit.person_id)
        saved = unsent.saved_at(session, parts, visit.person_id)
    return [
        (
            part,
            visible_standing(part, found[part.id]).standing,
            saved.get((part.id, visit.person_id)),
        )
        for part in parts
        if part.round_id
    ]


def _exam(visit: Visit) -> ExamVisit:
    if not visit.exam:
        raise RefusedError("no_exam")
    return visit.exam


@router.post("/start")
def start_exam(visit: Member) -> Response:
    _exam(visit)
    exam, browser = visit.assignment.owner, exams.browser_of(visit.secret)
    try:
        with visit.writing() as session:
            is_in = exams.start(session, exam, visit.person_id, visit.form.raw("password"), browser)
        if not is_in:
            raise RefusedError("wrong_password")
    except RefusedError as refusal:
        visit.error = refusal.words(visit.language)
        response = door_page(visit)
        response.status_code = status_of(refusal)
        return response
    return redirect(visit, visit.url("work", assignment=exam.slug))


@router.post("/finish")
def finish_exam(visit: Member) -> Response:
    """First it shows what has been received, and what has not."""
    if _exam(visit).seconds_left and not visit.form.flag("sure"):
        visit.assignment = visit.assignment.owner
        return page(visit, "exam_finish", translated=True, received=_received(visit))
    with visit.writing() as session:
        exams.finish(session, visit.assignment.owner, visit.person_id)
    return redirect(visit, visit.url("work", assignment=visit.assignment.owner.slug))


@router.get("/clock")
def exam_clock(visit: Member) -> Response:
    exam = _exam(visit)
    return JSONResponse({"door": exam.door, "seconds_left": exam.seconds_left})


@router.post("/unsent")
def save_unsent(visit: Member) -> Response:
    _exam(visit)
    if visit.assignment.is_set:
        raise HTTPException(404)
    with visit.writing() as session:
        moment = now(session) - timedelta(seconds=seconds_since_arrival(visit.request))
        unsent.save(session, visit.assignment, visit.person_id, visit.form.raw("code"), moment)
    return exam_clock(visit)
