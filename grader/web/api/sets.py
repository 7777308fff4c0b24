"""Sets. They have routes of their own, so that a client never meets what it cannot submit to."""

from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, Field

from grader.courses.assignments import assignment_in, assignments_of
from grader.errors import NotFoundError
from grader.exchange.result_json import total_json
from grader.feedback.as_json import Json
from grader.feedback.catalogue import points
from grader.grades.totals import grades_in
from grader.grades.visibility import HELD, is_held
from grader.people import enrolments
from grader.store.sets import parts_of
from grader.web.api.access import Shared, Token, new_router
from grader.web.api.routes import Cursor, Held, Limit

router = new_router(collection="sets")


class SetJson(BaseModel):
    name: str
    title: str
    max_score: int | float
    parts: list[str] = Field(description="Assignments, in order. They show the set's dates.")


class SetsJson(BaseModel):
    sets: list[SetJson]


class TotalJson(BaseModel):
    student: str
    name: str
    status: str
    score: int | float | None
    max_score: int | float
    parts: dict[str, int | float | None] = Field(description="Each one's score.")


class TotalsJson(BaseModel):
    results: list[TotalJson]
    next_cursor: str | None


@router.get("", response_model=SetsJson)
def list_sets(service: Shared, token: Token) -> Json:
    with service.database.reading() as session:
        assignments = assignments_of(session, token.course_id or 0)
        graded = grades_in(session, assignments, people=())
    listed = [
        {
            "name": whole.slug,
            "title": whole.title,
            "max_score": points(graded[whole.id].full_marks),
            "parts": [each.slug for each in assignments if each.parent_id == whole.id],
        }
        for whole in assignments
        if whole.is_set
    ]
    return {"sets": listed}


@router.get("/{assignment}/results", response_model=TotalsJson)
def list_totals(
    service: Shared,
    token: Token,
    assignment: str,
    cursor: Cursor = "0",
    limit: Limit = 100,
    student: Annotated[str | None, Query(min_length=1, description="Only this student.")] = None,
    include_held: Held = False,
) -> Json:
    """One for each student on the roster, in the order in which they joined."""
    with service.database.reading() as session:
        whole = assignment_in(session, token.course_id or 0, assignment)
        if not whole or not whole.is_set:
            raise NotFoundError("this course has no such set")
        members = enrolments.page_or_one(session, whole.course_id, student, int(cursor), limit + 1)
        parts = parts_of(session, whole)
        graded = grades_in(session, [whole, *parts], [each.person_id for each in members])
    results = [total_json(member, whole, parts, graded, include_held) for member in members[:limit]]
    if is_held(whole, include_held):
        hidden = {"status": HELD, "score": None, "parts": dict.fromkeys(p.slug for p in parts)}
        results = [each | hidden for each in results]
    next_cursor = str(members[limit - 1].id) if members[limit:] else None
    return {"results": results, "next_cursor": next_cursor}
