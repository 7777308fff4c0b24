"""Whose each file is in a platform's archive, by its name, a receipt or Dodona's index."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile
from statistics import median

from grader.errors import InputError
from grader.exchange.columns import is_nobody, plain_id
from grader.exchange.layouts import LAYOUTS, Tag, receipt
from grader.exchange.sheets import readings
from grader.exchange.titles import is_program_name, is_title, several_exercises, without_ending
from grader.exchange.unpacking import MAX_FILES, File
from grader.exercises.exercise import Exercise
from grader.people.identifiers import CANVAS, email_key, tidy
from grader.text import read_text

Tagged = list[tuple[File, Tag]]
Fit = Callable[[File], int]  # how many of the exercise's functions and classes it defines
ELSEWHERE = "it belongs to another exercise"
_MAX_PART_CHARS = 300
_YEAR_OR_WEEK = re.compile(r"_20\d\d_|_\d+_\d\d?_")
DODONA_INDEX = "info.csv"


@dataclass
class Attribution:
    layout: str
    tagged: Tagged = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # path and reason
    strays: list[File] = field(default_factory=list)  # skipped code whose owner may yet be found

    def skip_stray(self, file: File, reason: str) -> None:
        self.skipped.append((file.path, reason))
        if not file.problem:
            self.strays.append(file)


def shared_start(paths: Iterable[Sequence[str]]) -> tuple[str, ...]:
    same = takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False))
    return tuple(parts[0] for parts in same)


def has_only_program_names(file: File, depth: int, exercise: Exercise) -> bool:
    """Whether nothing in its path, from this depth on, could name a student."""
    return all(is_program_name(without_ending(name), exercise) for name in file.parts[depth:])


def by_platform_names(files: Sequence[File], exercise: Exercise) -> Attribution | None:
    """The layout that most of the entries follow, at any depth."""
    wrapper = shared_start(file.parts[:-1] for file in files if file.is_code)
    tags = {name: [_tag(file, name, wrapper) for file in files] for name in LAYOUTS}
    layout = max(tags, key=lambda name: sum(tag is not None for tag in tags[name]))
    pairs = list(zip(files, tags[layout], strict=True))
    gradable = [
        tag
        for file, tag in pairs
        if not file.problem and (tag or not has_only_program_names(file, len(wrapper), exercise))
    ]
    if not any(tags[layout]) or 2 * gradable.count(None) > len(gradable):
        return None
    if layout == "Canvas":
        settled = _by_nearest_attachment(tags[layout])
        if not _could_be_canvas([tag for tag in settled if tag and tag.kind == CANVAS]):
            return None
        pairs = list(zip(files, settled, strict=True))
    found = Attribution(layout)
    for file, tag in pairs:
        if tag and tag.kind == CANVAS and is_nobody({"name": tag.name}):
            found.skipped.append((file.path, "it is of Canvas's Test Student"))
        elif tag:
            found.tagged.append((file, tag))
        elif file.parts[-1] != "index.html":
            found.skip_stray(file, f"{layout} would not name a student's file so")
    if layout == "Brightspace" and not all(tag.moment for _, tag in found.tagged):
        raise InputError("its dates cannot be read: download it with Brightspace set to English")
    if layout == "Blackboard":
        signed, found.tagged = _with_receipts(found.tagged), []
        for file, tag in signed:
            if tag.key.lower().endswith("_previewuser"):
                found.skipped.append((file.path, "it is of Blackboard's preview user"))
            else:
                found.tagged.append((file, tag))
    return found


def _could_be_canvas(tags: Sequence[Tag]) -> bool:
    """Its pattern also fits ann_2026_1_lab.py, but there the students share their numbers."""
    students = {tag.label for tag in tags}
    ids, attachments = {tag.key for tag in tags}, {tag.order for tag in tags}
    return not tags or 2 * min(len(ids), len(attachments)) > len(students)


def _by_nearest_attachment(tags: Sequence[Tag | None]) -> list[Tag | None]:
    """Settles doe_12_345_2026001_a.py: one assignment's attachments are numbered close together."""
    sure = [tag.order for tag in tags if tag and not tag.otherwise]
    if not sure:
        return list(tags)
    usual = median(sure)
    return [
        min(tag, tag.otherwise, key=lambda each: abs(each.order - usual))
        if tag and tag.otherwise
        else tag
        for tag in tags
    ]


def _tag(file: File, layout: str, wrapper: tuple[str, ...]) -> Tag | None:
    """From the outermost name that has one, since a student may call their files anything."""
    names = file.parts
    if layout == "Canvas" and names[: len(wrapper)] == wrapper:
        # Around all code may be a lone student's zip, but cs_2026_1_lab fits the pattern too.
        around = (name for name in wrapper if not _YEAR_OR_WEEK.search(name))
        names = (*names[len(wrapper) :], *around)
    for name in names:
        if len(name) < _MAX_PART_CHARS and (tag := LAYOUTS[layout](name)):
            return tag
    return None


def _with_receipts(tagged: Tagged) -> Tagged:
    """Blackboard's names start with title_username, and both may hold underscores."""

    def start_of(file: File, tag: Tag) -> str:
        before_stamp = file.path.partition(tag.attempt)[0].rpartition("/")[2]
        return before_stamp.rsplit("_", 2)[0]

    receipts = {}
    for file, tag in tagged:
        if not tag.filename and (signed := receipt(read_text(file.content) or "")):
            receipts[start_of(file, tag)] = signed
    # Without a receipt, what the names share is the title, and the rest the username.
    title = "_".join(shared_start(start_of(file, tag).split("_")[:-1] for file, tag in tagged))
    named = []
    for file, tag in tagged:
        if tag.filename:
            start = start_of(file, tag)
            unsigned = start.removeprefix(f"{title}_") if title else tag.key
            name, username = receipts.get(start, ("", unsigned))
            named.append((file, tag._replace(key=username, name=name, label=username)))
    return named


def by_dodona_index(files: Sequence[File], exercise: Exercise, fit: Fit) -> Attribution | None:
    # A second download may lie beside the first, or in it.
    indexes = {file for file in files if file.parts[-1] == DODONA_INDEX}
    rows = {
        (*index.parts[:-1], *path.split("/")): row
        for index in indexes
        for path, row in _index_rows(index).items()
    }
    if not rows:
        return None
    listed = [(file, rows.get(file.parts, {})) for file in files]
    fit_of_exercise = Counter[str | None]()
    for file, row in listed:
        fit_of_exercise[row.get("exercise_id")] += fit(file)
    if exercise.manifest.program and not fit_of_exercise.total():
        fit_of_exercise.update(_with_our_title(list(rows.values()), exercise))
    [(ours, _)] = fit_of_exercise.most_common(1)
    found = Attribution("Dodona")
    for file, row in listed:
        if row and fit_of_exercise.total() and row.get("exercise_id") != ours:
            found.skipped.append((file.path, ELSEWHERE))
        elif row:
            found.tagged.append((file, _dodona_tag(row)))
        elif file not in indexes:
            found.skip_stray(file, f"{DODONA_INDEX} does not list it")
    return found if found.tagged else None


def _with_our_title(rows: Sequence[dict[str, str]], exercise: Exercise) -> set[str | None]:
    """The id of the exercise that is ours, if the index lists several."""
    if len({row.get("exercise_id") for row in rows}) == 1:
        return set()
    ours = {
        row.get("exercise_id")
        for row in rows
        if any(is_title(row.get(column, ""), exercise) for column in ("name_en", "name_nl"))
    }
    if len(ours) != 1:
        raise several_exercises(exercise)
    return ours


def _index_rows(index: File) -> dict[str, dict[str, str]]:
    """By the file that each is about. Empty, if this is some other info.csv."""
    with contextlib.suppress(InputError):
        for sheet in readings(index.content, max_rows=MAX_FILES):
            headings = sheet.rows[0] if sheet.rows else []
            if {"filename", "full_name", "id"} <= set(headings):
                rows = (dict(zip(headings, map(tidy, row), strict=False)) for row in sheet.rows[1:])
                return {row["filename"]: row for row in rows if row.get("filename")}
    return {}


def _dodona_tag(row: dict[str, str]) -> Tag:
    name, stamp, moment, email = row.get("full_name", ""), row.get("created_at", ""), None, ""
    with contextlib.suppress(ValueError):
        moment = datetime.strptime(stamp.replace("UTC", "Z"), "%Y-%m-%d %H:%M:%S %z")
    with contextlib.suppress(InputError):
        email = email_key(row.get("email", ""))
    tag = Tag("dodona", plain_id(row.get("id", "")), name, name, attempt=stamp, moment=moment)
    return tag._replace(username=row.get("username", ""), email=email)
