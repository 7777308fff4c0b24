"""Extensions, overrides and comments. The audit trail names whoever made the token."""

from datetime import datetime
from typing import Annotated

from fastapi import Path
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses import adjusting
from grader.errors import InputError, NotFoundError
from grader.feedback.as_json import Json
from grader.grades.visibility import is_held
from grader.people import enrolments
from grader.review import comments
from grader.store import models
from grader.text import clean
from grader.web.api.access import (
    Assignment,
    AssignmentOrSet,
    Shared,
    Token,
    member_named,
    new_router,
)
from grader.web.api.routes import Held
from grader.web.api.shapes import StudentName, Words
from grader.web.comment_targets import comment_target
from grader.web.forms import MAX_ID

router = new_router("/{assignment}")
_Id = Annotated[int, Path(ge=1, le=MAX_ID)]


class GivenExtension(BaseModel):
    model_config = ConfigDict(extra="forbid")

    student: StudentName
    days: int = Field(0, ge=0, le=365)
    minutes: int = Field(0, ge=0, le=70_000)
    attempts: int = Field(0, ge=0, le=1000)


class GivenExtensions(BaseModel):
    extensions: list[GivenExtension]


class GivenOverride(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    student: StudentName
    score: float | None = Field(description="Null lifts it.")
    reason: Words = Field("", description="The student sees this.")


class NewComment(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(max_length=comments.MAX_CHARS)
    line: int | None = Field(None, ge=1, le=MAX_ID)
    file: Words = Field("", description="Of a project.")


class ListedComment(BaseModel):
    id: int
    author: str | None
    text: str
    line: int | None
    file: str | None
    function: str | None = Field(description="If it was sent to all who fail in this way.")
    created_at: datetime


class ListedComments(BaseModel):
    comments: list[ListedComment]


@router.get("/extensions", response_model=GivenExtensions)
def list_extensions(service: Shared, of: AssignmentOrSet) -> Json:
    with service.database.reading() as session:
        query = select(models.Extension).filter_by(assignment_id=of.owner.id)
        given = {each.person_id: each for each in session.scalars(query)}
        members = enrolments.students(session, of.course_id, given)
    pairs = ((member.student, given[member.person_id]) for member in members)
    listed = [
        {"student": student, "days": own.days, "minutes": own.minutes, "attempts": own.attempts}
        for student, own in pairs
    ]
    return {"extensions": listed}


@router.put("/extensions", status_code=204)
def give_extension(service: Shared, token: Token, of: AssignmentOrSet, new: GivenExtension) -> None:
    """It replaces the student's, so all zeros take it back. A part's holds for its whole set."""
    with service.database.writing() as session:
        person_id = member_named(session, of.course_id, new.student).person_id
        adjusting.extend(
            session, of, person_id, new.days, new.minutes, new.attempts, token.person_id
        )


@router.put("/overrides", status_code=204)
def override_score(service: Shared, token: Token, of: Assignment, new: GivenOverride) -> None:
    if new.score is not None and not new.reason:
        raise InputError("give a reason")
    with service.database.writing() as session:
        person_id = member_named(session, of.course_id, new.student).person_id
        adjusting.override(session, of, person_id, new.score, new.reason, token.person_id)


def _comments(
    session: Session, of: models.Assignment, submission_id: int, for_staff: bool = True
) -> list[comments.Signed]:
    stored = session.get(models.Submission, submission_id)
    if not stored or stored.assignment_id != of.id:
        raise NotFoundError("this assignment has no such submission")
    return comments.comments_on(session, of, [submission_id], for_staff).get(submission_id, [])


@router.get("/submissions/{submission}/comments", response_model=ListedComments)
def list_comments(
    service: Shared, of: Assignment, submission: _Id, include_held: Held = False
) -> Json:
    with service.database.reading() as session:
        found = _comments(session, of, submission, include_held)
    shown = [] if is_held(of, include_held) else found
    return {"comments": [vars(comment) | {"author": author} for comment, author in shown]}


@router.post("/submissions/{submission}/comments", response_model=ListedComment, status_code=201)
def add_comment(
    service: Shared, token: Token, of: Assignment, submission: _Id, new: NewComment
) -> Json:
    """Sending the same one twice makes one."""
    with service.database.writing() as session:
        _comments(session, of, submission)
        if not (text := clean(new.text).strip()):
            raise InputError("a comment needs text")
        target = comment_target(session, of, submission, new.file, new.line)
        made = comments.write_comment(session, of, token.person_id, text, target)
        session.flush()
        author = next(name for each, name in _comments(session, of, submission) if each is made)
    return vars(made) | {"author": author}


@router.delete("/submissions/{submission}/comments/{comment}", status_code=204)
def delete_comment(service: Shared, of: Assignment, submission: _Id, comment: _Id) -> None:
    with service.database.writing() as session:
        own = (each.comment for each in _comments(session, of, submission))
        if not any(each.id == comment and each.submission_id for each in own):
            raise NotFoundError("this submission has no such comment of its own")
        comments.delete_comment(session, of, comment)
