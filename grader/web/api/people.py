"""A course's roster, with its sections and each student's extra time."""

from dataclasses import replace
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from grader.errors import InputError
from grader.exchange.rosters import distinct, entry_from
from grader.exchange.sheets import MAX_ROWS
from grader.feedback.as_json import Json
from grader.people import enrolments, roster, sections
from grader.people.extra_time import MAX_DAYS, MAX_PERCENT, extra_times, give_extra_time
from grader.people.roster_changes import Entry, RosterChange
from grader.store.locks import lock_roster
from grader.store.models import Role
from grader.web.api.access import Shared, Token, course_of, member_named, new_router
from grader.web.api.shapes import SomeWords, StudentName, Words

router = new_router(collection="people")
_Sections = Annotated[list[SomeWords], Field(max_length=50)]


class ListedPerson(BaseModel):
    student: str
    name: str
    email: str | None
    role: Role
    sections: list[str]
    extra_days: int
    extra_percent: int
    confined: bool
    may_extend: bool


class ListedPeople(BaseModel):
    people: list[ListedPerson]


class NewPerson(BaseModel):
    """It has `student`, `email` or both. What it leaves out stays as it was."""

    model_config = ConfigDict(extra="forbid")

    student: Words = ""
    email: Words = ""
    name: Words = ""
    role: Role | None = None
    sections: _Sections = []


class NewPeople(BaseModel):
    model_config = ConfigDict(extra="forbid")

    people: list[NewPerson] = Field(min_length=1, max_length=MAX_ROWS)


class RosterOutcome(BaseModel):
    added: int
    updated: int
    unchanged: int
    remarks: list[str] = Field(description="Such as who was left out, being in doubt.")


class PersonChange(BaseModel):
    """What is left out stays as it is."""

    model_config = ConfigDict(extra="forbid")

    student: StudentName
    sections: _Sections | None = None
    extra_days: int | None = Field(None, ge=0, le=MAX_DAYS, description="Except in timed exams.")
    extra_percent: int | None = Field(None, ge=0, le=MAX_PERCENT, description="In timed exams.")
    confined: bool | None = Field(None, description="An assistant sees only their sections.")
    may_extend: bool | None = Field(None, description="An assistant may give extra time.")


@router.get("", response_model=ListedPeople)
def list_people(service: Shared, token: Token) -> Json:
    with service.database.reading() as session:
        course_id = course_of(session, token).id
        members, extras = enrolments.members(session, course_id), extra_times(session, course_id)
        placed = sections.sections_by_person(session, course_id)
    listed = []
    for member in members:
        extra = extras.get(member.person_id)
        own = {
            "sections": [section.name for section in placed[member.person_id]],
            "extra_days": extra.days if extra else 0,
            "extra_percent": extra.percent if extra else 0,
            "confined": member.is_confined,
        }
        listed.append(vars(member) | own)
    return {"people": listed}


def _entry(number: int, new: NewPerson) -> Entry:
    cells = {
        "student id": new.student,
        "email": new.email,
        "name": new.name,
        "role": new.role or "",
    }
    try:
        return replace(entry_from(cells, f"person {number}"), sections=tuple(new.sections))
    except InputError as error:
        raise InputError(f"person {number}: {error}") from None


@router.post("", response_model=RosterOutcome)
def add_people(service: Shared, token: Token, new: NewPeople) -> Json:
    """As a roster's import does: it adds and corrects, and removes nobody."""
    entries = distinct([_entry(number, each) for number, each in enumerate(new.people, 1)])
    with service.database.reading() as session:
        course = course_of(session, token)
    done = roster.import_roster(service.database, course, entries, token.person_id)
    return {change.value: done.changes[change] for change in RosterChange} | {
        "remarks": done.report
    }


@router.patch("", status_code=204)
def change_person(service: Shared, token: Token, new: PersonChange) -> None:
    with service.database.writing() as session:
        course, actor_id = course_of(session, token), token.person_id
        lock_roster(session, course.id)
        member = member_named(session, course.id, new.student)
        if new.sections is not None:
            sections.place(session, course, {member.person_id: new.sections}, actor_id, None)
        old = extra_times(session, course.id).get(member.person_id)
        days = (old.days if old else 0) if new.extra_days is None else new.extra_days
        percent = (old.percent if old else 0) if new.extra_percent is None else new.extra_percent
        give_extra_time(session, course, member.person_id, days, percent, actor_id)
        if member.role is not Role.ASSISTANT and (new.confined or new.may_extend):
            raise InputError("confined and may_extend are for an assistant")
        is_confined = member.is_confined if new.confined is None else new.confined
        may_extend = member.may_extend if new.may_extend is None else new.may_extend
        sections.set_powers(session, course, member, is_confined, may_extend, actor_id)


@router.delete("", status_code=204)
def remove_person(
    service: Shared, token: Token, student: Annotated[str, Query(min_length=1, max_length=200)]
) -> None:
    """Their work stays, and is back when they are added again."""
    with service.database.writing() as session:
        course = course_of(session, token)
        roster.remove(session, course, member_named(session, course.id, student), token.person_id)
