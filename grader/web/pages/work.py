"""A student's page for an assignment: the statement, their attempts, and the feedback."""

from typing import Any

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from grader.courses import audit, submitting
from grader.courses.administrators import join_as_instructor
from grader.courses.comments import comments_on
from grader.courses.results import is_withheld, verdict_of
from grader.courses.scoring import Attempt, Standing, days_late, earned
from grader.courses.standings import max_score, standing_of, verdicts
from grader.courses.submitting import RefusedError, content_of
from grader.feedback.catalogue import word
from grader.language import Language
from grader.store.database import now
from grader.store.models import Submission
from grader.store.versions import exercise_of
from grader.web import listings
from grader.web.access import Member, Visit
from grader.web.pages import ASSIGNMENT
from grader.web.problems import status_of
from grader.web.rendering import download, page, redirect

router = APIRouter(prefix=ASSIGNMENT)

_WAIT_SECONDS = 20


def attempt_values(
    session: Session, visit: Visit, standing: Standing, shown: Attempt | None
) -> dict[str, Any]:
    """What the templates of attempts and feedback need. What is held back never reaches them."""
    assignment, most = visit.assignment, max_score(session, visit.assignment.round_id)
    held = assignment.held and not visit.is_staff
    ids = [attempt.submission_id for attempt in standing.attempts]
    comments = {} if held else comments_on(session, assignment, ids)
    rows = []
    for number, attempt in enumerate(standing.attempts, 1):
        hidden = held and is_withheld(assignment, attempt)
        row = {
            "number": number,
            "id": attempt.submission_id,
            "file": attempt.filename,
            "received_at": attempt.received_at,
            "days_late": days_late(attempt, standing.terms),
            "status": "held" if hidden else attempt.status,
            "score": None if hidden else earned(attempt, standing.terms),
            "counts": not held and attempt is standing.counted and attempt.score is not None,
            "kept": attempt.kept and not held,
            "comments": comments.get(attempt.submission_id, []),
            "error": attempt.error if visit.is_staff else None,
        }
        rows.append(row)
    values = {"attempts": rows, "most": most, "held": held, "standing": standing, "shown": None}
    if not shown:
        return values | {"code": None}
    row = rows[ids.index(shown.submission_id)]
    verdict = (
        None if row["status"] == "held" else verdict_of(shown, verdicts(session, [shown]), most)
    )
    code = listings.code_of(content_of(session, shown.submission_id))
    return values | {
        "shown": row,
        "verdict": verdict,
        "code": code,
        "lines": [] if code is None else listings.highlight(code),
        "marks": listings.marked_lines(verdict),
    }


def find_attempt(standing: Standing, submission_id: int) -> Attempt:
    if not (found := [each for each in standing.attempts if each.submission_id == submission_id]):
        raise HTTPException(404)
    return found[0]


def _work(visit: Visit, submission_id: int | None = None) -> Response:
    assignment = visit.assignment
    with visit.reading() as session:
        standing, moment = standing_of(session, assignment, visit.person_id), now(session)
        shown = standing.attempts[-1] if standing.attempts else None
        shown = shown if submission_id is None else find_attempt(standing, submission_id)
        obstacle = (
            None
            if visit.is_staff
            else submitting.obstacle(session, assignment, visit.person_id, standing, moment)
        )
        exercise = (
            None
            if obstacle in ("not_open", "use_link")
            else exercise_of(session, assignment.round_id)
        )
        values = attempt_values(session, visit, standing, shown)
        regraded = (
            None if values["held"] else audit.latest_regrade(session, assignment, visit.person_id)
        )
    statement = exercise and exercise.statement(visit.language)
    starter = exercise and exercise.starter(visit.language)
    return page(
        visit,
        "work",
        translated=True,
        exercise=exercise,
        statement=statement and listings.statement_html(statement),
        text=visit.form.raw("code") if visit.error else values["code"] or starter or "",
        obstacle=obstacle if assignment.round_id else "not_built",
        now=moment,
        regraded=regraded,
        **values,
    )


@router.get("")
def work(visit: Member) -> Response:
    return _work(visit)


@router.get("/attempts/{submission}")
async def attempt(visit: Member) -> Response:
    submission_id = visit.path_id("submission")
    if visit.query("wait"):
        own = {"id": submission_id, "person_id": visit.person_id}
        await visit.service.waiting_room.until_judged(_WAIT_SECONDS, **own)
    return await run_in_threadpool(_work, visit, submission_id)


@router.get("/attempts/{submission}/file")
def attempt_file(visit: Member) -> Response:
    with visit.reading() as session:
        found = session.get(Submission, visit.path_id("submission"))
        if not found or found.assignment_id != visit.assignment.id:
            raise HTTPException(404)
        if found.person_id != visit.person_id and not visit.is_staff:
            raise HTTPException(404)
        return download(content_of(session, found.id), found.filename, "application/octet-stream")


@router.post("")
def hand_in(visit: Member) -> Response:
    try:
        with visit.writing() as session:
            moment = now(session)
            filename, content = visit.form.files.get("file") or _typed_file(session, visit)
            member = visit.member or join_as_instructor(session, visit.course.id, visit.who.person)
            receipt = submitting.hand_in(
                session, visit.assignment, member, filename, content, moment
            )
    except RefusedError as refusal:
        visit.error = word(f"refusal.{refusal.reason}", visit.language)
        response = _work(visit)
        response.status_code = status_of(refusal)
        return response
    visit.service.received(receipt)
    notice = word("page.repeated", visit.language) if receipt.repeated else ""
    return redirect(visit, visit.url("attempt", submission=receipt.submission_id), notice)


def _typed_file(session: Session, visit: Visit) -> tuple[str, bytes]:
    """The box opens with the starter code or the latest attempt. Left so, it is no new attempt."""
    text, assignment = visit.form.raw("code"), visit.assignment
    exercise = exercise_of(session, assignment.round_id)
    starters = [(exercise.starter(each) or "").strip() for each in Language] if exercise else []
    if text.strip() in starters and not visit.is_staff:
        raise RefusedError("empty")
    if latest := submitting.latest_of(session, assignment, visit.person_id):
        content = content_of(session, latest.id)
        if listings.code_of(content) == text:
            return latest.filename, content
    return f"{assignment.slug}.py", text.encode(errors="replace")
