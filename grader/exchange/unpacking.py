"""The files of a class's archive, or of the folder that it was unpacked to.

Only code, receipts and students' own archives are expanded, and none is kept so: a zip of 2 MB can
hold 500 MB of notebooks. A file is expanded again whenever its content is asked for.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePath, PurePosixPath

from grader.archives import (
    Room,
    TooLargeError,
    archive_ending,
    entries,
    expand,
    is_link,
    is_zip,
    open_zip,
    without_archive_ending,
)
from grader.errors import InputError
from grader.exchange.repacking import RAR, RoomLeft, as_zip, repacked
from grader.judging.source import MAX_FILE_BYTES
from grader.people.identifiers import tidy
from grader.projects import CODE
from grader.text import count, known_encoding, one_line
from grader.zip_names import is_in_a_code_page

MAX_ARCHIVE_BYTES = 256 * 2**20
EMPTY = "it is empty"
MAX_FILES = 50_000
_ROOM = Room(files=MAX_FILES, mib=2048)
_EXPANDED_MIB = 512
_REPACKED_ROOM = Room(MAX_FILES, _EXPANDED_MIB)
_DEPTH = 3
_NOTE_BYTES = {".txt": 2**16, ".csv": MAX_FILE_BYTES}


class File:
    def __init__(
        self, parts: tuple[str, ...], content: bytes | Callable[[], bytes] = b"", problem: str = ""
    ) -> None:
        """`content` may be a way to read it, so that a large archive need not be held expanded."""
        self.parts = parts  # an archive within the archive counts as a folder
        self._content = content
        self.problem = problem  # why it cannot be graded
        self.is_name_unsure = False  # if its zip left the encoding unsaid

    @property
    def path(self) -> str:
        return one_line("/".join(self.parts), 300)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.parts[-1]).stem

    @property
    def is_code(self) -> bool:
        return self.parts[-1].lower().endswith(CODE)

    @property
    def content(self) -> bytes:
        return self._content if isinstance(self._content, bytes) else self._content()


def unpack_archive(data: bytes, encoding: str = "") -> list[File]:
    """`encoding` is that of names for which a zip declares none."""
    if len(data) > MAX_ARCHIVE_BYTES:
        raise InputError(f"this zip is larger than {MAX_ARCHIVE_BYTES // 2**20} MiB")
    data = as_zip(data, _REPACKED_ROOM)
    return _without_copies(list(_Unpacking(encoding).of_zip(data, (), 1, is_of_class=True)))


def unpack_folder(folder: Path, paths: Sequence[Path], encoding: str = "") -> list[File]:
    """`paths` are the files that lie below `folder`."""
    unpacking, files = _Unpacking(encoding), []
    wraps_a_zip = _is_one_zip(paths)
    for path in paths:
        parts = tuple(map(tidy, path.relative_to(folder).parts))
        read = partial(_from_disk, path)
        files += unpacking.of_file(parts, path.stat().st_size, read, 1, is_of_class=wraps_a_zip)
    return _without_copies(files)


def _is_one_zip(paths: Iterable[PurePath]) -> bool:
    """Whether all the code that is among these lies in a single zip."""
    suffixes = (path.suffix.lower() for path in paths)
    return [suffix for suffix in suffixes if suffix in (".zip", *CODE)] == [".zip"]


def _without_copies(files: list[File]) -> list[File]:
    """A zip often lies beside the folder that it was unpacked to, or in it."""
    by_parts = {file.parts: file for file in files}
    in_zips: defaultdict[tuple[str, ...], list[File]] = defaultdict(list)
    code_below = Counter[tuple[str, ...]]()
    for file in files:
        for depth in range(len(file.parts)):
            code_below[file.parts[:depth]] += file.is_code
            if depth and archive_ending(file.parts[depth - 1]):
                in_zips[file.parts[:depth]].append(file)

    def unpacked_in(folder: tuple[str, ...], zip_: tuple[str, ...]) -> list[File]:
        pairs = ((f, by_parts.get((*folder, *f.parts[len(zip_) :]))) for f in in_zips[zip_])
        return [file for file, twin in pairs if twin and twin.content == file.content]

    copies: set[File] = set()
    for zip_ in in_zips:
        around = zip_[:-1]
        copies.update(unpacked_in((*around, without_archive_ending(zip_[-1])), zip_))
        # Only if they are all that lies there: the name of a student's zip must not get lost.
        here = unpacked_in(around, zip_)
        if code_below[around] == 2 * sum(file.is_code for file in here) > 2:
            copies.update(here)
    return [file for file in files if file not in copies]


def _from_disk(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror})") from None


class _Unpacking:
    """The limits hold for the archive as a whole, however it is nested."""

    def __init__(self, encoding: str) -> None:
        self._encoding = encoding and known_encoding(encoding)
        self._files, self._bytes = _ROOM.files, _EXPANDED_MIB * 2**20
        self._room_left = RoomLeft(_REPACKED_ROOM)

    def of_zip(
        self, data: bytes, outer: tuple[str, ...], depth: int, is_of_class: bool
    ) -> Iterator[File]:
        """A student's own zip comes from another computer, and its names say nothing of whose."""
        archive = open_zip(data, _ROOM)
        listed = list(entries(archive, self._encoding if is_of_class else ""))
        wraps_a_zip = is_of_class and _is_one_zip(path for path, _ in listed)
        self._files -= len(archive.infolist())
        self._bytes -= sum(e.file_size for path, e in listed if e.file_size <= _room_for(path))
        if self._files < 0:
            raise TooLargeError(f"this zip holds more than {count(_ROOM.files, 'file')}")
        if self._bytes < 0:
            raise TooLargeError(f"this zip's code expands to more than {_EXPANDED_MIB} MiB")
        for path, entry in listed:
            parts, read = (*outer, *map(tidy, path.parts)), partial(expand, archive, entry)
            # Damage to the download itself stops the import. Damage to a student's zip does not.
            is_download = depth == 1 and not is_link(entry) and not archive_ending(path.name)
            is_unsure = is_of_class and is_in_a_code_page(entry)
            for file in self.of_file(parts, entry.file_size, read, depth, is_download, wraps_a_zip):
                file.is_name_unsure |= is_unsure
                yield file

    def of_file(
        self,
        parts: tuple[str, ...],
        size: int,
        read: Callable[[], bytes],
        depth: int,
        must_be_readable: bool = False,
        is_of_class: bool = False,
    ) -> list[File]:
        """The file itself or, if it is an archive, the files in it."""
        name = PurePosixPath(parts[-1])
        ending = archive_ending(name.name)
        if ending == ".zip" and depth == _DEPTH:
            raise TooLargeError(f"{File(parts).path} lies in more than {_DEPTH - 1} other zips")
        if ending and depth == _DEPTH:
            return [File(parts, problem=f"it lies in more than {_DEPTH - 1} other archives")]
        if size > _room_for(name):
            read = bytes
        try:
            content = read()
            if ending:
                content = self._as_zip(content, ending)
                return list(self.of_zip(content, parts, depth + 1, is_of_class))
        except InputError as error:
            if must_be_readable or isinstance(error, TooLargeError):
                raise
            return [File(parts, problem=str(error))]
        if depth > 1:  # so that the zip around it, which may be large, can be let go
            read = partial(zlib.decompress, zlib.compress(content, 1))
        return [File(parts, read, _problem(parts[-1], size, content))]

    def _as_zip(self, content: bytes, ending: str) -> bytes:
        """Whatever its ending says: students rename a 7z where a platform asks for a zip."""
        if content.startswith(RAR):  # a student's bytes must not reach a parser in C, unconfined
            raise InputError("a student's own RAR is not opened, so unpack it first")
        try:
            content = repacked(content, self._room_left)
        except TooLargeError:  # it may be a data set, which is no reason to refuse the class
            raise InputError(
                f"the 7z and tar files in an archive may hold {_REPACKED_ROOM.mib} MiB and "
                f"{count(_REPACKED_ROOM.files, 'file')} in all, so unpack it first"
            ) from None
        if ending != ".zip" and not is_zip(content):
            raise InputError(f"this is not a {ending} file")
        return content


def _room_for(path: PurePosixPath) -> int:
    suffix = path.suffix.lower()
    if archive_ending(path.name):
        return MAX_ARCHIVE_BYTES
    return MAX_FILE_BYTES if suffix in CODE else _NOTE_BYTES.get(suffix, 0)


def _problem(name: str, size: int, content: bytes) -> str:
    if not name.lower().endswith(CODE):
        return "it is neither .py nor .ipynb"
    if size > MAX_FILE_BYTES:
        return f"it is larger than {MAX_FILE_BYTES // 2**20} MiB"
    return EMPTY if not content or content.isspace() else ""
