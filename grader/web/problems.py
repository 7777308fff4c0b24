"""What a request that fails is told: one shape of JSON under /api, and a page elsewhere."""

import errno
import json
import logging
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from grader.courses.submitting import RefusedError
from grader.errors import ExerciseError, InputError, NotFoundError, OutOfTurnError, ServiceError
from grader.feedback.catalogue import entries, word
from grader.language import Language
from grader.text import one_line
from grader.web.access import Visit
from grader.web.rendering import as_sentence, page, redirect

log = logging.getLogger(__name__)

_CODES = {
    401: "unauthorised",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    429: "too_many_requests",
    500: "server_error",
    503: "unavailable",
}
_MISFITS = ("empty", "starter", "one_file", "same_name", "zip_and_files")
_REFUSALS = {
    "too_fast": 429,
    "too_much_help": 429,
    "too_many_guesses": 429,
    "wrong_password": 403,
    "too_large": 413,
    "too_much_to_run": 413,
} | dict.fromkeys(_MISFITS, 422)
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "10"},
    503: {"Retry-After": "5"},
}


def status_of(refusal: RefusedError) -> int:
    return _REFUSALS.get(refusal.reason, HTTPStatus.CONFLICT)


def problem(request: Request, status: int, code: str = "", message: str = "") -> Response:
    code = code or _CODES.get(status, "invalid")
    if request.scope["path"].startswith("/api/"):
        if status == HTTPStatus.UNAUTHORIZED:
            message = "Send a valid API token, as in Authorization: Bearer TOKEN."
        error = {"code": code, "message": message or word(f"problem.{code}", Language.EN)}
        body = json.dumps({"error": error})
        return Response(body, status, _HEADERS.get(status), "application/json")
    visit = getattr(request.state, "visit", None) or Visit(request)
    if status == HTTPStatus.UNAUTHORIZED and request.method == "GET":
        return redirect(visit, "/sign-in")
    visit.error = message or word(f"problem.{code}", visit.language)
    typed = visit.form.raw("code") or visit.form.raw("comment")
    response = page(visit, "problem", translated=True, status=status, text=typed)
    response.status_code = status
    response.headers.update(_HEADERS.get(status, {}))
    return response


def _explain(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            code = error.detail if error.detail in entries()["problem"] else ""
            response = problem(request, error.status_code, code)
            response.headers.update(error.headers or {})
            return response
        case RequestValidationError():
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"]))
            return problem(request, 422, message=one_line(f"{place}: {first['msg']}", 300))
        case RefusedError():
            return problem(request, status_of(error), error.reason, str(error))
        case OutOfTurnError():
            return problem(request, 409, "out_of_turn", as_sentence(error))
        case InputError() | ExerciseError():
            status = 404 if isinstance(error, NotFoundError) else 422
            return problem(request, status, message=as_sentence(error))
        case ServiceError():
            log.warning("%s", error)
            return problem(request, 503)
    return problem(request, 500)


def _explain_full_disk(request: Request, error: Exception) -> Response:
    """A large upload passes through the folder for temporary files."""
    if not isinstance(error, OSError) or error.errno not in _NO_ROOM:
        raise error  # to be logged, as any bug is
    log.warning("a temporary file cannot be written: %s", error.strerror)
    return problem(request, 503)


def explain_errors(app: FastAPI) -> None:
    for kind in (
        HTTPException,
        RequestValidationError,
        InputError,
        ExerciseError,
        ServiceError,
        Exception,
    ):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(OSError, _explain_full_disk)
