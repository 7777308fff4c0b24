"""A course's sections, their dates, and what is particular to one person on the roster."""

from collections import Counter
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Response

from grader.courses.section_dates import Dates, set_dates
from grader.people import extra_time, sections
from grader.people.enrolments import students
from grader.store.locks import lock_roster
from grader.store.models import Role
from grader.web.access import Instructor
from grader.web.pages import ASSIGNMENT, COURSE
from grader.web.pages.assignment_setup import settings
from grader.web.pages.roster import edit_person, on_roster
from grader.web.rendering import page, returning_to

router = APIRouter()


@router.get(COURSE + "/sections")
def course_sections(visit: Instructor) -> Response:
    with visit.reading() as session:
        by_person = sections.sections_by_person(session, visit.course.id)
        theirs = [by_person[each.person_id] for each in students(session, visit.course.id)]
    sizes = Counter(section.id for own in theirs for section in own)
    return page(visit, "sections", sizes=sizes, without=sum(not own for own in theirs))


@router.post(COURSE + "/sections")
@returning_to(course_sections)
def add_section(visit: Instructor) -> str:
    name = visit.form.line("name", sections.MAX_NAME_CHARS)
    with visit.writing() as session:
        lock_roster(session, visit.course.id)
        sections.find_or_add(session, visit.course.id, [name])
    return f"{name} is a section. Put people in it under People, with Edit."


@router.post(COURSE + "/sections/delete")
@returning_to(course_sections)
def delete_section(visit: Instructor) -> str:
    section_id = visit.form.id("section")
    with visit.writing() as session:
        sections.delete_section(session, visit.course, section_id, visit.person_id)
    return "The section is deleted. Its people are still on the roster."


@router.post(COURSE + "/people/{person}/place")
@returning_to(edit_person)
def place_person(visit: Instructor) -> str:
    form, actor_id = visit.form, visit.person_id
    names = [each.name for each in visit.sections if form.flag(f"section_{each.id}")]
    days = form.whole("extra_days", 0, extra_time.MAX_DAYS) or 0
    percent = form.whole("extra_exam_time", 0, extra_time.MAX_PERCENT) or 0
    with visit.writing() as session:
        lock_roster(session, visit.course.id)
        member = on_roster(session, visit, visit.path_id("person"))
        sections.place(session, visit.course, {member.person_id: names}, actor_id, None)
        if member.role is Role.ASSISTANT:
            powers = form.flag("confined"), form.flag("may_extend")
            sections.set_powers(session, visit.course, member, *powers, actor_id)
        elif member.role is Role.STUDENT:
            extra_time.give_extra_time(
                session, visit.course, member.person_id, days, percent, actor_id
            )
    return "Saved."


@router.post(ASSIGNMENT + "/settings/sections/{section}")
@returning_to(settings)
def save_section_dates(visit: Instructor) -> str:
    zone = ZoneInfo(visit.course.time_zone)
    names = ("opening_time", "due_time", "closing_time")
    dates = Dates(*(visit.form.moment(name, zone) for name in names))
    with visit.writing() as session:
        section = sections.find_section(session, visit.course.id, visit.path_id("section"))
        set_dates(session, visit.assignment, section, dates, visit.person_id)
    return f"The times of {section.name} are saved."
