"""Reads `course.toml`, which describes a course as a folder."""

import re
import tomllib
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo, available_timezones

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from grader.courses.assignments import parse_slug, slug_from
from grader.courses.sets import MAX_PARTS
from grader.courses.settings import MAX_MINUTES, MAX_PASSWORD_CHARS, moment_in
from grader.errors import InputError
from grader.exercises.exercise import built_in, locate
from grader.people.sections import MAX_SECTIONS
from grader.store.models import HelpLevel, Policy
from grader.text import one_line, read_text

COURSE_FILE = "course.toml"
MAX_COURSE_FILE_BYTES = 2**20
_MAX_ASSIGNMENTS, _MAX_PROBLEMS = 500, 5
# TOML asks for seconds, and nobody gives a deadline any.
_WITHOUT_SECONDS = re.compile(r"(?m)(= *\d{4}-\d\d-\d\d[T ]\d\d:\d\d)(?=[ \t]*(#|\r?$))")


def _written_out(value: object) -> object:
    """A time in quotes, as ISO 8601 has it. Whether 03/04 is in March would be a guess."""
    if isinstance(value, date):
        return value
    try:
        text = value.strip() if isinstance(value, str) else ""
        return datetime.fromisoformat(text) if ":" in text else date.fromisoformat(text)
    except ValueError:
        raise ValueError("write it as in 2027-10-15T23:59:00") from None


def _known_zone(name: str) -> str:
    zones = {each.lower(): each for each in available_timezones()}
    if name.lower() not in zones:
        raise ValueError("that is no time zone: write one such as Europe/Brussels")
    return zones[name.lower()]


_Moment = Annotated[datetime | date | None, BeforeValidator(_written_out)]
_Title = Annotated[str, AfterValidator(lambda text: one_line(text, 200))]
_Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class PlannedPart(BaseModel):
    """An exercise of a set. What it leaves out, it has from the set's table."""

    model_config = ConfigDict(extra="forbid")

    folder: str
    name: str = ""
    title: _Title = ""
    attempt_limit: int | None = Field(None, ge=1, le=1000)
    policy: Annotated[Policy, _Lower] | None = None
    help: Annotated[HelpLevel, _Lower] | None = None


_AsTable = BeforeValidator(lambda value: {"folder": value} if isinstance(value, str) else value)


class PlannedDates(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    opens: _Moment = None
    due: _Moment = None
    closes: _Moment = None

    def moments(self, zone: ZoneInfo) -> list[datetime | None]:
        """A day by itself opens at its start, and is due or closes at its end."""
        given = {"opens": self.opens, "due": self.due, "closes": self.closes}
        found: list[datetime | None] = []
        for name, value in given.items():
            if value and not isinstance(value, datetime):
                value = datetime.combine(value, time() if name == "opens" else time(23, 59))
            label = f"time for `{name}`"
            found.append(moment_in(value, zone, label) if isinstance(value, datetime) else None)
        return found


class _Titled(BaseModel):
    title: _Title = ""


class PlannedAssignment(PlannedDates, _Titled):
    exercise: str = ""
    exercises: list[Annotated[PlannedPart, _AsTable]] = Field([], max_length=MAX_PARTS)
    late_penalty: float = Field(0, ge=0, le=100)
    attempt_limit: int | None = Field(None, ge=1, le=1000)
    policy: Annotated[Policy, _Lower] = Policy.BEST
    help: Annotated[HelpLevel, _Lower] = HelpLevel.EVERYTHING
    # Staff set these during a term, so what the file leaves out stays as it is.
    weight: float | None = Field(None, ge=0, le=10_000)
    published: bool | None = None
    held: bool | None = None
    minutes: int | None = Field(None, ge=0, le=MAX_MINUTES)  # 0 takes the limit away
    password: _Title | None = Field(None, max_length=MAX_PASSWORD_CHARS)
    open_book: bool | None = None
    sections: dict[_Title, PlannedDates] = Field({}, max_length=MAX_SECTIONS)

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if bool(self.exercise) == bool(self.exercises):
            raise ValueError("give either `exercises`, which is a list, or one `exercise`")
        return self


class CoursePlan(BaseModel):
    model_config = ConfigDict(extra="forbid")

    course: str
    title: _Title = ""
    time_zone: Annotated[str, AfterValidator(_known_zone)] | None = None
    assignments: dict[str, PlannedAssignment] = Field({}, max_length=_MAX_ASSIGNMENTS)


def read_course_file(folder: Path) -> str:
    path = folder / COURSE_FILE
    if not path.is_file():
        raise InputError(f"{folder} has no {COURSE_FILE}")
    if (
        path.stat().st_size > MAX_COURSE_FILE_BYTES
        or (text := read_text(path.read_bytes())) is None
    ):
        raise InputError(f"{path} is not text of at most 1 MiB")
    return text


def parse_plan(text: str) -> CoursePlan:
    try:
        plan = CoursePlan.model_validate(tomllib.loads(_WITHOUT_SECONDS.sub(r"\1:00", text)))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = ". Use straight quotes, and not curly ones" if re.search("= *[“”‘’]", text) else ""
        raise InputError(f"{COURSE_FILE}: {error}{advice}") from None
    except ValidationError as error:
        problems = "; ".join(map(_in_words, error.errors()[:_MAX_PROBLEMS]))
        raise InputError(f"{COURSE_FILE}: {problems}") from None
    by_slug = {_short_name(name): each for name, each in plan.assignments.items()}
    if len(by_slug) < len(plan.assignments):
        raise InputError(f"{COURSE_FILE}: two assignments' names differ only in capitals")
    plan.course, plan.assignments = _short_name(plan.course), by_slug
    return plan


def _short_name(name: str) -> str:
    try:
        return parse_slug(name)
    except InputError as error:
        raise InputError(f"{COURSE_FILE}: “{one_line(name, 80)}” will not do: {error}") from None


def _in_words(problem: Any) -> str:
    place = [str(part) for part in problem["loc"]]
    if problem["type"] == "extra_forbidden":
        table = PlannedPart if place[3:] else PlannedAssignment if place[1:] else CoursePlan
        known = (PlannedDates if place[2:3] == ["sections"] and place[3:] else table).model_fields
        return f"there is no setting {'.'.join(place)}: there are {', '.join(known)}"
    return f"{'.'.join(place[:3])}: {problem['msg'].removeprefix('Value error, ')}"


def folders_of(planned: PlannedAssignment, root: Path) -> dict[str, Path]:
    """Each exercise's folder, by the name that it has in its set."""
    found = {}
    for part in planned.exercises or [PlannedPart(folder=planned.exercise)]:
        own = root / part.folder.replace("\\", "/")
        folder = built_in().get(part.folder.lower()) if not own.exists() else None
        folder = folder or locate(str(own))
        if (key := parse_slug(part.name or slug_from(folder.resolve().name))) in found:
            raise InputError(f"two of its exercises are called {key}: give one a `name`")
        found[key] = folder
    return found
