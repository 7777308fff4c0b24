"""Gives a file to the student whom its path names, where the archive's layout found nobody.

Instructors sort a class into folders such as done/ and late/, and add a late file to a download.
Only the roster tells those folders from students.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping

from grader.exchange.layouts import Tag, identity_of
from grader.exchange.path_names import NameReader, shared_words
from grader.exchange.platform_archives import Attribution, Tagged
from grader.exchange.titles import is_pile_name, without_ending
from grader.exchange.unpacking import File
from grader.people.matching import MatchedBy
from grader.people.register import Register
from grader.store.database import Database
from grader.store.models import Assignment, Enrolment

Owners = Mapping[str, str]  # by a file's path: the name in it that stands for its student
Refiler = Callable[[Attribution], Owners]
_MAX_FOLDERS = 2  # a name that is in more, as max.py may be, is the exercise's


def by_roster(database: Database, assignment: Assignment) -> Refiler:
    def refile(whose: Attribution) -> Owners:
        if whose.layout != "plain" and not whose.strays:
            return {}
        with database.reading() as session:
            return _owners(Register(session, assignment.course_id), assignment.id, whose)

    return refile


def refiled(whose: Attribution, owners: Owners) -> Attribution:
    def tag_of(file: File) -> Tag:
        return Tag("", "", owners[file.path], owners[file.path])

    tagged = [(file, tag_of(file) if file.path in owners else tag) for file, tag in whose.tagged]
    tagged += [(file, tag_of(file)) for file in whose.strays if file.path in owners]
    skipped = [(path, reason) for path, reason in whose.skipped if path not in owners]
    return Attribution(whose.layout, tagged, skipped)


def _owners(register: Register, assignment_id: int, whose: Attribution) -> Owners:
    tags = {(tag.kind, tag.key, tag.label): tag for _, tag in whose.tagged}
    matches = register.match_all(identity_of(tag, assignment_id) for tag in tags.values())
    pairs = list(zip(tags.values(), matches, strict=True))
    labels = {match.line: tag.label for tag, match in pairs if match.line}
    has_work = set(labels)
    unknown: Tagged = []
    if whose.layout == "plain":
        nobodies = {tag.label for tag, match in pairs if match.by is MatchedBy.NOBODY}
        unknown = [(file, tag) for file, tag in whose.tagged if tag.label in nobodies]
    reader = NameReader(register, _idle_words(unknown))
    in_piles = _in_piles(unknown, reader)
    candidates = [(file, "") for file in whose.strays]
    candidates += [(file, in_piles.get(file.path, tag.label)) for file, tag in unknown]
    found: dict[str, Enrolment] = {}
    folders: defaultdict[Enrolment, set[str]] = defaultdict(set)
    for file, folder in candidates:
        named = reader.in_path(list(map(without_ending, file.parts)), folder)
        if len(named) != 1:
            continue
        [(line, name)] = named.items()
        # A stray file never displaces what the student gave to the platform.
        if whose.layout == "plain" or line not in has_work:
            found[file.path] = line
            folders[line].add("" if file.path in in_piles and reader.within(folder) else folder)
            labels.setdefault(line, name)
    return in_piles | {
        path: labels[line] for path, line in found.items() if len(folders[line]) <= _MAX_FOLDERS
    }


def _idle_words(unknown: Tagged) -> set[str]:
    inner = {tag.otherwise.label for _, tag in unknown if tag.otherwise}
    return shared_words({tag.label for _, tag in unknown}) | shared_words(inner)


def _in_piles(unknown: Tagged, reader: NameReader) -> dict[str, str]:
    """The name below each folder that holds students, so that those off the roster stay apart."""
    below = [(file, tag.label, tag.otherwise.label) for file, tag in unknown if tag.otherwise]
    students: defaultdict[str, set[Enrolment]] = defaultdict(set)
    for _, folder, name in below:
        students[folder].update(reader.within(name))
    piles = {
        folder
        for folder, lines in students.items()
        if is_pile_name(folder) or (len(lines) > 1 and not reader.within(folder))
    }
    return {file.path: name for file, folder, name in below if folder in piles}
