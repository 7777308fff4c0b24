"""Gives a file to the student whom its path names, where the archive's layout found nobody.

Instructors sort a class into folders such as done/ and late/, and add a late file to a download.
Only the roster tells those folders from students.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations_with_replacement

from grader.exchange.layouts import Tag, identity_of
from grader.exchange.platform_archives import Attribution
from grader.exchange.titles import names_nobody, without_ending, words_in
from grader.exchange.unpacking import File
from grader.people.identifiers import ExternalIdentity, names_are_unlike
from grader.people.matching import MatchedBy
from grader.people.register import Register
from grader.people.roster_index import given_name
from grader.store.database import Database
from grader.store.models import Assignment, Enrolment, Role

Owners = Mapping[str, str]  # by a file's path: the name in it that the roster knows
Refiler = Callable[[Attribution], Owners]
_MAX_FOLDERS = 2  # a name that is in more, as max.py may be, is the exercise's
_PIECE, _MAX_PIECES = re.compile(r"[^\s_(),-]+"), 10
_STUDENT_NUMBER = re.compile(r"[a-zA-Z]{0,2}\d{5,}")  # four digits may be a year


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


def _shared_words(names: set[str]) -> set[str]:
    """Such as the exercise's name. Two students might share a surname."""
    return set.intersection(*(set(words_in(name)) for name in names)) if len(names) > 2 else set()


def _named_within(
    name: str, idle: set[str], student_called: Callable[[str], Enrolment | None]
) -> Iterator[tuple[Enrolment, str]]:
    """As in hw3_0041207 or "Ann Lee DONE". The rest must not make it another's: Ann Lee Smith."""
    pieces = list(_PIECE.finditer(name))[:_MAX_PIECES]
    for first, last in combinations_with_replacement(pieces, 2):
        part = name[first.start() : last.end()]
        if not (line := student_called(part)):
            continue
        rest = words_in(f"{name[: first.start()]} {name[last.end() :]}")
        others = [word for word in rest if word not in idle and not names_nobody(word)]
        if _STUDENT_NUMBER.fullmatch(part):
            is_theirs = not any(map(_STUDENT_NUMBER.fullmatch, others)) and not names_are_unlike(
                " ".join(others), given_name(line)
            )
        else:
            own = words_in(part)
            is_theirs = not others and not all(w in idle or names_nobody(w) for w in own)
        if is_theirs:
            yield line, part


def _owners(register: Register, assignment_id: int, whose: Attribution) -> Owners:
    @functools.cache
    def student_called(name: str) -> Enrolment | None:
        only_counts = name.isdigit() and len(name) < 4  # weeks or attempts
        line = None if only_counts else register.in_file(ExternalIdentity(name=name))
        return line if line and line.role is Role.STUDENT else None

    tags = {(tag.kind, tag.key, tag.label): tag for _, tag in whose.tagged}
    matches = register.match_all(identity_of(tag, assignment_id) for tag in tags.values())
    pairs = list(zip(tags.values(), matches, strict=True))
    labels = {match.line: tag.label for tag, match in pairs if match.line}
    has_work = set(labels)
    candidates = [(file, "") for file in whose.strays]
    if whose.layout == "plain":
        nobodies = {tag.label for tag, match in pairs if match.by is MatchedBy.NOBODY}
        candidates += [(file, tag.label) for file, tag in whose.tagged if tag.label in nobodies]
    found: dict[str, Enrolment] = {}
    folders: defaultdict[Enrolment, set[str]] = defaultdict(set)
    in_every_name = _shared_words({folder for _, folder in candidates})
    for file, folder in candidates:
        names = map(without_ending, file.parts)
        named = {line: name for name in names if (line := student_called(name))}
        named = named or dict(_named_within(folder, in_every_name, student_called))
        if len(named) != 1:
            continue
        [(line, name)] = named.items()
        # A stray file never displaces what the student gave to the platform.
        if whose.layout == "plain" or line not in has_work:
            found[file.path] = line
            folders[line].add(folder)
            labels.setdefault(line, name)
    return {
        path: labels[line] for path, line in found.items() if len(folders[line]) <= _MAX_FOLDERS
    }
