"""A course as the files of a folder that `grader push` takes."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from sqlalchemy.orm import Session

from grader.archives import read_zip
from grader.courses import proofs
from grader.courses.assignments import assignments_of
from grader.courses.sets import name_in_set
from grader.exchange.course_file import COURSE_FILE, PlannedAssignment
from grader.exercises.exercise import built_in, load_exercise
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
    for owner in (each for each in assignments_of(session, course.id) if not each.parent_id):
        parts = parts_of(session, owner) if owner.is_set else [owner]
        remarks += [
            f"{p.slug} is left out: it has no exercise yet" for p in parts if not p.round_id
        ]
        if not (parts := [part for part in parts if part.round_id]):
            continue
        if len({(part.attempt_limit, part.policy, part.help_level) for part in parts}) > 1:
            remarks.append(
                f"the exercises of {owner.slug} differ in their attempts or help: the file has "
                "those of the first, and a push gives them to all"
            )
        names = [_add_exercise(session, part, files) for part in parts]
        lines += ["", f"[assignments.{_key(owner.slug)}]", *_lines(_table(owner, parts, names))]
    return {COURSE_FILE: "\n".join([*lines, ""]).encode()} | files, remarks


def _add_exercise(session: Session, part: Assignment, files: dict[str, bytes]) -> str:
    """Gives what the course's file calls it."""
    exercise = exercise_of(session, part.round_id)
    assert exercise
    for name, folder in built_in().items():
        is_its_name = not part.parent_id or name == name_in_set(part)
        if is_its_name and load_exercise(folder).version == exercise.version:
            return name
    check = proofs.check_of(session, part, exercise.version)
    samples = unpack(check.archive)[1] if check and check.archive else {}
    place = f"{part.owner.slug}/{name_in_set(part)}" if part.parent_id else part.slug
    for path, content in read_zip(pack(exercise, samples), ROOM).items():
        files[f"exercises/{place}/{path}"] = content
    return f"exercises/{place}"


def _table(owner: Assignment, parts: Sequence[Assignment], names: list[str]) -> dict[str, object]:
    zone = ZoneInfo(owner.course.time_zone)
    moments = {"opens": owner.opens_at, "due": owner.due_at, "closes": owner.closes_at}
    values: dict[str, object] = {
        "title": owner.title,
        **{name: at and at.astimezone(zone) for name, at in moments.items()},
        "late_penalty": owner.late_penalty,
        "attempt_limit": parts[0].attempt_limit,
        "policy": parts[0].policy,
        "help": parts[0].help_level,
        "weight": owner.weight,
        "published": None if owner.published else False,
        "held": owner.held or None,
        **({"exercises": names} if owner.is_set else {"exercise": names[0]}),
    }
    known = PlannedAssignment.model_fields
    return {name: value for name, value in values.items() if value != known[name].default}


def _lines(values: dict[str, object]) -> Iterator[str]:
    for name, value in values.items():
        if isinstance(value, datetime):
            yield f"{name} = {value:%Y-%m-%dT%H:%M:%S}"
        else:  # TOML writes these as JSON does
            yield f"{name} = {json.dumps(value, ensure_ascii=False)}"


def _key(slug: str) -> str:
    return slug if slug.isascii() and "." not in slug else f'"{slug}"'
