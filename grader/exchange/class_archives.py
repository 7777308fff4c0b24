"""Sorts a "download all" archive into students and attempts, and says what it leaves out.

`unpacking` gives the files. `platform_archives` or else `plain_archives` says whose each one is.
Here, each student's files become attempts.
"""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from grader.archives import archive_ending
from grader.courses.importing import Bundle, Imported, Work
from grader.errors import InputError
from grader.exchange.layouts import ANONYMOUS, MOODLE, Tag, identity_of, is_moodle_group
from grader.exchange.plain_archives import by_plain_names, is_one_program
from grader.exchange.platform_archives import (
    DODONA_INDEX,
    ELSEWHERE,
    Attribution,
    Fit,
    Tagged,
    by_dodona_index,
    by_platform_names,
)
from grader.exchange.project_archives import as_projects
from grader.exchange.refiling import Owners, Refiler, refiled
from grader.exchange.titles import is_program_name, is_title
from grader.exchange.unpacking import EMPTY, File, unpack_archive, unpack_folder
from grader.exercises.exercise import Exercise
from grader.exercises.rules import Kind
from grader.people.identifiers import (
    ExternalIdentity,
    spellings,
    without_namesake_number,
)
from grader.store.models import Enrolment
from grader.text import clean, count, encoding_title, one_line
from grader.zip_names import USUAL_CODE_PAGE

_MAX_LIST_CHARS = 20_000


@dataclass
class ClassArchive:
    layout: str = "plain"
    bundles: list[Bundle] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)  # path and reason
    remarks: list[str] = field(default_factory=list)
    encoding: str = ""  # in which its names were read, if the zip left that unsaid
    refiled: Owners = field(default_factory=dict)

    def report(self, done: Imported | None = None) -> Iterator[str]:
        attempts = [work for bundle in self.bundles for work in bundle.attempts]
        size = f"{count(len(attempts), 'file')} of {count(len(self.bundles), 'student')}"
        if late := sum(work.late for work in attempts):
            size += f", {late:,} marked late"
        yield f"Read as a {self.layout} archive: {size}."
        yield from self.remarks
        if done:
            yield from _matching_report(done)
        for path, reason in self.skipped:
            yield f"Skipped {path}: {reason}."


def _matching_report(done: Imported) -> Iterator[str]:
    yield from map(one_line, done.remarks)
    yield from who_is_who(done.by_name, [_known_as(*each) for each in done.newcomers])
    for label, reason in done.left_out:
        yield one_line(f"Left out {label}: {reason}.")


def who_is_who(by_name: Sequence[tuple[str, Enrolment]], newcomers: Sequence[str]) -> Iterator[str]:
    if by_name:
        pairs = (f"{label} → {line.student}" for label, line in by_name)
        yield one_line(f"Matched by name: {', '.join(pairs)}.", _MAX_LIST_CHARS)
    if newcomers:
        names = one_line(", ".join(newcomers), _MAX_LIST_CHARS)
        yield f"These matched nobody, and are now on the roster: {names}."


def _known_as(line: Enrolment, seen: ExternalIdentity) -> str:
    """With the number by which the platform tells namesakes apart."""
    shown = (key for kind, key in seen.keys.items() if kind != ANONYMOUS)
    keys = [key for key in shown if key not in line.student.lower()]
    return line.student + "".join(f" [{key}]" for key in keys)


class _PackedWork(Work):
    """Its content stays in the archive, and is expanded for each use."""

    _file: File

    def __init__(self, file: File, filename: str, tag: Tag, turn: int) -> None:
        # Past the frozen dataclass's own constructor, which would set `content`.
        vars(self).update(_file=file, path=file.path, filename=filename, turn=turn)
        vars(self).update(attempt=f"{tag.attempt} {tag.order}", moment=tag.moment, late=tag.late)

    @property
    def content(self) -> bytes:
        return self._file.content


def read_archive(
    data: bytes,
    exercise: Exercise,
    assignment_id: int = 0,
    student: str | None = None,
    encoding: str = "",
    refile: Refiler | None = None,
) -> ClassArchive:
    """With `student`, the zip is that one student's own. `encoding` is that of its names."""
    files, fit = unpack_archive(data, encoding), _fit(exercise)
    if student:
        whose = Attribution("plain", [(file, Tag("", "", student, student)) for file in files])
    else:
        whose = _attribute(files, exercise, fit, assignment_id)
    owners = refile(whose) if refile and not student else {}
    return _with_encoding(_bundled(whose, owners, exercise, fit, assignment_id), files, encoding)


def read_folder(
    folder: Path,
    paths: Sequence[Path],
    exercise: Exercise,
    assignment_id: int = 0,
    encoding: str = "",
    refile: Refiler | None = None,
) -> ClassArchive | None:
    """As its zip would be read. None where each file's own name is the best word on whose it is."""
    files, fit = unpack_folder(folder, paths, encoding), _fit(exercise)
    whose = _attribute(files, exercise, fit, assignment_id)
    owners = refile(whose) if refile else {}
    if whose.layout == "plain" and not (owners or whose.strays or _needs_sorting(whose, exercise)):
        return None
    return _with_encoding(_bundled(whose, owners, exercise, fit, assignment_id), files, encoding)


def _with_encoding(found: ClassArchive, files: Sequence[File], encoding: str) -> ClassArchive:
    if unsure := next((file for file in files if file.is_name_unsure), None):
        found.encoding = encoding or USUAL_CODE_PAGE
        found.remarks.append(
            "This zip does not say how its names are encoded, and they were read as "
            f"{encoding_title(found.encoding)}. If “{unsure.path}” is misspelt, choose another "
            "encoding in the preview, or with --zip-encoding."
        )
    return found


def _attribute(
    files: Sequence[File], exercise: Exercise, fit: Fit, assignment_id: int
) -> Attribution:
    found = by_platform_names(files, exercise) or by_dodona_index(files, exercise, fit)
    if found and not _only_seems_canvas(found, exercise):
        return found
    code = [file for file in files if file.is_code]
    is_unnamed = len(code) > 1 and all(len(file.parts) == 1 for file in code)
    if assignment_id and is_unnamed and is_one_program(code, exercise):
        raise InputError(
            f"{code[0].path} and {code[1].path} look like one student's files, and nothing says "
            "whose: put them in a folder with that student's id, or use --student"
        )
    return by_plain_names(files, exercise, fit)


def _only_seems_canvas(whose: Attribution, exercise: Exercise) -> bool:
    """As hw_3_2026001_ann.py does, where `hw` is no student."""
    names = {tag.name for _, tag in whose.tagged}
    return whose.layout == "Canvas" and len(names) == 1 and is_program_name(min(names), exercise)


def _needs_sorting(whose: Attribution, exercise: Exercise) -> bool:
    """True for ann/main.py with ann/util.py, and not for monday/ann.py with monday/bob.py."""
    code = [(file, tag) for file, tag in whose.tagged if file.is_code]
    if exercise.manifest.submission:  # a student's files belong together
        return bool(code)
    has_zips = any(archive_ending(part) for file, _ in code for part in file.parts)
    if has_zips or any(reason == ELSEWHERE for _, reason in whose.skipped):
        return True
    if any(file.stem == tag.label for file, tag in code):
        # Beside ann.py, the files in bob/main.py and bob/util.py are no students either.
        return any(f.stem != tag.label and is_program_name(f.stem, exercise) for f, tag in code)
    if not code:
        return False
    if len(code) == 1:
        return is_program_name(code[0][0].stem, exercise)
    if len({file.parts[0] for file, _ in code}) == len(code):  # a folder each, with one file in it
        return False
    names_of_people = Counter(
        tag.label for file, tag in code if not (tag.order or is_program_name(file.stem, exercise))
    )
    return all(number == 1 for number in names_of_people.values())


def _bundled(
    whose: Attribution, moved: Owners, exercise: Exercise, fit: Fit, assignment_id: int
) -> ClassArchive:
    whose = refiled(whose, moved)
    found = ClassArchive(whose.layout, skipped=list(whose.skipped), refiled=moved)
    if moved and whose.layout != "plain":
        found.remarks.append(
            f"These are not as {whose.layout} writes them, so they go to the student whom their "
            f"path names, and count as on time: {one_line(', '.join(moved), _MAX_LIST_CHARS)}."
        )
    owners: defaultdict[tuple[str, str], Tagged] = defaultdict(list)
    listed = exercise.manifest.submission
    for file, tag in as_projects(whose.tagged, listed) if listed else whose.tagged:
        if file.problem:
            found.skipped.append((file.path, file.problem))
        else:
            owners[tag.kind, (tag.key or tag.label).lower()].append((file, tag))
    # Dodona writes an empty file for an exercise that someone did not do.
    has_program = exercise.manifest.program is not None
    emptied = {
        tag.label
        for file, tag in whose.tagged
        if file.problem == EMPTY and (not has_program or is_title(file.stem, exercise))
    }
    groups, shared = [], _shared_spellings(tag for _, tag in whose.tagged)
    for own in owners.values():
        _, tag = own[0]
        if not listed and tag.label in emptied and not any(fit(file) for file, _ in own):
            found.skipped += [(file.path, ELSEWHERE) for file, _ in own]
            continue
        label = one_line(clean(tag.label), 150)
        own = sorted(own, key=_age)
        # Any file can be a program, so only grading them all shows which one it is.
        attempts = _attempts(
            own if has_program or listed else _best_fitting(own, fit, found), found
        )
        owner = identity_of(tag, assignment_id)
        if tag.name != without_namesake_number(tag.name) or shared & spellings(tag.name):
            owner = replace(owner, has_namesake=True)
        found.bundles.append(Bundle(owner, label, attempts))
        if tag.kind == MOODLE and is_moodle_group(tag.name, tag.key):
            groups.append(label)
    if not found.bundles:
        first = "".join(f" ({path}: {reason})" for path, reason in found.skipped[:1])
        raise InputError(f"this zip holds no .py or .ipynb file to grade{first}")
    if groups:
        found.remarks.append(
            f"These look like groups: {one_line(', '.join(groups), _MAX_LIST_CHARS)}. Each is one "
            "student here. Fill in Moodle's grading worksheet to give its score to its members."
        )
    found.remarks += _warnings(whose)
    return found


def _warnings(whose: Attribution) -> Iterator[str]:
    if whose.layout == "plain" and any(f.parts[-1] == DODONA_INDEX for f, _ in whose.tagged):
        yield (
            f"If {DODONA_INDEX} is Dodona's, it could not be used, and ids and times are missing. "
            "Import the download as it came."
        )
    if any(file.parts[-1] == "submission_metadata.yml" for file, _ in whose.tagged):
        yield (
            "This looks like Gradescope's export. Its list of submitters is not read, so say whose "
            "each folder is, or give it that student's id as its name."
        )


def _shared_spellings(tags: Iterable[Tag]) -> set[str]:
    """Of names that several have. It counts those too who sent an empty file or a PDF."""
    known_as: defaultdict[str, set[str]] = defaultdict(set)
    for name, key in {(tag.name, tag.key.lower()) for tag in tags}:
        # Without an id or Dodona's number, Jo Doe.py and Jo_Doe.pdf may be one student's.
        number = name.removeprefix(without_namesake_number(name))
        for spelling in spellings(name):
            known_as[spelling].add(key or number)
    return {spelling for spelling, ids in known_as.items() if len(ids) > 1}


def _fit(exercise: Exercise) -> Fit:
    manifest = exercise.manifest
    known = {
        (b"def" if rules.kind is Kind.FUNCTION else b"class", alias.encode()): manifest.target(name)
        for name, rules in manifest.functions.items()
        if rules.kind is not Kind.PROGRAM
        for alias in manifest.aliases(name)
    }

    @functools.cache
    def fit(file: File) -> int:
        if file.problem:
            return 0
        content = file.content.replace(b"\0", b"")  # as in UTF-16
        defined = re.findall(rb"(def|class) +([\w\x80-\xff]+)", content)
        return len({known[each] for each in defined if each in known})

    return fit


def _age(pair: tuple[File, Tag]) -> tuple[float, int]:
    _, tag = pair
    return tag.moment.timestamp() if tag.moment else 0, tag.order


def _best_fitting(own: Tagged, fit: Fit, found: ClassArchive) -> Tagged:
    """Of files that were sent together, those that define the most functions and classes."""
    best = max((file for file, _ in own), key=fit)
    # An attempt that defines nothing is a helper, unless the student has nothing else.
    needed = Counter({tag.attempt: min(fit(best), 1) for _, tag in own})
    for file, tag in own:
        needed[tag.attempt] = max(needed[tag.attempt], fit(file))
    kept = []
    for file, tag in own:
        if fit(file) >= needed[tag.attempt]:
            kept.append((file, tag))
        else:
            reason = f"{best.path} defines more of what the exercise asks for"
            found.skipped.append((file.path, reason))
    return kept


def _attempts(own: Tagged, found: ClassArchive) -> list[Work]:
    attempts: list[Work] = []
    names_in_turn, turn = set[str](), 0
    for file, tag in own:
        is_tagged = bool(tag.filename) and file.parts[-1].endswith(tag.filename)
        filename = tag.filename if is_tagged else file.parts[-1]
        # Canvas calls a file that is sent again main-1.py, and Dodona numbers its attempts.
        name = re.sub(r"-?\d*\.\w+$", "", filename)
        if tag.order and name in names_in_turn:
            names_in_turn, turn = set(), turn + 1
        names_in_turn.add(name)
        attempts.append(_PackedWork(file, filename, tag, turn))
    for one, other in pairwise(attempts):
        if (one.moment, one.turn) == (other.moment, other.turn):
            found.remarks.append(f"{one.path} and {other.path} came together: the better counts.")
    return attempts
