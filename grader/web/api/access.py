"""Who may call the API: the holder of a token for the course in the path."""

from typing import Annotated, NamedTuple

from fastapi import APIRouter, Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from sqlalchemy.orm import Session

from grader.courses.assignments import assignment_in, find_course
from grader.errors import NotFoundError
from grader.people import credentials, enrolments
from grader.store import models
from grader.web.api.shapes import errors
from grader.web.service import Service, service_of

PREFIX = "/api/v1"


async def _service(request: Request) -> Service:  # async, to spare it a trip to a thread
    return service_of(request)


_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
Shared = Annotated[Service, Depends(_service)]


class _Access(NamedTuple):
    token: models.Credential
    assignment: models.Assignment | None


def _access(request: Request, service: Shared, course: str, bearer: _Bearer) -> _Access:
    """Both in one trip to a thread and to the database."""
    with service.database.reading() as session:
        if not (token := bearer and credentials.find_token(session, bearer.credentials)):
            raise HTTPException(401)
        if not (found := find_course(session, course)) or found.id != token.course_id:
            raise NotFoundError("this token has no such course")
        slug = request.path_params.get("assignment")
        return _Access(token, assignment_in(session, found.id, slug) if slug else None)


_Granted = Annotated[_Access, Depends(_access)]


async def _token(access: _Granted) -> models.Credential:
    return access.token


async def _assignment_or_set(access: _Granted, assignment: str) -> models.Assignment:
    """The second parameter puts it in the API's description."""
    if not access.assignment:
        raise NotFoundError("this course has no such assignment")
    return access.assignment


AssignmentOrSet = Annotated[models.Assignment, Depends(_assignment_or_set)]


async def _assignment(found: AssignmentOrSet) -> models.Assignment:
    if found.is_set:
        raise NotFoundError("this is a set: name one of its parts, which /sets lists")
    return found


Token = Annotated[models.Credential, Depends(_token)]
Assignment = Annotated[models.Assignment, Depends(_assignment)]


def course_of(session: Session, token: models.Credential) -> models.Course:
    return session.get_one(models.Course, token.course_id)


def member_named(session: Session, course_id: int, student: str) -> models.Enrolment:
    if not (member := enrolments.find_member(session, course_id, student)):
        raise NotFoundError("this course has no such student")
    return member


def new_router(path: str = "", collection: str = "assignments") -> APIRouter:
    return APIRouter(
        prefix=f"{PREFIX}/courses/{{course}}/{collection}{path}",
        dependencies=[Depends(_access)],
        responses=errors(400, 401, 404, 422, 503),
        generate_unique_id_function=lambda route: route.name,
    )
