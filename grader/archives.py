"""Zip files: read within limits, in memory, and never unpacked onto a disk."""

import bz2
import copy
import io
import lzma
import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from grader.errors import InputError
from grader.text import one_line
from grader.zip_names import name_of, path_of

ARCHIVE_ENDINGS = (
    *(".zip", ".7z", ".rar", ".tar"),
    *(".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tar.xz", ".txz", ".tar.zst", ".tzst"),
)
_CLUTTER_PREFIXES = (".", "__MACOSX", "__pycache__")
_CLUTTER_NAMES = ("thumbs.db", "desktop.ini", "venv", "site-packages")
_ENTRY_SIGNATURE = b"PK\x01\x02"
_DEFLATE64 = 9
_DEFLATE64_STEP = 512  # bytes, which can grow to 15 MiB at most
_METHODS = (
    zipfile.ZIP_STORED,
    zipfile.ZIP_DEFLATED,
    _DEFLATE64,
    zipfile.ZIP_BZIP2,
    zipfile.ZIP_LZMA,
)
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    ValueError,
    OSError,
    NotImplementedError,
)


class TooLargeError(InputError):
    pass


class Room(NamedTuple):
    files: int
    mib: int


def archive_ending(name: str) -> str:
    """In lower case, and empty if this is not the name of an archive."""
    return next(filter(name.lower().endswith, ARCHIVE_ENDINGS), "")


def without_archive_ending(name: str) -> str:
    return name[: len(name) - len(archive_ending(name))]


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def open_zip(data: bytes, room: Room) -> zipfile.ZipFile:
    """An archive whose listing is within `room`, with nothing expanded yet."""
    if not is_zip(data):
        raise InputError("this is not a zip file")
    # Counted first, because listing a million entries would itself take seconds.
    if data.count(_ENTRY_SIGNATURE) > 2 * room.files:
        raise TooLargeError(f"this zip holds more than {room.files:,} files")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except _DAMAGE:
        raise InputError("this zip is damaged or cut short: make it again") from None
    files = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
    if len(files) > room.files:
        raise TooLargeError(f"this zip holds more than {room.files:,} files")
    if sum(entry.file_size for entry in files) > room.mib * 2**20:
        raise TooLargeError(f"this zip expands to more than {room.mib} MiB")
    for entry in files:
        name, path = one_line(entry.filename, 100), path_of(entry)
        if path.is_absolute() or ".." in path.parts or entry.filename[1:3] in (":/", ":\\"):
            raise InputError(f"{name} leaves the zip's own folder")
        if entry.flag_bits & 1:
            raise InputError("this zip has a password: make it again without one")
        if entry.compress_type not in _METHODS:
            raise InputError(f"{name} is compressed in an unusual way: make an ordinary zip")
    return archive


def is_clutter(name: str) -> bool:
    """Whether this is a file or folder that operating systems, editors and Python add."""
    return name.startswith(_CLUTTER_PREFIXES) or name.lower() in _CLUTTER_NAMES


def entries(
    archive: zipfile.ZipFile, encoding: str = ""
) -> Iterator[tuple[PurePosixPath, zipfile.ZipInfo]]:
    """Its files, without clutter. `encoding` is that of names for which the zip declares none."""
    for entry in archive.infolist():
        name = name_of(entry, encoding)
        path = PurePosixPath(name)
        is_file = path.parts and not name.endswith("/")
        if is_file and not any(map(is_clutter, path.parts)):
            yield path, entry


def stops_at_its_size(entry: zipfile.ZipInfo) -> bool:
    """Whether zipfile expands no more than the entry declares, however far its data would go."""
    return entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def is_link(entry: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(entry.external_attr >> 16)


def expand(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    if is_link(entry):
        name = one_line(entry.filename, 100)
        raise InputError(f"{name} is a link: put the file itself in the zip")
    try:
        if not stops_at_its_size(entry):
            return _expand_within_size(archive, entry)
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except _DAMAGE:
        raise InputError("this zip is damaged or cut short: make it again") from None


def _expand_within_size(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """zipfile lacks Deflate64, and lets a few kilobytes of bzip2 or LZMA grow to gigabytes."""
    as_stored = copy.copy(entry)
    as_stored.compress_type, as_stored.file_size = zipfile.ZIP_STORED, entry.compress_size
    del as_stored.CRC  # which is that of the expanded bytes
    packed = archive.read(as_stored)
    if entry.compress_type == zipfile.ZIP_BZIP2:
        content = bz2.BZ2Decompressor().decompress(packed, entry.file_size)
    elif entry.compress_type == _DEFLATE64:
        content = _inflate64(packed, entry.file_size)
    else:
        # As a .lzma file: its settings, a dictionary that need not outgrow it, no stated size.
        header = packed[4:5] + entry.file_size.to_bytes(4, "little") + b"\xff" * 8
        decompressor = lzma.LZMADecompressor(lzma.FORMAT_ALONE)
        content = decompressor.decompress(header + packed[9:], entry.file_size)
    if zlib.crc32(content) != entry.CRC:
        raise zipfile.BadZipFile
    return content


def _inflate64(packed: bytes, size: int) -> bytes:
    """In small steps, because the library takes no limit on what it gives back."""
    import inflate64

    inflater, content = inflate64.Inflater(), bytearray()
    for start in range(0, len(packed), _DEFLATE64_STEP):
        content += inflater.inflate(packed[start : start + _DEFLATE64_STEP])
        if len(content) > size:
            raise zipfile.BadZipFile
    return bytes(content)


def read_zip(data: bytes, room: Room) -> dict[PurePosixPath, bytes]:
    archive = open_zip(data, room)
    return {path: expand(archive, entry) for path, entry in entries(archive)}


def write_zip(files: Iterable[tuple[str, bytes]], into: IO[bytes]) -> None:
    with zipfile.ZipFile(into, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files:
            archive.writestr(name, content)
