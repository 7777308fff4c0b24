"""Two buttons that change the exercise: leave doubtful cases out, and keep a comment as a hint."""

from fastapi import APIRouter, Response

from grader.errors import InputError
from grader.review import comments
from grader.review.amendments import ask_for_amendment
from grader.review.doubts import doubts
from grader.review.groups import groups
from grader.web.access import Instructor
from grader.web.pages import ASSIGNMENT
from grader.web.pages.class_review import class_in_view, class_overview, review
from grader.web.rendering import redirect, returning_to

router = APIRouter(prefix=ASSIGNMENT)


@router.post("/leave-out")
@returning_to(class_overview)
def leave_cases_out(visit: Instructor) -> Response:
    with visit.writing() as session:
        found = doubts(session, class_in_view(session, visit)[0])
        if not (
            doubt := next((each for each in found if each.key == visit.form.raw("doubt")), None)
        ):
            raise InputError("the class no longer agrees on that answer")
        name = doubt.example.name
        ask_for_amendment(session, visit.assignment, name, doubt.agreeing, None, visit.person_id)
    return redirect(visit, visit.url("regrades"))


@router.post("/keep-hint")
@returning_to(review)
def keep_hint(visit: Instructor) -> Response:
    comment_id = visit.form.id("comment_id")
    with visit.writing() as session:
        written = comments.group_comments(session, visit.assignment)
        pairs = (
            (group, each.comment)
            for group in groups(class_in_view(session, visit)[0])
            for each in written.get((group.function, group.key), ())
            if each.comment.id == comment_id
        )
        if not (found := next(pairs, None)):
            raise InputError("this comment, or its group, is no longer there")
        (group, comment), actor_id = found, visit.person_id
        members = [result for result, _ in group.members]
        ask_for_amendment(
            session, visit.assignment, group.function, members, comment.text, actor_id
        )
    notice = "It is being added to the exercise. The Regrade tab shows when that is done."
    return redirect(visit, visit.list_url("review", function=group.function), notice)
