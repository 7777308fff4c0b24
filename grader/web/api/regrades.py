"""Uploading an exercise, regrading under it, and retrying grader errors."""

from base64 import b64decode
from typing import Annotated

from fastapi import Depends, Path, Request
from sqlalchemy.orm import Session

from grader.checking import findings
from grader.courses import adjusting, uploads
from grader.courses.queueing import failed_in
from grader.errors import InputError
from grader.exchange.regrade_json import preview_json
from grader.exercises.packing import pack, unpack
from grader.feedback.as_json import Json
from grader.language import Language
from grader.regrading import lifecycle
from grader.regrading.preview import preview
from grader.store import models
from grader.web.api import shapes
from grader.web.api.access import Assignment, Shared, Token, new_router
from grader.web.forms import MAX_ID


async def _no_query(request: Request) -> None:
    """If `?never_lower=true` were ignored, grades would go down."""
    if request.method == "POST" and request.query_params:
        raise InputError("this takes no query parameters: send its options as JSON, in the body")


router = new_router("/{assignment}")
router.dependencies.append(Depends(_no_query))
Id = Annotated[int, Path(ge=1, le=MAX_ID)]
_CONFLICT = shapes.errors(409)


def _check(check: models.Check) -> Json:
    found = findings.from_data(check.findings)
    passed = check.state is models.JobState.DONE and all(each.outcome != "failed" for each in found)
    status = "queued" if check.state is models.JobState.OPEN else "passed" if passed else "failed"
    return {
        "id": check.id,
        "status": status,
        "error": check.error,
        "is_built": check.exercise_hash is not None,
        "accepted": check.accepted_at is not None,
        "findings": list(map(vars, found)),
    }


@router.post(
    "/checks", response_model=shapes.CheckJson, status_code=202, responses=shapes.errors(413)
)
def upload_exercise(service: Shared, token: Token, to: Assignment, new: shapes.NewCheck) -> Json:
    """A worker checks it. If it passes and no student has submitted, it replaces the exercise."""
    archive = pack(*unpack(b64decode(new.zip_base64)))
    with service.database.writing() as session:
        return _check(uploads.upload(session, to, archive, token.person_id))


@router.get("/checks/{check}", response_model=shapes.CheckJson)
def get_check(service: Shared, of: Assignment, check: Id) -> Json:
    with service.database.reading() as session:
        return _check(uploads.find_check(session, of, check))


@router.post("/checks/{check}/accept", response_model=shapes.CheckJson)
def accept_check(service: Shared, token: Token, of: Assignment, check: Id) -> Json:
    """Lets a version be used with its problems. One whose reference fails is refused."""
    with service.database.writing() as session:
        uploads.accept(session, of, check, token.person_id)
    service.dispatcher.announce_soon()
    return get_check(service, of, check)


def _preview(session: Session, regrade: models.Regrade) -> Json:
    return preview_json(preview(session, regrade), Language.EN)


@router.post("/regrades", response_model=shapes.RegradeJson, status_code=202, responses=_CONFLICT)
def start_regrade(
    service: Shared, token: Token, of: Assignment, new: shapes.NewRegrade | None = None
) -> Json:
    """This changes no grade. Starting the same one twice gives the first."""
    with service.database.writing() as session:
        version = uploads.version_of(session, of, new.check) if new and new.check else None
        started = lifecycle.start(session, of, version, token.person_id, with_jobs=False)
    lifecycle.open_jobs(service.database, started)
    service.dispatcher.announce_soon()
    return get_regrade(service, of, started.id)


@router.get("/regrades", response_model=shapes.Regrades)
def list_regrades(service: Shared, of: Assignment) -> Json:
    with service.database.reading() as session:
        return {"regrades": [vars(regrade) for regrade, _ in lifecycle.regrades_of(session, of)]}


@router.get("/regrades/{regrade}", response_model=shapes.RegradeJson)
def get_regrade(service: Shared, of: Assignment, regrade: Id) -> Json:
    with service.database.reading() as session:
        return _preview(session, lifecycle.find(session, regrade, of))


@router.post("/regrades/{regrade}/apply", response_model=shapes.RegradeJson, responses=_CONFLICT)
def apply_regrade(
    service: Shared, token: Token, of: Assignment, regrade: Id, how: shapes.Applying | None = None
) -> Json:
    """Its state is `applying` for as long as files remain to be judged."""
    lifecycle.prepare(service.database, regrade, of)
    with service.database.writing() as session:
        found = lifecycle.find(session, regrade, of)
        lifecycle.apply(session, found, bool(how and how.never_lower), token.person_id)
    return get_regrade(service, of, regrade)


@router.post("/regrades/{regrade}/undo", response_model=shapes.RegradeJson, responses=_CONFLICT)
def undo_regrade(service: Shared, token: Token, of: Assignment, regrade: Id) -> Json:
    lifecycle.prepare(service.database, regrade, of)
    with service.database.writing() as session:
        lifecycle.undo(session, lifecycle.find(session, regrade, of), token.person_id)
    service.dispatcher.announce_soon()
    return get_regrade(service, of, regrade)


@router.post("/regrades/{regrade}/cancel", response_model=shapes.RegradeJson, responses=_CONFLICT)
def cancel_regrade(service: Shared, token: Token, of: Assignment, regrade: Id) -> Json:
    with service.database.writing() as session:
        lifecycle.cancel(session, lifecycle.find(session, regrade, of), token.person_id)
    return get_regrade(service, of, regrade)


@router.get("/errors", response_model=shapes.GraderErrors)
def list_grader_errors(service: Shared, of: Assignment) -> Json:
    with service.database.reading() as session:
        return {"errors": [each.as_json() for each in failed_in(session, of, of.round_id)]}


@router.post("/errors/retry", response_model=shapes.Retried)
def retry_grader_errors(service: Shared, token: Token, of: Assignment) -> Json:
    with service.database.writing() as session:
        number = adjusting.retry(session, of, token.person_id)
    service.dispatcher.announce_soon()
    return {"retried": number}
