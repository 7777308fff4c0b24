"""A class's archive that was packed again as tar or 7z, turned into the zip that is read."""

import bz2
import gzip
import io
import lzma
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from grader.archives import Room, TooLargeError
from grader.errors import InputError

_SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c"
_TAR_MARK, _TAR_MARK_PLACE = b"ustar", 257
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}


class _Member(NamedTuple):
    name: str
    content: bytes
    is_link: bool


def as_zip(data: bytes, room: Room) -> bytes:
    """Anything else is given back as it is. These can only be expanded whole, within `room`."""
    if data.startswith(b"Rar!"):
        raise InputError("a RAR archive cannot be read: unpack it, and zip the folder")
    if data.startswith(_SEVEN_ZIP):
        members = _of_7z(data, room)
    elif data.startswith(tuple(_COMPRESSIONS)) or data.startswith(_TAR_MARK, _TAR_MARK_PLACE):
        members = _of_tar(data, room)
    else:
        return data
    try:
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, content, is_link in members:
                entry = zipfile.ZipInfo(name)
                entry.external_attr = stat.S_IFLNK << 16 if is_link else 0
                archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compresslevel=1)
    except InputError:
        raise
    except Exception:  # each decompressor has errors of its own
        raise InputError("this archive is damaged or cut short: make it again") from None
    return packed.getvalue()


def _require_room(sizes: list[int], room: Room) -> None:
    if len(sizes) > room.files:
        raise TooLargeError(f"this archive holds more than {room.files:,} files")
    if sum(sizes) > room.mib * 2**20:
        raise TooLargeError(f"this archive expands to more than {room.mib} MiB")


def _of_tar(data: bytes, room: Room) -> Iterator[_Member]:
    for signature, opened in _COMPRESSIONS.items():
        if data.startswith(signature):
            # Not left to tarfile, which would expand a header of any size.
            data = opened(io.BytesIO(data)).read(room.mib * 2**20 + 1)
            break
    _require_room([len(data)], room)
    with tarfile.open(fileobj=io.BytesIO(data), mode="r:", errors="strict") as archive:
        members = [member for member in archive if not member.isdir()]
        _require_room([member.size for member in members], room)
        for member in members:
            file = archive.extractfile(member) if member.isfile() else None
            yield _Member(member.name, file.read() if file else b"", not file)


def _of_7z(data: bytes, room: Room) -> Iterator[_Member]:
    import py7zr  # slow to import
    from py7zr.io import BytesIOFactory

    limit = room.mib * 2**20
    try:
        with py7zr.SevenZipFile(io.BytesIO(data), max_extract_size=limit) as archive:
            members = [member for member in archive.list() if not member.is_directory]
            _require_room([member.uncompressed for member in members], room)
            archive.extractall(factory=(files := BytesIOFactory(limit)))
    except py7zr.PasswordRequired:
        raise InputError("this archive has a password: make it again without one") from None
    for member in members:
        file = files.products.pop(member.filename)
        file.seek(0)
        yield _Member(member.filename, file.read(), member.is_symlink)
