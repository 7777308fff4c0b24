"""Run, watch and where. Each is asked for by a form, and answered at the request's own address."""

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from grader.courses import asking
from grader.courses.submitting import RefusedError, content_of
from grader.judging.source import file_of
from grader.store.models import HelpKind, HelpRequest, Submission
from grader.store.versions import listed_files
from grader.web import listings
from grader.web.access import Member, Visit
from grader.web.forms import parse_id
from grader.web.helping import find_request, until_answered
from grader.web.pages import ASSIGNMENT
from grader.web.pages.work import work_page
from grader.web.problems import status_of
from grader.web.rendering import page, redirect

router = APIRouter(prefix=ASSIGNMENT)

_WAIT_SECONDS = 20


@router.post("/runs")
def run_code(visit: Member) -> Response:
    form = visit.form
    typed = None if form.flag("examples") else (form.raw("call"), form.raw("stdin"))
    try:
        with visit.writing() as session:
            code = file_of(form.raw("code"))
            request = asking.ask_to_run(
                session, visit.assignment, visit.person_id, visit.is_staff, code, typed
            )
    except RefusedError as refusal:
        return _refused(visit, refusal)
    visit.service.dispatcher.announce_soon()
    return redirect(visit, visit.url("help_page", request=request.id) + "#run")


@router.post("/attempts/{submission}/help")
def ask_for_help(visit: Member) -> Response:
    kind = HelpKind.WATCH if visit.form.raw("kind") == "watch" else HelpKind.WHERE
    about = visit.path_id("submission"), kind, visit.form.raw("function")
    try:
        with visit.writing() as session:
            request = asking.ask_about(
                session, visit.assignment, visit.person_id, visit.is_staff, *about
            )
            owner = session.get_one(Submission, request.submission_id).person_id
    except RefusedError as refusal:
        return _refused(visit, refusal)
    visit.service.dispatcher.announce_soon()
    url = visit.url("help_page", request=request.id)
    if kind is HelpKind.WHERE and owner != visit.person_id:
        url = f"{visit.url('student', person=owner)}?attempt={request.submission_id}"
    return redirect(visit, url + (f"#graded-{request.function}" if kind is HelpKind.WHERE else ""))


def _refused(visit: Visit, refusal: RefusedError) -> Response:
    visit.error = refusal.words(visit.language)
    response = work_page(visit)
    response.status_code = status_of(refusal)
    return response


@router.get("/help/{request}")
async def help_page(visit: Member) -> Response:
    id_ = visit.path_id("request")
    if visit.query("wait"):
        await until_answered(visit.service.database, id_, visit.assignment.id, _WAIT_SECONDS)
    return await run_in_threadpool(_answer, visit, id_)


def _answer(visit: Visit, id_: int) -> Response:
    with visit.reading() as session:
        request = find_request(session, visit.assignment, id_, visit.person_id, visit.is_staff)
    if request.kind is HelpKind.WATCH:
        return _recording(visit, request)
    return work_page(visit, request.submission_id, None if request.submission_id else request)


def _recording(visit: Visit, request: HelpRequest) -> Response:
    assert request.submission_id
    with visit.reading() as session:
        content = content_of(session, request.submission_id)
        source = listings.source_of(content, listed_files(session, request.round_id))
        owner = session.get_one(Submission, request.submission_id).person_id
    back = visit.url("attempt", submission=request.submission_id)
    if owner != visit.person_id:
        back = f"{visit.url('student', person=owner)}?attempt={request.submission_id}"
    found = asking.result_of(request)
    steps = len(found.recording.moments) + 1 if found and found.recording else 1
    return page(
        visit,
        "watch",
        translated=True,
        asked=request,
        found=found,
        lines=listings.whole_listing(source, visit.language),
        step=min(max(parse_id(visit.query("step")) or 1, 1), steps),
        steps=steps,
        back=back,
    )
