"""An instructor's say in marking: the rubric, who marks, hidden names, and the release."""

from fastapi import APIRouter

from grader.errors import InputError
from grader.grades import audit
from grader.people import enrolments
from grader.review import marks, rubrics
from grader.store.locks import locked
from grader.store.models import Role
from grader.text import count
from grader.web.access import Instructor
from grader.web.pages import ASSIGNMENT
from grader.web.pages.marking import marking
from grader.web.rendering import returning_to

router = APIRouter(prefix=ASSIGNMENT + "/rubric")


@router.post("")
@returning_to(marking)
def save_criterion(visit: Instructor) -> str:
    """With `criterion`, it changes that one."""
    form = visit.form
    title, id_ = form.line("title", 100), form.id("criterion") if form.flag("criterion") else None
    if not (points := form.number("points", 0, rubrics.MAX_POINTS)):
        raise InputError("give the criterion more than 0 points")
    levels = rubrics.parse_levels(form.text("levels", 3000, required=False), points)
    with visit.writing() as session:
        rubrics.save_criterion(
            session, visit.assignment, id_, title, points, levels, visit.person_id
        )
    return f"{title} is saved."


@router.post("/delete")
@returning_to(marking)
def delete_criterion(visit: Instructor) -> str:
    criterion_id = visit.form.id("criterion")
    with visit.writing() as session:
        rubrics.delete_criterion(session, visit.assignment, criterion_id, visit.person_id)
    return "The criterion is deleted, with its marks."


@router.post("/names")
@returning_to(marking)
def hide_names(visit: Instructor) -> str:
    hidden = visit.form.flag("hide")
    what = "Names are hidden from markers" if hidden else "Names are shown to markers"
    with visit.writing() as session:
        locked(session, visit.assignment).hides_names = hidden
        audit.record(session, visit.assignment, visit.person_id, what)
    return f"{what}."


@router.post("/share")
@returning_to(marking)
def share_out(visit: Instructor) -> str:
    with visit.writing() as session:
        staff = (
            m for m in enrolments.members(session, visit.course.id) if m.role is not Role.STUDENT
        )
        markers = [each for each in staff if visit.form.flag(f"marker_{each.person_id}")]
        left = marks.share_out(session, visit.assignment, markers, visit.person_id)
    if not markers:
        return "Nobody is ticked, so the work is not shared out, and each marker has all of it."
    beyond = f" None of them may see {count(left, 'student')}." if left else ""
    return f"The work is shared out among {count(len(markers), 'marker')}.{beyond}"


@router.post("/release")
@returning_to(marking)
def release_marks(visit: Instructor) -> str:
    released = visit.form.flag("release")
    with visit.writing() as session:
        rubrics.release_marks(session, visit.assignment, released, visit.person_id)
    if released and visit.assignment.owner.held:
        return "Students will see the marks when you also release the results, under Settings."
    return "The marks are released." if released else "Students no longer see the marks."
