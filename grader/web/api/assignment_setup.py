"""Making an assignment or a set's exercise, changing its settings, and deleting it."""

from base64 import b64decode
from dataclasses import asdict, replace
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy.orm import Session

from grader.courses import deletion, uploads
from grader.courses.assignments import parse_slug
from grader.courses.section_dates import Dates, dates_by_section, set_dates
from grader.courses.sets import create_assignment_in
from grader.courses.settings import (
    MAX_MINUTES,
    MAX_PASSWORD_CHARS,
    configure,
    moment_in,
    own_settings,
    settings_of,
)
from grader.errors import InputError
from grader.exercises.exercise import built_in
from grader.exercises.packing import pack, pack_folder, unpack
from grader.feedback.as_json import Json
from grader.grades.standings import read_ahead
from grader.people import sections
from grader.store import models
from grader.store.locks import locked
from grader.store.models import HelpLevel, Policy
from grader.text import one_line
from grader.web.api.access import AssignmentOrSet, Shared, Token, course_of, new_router
from grader.web.api.shapes import Base64, SomeWords, Words, errors

router = new_router()


class NewAssignment(BaseModel):
    """It has one of `built_in` and `zip_base64`."""

    model_config = ConfigDict(extra="forbid")

    name: str
    title: Words = Field("", description="Default: the exercise's.")
    set: Words = Field("", description="The set to add it to, which is made if it is new.")
    built_in: str = ""
    zip_base64: Base64 = ""


class CreatedAssignment(BaseModel):
    name: str
    check: int = Field(description="Once this has passed, the assignment can be published.")


class SectionTimes(BaseModel):
    """A time without a zone is in the course's."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    opens_at: datetime | None = None
    due_at: datetime | None = None
    closes_at: datetime | None = None


class SettingsChange(SectionTimes):
    """What is left out stays as it is, and null clears it."""

    title: SomeWords = "Untitled"
    published: bool = False
    held: bool = False
    late_penalty: float = Field(0, ge=0, le=100)
    attempt_limit: int | None = Field(None, ge=1, le=1000)
    policy: Policy = Policy.BEST
    help_level: HelpLevel = HelpLevel.EVERYTHING
    weight: float | None = Field(None, ge=0, le=10_000)
    minutes: int | None = Field(None, ge=1, le=MAX_MINUTES)
    password: Annotated[SomeWords, Field(max_length=MAX_PASSWORD_CHARS)] | None = None
    open_book: bool = False
    sections: dict[str, SectionTimes] = Field(
        {}, max_length=sections.MAX_SECTIONS, description="Each replaces that section's times."
    )


@router.post("", response_model=CreatedAssignment, status_code=201, responses=errors(413))
def create_assignment(service: Shared, token: Token, new: NewAssignment) -> Json:
    """It is a draft, unless it joins a set that is published."""
    if bool(new.built_in) == bool(new.zip_base64):
        raise InputError("give either built_in or zip_base64")
    if new.built_in and new.built_in not in built_in():
        raise InputError(f"the built-in exercises are {', '.join(built_in())}")
    given = pack_folder(built_in()[new.built_in]) if new.built_in else b64decode(new.zip_base64)
    exercise, samples = unpack(given)
    slug, title = parse_slug(new.name), new.title or one_line(exercise.title(), 200)
    with service.database.writing() as session:
        made = create_assignment_in(session, course_of(session, token), new.set, slug, title)
        check = uploads.upload(session, made, pack(exercise, samples), token.person_id)
    service.dispatcher.announce_soon()
    return {"name": made.slug, "check": check.id}


def _settings(session: Session, assignment: models.Assignment) -> Json:
    values = asdict(settings_of(assignment))
    own: Json = {name: values[name] for name in own_settings(assignment)}
    if not assignment.parent_id:
        dates = dates_by_section(session, assignment)
        own["sections"] = {section.name: times._asdict() for section, times in dates.items()}
    return own


@router.get(
    "/{assignment}/settings", response_model=SettingsChange, response_model_exclude_unset=True
)
def get_settings(service: Shared, of: AssignmentOrSet) -> Json:
    """A set has the times, and each of its exercises has its own attempts and help."""
    with service.database.reading() as session:
        return _settings(session, of)


def _in_utc(values: dict[str, Any], zone: ZoneInfo) -> dict[str, Any]:
    return {n: moment_in(v, zone, n) if isinstance(v, datetime) else v for n, v in values.items()}


@router.patch(
    "/{assignment}/settings", response_model=SettingsChange, response_model_exclude_unset=True
)
def change_settings(
    service: Shared, token: Token, of: AssignmentOrSet, new: SettingsChange
) -> Json:
    zone = ZoneInfo(of.course.time_zone)
    given = _in_utc(new.model_dump(exclude_unset=True, exclude={"sections"}), zone)
    if foreign := sorted(given.keys() - set(own_settings(of))):
        whose = "each of its exercises" if of.is_set else f"its set, {of.owner.slug}"
        raise InputError(f"{foreign[0]} is a setting of {whose}")
    read_ahead(service.database, of)
    with service.database.writing() as session:
        fresh = locked(session, of)
        configure(session, fresh, replace(settings_of(fresh), **given), token.person_id)
        known = {each.key: each for each in sections.sections_of(session, of.course_id)}
        for name, times in new.sections.items():
            if sections.section_key(name) not in known:
                raise InputError(
                    f"there is no section “{one_line(name, 100)}”: put someone in it first"
                )
            dates = Dates(**_in_utc(times.model_dump(), zone))
            set_dates(session, fresh, known[sections.section_key(name)], dates, token.person_id)
        return _settings(session, fresh)


@router.delete("/{assignment}", status_code=204)
def delete_assignment(
    service: Shared,
    token: Token,
    of: AssignmentOrSet,
    confirm: Annotated[str, Query(description="Its name, once more.")],
) -> None:
    """With all its submissions and scores. It cannot be undone."""
    if confirm != of.slug:
        raise InputError(f"nothing was deleted: to confirm, add ?confirm={of.slug}")
    deletion.delete_assignment(service.database, of, token.person_id)
