"""Creating and deleting an assignment, its exercise with its check, and its settings."""

from zoneinfo import ZoneInfo

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from grader.checking import findings
from grader.checking.built_ins import is_built_in
from grader.courses import deletion, drafts, exams, proofs, unsent, uploads
from grader.courses.assignments import (
    assignment_in,
    assignments_of,
    has_grades,
    parse_slug,
    slug_from,
)
from grader.courses.section_dates import dates_by_section
from grader.courses.sets import create_assignment_in
from grader.courses.settings import (
    MAX_MINUTES,
    MAX_PASSWORD_CHARS,
    AssignmentSettings,
    configure,
    fingerprint,
)
from grader.errors import InputError
from grader.exercises.exercise import Exercise, built_in, load_exercise
from grader.exercises.packing import pack, pack_folder, unpack
from grader.grades.standings import read_ahead
from grader.store.models import Assignment, HelpLevel, Policy
from grader.store.sets import parts_of
from grader.store.versions import exercise_of
from grader.text import count, one_line
from grader.web.access import Instructor, Staff, Visit
from grader.web.pages import ASSIGNMENT, COURSE
from grader.web.rendering import download, page, redirect, returning_to

router = APIRouter()


def catalogue() -> dict[str, str]:
    return {name: load_exercise(folder).title() for name, folder in built_in().items()}


def chosen_exercise(visit: Visit) -> tuple[Exercise, bytes]:
    """Only read here. Its code runs on a worker."""
    if "zip" in visit.form.files:
        exercise, samples = unpack(visit.form.file("zip"))
        return exercise, pack(exercise, samples)
    if folder := built_in().get(visit.form.raw("built_in")):
        return load_exercise(folder), pack_folder(folder)
    raise InputError("choose a built-in exercise, or a zip with your own")


@router.get(COURSE + "/new")
def new_assignment(visit: Instructor) -> Response:
    with visit.reading() as session:
        sets = [each for each in assignments_of(session, visit.course.id) if each.is_set]
    return page(visit, "new_assignment", catalogue=catalogue(), sets=sets)


@router.post(COURSE + "/new")
@returning_to(new_assignment)
def create_assignment(visit: Instructor) -> Response:
    exercise, archive = chosen_exercise(visit)
    title = visit.form.line("title", required=False) or one_line(exercise.title(), 200)
    slug = parse_slug(visit.form.line("short_name", required=False) or slug_from(title))
    with visit.writing() as session:
        set_name = visit.form.line("set", required=False)
        assignment = create_assignment_in(session, visit.course, set_name, slug, title)
        uploads.upload(session, assignment, archive, visit.person_id)
    return redirect(visit, visit.url("exercise", assignment=assignment.slug))


@router.get(ASSIGNMENT + "/exercise")
def exercise(visit: Staff) -> Response:
    assignment = visit.assignment
    with visit.reading() as session:
        check = uploads.latest_check(session, assignment)
        current = exercise_of(session, assignment.round_id)
        current_check = proofs.check_of(session, assignment, current.version) if current else None
        draft = drafts.draft_of(session, assignment)
        return page(
            visit,
            "exercise",
            exercise=current,
            is_built_in=bool(current and is_built_in(current.version)),
            current_outcome=proofs.outcome_of(current_check) if current_check else None,
            has_draft=bool(draft),
            is_drafts_check=bool(
                draft and check and check.id == draft.check_id and not check.adopts
            ),
            check=check,
            outcome=proofs.outcome_of(check) if check else None,
            findings=findings.from_data(check.findings) if check else [],
            has_grades=has_grades(session, assignment),
            catalogue=catalogue(),
        )


@router.post(ASSIGNMENT + "/exercise/accept")
@returning_to(exercise)
def accept_problems(visit: Instructor) -> str:
    with visit.writing() as session:
        uploads.accept(session, visit.assignment, visit.form.id("check"), visit.person_id)
    visit.service.dispatcher.announce_soon()
    return ""


@router.post(ASSIGNMENT + "/exercise")
@returning_to(exercise)
def replace_exercise(visit: Instructor) -> str:
    _, archive = chosen_exercise(visit)
    with visit.writing() as session:
        uploads.upload(session, visit.assignment, archive, visit.person_id)
    return ""


@router.get(ASSIGNMENT + "/exercise.zip")
def exercise_zip(visit: Instructor) -> Response:
    with visit.reading() as session:
        if not (current := exercise_of(session, visit.assignment.round_id)):
            raise InputError("this assignment has no exercise yet")
    return download(pack(current, {}), f"{visit.assignment.slug}.zip", "application/zip")


def _before_releasing(session: Session, exam: Assignment) -> str:
    if not exam.minutes:
        return ""
    said = []
    if sitting := exams.yet_to_finish(session, exam):
        said.append(
            f"{count(sitting, 'student')} can still sit this exam. Once the results are released, "
            "whoever has finished sees its questions and their feedback."
        )
    if saved := unsent.saved_at(session, parts_of(session, exam) or [exam]):
        number = len({person_id for _, person_id in saved})
        said.append(f"Room shows unsent text of {count(number, 'student')}.")
    return " ".join(said)


@router.get(ASSIGNMENT + "/settings")
def settings(visit: Instructor) -> Response:
    assignment = visit.assignment
    with visit.reading() as session:
        belongings = deletion.belongings_of(session, assignment)
        dates = {section.id: own for section, own in dates_by_section(session, assignment).items()}
        warning = _before_releasing(session, assignment) if assignment.held else ""
    seen = fingerprint(assignment)
    return page(
        visit, "settings", seen=seen, belongings=belongings, section_dates=dates, warning=warning
    )


@router.post(ASSIGNMENT + "/settings")
@returning_to(settings)
def save_settings(visit: Instructor) -> str:
    form, zone = visit.form, ZoneInfo(visit.course.time_zone)
    new = AssignmentSettings(
        title=form.line("title"),
        published=form.flag("published"),
        held=form.flag("held"),
        opens_at=form.moment("opening_time", zone),
        due_at=form.moment("due_time", zone),
        closes_at=form.moment("closing_time", zone),
        late_penalty=form.number("late_penalty", 0, 100) or 0,
        attempt_limit=form.whole("attempt_limit", 1, 1000),
        policy=Policy.LATEST if form.raw("policy") == "latest" else Policy.BEST,
        help_level=next(
            (each for each in HelpLevel if each == form.raw("help_level")), HelpLevel.EVERYTHING
        ),
        weight=form.number("weight", 0, 10_000),
        minutes=form.whole("time_limit", 1, MAX_MINUTES),
        password=form.line("room_password", MAX_PASSWORD_CHARS, required=False) or None,
        open_book=form.flag("open_book"),
    )
    read_ahead(visit.service.database, visit.assignment)
    with visit.writing() as session:
        configure(session, visit.assignment, new, visit.person_id, form.raw("seen"))
        is_released = visit.assignment.held and not new.held
        if is_released and (warning := _before_releasing(session, visit.assignment)):
            return f"Saved, and the results are released. {warning}"
    is_seen = visit.assignment.is_published if visit.assignment.parent_id else new.published
    return "Saved." if is_seen else "Saved. Students cannot see it until it is published."


@router.post(ASSIGNMENT + "/delete")
@returning_to(settings)
def delete_assignment(visit: Instructor) -> Response:
    slug = visit.assignment.slug
    with visit.reading() as session:
        typed = visit.form.line("confirmation", required=False)
        named = assignment_in(session, visit.course.id, typed)
    if not named or named.slug != slug:
        raise InputError(f"nothing was deleted: to confirm, type its short name, {slug}")
    return delete_and_leave(visit)


def delete_and_leave(visit: Visit) -> Response:
    deletion.delete_assignment(visit.service.database, visit.assignment, visit.person_id)
    back = visit.url("course")
    if visit.assignment.parent_id:
        back = visit.url("class_overview", assignment=visit.assignment.owner.slug)
    return redirect(visit, back, f"{visit.assignment.title} is deleted.")
