"""One student's attempts, for staff: compare, comment, override and extend."""

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy.orm import Session

from grader.courses import adjusting, unsent
from grader.courses.submitting import content_of
from grader.errors import InputError
from grader.grades import audit
from grader.grades.standings import full_marks_of, standing_of
from grader.people import enrolments
from grader.review import comments
from grader.store.database import now
from grader.store.locks import locked
from grader.store.models import Enrolment
from grader.store.sets import parts_of
from grader.store.versions import listed_files
from grader.web import listings
from grader.web.access import Extender, Staff, Visit
from grader.web.comment_targets import comment_target
from grader.web.forms import MAX_ID, parse_id
from grader.web.pages import ASSIGNMENT
from grader.web.pages.work import attempt_values, find_attempt, review_values
from grader.web.rendering import page, redirect, returning_to

router = APIRouter(prefix=ASSIGNMENT + "/students/{person}")

_TRAIL = 200


def _subject(session: Session, visit: Visit) -> Enrolment:
    if not (member := enrolments.member(session, visit.course.id, visit.path_id("person"))):
        raise HTTPException(404)
    return member


@router.get("")
def student(visit: Staff) -> Response:
    assignment = visit.assignment
    with visit.reading() as session:
        member = _subject(session, visit)
        if assignment.is_set:
            if not (parts := parts_of(session, assignment)):
                raise HTTPException(404)
            return redirect(visit, visit.url("student", assignment=parts[0].slug))
        standing = standing_of(session, assignment, member.person_id)
        wanted = parse_id(visit.query("attempt") or visit.form.raw("attempt"))
        shown = find_attempt(standing, wanted) if wanted else standing.counted
        listed = listed_files(session, assignment.round_id)
        values = attempt_values(session, visit, standing, shown, listed=listed)
        values |= review_values(session, visit, member.person_id, standing)
        earlier = standing.attempts[: standing.attempts.index(shown)] if shown else []
        base = earlier[-1] if earlier else None
        if other := parse_id(visit.query("against")):
            base = find_attempt(standing, other)
        old = listings.source_of(content_of(session, base.submission_id), listed) if base else None
        trail = audit.trail(
            session, 0, _TRAIL, assignment_id=assignment.id, person_id=member.person_id
        )
        return page(
            visit,
            "student",
            member=member,
            against=base and base.submission_id,
            diff=listings.compare_sources(old, values["source"]) if base else None,
            extension=adjusting.extension_of(session, assignment, member.person_id),
            unsent=unsent.unsent_of(session, assignment, member.person_id),
            is_sitting=standing.terms.is_being_sat(now(session)),
            trail=trail,
            **values,
        )


def _back_to_attempt(visit: Visit, notice: str) -> Response:
    return redirect(
        visit, f"{visit.url('student')}?attempt={visit.form.id('attempt')}#code", notice
    )


@router.post("/comments")
@returning_to(student)
def comment_on_attempt(visit: Staff) -> Response:
    text = visit.form.text("comment", comments.MAX_CHARS)
    with visit.writing() as session:
        standing = standing_of(session, visit.assignment, _subject(session, visit).person_id)
        submission_id = find_attempt(standing, visit.form.id("attempt")).submission_id
        file, line = visit.form.raw("file"), visit.form.whole("line", 0, MAX_ID)
        target = comment_target(session, visit.assignment, submission_id, file, line)
        comments.write_comment(session, visit.assignment, visit.person_id, text, target)
    return _back_to_attempt(visit, "The comment is added.")


@router.post("/comments/delete")
@returning_to(student)
def delete_comment(visit: Staff) -> Response:
    with visit.writing() as session:
        _subject(session, visit)
        comments.delete_comment(
            session,
            visit.assignment,
            visit.form.id("comment_id"),
            visit.person_id,
            visit.role,
            visit.form.raw("written_at"),
        )
    return _back_to_attempt(visit, "The comment is deleted.")


@router.post("/override")
@returning_to(student)
def override(visit: Staff) -> str:
    form, score, reason = visit.form, None, ""
    with visit.writing() as session:
        if not form.flag("lift"):
            full_marks = full_marks_of(session, locked(session, visit.assignment))
            if form.raw("full_marks") not in ("", str(full_marks)):
                raise InputError(
                    f"full marks have changed to {full_marks:g}: check the score again"
                )
            if (score := form.number("score", 0, full_marks)) is None:
                raise InputError("fill in the score")
            reason = form.line("reason", 1000)
        person_id = _subject(session, visit).person_id
        adjusting.override(session, visit.assignment, person_id, score, reason, visit.person_id)
    return "The override is lifted." if score is None else "The score is overridden."


@router.post("/extension")
@returning_to(student)
def extend(visit: Extender) -> str:
    limits = {"days": 365, "hours": 1000, "minutes": 10_000, "attempts": 1000}
    days, hours, minutes, attempts = (
        visit.form.whole(f"extra_{name}", 0, limit) or 0 for name, limit in limits.items()
    )
    with visit.writing() as session:
        person_id, minutes = _subject(session, visit).person_id, 60 * hours + minutes
        adjusting.extend(
            session, visit.assignment, person_id, days, minutes, attempts, visit.person_id
        )
    return "The extension is saved."


@router.post("/unsent")
@returning_to(student)
def submit_unsent(visit: Staff) -> str:
    with visit.writing() as session:
        person_id = _subject(session, visit).person_id
        receipt = unsent.submit_unsent(session, visit.assignment, person_id, visit.person_id)
    visit.service.received(receipt)
    return "Their unsent text is now an attempt."
