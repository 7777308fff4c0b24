"""A course as the files of a folder that `grader push` takes."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from grader.archives import read_zip
from grader.courses import proofs, uploads
from grader.courses.assignments import owners_in, slug_from
from grader.courses.section_dates import Dates, dates_by_section
from grader.courses.sets import name_in_set
from grader.exchange.course_file import COURSE_FILE, PlannedAssignment
from grader.exercises.exercise import built_in, load_exercise
from grader.exercises.literals import quoted, toml_key
from grader.exercises.packing import ROOM, pack, unpack
from grader.store.models import Assignment, Course
from grader.store.sets import parts_of
from grader.store.versions import exercise_of


def pull(session: Session, course: Course) -> tuple[dict[str, bytes], list[str]]:
    """The files by their paths, and what they cannot hold."""
    files, remarks = dict[str, bytes](), list[str]()
    lines = list(
        _lines({"course": course.slug, "title": course.title, "time_zone": course.time_zone})
    )
    for owner in owners_in(session, course.id):
        parts = parts_of(session, owner) if owner.is_set else [owner]
        remarks += [
            f"{p.slug} is left out: it has no exercise yet" for p in parts if not p.round_id
        ]
        if not (parts := [part for part in parts if part.round_id]):
            continue
        names = [_add_exercise(session, part, files) for part in parts]
        lines += ["", f"[assignments.{toml_key(owner.slug)}]", *_lines(_table(owner, parts, names))]
        for section, dates in dates_by_section(session, owner).items():
            heading = f"[assignments.{toml_key(owner.slug)}.sections.{quoted(section.name)}]"
            lines += ["", heading, *_lines(_times(dates, course))]
        remarks += [
            f"The rubric of {p.slug} is left out, and a push keeps it"
            for p in parts
            if p.rubric_points
        ]
        if owner.password:
            remarks.append(f"The room password of {owner.slug} is left out, and a push keeps it")
    return {COURSE_FILE: "\n".join([*lines, ""]).encode()} | files, remarks


def _add_exercise(session: Session, part: Assignment, files: dict[str, bytes]) -> tuple[str, str]:
    """Gives what the course's file calls it, and its own title."""
    exercise = exercise_of(session, part.round_id)
    assert exercise
    for name, folder in built_in().items():
        is_its_name = not part.parent_id or name == name_in_set(part)
        if is_its_name and load_exercise(folder).version == exercise.version:
            return name, exercise.title()
    check = proofs.check_of(session, part, exercise.version) or uploads.latest_check(session, part)
    samples = unpack(check.archive)[1] if check and check.archive else {}
    place = f"{part.owner.slug}/{name_in_set(part)}" if part.parent_id else part.slug
    for path, content in read_zip(pack(exercise, samples), ROOM).items():
        files[f"exercises/{place}/{path}"] = content
    return f"exercises/{place}", exercise.title()


def _table(
    owner: Assignment, parts: Sequence[Assignment], names: list[tuple[str, str]]
) -> dict[str, object]:
    own = [
        {"attempt_limit": part.attempt_limit, "policy": part.policy, "help": part.help_level}
        for part in parts
    ]
    shared = {key: value for key, value in own[0].items() if all(o[key] == value for o in own)}
    listed: list[object] = []
    for part, (folder, title), settings in zip(parts, names, own, strict=True):
        apart = {key: value for key, value in settings.items() if key not in shared and value}
        extras = {**({"title": part.title} if part.title != title else {}), **apart}
        if slug_from(name := name_in_set(part)) != name:
            extras["name"] = name
        listed.append({"folder": folder, **extras} if extras else folder)
    values: dict[str, object] = {
        "title": owner.title,
        **_times(Dates(owner.opens_at, owner.due_at, owner.closes_at), owner.course),
        "late_penalty": owner.late_penalty,
        **shared,
        "weight": owner.weight,
        "published": None if owner.published else False,
        "held": owner.held or None,
        "minutes": owner.minutes,
        "open_book": owner.open_book or None,
        **({"exercises": listed} if owner.is_set else {"exercise": names[0][0]}),
    }
    known = PlannedAssignment.model_fields
    return {name: value for name, value in values.items() if value != known[name].default}


def _times(dates: Dates, course: Course) -> dict[str, object]:
    named = zip(("opens", "due", "closes"), dates, strict=True)
    return {name: at.astimezone(ZoneInfo(course.time_zone)) for name, at in named if at}


def _lines(values: dict[str, object]) -> Iterator[str]:
    return (f"{name} = {_as_toml(value)}" for name, value in values.items())


def _as_toml(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%S}"
    if isinstance(value, dict):
        return f"{{ {', '.join(_lines(value))} }}"
    if isinstance(value, list):
        return "[\n" + "".join(f"    {_as_toml(item)},\n" for item in value) + "]"
    return quoted(value)
