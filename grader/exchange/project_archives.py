"""Where an exercise takes a project, the files that a student sent together become one zip."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from grader import projects
from grader.archives import archive_ending, without_archive_ending
from grader.exchange.layouts import Tag
from grader.exchange.platform_archives import Tagged, shared_start
from grader.exchange.unpacking import EMPTY, File


def as_projects(tagged: Tagged, listed: Sequence[str]) -> Tagged:
    """What cannot be graded is left as it is. An empty file can: it may be imported."""
    found: Tagged = []
    together: defaultdict[tuple[object, ...], Tagged] = defaultdict(list)
    for file, tag in tagged:
        if file.problem in ("", EMPTY):
            student = tag.kind, (tag.key or tag.label).lower()
            together[*student, tag.attempt, tag.moment, _own_zip(file)].append((file, tag))
        else:
            found.append((file, tag))
    for own in together.values():
        for sent in _in_turns(own, listed):
            is_empty = all(file.problem for file, _ in sent)
            found += sent if is_empty else _packed(sent, listed)
    return found


def _own_zip(file: File) -> tuple[str, ...]:
    """The innermost that it lies in. Two of a student's zips are two attempts."""
    depths = [n for n, part in enumerate(file.parts, 1) if archive_ending(part)]
    return file.parts[: max(depths, default=0)]


def _name(file: File, tag: Tag) -> str:
    """Without what the platform has put before it."""
    is_tagged = bool(tag.filename) and file.parts[-1].endswith(tag.filename)
    return tag.filename if is_tagged else file.parts[-1]


def _in_turns(own: Tagged, listed: Sequence[str]) -> Iterator[Tagged]:
    """Canvas numbers its files as they come, so a name that comes again starts another attempt."""
    turn: Tagged = []
    names: set[tuple[object, str]] = set()
    for file, tag in sorted(own, key=lambda pair: pair[1].order):
        name = file.parts[:-1], projects.asked_as(_name(file, tag), listed)
        if name[1] and name in names and tag.order != turn[-1][1].order:
            yield turn
            turn, names = [], set()
        turn.append((file, tag))
        names.add(name)
    yield turn


def _packed(sent: Tagged, listed: Sequence[str]) -> Tagged:
    """Paths start at the project, so that no stored file holds its student's name."""
    folder = shared_start(file.parts[:-1] for file, _ in sent)
    files = {"/".join([*f.parts[len(folder) : -1], _name(f, tag)]): f for f, tag in sent}
    first, tag = sent[0]
    if not sent[1:] and not projects.asked_as(min(files), listed[1:]):
        return sent
    tag = tag._replace(late=any(each.late for _, each in sent), filename="")
    parts = (*first.parts[:-1], f"{PurePosixPath(first.parts[-1]).stem}.zip")
    if folder and _name(*sent[0]) == first.parts[-1]:
        parts = (*folder[:-1], f"{without_archive_ending(folder[-1])}.zip")
    return [(File(parts, partial(_zip_of, files)), tag)]


def _zip_of(files: dict[str, File]) -> bytes:
    return projects.pack((name, file.content) for name, file in files.items())
