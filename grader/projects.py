"""A project: a submission of several files.

It is stored as a zip or, if it was typed, as one text with a heading above each file. It is judged
as such a text too. One number then names a line of any file, as it does in a notebook, and only
what shows a line needs to know that there are files.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from grader.archives import Room, entries, expand, is_link, is_zip, open_zip

MAX_FILES = 100  # of code. A zip may hold many more, such as those of git.
CODE = (".py", ".ipynb")
_ROOM = Room(files=5000, mib=64)
_HEADING = re.compile(
    r"(?mi)^#[ \t]*+-{2,}+[ \t]*+file:[ \t]*+([\w./-]{1,200}\.py)[ \t]*+-*+[ \t]*+$\n?"
)
# What a browser, Finder, Explorer or Canvas adds to the name of a file that is there already.
_COPY_MARK = re.compile(r"( ?\(\d+\)|-\d+| \d+|( -)? (copy|kopie)( \d+)?)+$", re.IGNORECASE)

NamedFile = tuple[str, bytes]


class AmbiguousError(Exception):
    """Either of two files could be the one that is asked for."""

    def __init__(self, one: object, other: object) -> None:
        super().__init__(one, other)
        self.one, self.other = str(one), str(other)


class Heading(NamedTuple):
    path: str
    line: int


def join(files: Mapping[str, str]) -> tuple[str, tuple[Heading, ...]]:
    lines: list[str] = []
    headings = []
    for path, text in files.items():
        lines.append(f"# --- file: {path} ---")
        headings.append(Heading(path, len(lines)))
        lines += [*text.rstrip("\n").split("\n"), ""]
    return "\n".join(lines), tuple(headings)


def split(text: str, first: str) -> dict[str, str]:
    """Code above any heading belongs to the file `first`."""
    above, *rest = _HEADING.split(text, MAX_FILES + 1)
    files = dict(zip(rest[::2], rest[1::2], strict=True))
    if twice := [path for path, number in Counter(rest[::2]).items() if number > 1]:
        raise AmbiguousError(twice[0], twice[0])
    if not files or re.search(r"(?m)^[ \t]*+[^#\s]", above):
        if first in files:
            raise AmbiguousError(first, first)
        return {first: above} | files
    return files


def pack(files: Iterable[NamedFile]) -> bytes:
    """The same files always give the same bytes, and so are the same submission."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(dict(files).items()):
            archive.writestr(zipfile.ZipInfo(name), content)
    return packed.getvalue()


def code_in(data: bytes) -> dict[str, bytes]:
    """The Python files and notebooks in a zip, by path. Raises `InputError` if it won't open."""
    archive = open_zip(data, _ROOM)
    return {
        str(path): expand(archive, entry)
        for path, entry in entries(archive)
        if path.suffix.lower() in CODE and not is_link(entry)
    }


def checksums(data: bytes) -> dict[PurePosixPath, int]:
    """Of all that a zip holds, with nothing expanded."""
    return {path: entry.CRC for path, entry in entries(open_zip(data, _ROOM))}


def asked_as(name: str, listed: Sequence[str]) -> str:
    """The listed file that one of this name is, as `Main (1).py` is `main.py`. Or else empty."""
    stem = _COPY_MARK.sub("", PurePosixPath(name).stem[:300])
    return next((each for each in listed if each.lower() == f"{stem.lower()}.py"), "")


def named_after(name: str, listed: Sequence[str]) -> tuple[str, str]:
    """`ann_main.py` and `main_ann.py` give `main.py` and `ann`. Any other gives empty texts."""
    for each in () if asked_as(name, listed) else listed:
        stem = re.escape(each.removesuffix(".py"))
        found = re.fullmatch(rf"(?i)(?:(.+)[_ -]{stem}|{stem}[_ -](.+))\.py", name[:300])
        if found and (added := found[1] or found[2]).lower() not in ("test", "tests"):
            return each, added
    return "", ""


def as_one(files: Sequence[NamedFile], listed: Sequence[str], stem: str) -> NamedFile:
    """What is stored for files that were sent together.

    A lone file is read as the first that is listed, so any other must carry its name.
    """
    name, content = files[0]
    if not files[1:] and (is_zip(content) or not asked_as(name, listed[1:])):
        return name, content
    return f"{stem}.zip", pack(files)


def is_one_project(paths: Collection[str], listed: Sequence[str]) -> bool:
    """And not a class's: there the listed files are in several folders, or in zips."""
    folders = _folders_with(paths, listed)
    has_zips = any(path.lower().endswith(".zip") for path in paths)
    return PurePosixPath() in folders or (len(folders) == 1 and not has_zips)


def _folders_with(paths: Iterable[str], listed: Sequence[str]) -> Counter[PurePosixPath]:
    """How many of the listed files each folder holds, if any."""
    found = {(PurePosixPath(path).parent, asked_as(path, listed)) for path in paths}
    return Counter(folder for folder, name in sorted(found) if name)


def arrange(paths: Collection[str], listed: Sequence[str]) -> dict[str, str]:
    """From the name under which each is imported to its path: the listed first, then the others.

    The project's folder is the outermost that holds the most listed files.
    """
    arranged = _arranged(paths, listed)
    # Both names are kept, since the other files may import either.
    renamed: dict[str, str] = {}
    for name in (each for each in listed if not any(asked_as(key, [each]) for key in arranged)):
        own = [path for key, path in arranged.items() if named_after(key, listed)[0] == name]
        renamed |= {name: own[0]} if len(own) == 1 else {}
    return renamed | arranged


def _arranged(paths: Collection[str], listed: Sequence[str]) -> dict[str, str]:
    folders = _folders_with(paths, listed)
    if not folders:
        return {listed[0]: min(paths)} if len(paths) == 1 else {path: path for path in paths}
    ranks = {folder: (-number, len(folder.parts)) for folder, number in folders.items()}
    root, *rivals = (folder for folder in ranks if ranks[folder] == min(ranks.values()))
    if rivals:
        raise AmbiguousError(f"{root}/", f"{rivals[0]}/")
    inside = [each for each in map(PurePosixPath, sorted(paths)) if each.is_relative_to(root)]
    arranged = {}
    for name in listed:
        own = [each for each in inside if each.parent == root and asked_as(each.name, [name])]
        if chosen := _the_one(own, name):
            # Its author imports it in their own spelling, but nobody imports a copy's name.
            is_plain = chosen.stem.lower() == name.removesuffix(".py").lower()
            arranged[f"{chosen.stem}.py" if is_plain else name] = str(chosen)
    for path in inside:
        if path.suffix == ".py" and str(path) not in arranged.values():
            arranged.setdefault(str(path.relative_to(root)), str(path))
    return arranged


def _the_one(candidates: list[PurePosixPath], name: str) -> PurePosixPath | None:
    """The one that Python would run, or else the only one."""
    best = [each for each in candidates if each.name == name]
    best = best or [each for each in candidates if each.name.lower() == name.lower()] or candidates
    if best[1:]:
        raise AmbiguousError(best[0], best[1])
    return best[0] if best else None
