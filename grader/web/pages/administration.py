"""For administrators: new courses, other administrators, and people's data."""

import json
from collections.abc import Container

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy.orm import Session

from grader.courses.assignments import create_course, find_course, parse_slug
from grader.errors import InputError
from grader.exchange.first_course import add_first_course
from grader.people import administrators, credentials, parting, privacy, roster
from grader.people.identifiers import email_key
from grader.people.roster_changes import Entry
from grader.store.models import Person, Role
from grader.text import clean
from grader.web.access import Administrator, Visit
from grader.web.new_secrets import NewSecret, page_with_secret, redirect_with_secret
from grader.web.pages.courses import home
from grader.web.rendering import download, page, redirect, returning_to

router = APIRouter(prefix="/admin")

_FOUND = 50


@router.get("")
def admin(visit: Administrator) -> Response:
    needle = clean(visit.query("q")).strip()
    with visit.reading() as session:
        found = administrators.search_people(session, needle, _FOUND + 1) if needle else []
        return page_with_secret(
            visit,
            "admin",
            searched=bool(needle),
            found=found[:_FOUND],
            has_more=len(found) > _FOUND,
            memberships=administrators.memberships_of(session, [each.id for each in found]),
            admins=administrators.administrators(session),
            courses={each.slug: each.slug for each in administrators.all_courses(session)},
        )


@router.post("/courses")
@returning_to(home)
def new_course(visit: Administrator) -> Response:
    form = visit.form
    slug, title, zone = (
        parse_slug(form.line("short_name")),
        form.line("title"),
        form.zone("time_zone"),
    )
    email = form.line("instructor_email", required=False)
    with visit.writing() as session:
        course = create_course(session, slug, title, zone.key)
        if form.flag("first_course"):
            add_first_course(session, course)
        if email:
            first = Entry(email=email_key(email), role=Role.INSTRUCTOR)
            roster.enrol(session, course, [first], visit.person_id)
    notice = "The course is created. Add its people, and give them sign-in links."
    return redirect(visit, visit.url("course_people", course=slug), notice)


@router.post("/purge")
@returning_to(admin)
def purge_course(visit: Administrator) -> str:
    with visit.reading() as session:
        course = find_course(session, visit.form.line("course"))
    if not course or visit.form.line("confirmation").lower() != course.slug:
        raise InputError("to purge a course, type its short name as it is listed")
    privacy.purge_in_slices(visit.service.database, course.id)
    return f"{course.slug} is purged."


@router.post("/administrators")
@returning_to(admin)
def appoint(visit: Administrator) -> Response:
    email, name = email_key(visit.form.line("email")), visit.form.line("name", required=False)
    with visit.writing() as session:
        person = administrators.appoint(session, email, name)
        secret = credentials.issue_link(session, person.id, None)
    link = NewSecret(f"Sign-in link for {person.name}", visit.service.link(secret))
    return redirect_with_secret(visit, visit.url("admin"), link)


def _subject(session: Session, visit: Visit) -> Person:
    if not (found := session.get(Person, visit.path_id("person"))):
        raise HTTPException(404)
    return found


def _chosen_people(session: Session, visit: Visit, ticked: Container[str]) -> list[int]:
    """The person in the path, and those of the others with their id whose box was ticked."""
    person_id = _subject(session, visit).id
    others = administrators.others_with_their_id(session, person_id)
    return [person_id, *(other.id for other in others if f"also_{other.id}" in ticked)]


@router.get("/people/{person}")
def person(visit: Administrator) -> Response:
    with visit.reading() as session:
        subject = _subject(session, visit)
        others = administrators.others_with_their_id(session, subject.id)
        everyone = [subject.id, *(other.id for other in others)]
        return page(
            visit,
            "admin_person",
            person=subject,
            others=others,
            memberships=administrators.memberships_of(session, everyone),
            may_be_two=bool(parting.joined_in_error(session, subject.id)),
            alone={each: administrators.taught_alone(session, [each]) for each in everyone},
        )


@router.get("/people/{person}/export.json")
def export_person(visit: Administrator) -> Response:
    with visit.reading() as session:
        chosen = _chosen_people(session, visit, visit.request.query_params)
        data = privacy.export_people(session, chosen)
    return download(
        json.dumps(data, indent=1).encode(), f"person-{chosen[0]}.json", "application/json"
    )


@router.post("/people/{person}/part")
@returning_to(person)
def part_person(visit: Administrator) -> str:
    with visit.writing() as session:
        subject = _subject(session, visit)
        if not (course := find_course(session, visit.form.line("course"))):
            raise InputError("that course no longer exists")
        new = parting.part(session, course, subject.id, visit.person_id)
    return f"{new.name} in {course.title} is now a person of their own, and must sign in again."


@router.post("/people/{person}/dismiss")
@returning_to(person)
def dismiss(visit: Administrator) -> str:
    with visit.writing() as session:
        administrators.dismiss(session, _subject(session, visit).id, visit.person_id)
    return "They are no longer an administrator."


@router.post("/people/{person}/erase")
@returning_to(person)
def erase_person(visit: Administrator) -> Response:
    if visit.form.line("confirmation", required=False).lower() != "erase":
        raise InputError("to confirm, type the word erase")
    with visit.writing() as session:
        chosen = _chosen_people(session, visit, visit.form.fields)
        for person_id in chosen:
            administrators.dismiss(session, person_id, visit.person_id)
            privacy.erase_person(session, person_id)
    whom = "this person" if len(chosen) == 1 else f"these {len(chosen)} people"
    return redirect(visit, visit.url("admin"), f"All that was stored on {whom} is erased.")
