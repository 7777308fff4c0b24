"""Whose each file is where no platform says so: a file, folder or zip for each student."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from grader import projects
from grader.archives import archive_ending, without_archive_ending
from grader.exchange.layouts import Tag
from grader.exchange.platform_archives import (
    ELSEWHERE,
    Attribution,
    Fit,
    has_only_program_names,
    shared_start,
)
from grader.exchange.titles import (
    FULL_NAME,
    STUDENT_NUMBER,
    is_pile_name,
    is_program_name,
    is_section_name,
    is_title,
    several_exercises,
    without_ending,
)
from grader.exchange.unpacking import File
from grader.exercises.exercise import Exercise

_MAX_OWN_FILES = 20
_NAMELESS = "nothing says whose it is"


def by_plain_names(files: Sequence[File], exercise: Exercise, fit: Fit) -> Attribution:
    """Below any folders that are around all of them."""
    of_staff = _of_staff([file for file in files if file.is_code], exercise, fit)
    found = Attribution("plain")
    for file in filter(of_staff.__contains__, files):
        found.skip_stray(file, _NAMELESS)
    files = [file for file in files if file not in of_staff]
    wrapper = _wrapper([file for file in files if file.is_code], exercise, fit)
    inside = [file for file in files if file.parts[: len(wrapper)] == wrapper]
    has_program = exercise.manifest.program is not None
    fitting = [file for file in inside if fit(file) or (has_program and file.is_code)]
    sections = _sections(fitting, wrapper, exercise)
    for file in files:
        around = next((each for each in sections if file.parts[: len(each)] == each), wrapper)
        own = file.parts[len(around) :]
        if file.parts[: len(wrapper)] != wrapper or not own:
            found.skipped.append((file.path, file.problem or ELSEWHERE))
            continue
        if sections and len(own) == 1 and is_program_name(file.stem, exercise):
            found.skipped.append((file.path, file.problem or _NAMELESS))
            continue
        name = _name_at_top(own, exercise)
        tag = Tag("", "", name, name, otherwise=_one_level_down(own, exercise))
        if len(own) > 1 and re.fullmatch(r"[0-9]{4,18}", file.stem):  # Dodona's attempts
            tag = tag._replace(attempt=file.stem, order=int(file.stem))
        found.tagged.append((file, tag))
    return found


def _name_at_top(parts: Sequence[str], exercise: Exercise) -> str:
    is_file = len(parts) == 1 and not archive_ending(parts[0])
    name = PurePosixPath(parts[0]).stem if is_file else without_archive_ending(parts[0])
    if len(parts) == 1:  # ann_main.py and ann_basket.py are one project
        return projects.named_after(parts[0], exercise.manifest.submission)[1] or name
    return name


def _one_level_down(parts: Sequence[str], exercise: Exercise) -> Tag | None:
    """Whose the file is if its folder turns out to hold several students."""
    for depth in range(1, len(parts)):
        name = _name_at_top(parts[depth:], exercise)
        if not (is_program_name(name, exercise) or is_pile_name(name) or is_section_name(name)):
            return Tag("", "", name, name)
    return None


def _of_staff(code: Sequence[File], exercise: Exercise, fit: Fit) -> set[File]:
    """Such as solution.py or tests/test_lab.py, beside or above the work of several students."""
    depth = len(shared_start(file.parts[:-1] for file in code))
    nameless = {file for file in code if has_only_program_names(file, depth, exercise)}
    others = [file for file in code if file not in nameless]
    loose = [file for file in code if len(file.parts) == depth + 1]
    is_project = not set(loose) <= nameless and is_one_program(loose, exercise)
    if not nameless or is_project:
        return set()
    work = [file for file in others if exercise.manifest.program or fit(file)]
    below = len(shared_start(file.parts[:-1] for file in work))
    if len({file.parts[below] for file in work}) < 2:
        return set()
    return nameless | _of_staff(others, exercise, fit)


def _sections(
    fitting: Sequence[File], wrapper: tuple[str, ...], exercise: Exercise
) -> list[tuple[str, ...]]:
    """Folders that hold students, and are none: Group A/ann.py, beside Group B/bob.py."""
    tops: defaultdict[str, list[File]] = defaultdict(list)
    for file in fitting:
        if len(file.parts) > len(wrapper) + 1:
            tops[file.parts[len(wrapper)]].append(file)
    members = {}
    for top, own in tops.items():
        folder = shared_start(file.parts[:-1] for file in own)
        is_one = len(own) == 1 or exercise.manifest.submission
        if is_one and all(
            f.parts[:-1] == folder and is_program_name(f.stem, exercise) for f in own
        ):
            folder = folder[:-1]  # as in Group B/bob/main.py
        names = {without_ending(file.parts[len(folder)]) for file in own}
        are_people = len(names) > 2 and all(map(_names_a_person, names))
        is_section = len(folder) > len(wrapper) and (are_people or is_section_name(top))
        if is_section and not any(is_program_name(name, exercise) for name in names):
            members[folder] = names
        elif is_section_name(top):  # as Group 2/main.py shows, these groups hand in together
            return []
    # A name that two folders have, such as v1, is no student's. Nor is a team's only file.
    counts = Counter(name.lower() for names in members.values() for name in names)
    if max(counts.values(), default=0) > 1 or len(counts) == len(members):
        return []
    return list(members)


def _names_a_person(name: str) -> bool:
    """Jo Doe, with or without her student number."""
    return bool(FULL_NAME.fullmatch(STUDENT_NUMBER.sub("", name).strip(" _-()")))


def _wrapper(code: Sequence[File], exercise: Exercise, fit: Fit) -> tuple[str, ...]:
    fitting = [file for file in code if fit(file)]
    wrapper = shared_start(file.parts[:-1] for file in code)
    if exercise.manifest.program and not fitting:
        fitting = _in_our_folder(code, len(wrapper), exercise)
    inner = shared_start(file.parts[:-1] for file in fitting)
    # A folder for each exercise: the same students are in another, and define nothing there.
    depth = len(inner)
    students = {file.parts[depth] for file in fitting}
    elsewhere = {f.parts[depth] for f in code if f.parts[depth:] and f.parts[:depth] != inner}
    if depth > len(wrapper) and len(students & elsewhere) > 1:
        return inner
    return wrapper[:-1] if _is_one_students_folder(wrapper, code, exercise) else wrapper


def _in_our_folder(code: Sequence[File], depth: int, exercise: Exercise) -> list[File]:
    """A program defines nothing to know it by, so only its folder's name can tell."""
    filed = [file for file in code if len(file.parts) > depth + 1]
    if ours := [file for file in filed if is_title(file.parts[depth], exercise)]:
        return ours
    folders = {file.parts[depth] for file in filed}
    names = Counter(name for _, name in {file.parts[depth : depth + 2] for file in filed})
    repeated = [without_ending(name) for name, number in names.items() if number > 1]
    has_students = any(not is_program_name(name, exercise) for name in repeated)
    if has_students and all(is_program_name(folder, exercise) for folder in folders):
        raise several_exercises(exercise)
    return []


def _is_one_students_folder(
    folder: tuple[str, ...], code: Sequence[File], exercise: Exercise
) -> bool:
    """Such as jdoe/main.py, or hidato/Jo Doe/5550123.py."""
    loose = [file for file in code if len(file.parts) == len(folder) + 1]
    if len(loose) == len(code):
        stems = [file.stem for file in code]
        if len(stems) == 1 and " " not in stems[0] and not stems[0].isdigit():
            return True
        if len(folder) > 1 and all(map(str.isdigit, stems)):
            return is_program_name(folder[-2], exercise) and _is_full_name(folder[-1], exercise)
    subfolders = {file.parts[len(folder)] for file in code if len(file.parts) > len(folder) + 1}
    is_project = all(is_program_name(name, exercise) for name in subfolders)
    return is_project and is_one_program(loose, exercise)


def _is_full_name(name: str, exercise: Exercise) -> bool:
    is_something_else = is_program_name(name, exercise) or is_section_name(name)
    return bool(FULL_NAME.fullmatch(name)) and not is_something_else


def is_one_program(files: Sequence[File], exercise: Exercise) -> bool:
    """Whether none is named after a student: each is called as code is, or joined by an import."""
    if not 0 < len(files) <= _MAX_OWN_FILES:
        return False
    unexplained = {file.stem for file in files if not is_program_name(file.stem, exercise)}
    if len(unexplained) > 2:
        return False
    stems, importers = {file.stem for file in files}, set()
    for file in files:
        named = re.findall(rb"(?:from|import) +\.?(\w+)", file.content)
        if imported := {name.decode() for name in named} & stems - {file.stem}:
            unexplained -= imported
            importers.add(file.stem)
    # Two files that import one helper may be two students' files.
    return not unexplained or (len(unexplained) == 1 and unexplained <= importers)
