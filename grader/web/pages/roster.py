"""A course's people, and their sign-in links."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.background import BackgroundTask

from grader.errors import InputError
from grader.exchange.columns import FIELDS
from grader.exchange.rosters import RosterChoices, entry_from, preview_roster, read_roster
from grader.exchange.sheets import write_csv
from grader.grades import audit
from grader.language import Language
from grader.lti.members import request_roster
from grader.people import credentials, enrolments, merging, pending_imports, roster, sections
from grader.people.extra_time import extra_times
from grader.people.matching import Decision, Matcher
from grader.people.register import Register
from grader.people.roster_changes import Entry, RosterChange, own_name
from grader.store.locks import lock_roster
from grader.store.models import Context, Enrolment, Role
from grader.text import ENCODINGS, count
from grader.web import import_previews, mail, paging
from grader.web.access import Instructor, Staff, Visit
from grader.web.new_secrets import NewSecret, page_with_secret, redirect_with_secret
from grader.web.pages import COURSE
from grader.web.rendering import download, download_name, page, redirect, returning_to

router = APIRouter(prefix=COURSE + "/people")


def _people(visit: Visit, heading: str = "", report: Sequence[str] = ()) -> Response:
    with visit.reading() as session:
        members = enrolments.members(session, visit.course.id)
        members = [m for m in members if visit.people is None or m.person_id in visit.people]
        members = enrolments.matching(members, visit.query("q"))
        placed = sections.sections_by_person(session, visit.course.id)
        with_extra_time = extra_times(session, visit.course.id)
        alike = (
            Register(session, visit.course.id).lookalikes() if visit.role is Role.INSTRUCTOR else []
        )
        context = session.scalar(select(Context).filter_by(course_id=visit.course.id))
    members.sort(key=lambda member: -list(Role).index(member.role))
    return page_with_secret(
        visit,
        "people",
        members=paging.page_of(visit, members),
        days=credentials.ISSUED_LIFE.days,
        placed=placed,
        with_extra_time=with_extra_time,
        alike=alike,
        context=context,
        heading=heading,
        report=report,
    )


@router.get("")
def course_people(visit: Staff) -> Response:
    return _people(visit)


def _summary(changes: Counter[RosterChange]) -> str:
    counts = (f"{count(n, 'person', 'people')} {what}" for what, n in changes.items() if n)
    return (", ".join(counts) or "Nobody was added or changed") + "."


def _import(
    visit: Visit, data: bytes, choices: RosterChoices, decisions: Mapping[int, Decision]
) -> Response:
    try:
        read = read_roster(data, choices)
        done = roster.import_roster(
            visit.service.database, visit.course, read.entries, visit.person_id, decisions
        )
    except InputError as error:
        raise InputError(f"nobody was added or changed: {error}") from None
    if not done.report:
        notice = f"{_summary(done.changes)} {read.report}"
        return redirect(visit, visit.url("course_people"), notice)
    return _people(visit, _summary(done.changes), [read.report, *done.report])


@router.post("/roster")
@returning_to(course_people)
def import_roster(visit: Instructor) -> Response:
    """At once, for programs. The page's own form asks for a preview."""
    return _import(visit, visit.form.file("roster"), RosterChoices(), {})


@router.post("/roster/preview")
@returning_to(course_people)
def upload_roster(visit: Instructor) -> Response:
    import_id = import_previews.keep(visit, "roster")
    return redirect(visit, visit.url("roster_preview", pending=import_id))


@router.get("/roster/{pending}")
@returning_to(course_people)
def roster_preview(visit: Instructor) -> Response:
    pending, data = import_previews.waiting(visit)
    choices, decisions = RosterChoices(**pending.reading), pending_imports.decisions_of(pending)
    reading = preview_roster(data, choices)
    with visit.reading() as session:
        try:
            matches = roster.preview(session, visit.course, reading.entries, decisions)
        except InputError as error:  # the rows are still shown, so that the culprit can be changed
            reading.problem = str(error)
            identities = (entry.identity for entry in reading.entries)
            matcher = Matcher(Register(session, visit.course.id), identities, is_roster=True)
            matches = matcher.match_all(decisions)
    return page(
        visit,
        "roster_preview",
        False,
        pending=pending,
        reading=reading,
        rows=import_previews.rows(visit, reading.entries, matches, decisions),
        fields=FIELDS,
        encodings=ENCODINGS,
    )


@router.post("/roster/{pending}/row")
@returning_to(roster_preview)
def decide_roster_row(visit: Instructor) -> Response:
    return import_previews.decide(visit, "roster_preview")


@router.post("/roster/{pending}/confirm", response_model=None)
@returning_to(roster_preview)
def confirm_roster(visit: Instructor) -> str | Response:
    """Only what was shown is imported: after another choice, the new reading is shown first."""
    pending, data = import_previews.waiting(visit)
    choices = RosterChoices(**pending.reading)
    changed = import_previews.changed_choices(visit.form, choices, preview_roster(data, choices))
    if changed:
        return import_previews.read_otherwise(visit, asdict(changed))
    if visit.form.flag("read_again"):
        return import_previews.READ_AS_BEFORE
    response = _import(visit, data, choices, pending_imports.decisions_of(pending))
    pending_imports.discard(visit.service.database, pending.id)
    return response


@router.post("/roster/{pending}/cancel")
@returning_to(course_people)
def cancel_roster(visit: Instructor) -> str:
    return import_previews.cancel(visit)


def _typed_entry(visit: Visit) -> Entry:
    names = ("student_id", "name", "email", "role")
    return entry_from(
        {name.replace("_", " "): visit.form.line(name, required=False) for name in names}
    )


@router.post("/add")
@returning_to(course_people)
def add_person(visit: Instructor) -> str:
    entry = _typed_entry(visit)
    with visit.writing() as session:
        return _summary(roster.enrol(session, visit.course, [entry], visit.person_id))


def on_roster(session: Session, visit: Visit, person_id: int) -> Enrolment:
    visit.require_in_view(person_id)
    member = enrolments.member(session, visit.course.id, person_id)
    if not member or not member.active:
        raise HTTPException(404)
    return member


@router.get("/{person}/edit")
def edit_person(visit: Instructor) -> Response:
    with visit.reading() as session:
        member = on_roster(session, visit, visit.path_id("person"))
        placed = sections.sections_of(session, visit.course.id, member.person_id)
        extra = extra_times(session, visit.course.id).get(member.person_id)
    values = {"own_name": own_name(member), "placed": {s.id for s in placed}, "extra": extra}
    return page(visit, "edit_person", False, member=member, **values)


@router.post("/{person}/edit")
@returning_to(edit_person)
def save_person(visit: Instructor) -> Response:
    with visit.writing() as session:
        member = on_roster(session, visit, visit.path_id("person"))
        entry = _typed_entry(visit)
        if entry.student == member.student:  # it may be a name or a username, and no student number
            entry = replace(entry, student="")
        roster.edit(session, visit.course, member, entry, visit.person_id)
    return redirect(visit, visit.url("course_people"), f"{member.name} is saved.")


@router.post("/remove")
@returning_to(course_people)
def remove_person(visit: Instructor) -> str:
    with visit.writing() as session:
        member = on_roster(session, visit, visit.form.id("person"))
        tokens = roster.remove(session, visit.course, member, visit.person_id)
    notice = f"{member.name} is off the roster. Add them again, and their work is back."
    if tokens:
        notice += f" Their API tokens are revoked: {', '.join(tokens)}."
    return notice


@router.post("/merge")
@returning_to(course_people)
def merge_people(visit: Instructor) -> str:
    with visit.writing() as session:
        lock_roster(session, visit.course.id)
        kept, gone = (_named(session, visit, name) for name in ("id_to_keep", "other_id"))
        merging.merge(session, visit.course, gone, kept, visit.person_id)
    return f"Merged: {kept.name} ({kept.student}) now has all the work of both."


def _named(session: Session, visit: Visit, field: str) -> Enrolment:
    if not (found := enrolments.find_member(session, visit.course.id, visit.form.line(field))):
        raise InputError(f"nobody on this roster has the id or address {visit.form.line(field)}")
    return found


@router.post("/refresh")
@returning_to(course_people)
def refresh_roster(visit: Staff) -> str:
    with visit.writing() as session:
        request_roster(session, visit.course.id)
    return "The platform is being asked for its roster. Look again in a moment."


@router.post("/link")
@returning_to(course_people)
def issue_link(visit: Staff) -> Response:
    with visit.writing() as session:
        member = on_roster(session, visit, visit.form.id("person"))
        # Whoever issues a link can use it, so it must give them nothing that they lack.
        if member.role is not Role.STUDENT and visit.role is not Role.INSTRUCTOR:
            raise HTTPException(403)
        secret = credentials.issue_link(session, member.person_id, visit.course.id)
        audit.record(
            session, visit.course, visit.person_id, "Sign-in link issued", member.person_id
        )
    link = NewSecret(f"Sign-in link for {member.name}", visit.service.link(secret))
    return redirect_with_secret(visit, visit.url("course_people"), link)


@router.post("/links")
@returning_to(course_people)
def issue_links(visit: Staff) -> Response:
    by_mail = visit.form.flag("mail")
    if by_mail and not visit.service.settings.smtp_url:
        raise InputError("this server sends no mail")
    with visit.writing() as session:
        students = enrolments.students(session, visit.course.id, visit.people)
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
        return download(table, download_name(visit, "links.csv"), "text/csv")
    life = credentials.ISSUED_LIFE
    letters = [mail.Letter(m.email or "", m.name, secret, Language.EN, life) for m, secret in links]
    notice = f"Mailing {count(len(links), 'link')}."
    if without := len(students) - len(links):
        notice += f" There is no address for {count(without, 'student')}."
    response = redirect(visit, visit.url("course_people"), notice)
    response.background = BackgroundTask(mail.send, visit.service, letters)
    return response
