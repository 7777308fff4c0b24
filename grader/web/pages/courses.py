"""The list of courses, and a course's own pages."""

from collections import Counter

from fastapi import APIRouter, Response

from grader.courses.assignments import assignments_of, parse_slug, submitters
from grader.courses.copying import copy_course
from grader.courses.settings import configure_course
from grader.errors import InputError
from grader.exchange.downloads import course_grades
from grader.exchange.sheets import write_csv
from grader.grades import audit
from grader.grades.terms import Terms
from grader.lti import joining
from grader.people import credentials
from grader.people.administrators import all_courses, memberships
from grader.people.enrolments import count_students
from grader.review.second_looks import count_open
from grader.store.database import now
from grader.store.models import Role
from grader.web import paging
from grader.web.access import Instructor, Member, SignedInPerson, Staff
from grader.web.forms import time_zones
from grader.web.new_secrets import NewSecret, page_with_secret, redirect_with_secret
from grader.web.pages import COURSE
from grader.web.pages.next_step import due_next
from grader.web.pages.student_course import student_course
from grader.web.rendering import download, download_name, page, redirect, returning_to

router = APIRouter()


@router.get("/")
def home(visit: SignedInPerson) -> Response:
    with visit.reading() as session:
        if visit.who.is_admin:
            courses = [(course, Role.INSTRUCTOR) for course in all_courses(session)]
        else:
            own = memberships(session, visit.person_id)
            courses = [(course, member.role) for member, course in own if visit.who.reaches(member)]
    if len(courses) == 1 and not visit.who.is_admin:
        return redirect(visit, visit.url("course", course=courses[0][0].slug))
    return page(visit, "home", not visit.who.is_admin, courses=courses, zones=time_zones())


@router.get(COURSE)
def course(visit: Member) -> Response:
    if not visit.is_staff:
        return student_course(visit)
    with visit.reading() as session:
        assignments = assignments_of(session, visit.course.id)
        listed = [(each, Terms.of(each)) for each in assignments if not each.parent_id]
        moment = now(session)
        return page(
            visit,
            "course_staff",
            assignments=listed,
            due_next=due_next(listed, moment),
            parts=Counter(each.parent_id for each in assignments),
            submitters=submitters(session, visit.course.id, visit.people),
            size=count_students(session, visit.course.id, visit.people),
            questions=count_open(session, visit.course.id, visit.people),
            now=moment,
        )


@router.get(COURSE + "/grades.csv")
def course_csv(visit: Staff) -> Response:
    with visit.reading() as session:
        table = course_grades(session, visit.course, visit.people)
    return download(write_csv(table), download_name(visit, "grades.csv"), "text/csv")


@router.get(COURSE + "/history")
def course_history(visit: Staff) -> Response:
    start = paging.start_of(visit)
    with visit.reading() as session:
        lines = audit.trail(
            session, start, paging.SIZE + 1, course_id=visit.course.id, only=visit.people
        )
    return page(visit, "history", lines=paging.page_of(visit, lines, whole=False))


@router.get(COURSE + "/settings")
def course_settings(visit: Instructor) -> Response:
    with visit.reading() as session:
        tokens = credentials.tokens(session, visit.course.id)
        is_linked = bool(joining.context_of(session, visit.course.id))
        can_join = joining.can_join_another(session, visit.course.id)
    values = {"tokens": tokens, "is_linked": is_linked, "can_join": can_join}
    return page_with_secret(visit, "course_settings", zones=time_zones(), **values)


@router.post(COURSE + "/settings")
@returning_to(course_settings)
def save_course(visit: Instructor) -> str:
    title, zone = visit.form.line("title"), visit.form.zone("time_zone")
    with visit.writing() as session:
        configure_course(session, visit.course, title, zone, visit.person_id)
    return "Saved."


@router.post(COURSE + "/copy")
@returning_to(course_settings)
def copy_for_next_term(visit: Instructor) -> Response:
    """Only administrators make courses."""
    if not visit.who.is_admin:
        raise InputError("ask an administrator to copy this course")
    slug, title = parse_slug(visit.form.line("new_short_name")), visit.form.line("new_title")
    weeks = visit.form.whole("weeks_later", 0, 520) or 0
    with visit.writing() as session:
        copy_course(session, visit.course, slug, title, weeks, visit.person_id)
    notice = (
        "This is the copy. Check its dates against the new term's holidays, and add its people."
    )
    return redirect(visit, visit.url("course", course=slug), notice)


@router.post(COURSE + "/tokens")
@returning_to(course_settings)
def create_token(visit: Instructor) -> Response:
    label = visit.form.line("purpose", 100)
    with visit.writing() as session:
        secret = credentials.issue_token(session, visit.person_id, visit.course.id, label)
        audit.record(session, visit.course, visit.person_id, f"API token created: {label}")
    shown = NewSecret("The new token", secret)
    return redirect_with_secret(visit, visit.url("course_settings"), shown)


@router.post(COURSE + "/tokens/revoke")
@returning_to(course_settings)
def revoke_token(visit: Instructor) -> str:
    token_id, created_at = visit.form.id("token"), visit.form.raw("created_at")
    with visit.writing() as session:
        # SQLite gives a revoked token's id to the next one, which an old tab must not revoke.
        for token in credentials.tokens(session, visit.course.id):
            if token.id == token_id and created_at not in ("", token.created_at.isoformat()):
                raise InputError("this token has been revoked already")
        if label := credentials.revoke_token(session, visit.course.id, token_id):
            audit.record(session, visit.course, visit.person_id, f"API token revoked: {label}")
    return "The token is revoked."
