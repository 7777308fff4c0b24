"""Run a student's code, or have a failure explained. None of this uses an attempt."""

from typing import Annotated, Any, Literal

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field
from starlette.concurrency import run_in_threadpool

from grader.courses import asking
from grader.diagnosis.results import Help
from grader.errors import NotFoundError
from grader.feedback.as_json import Json
from grader.feedback.help import help_json
from grader.judging.source import file_of
from grader.language import Language
from grader.store import models
from grader.store.models import HelpKind, Role
from grader.web.api.access import Assignment, Shared, Token, member_named, new_router
from grader.web.api.routes import Held, Wait
from grader.web.api.shapes import Function, Remark, errors
from grader.web.forms import MAX_ID
from grader.web.helping import find_request, until_answered

router = new_router("/{assignment}")
_Id = Annotated[int, Path(ge=1, le=MAX_ID)]


class NewRun(BaseModel):
    """With neither `call` nor `stdin`, the statement's examples are run."""

    model_config = ConfigDict(extra="forbid")

    student: str = Field(min_length=1, max_length=200, description="Who is on the roster.")
    source: str
    call: str | None = Field(None, description="Lines to run as at Python's prompt.")
    stdin: str | None = Field(None, description="Without a `call`, the file is run as a program.")


class NewQuestion(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: Literal["where", "watch"]
    function: str = Field(max_length=200, description="Its `name` in the verdict.")


class HelpAnswer(BaseModel):
    """Once it is no longer `queued`, it has the part for its kind, or `notes` that say why not."""

    id: int
    kind: Literal["run", "examples", "watch", "where"]
    status: Literal["queued", "done"]
    where: dict[str, Any] | None
    recording: dict[str, Any] | None
    run: dict[str, Any] | None
    examples: list[Function]
    notes: list[Remark]


@router.post("/runs", response_model=HelpAnswer, status_code=201, responses=errors(409, 413, 429))
async def start_run(
    service: Shared, of: Assignment, new: NewRun, wait: Wait = 0, lang: Language = Language.EN
) -> Json:
    """Runs code that is not submitted. The reference is not asked, and no grade is stored."""

    def ask() -> int:
        typed = (
            None if new.call is None and new.stdin is None else (new.call or "", new.stdin or "")
        )
        with service.database.writing() as session:
            member = member_named(session, of.course_id, new.student)
            is_staff = member.role is not Role.STUDENT
            return asking.ask_to_run(
                session, of, member.person_id, is_staff, file_of(new.source), typed
            ).id

    id_ = await run_in_threadpool(ask)
    service.dispatcher.announce_soon()
    return await get_help(service, of, id_, wait, lang)


@router.post(
    "/submissions/{submission}/help",
    response_model=HelpAnswer,
    status_code=201,
    responses=errors(409, 429),
)
async def ask_about_submission(
    service: Shared,
    token: Token,
    of: Assignment,
    submission: _Id,
    new: NewQuestion,
    wait: Wait = 0,
    lang: Language = Language.EN,
    include_held: Held = False,
) -> Json:
    """In its student's name. With `include_held` it is in the staff's, and *where* has `mended`."""

    def ask() -> int:
        with service.database.writing() as session:
            if not (stored := session.get(models.Submission, submission)):
                raise NotFoundError("this assignment has no such submission")
            asker = token.person_id if include_held else stored.person_id
            about = submission, HelpKind(new.kind), new.function
            return asking.ask_about(session, of, asker, include_held, *about).id

    id_ = await run_in_threadpool(ask)
    service.dispatcher.announce_soon()
    return await get_help(service, of, id_, wait, lang, include_held)


@router.get("/help/{request}", response_model=HelpAnswer)
async def get_help(
    service: Shared,
    of: Assignment,
    request: _Id,
    wait: Wait = 0,
    lang: Language = Language.EN,
    include_held: Held = False,
) -> Json:
    def read() -> Json:
        with service.database.reading() as session:
            fresh = session.get_one(models.Assignment, of.id)  # it may have been held meanwhile
            asked = find_request(session, fresh, request, None, include_held)
        found = asking.result_of(asked, with_mended=include_held)
        facts = {"id": asked.id, "kind": asked.kind.value, "status": "done" if found else "queued"}
        return facts | help_json(found or Help(), lang)

    await until_answered(service.database, request, of.id, wait)
    return await run_in_threadpool(read)
