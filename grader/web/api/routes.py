"""Submit for a student, wait for the verdict, and list results.

A token belongs to one course, and speaks for its staff: keep it on your server.
"""

from base64 import b64encode
from dataclasses import replace
from datetime import datetime
from typing import Annotated
from urllib.parse import quote

from fastapi import Header, Path, Query, Request, Response
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from grader.courses import submitting
from grader.courses.assignments import assignments_of
from grader.errors import NotFoundError
from grader.exchange.result_json import result_json
from grader.feedback.as_json import Json, verdict_json
from grader.feedback.catalogue import points
from grader.grades.results import Result as StoredResult
from grader.grades.results import results_of, verdict_of
from grader.grades.scoring import days_late
from grader.grades.standings import full_marks_in, max_score, standing_of, verdicts
from grader.grades.terms import Terms
from grader.grades.visibility import shows_statement, visible_standing, visible_verdict
from grader.language import Language
from grader.people import enrolments
from grader.store import models
from grader.store.database import now
from grader.store.locks import held_still
from grader.store.versions import exercise_of, exercises_of
from grader.web.api.access import Assignment, Shared, Token, new_router
from grader.web.api.shapes import (
    Assignments,
    DataFiles,
    NewSubmission,
    ResultJson,
    Results,
    SubmissionJson,
    errors,
)
from grader.web.forms import MAX_ID
from grader.web.intake import take_in
from grader.web.service import service_of

_NOTHING: Json = {"score": None, "notes": [], "functions": []}
_OF_THE_OWNER = ("held", "opens_at", "due_at", "closes_at", "late_penalty", "minutes")

router = new_router()
Cursor = Annotated[str, Query(pattern=r"^[0-9]{1,9}$", description="A `next_cursor`.")]
Limit = Annotated[int, Query(ge=1, le=500)]
Wait = Annotated[float, Query(ge=0, le=30, description="Seconds to wait for the verdict.")]
Held = Annotated[bool, Query(description="Also give results and help that are kept from students.")]


@router.get("", response_model=Assignments)
def list_assignments(service: Shared, token: Token, lang: Language = Language.EN) -> Json:
    with service.database.reading() as session:
        assignments, moment = assignments_of(session, token.course_id or 0), now(session)
        assignments = [each for each in assignments if not each.is_set]
        full_marks = full_marks_in(session, assignments)
        opened = [each for each in assignments if shows_statement(each, Terms.of(each), moment)]
        exercises = exercises_of(session, (each.round_id for each in opened))
    listed = []
    for each in assignments:
        exercise = exercises.get(each.round_id)
        facts = {
            "name": each.slug,
            "set": each.owner.slug if each.parent_id else None,
            "published": each.is_published,
            **{name: getattr(each.owner, name) for name in _OF_THE_OWNER},
            "max_score": points(full_marks[each.id]),
            "statement": exercise and exercise.statement(lang),
            "starter": exercise and exercise.starter(lang),
            "data_files": exercise.data_names if exercise else [],
            "modules": exercise.manifest.modules if exercise else [],
            "submission": exercise.manifest.submission if exercise else [],
        }
        listed.append(vars(each) | facts)
    return {"assignments": listed}


@router.get("/{assignment}/data", response_model=DataFiles)
def get_data_files(service: Shared, of: Assignment) -> Json:
    """The files that a student's code can open or import. None until the assignment opens."""
    with service.database.reading() as session:
        is_open = shows_statement(of, Terms.of(of), now(session))
        exercise = exercise_of(session, of.round_id) if is_open else None
    data = exercise.handed_out if exercise else {}
    files = [{"name": name, "content_base64": b64encode(data[name]).decode()} for name in data]
    return {"files": files}


@router.post(
    "/{assignment}/submissions",
    response_model=SubmissionJson,
    status_code=201,
    responses={200: {"model": SubmissionJson}} | errors(409, 413, 429),
)
async def submit(
    request: Request,
    response: Response,
    to: Assignment,
    new: NewSubmission,
    idempotency_key: Annotated[str | None, Header(pattern=r"^[ -~]{1,255}$")] = None,
    wait: Wait = 0,
    lang: Language = Language.EN,
    include_held: Held = False,
) -> Json:
    """Under the assignment's terms. An unknown student is put on the roster.

    A repeated key, or the student's latest file once more, gives that submission again, with 200.
    Other line ends or another encoding make no other file. The untouched starter code is refused.
    """
    service = service_of(request)

    def store(session: Session, moment: datetime) -> submitting.Receipt:
        member = enrolments.find_or_enrol(session, held_still(session, to).course_id, new.student)
        first, *others = new.named_files
        return submitting.hand_in(session, to, member, *first, moment, idempotency_key, others)

    receipt = await take_in(request, to.id, new.student, store)
    response.status_code = 200 if receipt.repeated else 201
    response.headers["Location"] = f"{quote(request.scope['path'])}/{receipt.submission_id}"
    if receipt.queued:
        room = service.waiting_room
        await room.until_judged(wait, id=receipt.submission_id, job_id=receipt.job_id)
    return await get_submission(service, to, receipt.submission_id, 0, lang, include_held)


@router.get("/{assignment}/submissions/{submission}", response_model=SubmissionJson)
async def get_submission(
    service: Shared,
    of: Assignment,
    submission: Annotated[int, Path(ge=1, le=MAX_ID)],
    wait: Wait = 0,
    lang: Language = Language.EN,
    include_held: Held = False,
) -> Json:
    def read() -> Json:
        with service.database.reading() as session:
            fresh = session.get_one(models.Assignment, of.id)  # it may have changed meanwhile
            return _submission(session, fresh, submission, lang, include_held)

    await service.waiting_room.until_judged(wait, id=submission, assignment_id=of.id)
    return await run_in_threadpool(read)


def _submission(
    session: Session, assignment: models.Assignment, id_: int, lang: Language, include_held: bool
) -> Json:
    stored = session.get(models.Submission, id_)
    member = stored and enrolments.member(session, assignment.course_id, stored.person_id)
    if not stored or not member or stored.assignment_id != assignment.id:
        raise NotFoundError("this assignment has no such submission")
    whole = standing_of(session, assignment, stored.person_id)
    standing = visible_standing(assignment, whole, for_staff=include_held).standing
    attempt = next(each for each in standing.attempts if each.submission_id == id_)
    full_marks = max_score(session, assignment.round_id)
    judged = _NOTHING | {"status": attempt.status}
    if verdict := verdict_of(attempt, verdicts(session, [attempt]), full_marks):
        judged = verdict_json(visible_verdict(assignment, verdict, include_held), lang) | {
            "score": attempt.score and points(attempt.score)
        }
    return judged | {
        "id": id_,
        "student": member.student,
        "file": attempt.filename,
        "received_at": attempt.received_at,
        "max_score": points(full_marks),
        "days_late": days_late(attempt, standing.terms),
        "attempts_left": standing.attempts_left,
    }


@router.get("/{assignment}/results", response_model=Results)
def list_results(
    service: Shared,
    of: Assignment,
    cursor: Cursor = "0",
    limit: Limit = 100,
    student: Annotated[str | None, Query(min_length=1, description="Only this student.")] = None,
    lang: Language = Language.EN,
    include_held: Held = False,
) -> Json:
    """One for each student on the roster, in the order in which they joined."""
    with service.database.reading() as session:
        members = enrolments.page_or_one(session, of.course_id, student, int(cursor), limit + 1)
        page = results_of(session, of, members[:limit])
    return {
        "results": [_result(of, each, lang, include_held) for each in page],
        "next_cursor": str(members[limit - 1].id) if members[limit:] else None,
    }


def _result(
    assignment: models.Assignment, result: StoredResult, lang: Language, include_held: bool
) -> ResultJson:
    visible = visible_standing(assignment, result.standing, for_staff=include_held)
    verdict = result.verdict if visible.standing.counted else None
    verdict = verdict and visible_verdict(assignment, verdict, include_held)
    data = result_json(replace(result, standing=visible.standing, verdict=verdict), lang)
    return ResultJson.model_validate(data | {"status": visible.status})
