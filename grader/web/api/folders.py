"""What `grader push` and `grader pull` call, when they are given a server."""

import io
from base64 import b64decode, b64encode

from pydantic import BaseModel, ConfigDict, Field

from grader.archives import write_zip
from grader.courses import staging
from grader.courses.assignments import parse_slug
from grader.errors import InputError
from grader.exchange import pulling, pushing
from grader.exchange.course_file import MAX_COURSE_FILE_BYTES, parse_plan
from grader.exchange.pushing import ExerciseOutline
from grader.feedback.as_json import Json
from grader.store.models import Course
from grader.web.api.access import Shared, Token, course_of, new_router
from grader.web.api.shapes import Base64, errors

router = new_router(collection="folder")


class StagedExercise(BaseModel):
    model_config = ConfigDict(extra="forbid")

    assignment: str
    name: str = Field("", description="In its set. Empty if the assignment is one exercise.")
    zip_base64: Base64


class StagedCheck(BaseModel):
    assignment: str
    check: int | None = Field(description="To wait for. Null if it needs none.")


class NewPush(BaseModel):
    model_config = ConfigDict(extra="forbid")

    course_toml: str = Field(max_length=MAX_COURSE_FILE_BYTES)
    exercises: dict[str, dict[str, ExerciseOutline]] = Field(
        description="By assignment, and by name."
    )
    dry_run: bool = False
    accept_problems: bool = False


class PushOutcome(BaseModel):
    changes: list[str]
    left: list[str] = Field(description="What still differs, and is for a person to decide.")
    unlisted: list[str]


class PulledFolder(BaseModel):
    zip_base64: str
    remarks: list[str]


@router.post("/exercises", response_model=StagedCheck, responses=errors(413))
def stage_exercise(service: Shared, token: Token, new: StagedExercise) -> Json:
    """A worker checks it. It comes into use only when the folder is pushed."""
    slug, name = parse_slug(new.assignment), new.name and parse_slug(new.name)
    with service.database.writing() as session:
        course, archive = course_of(session, token), b64decode(new.zip_base64)
        check = staging.stage(session, course, slug, name, archive, token.person_id)
    service.dispatcher.announce_soon()
    return {"assignment": f"{slug}.{name}" if name else slug, "check": check and check.id}


@router.put("", response_model=PushOutcome, responses=errors(409, 413))
def push_folder(service: Shared, token: Token, new: NewPush) -> Json:
    """All or nothing. Unless it is a dry run, each exercise must have been sent and checked."""
    plan = parse_plan(new.course_toml)
    with service.database.reading() as session:
        course: Course = course_of(session, token)
    if plan.course != course.slug:
        raise InputError(f"this token is for {course.slug}, and the folder is {plan.course}")
    for slug, planned in plan.assignments.items():
        names = list(new.exercises.get(slug, ()))
        if len(names) != max(1, len(planned.exercises)) or list(map(parse_slug, names)) != names:
            raise InputError(f"`exercises` must name each exercise of {slug}, in order")
    report = pushing.push_staged(
        service.database, plan, new.exercises, new.accept_problems, new.dry_run, token.person_id
    )
    service.dispatcher.announce_soon()
    return vars(report)


@router.get("", response_model=PulledFolder)
def pull_folder(service: Shared, token: Token) -> Json:
    with service.database.reading() as session:
        files, remarks = pulling.pull(session, course_of(session, token))
    write_zip(files.items(), packed := io.BytesIO())
    return {"zip_base64": b64encode(packed.getvalue()).decode(), "remarks": remarks}
