"""A course's people, and their sign-in links."""

from collections.abc import Sequence

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy import select, update
from sqlalchemy.orm import Session
from starlette.background import BackgroundTask

from grader.courses import audit, credentials, merging, people, roster
from grader.courses.recognising import Register, lock_roster
from grader.errors import InputError
from grader.language import Language
from grader.platforms.rosters import entry_from, read_roster
from grader.platforms.sheets import write_csv
from grader.store.database import now
from grader.store.models import Context, Enrolment, Role
from grader.text import count
from grader.web import mail, paging
from grader.web.access import Instructor, Staff, Visit
from grader.web.pages import COURSE
from grader.web.rendering import download, page, redirect, returning_to

router = APIRouter(prefix=COURSE + "/people")


def _people(visit: Visit, issued: tuple[Enrolment, str] | None = None) -> Response:
    with visit.reading() as session:
        members = people.matching(people.members(session, visit.course.id), visit.query("q"))
        alike = (
            Register(session, visit.course.id).lookalikes() if visit.role is Role.INSTRUCTOR else []
        )
        context = session.scalar(select(Context).filter_by(course_id=visit.course.id))
    members.sort(key=lambda member: -list(Role).index(member.role))
    days = credentials.ISSUED_LIFE.days
    return page(
        visit,
        "people",
        members=paging.page_of(visit, members),
        issued=issued,
        days=days,
        alike=alike,
        context=context,
    )


@router.get("")
def course_people(visit: Staff) -> Response:
    return _people(visit)


def _enrol(visit: Visit, entries: Sequence[roster.Entry]) -> str:
    with visit.writing() as session:
        changes = roster.enrol(session, visit.course, entries, visit.person_id)
    return ", ".join(f"{count(n, 'person', 'people')} {what}" for what, n in changes.items()) + "."


@router.post("/roster")
@returning_to(course_people)
def import_roster(visit: Instructor) -> str:
    try:
        read = read_roster(visit.form.file("roster"))
        return f"{_enrol(visit, read.entries)} {read.report}"
    except InputError as error:
        raise InputError(f"nobody was added or changed: {error}") from None


@router.post("/add")
@returning_to(course_people)
def add_person(visit: Instructor) -> str:
    names = ("student_id", "name", "email", "role")
    cells = {name.replace("_", " "): visit.form.line(name, required=False) for name in names}
    return _enrol(visit, [entry_from(cells)])


def _chosen(session: Session, visit: Visit) -> Enrolment:
    member = people.member(session, visit.course.id, visit.form.id("person"))
    if not member or not member.active:
        raise HTTPException(404)
    return member


@router.post("/remove")
@returning_to(course_people)
def remove_person(visit: Instructor) -> str:
    with visit.writing() as session:
        member = _chosen(session, visit)
        tokens = roster.remove(session, visit.course, member, visit.person_id)
    notice = f"{member.name} is off the roster. Add them again, and their work is back."
    return notice + f" Their API tokens are revoked: {', '.join(tokens)}." * bool(tokens)


@router.post("/merge")
@returning_to(course_people)
def merge_people(visit: Instructor) -> str:
    with visit.writing() as session:
        lock_roster(session, visit.course.id)
        kept, gone = (_named(session, visit, name) for name in ("id_to_keep", "other_id"))
        merging.merge(session, visit.course, gone, kept, visit.person_id)
    return f"Merged: {kept.name} ({kept.student}) now has all the work of both."


def _named(session: Session, visit: Visit, field: str) -> Enrolment:
    if not (found := people.find_member(session, visit.course.id, visit.form.line(field))):
        raise InputError(f"nobody on this roster has the id or address {visit.form.line(field)}")
    return found


@router.post("/refresh")
@returning_to(course_people)
def refresh_roster(visit: Staff) -> str:
    with visit.writing() as session:
        own = update(Context).filter_by(course_id=visit.course.id)
        session.execute(
            own.where(Context.roster_url.is_not(None)).values(roster_due_at=now(session))
        )
    return "The platform is being asked for its roster. Look again in a moment."


@router.post("/link")
@returning_to(course_people)
def issue_link(visit: Staff) -> Response:
    with visit.writing() as session:
        member = _chosen(session, visit)
        # Whoever issues a link can use it, so it must give them nothing that they lack.
        if member.role is not Role.STUDENT and visit.role is not Role.INSTRUCTOR:
            raise HTTPException(403)
        secret = credentials.issue_link(session, member.person_id, visit.course.id)
        audit.record(
            session, visit.course, visit.person_id, "Sign-in link issued", member.person_id
        )
    return _people(visit, (member, visit.service.link(secret)))


@router.post("/links")
@returning_to(course_people)
def issue_links(visit: Staff) -> Response:
    by_mail = visit.form.flag("mail")
    if by_mail and not visit.service.settings.smtp_url:
        raise InputError("this server sends no mail")
    with visit.writing() as session:
        students = people.students(session, visit.course.id)
        links = [
            (member, credentials.issue_link(session, member.person_id, visit.course.id))
            for member in students
            if member.email or not by_mail
        ]
        what = f"Sign-in links issued for {count(len(links), 'student')}"
        audit.record(session, visit.course, visit.person_id, what)
    if not by_mail:
        rows = [(m.student, m.name, m.email, visit.service.link(secret)) for m, secret in links]
        table = write_csv([("student", "name", "email", "link"), *rows])
        return download(table, f"{visit.course.slug}-links.csv", "text/csv")
    life = credentials.ISSUED_LIFE
    letters = [mail.Letter(m.email or "", m.name, secret, Language.EN, life) for m, secret in links]
    notice = f"Mailing {count(len(links), 'link')}."
    if without := len(students) - len(links):
        notice += f" There is no address for {count(without, 'student')}."
    response = redirect(visit, visit.url("course_people"), notice)
    response.background = BackgroundTask(mail.send, visit.service, letters)
    return response
