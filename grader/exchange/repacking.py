"""An archive that was packed as tar, 7z or RAR, turned into the zip that is read."""

import bz2
import gzip
import io
import lzma
import stat
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

from grader.archives import Room, TooLargeError
from grader.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd  # which py7zr requires

_BLOCK_BYTES = 2**16
RAR = b"Rar!"
_RAR_5 = b"Rar!\x1a\x07\x01"
# The block that closes an archive with no next part: in RAR 4, and in its two forms in RAR 5.
_RAR_ENDS = (b"\x7b\x00\x40\x07\x00", b"\x03\x05\x04\x00", b"\x03\x05\x00\x00")
_UNREADABLE_RAR = (
    "this RAR archive is damaged, has a password, is split into parts or uses an option that "
    "cannot be read: unpack it, and zip the folder"
)
_HAS_PASSWORD = "this archive has a password: make it again without one"
_SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c"
_TAR_MARK, _TAR_MARK_PLACE = b"ustar", 257
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}


class _Member(NamedTuple):
    name: str
    content: bytes
    is_link: bool


class RoomLeft:
    """What may still be expanded. An archive that then proves damaged has used its part too."""

    def __init__(self, room: Room) -> None:
        self._room = room
        self.files, self.size = room.files, room.mib * 2**20

    def spend(self, size: int, files: int = 0) -> None:
        if files > self.files:
            raise TooLargeError(f"this archive holds more than {self._room.files:,} files")
        if size > self.size:
            raise TooLargeError(f"this archive expands to more than {self._room.mib} MiB")
        self.files -= files
        self.size -= size


def as_zip(data: bytes, room: Room) -> bytes:
    """Anything else is given back as it is. These can only be expanded whole, within `room`."""
    return repacked(data, RoomLeft(room))


def repacked(data: bytes, room_left: RoomLeft) -> bytes:
    """As `as_zip`, for archives that share their limits."""
    if data.startswith(RAR):
        members = _of_rar(data, room_left)
    elif data.startswith(_SEVEN_ZIP):
        members = _of_7z(data, room_left)
    elif data.startswith(tuple(_COMPRESSIONS)) or data.startswith(_TAR_MARK, _TAR_MARK_PLACE):
        members = _of_tar(data, room_left)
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


def _of_tar(data: bytes, room_left: RoomLeft) -> Iterator[_Member]:
    stream: io.BufferedIOBase = io.BytesIO(data)
    for signature, opened in _COMPRESSIONS.items():
        if data.startswith(signature):
            # Not left to tarfile, which would expand a header of any size.
            stream = opened(io.BytesIO(data))
    tar = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        room_left.spend(tar.write(block))
    tar.seek(0)
    with tarfile.open(fileobj=tar, mode="r:", errors="strict") as archive:
        members = []
        for member in archive:
            if not member.isdir():
                # The holes of a sparse file took no room in the tar.
                room_left.spend(member.size if member.issparse() else 0, files=1)
                members.append(member)
        for member in members:
            file = archive.extractfile(member) if member.isfile() else None
            yield _Member(member.name, file.read() if file else b"", not file)


def _of_rar(data: bytes, room_left: RoomLeft) -> Iterator[_Member]:
    """rarfile only lists it. libarchive expands it, but lets wrong checksums through."""
    import rarfile  # type: ignore[import-untyped]

    try:
        import libarchive  # type: ignore[import-untyped]
    except (OSError, AttributeError, TypeError):  # by platform, if the system has no libarchive
        raise InputError(
            "a RAR archive cannot be read without libarchive: unpack it, and zip the folder"
        ) from None

    # Both libraries take a RAR that stops between two files for a whole one.
    if not data.endswith(_RAR_ENDS):
        raise InputError(_UNREADABLE_RAR)
    rar_format = "rar5" if data.startswith(_RAR_5) else "rar"
    try:
        # Each header counts as it comes, because listing a million would itself take seconds.
        listing = rarfile.RarFile(
            io.BytesIO(data), errors="strict", info_callback=lambda _: room_left.spend(0, files=1)
        )
        if listing.needs_password():
            raise InputError(_HAS_PASSWORD)
        members = listing.infolist()
        room_left.spend(sum(member.file_size for member in members))
        with libarchive.memory_reader(data, rar_format, "none") as archive:
            for member, entry in zip(members, archive, strict=True):
                if member.is_symlink() or member.file_redir:
                    yield _Member(member.filename, b"", True)
                elif not member.is_dir():
                    yield _Member(member.filename, _checked_content(member, entry), False)
    except (rarfile.Error, libarchive.ArchiveError):  # whose text often names the wrong cause
        raise InputError(_UNREADABLE_RAR) from None


def _checked_content(member: Any, entry: Any) -> bytes:
    content = bytearray()
    for block in entry.get_blocks(_BLOCK_BYTES):
        content += block
        if len(content) > member.file_size:
            break
    if len(content) != member.file_size or member.CRC not in (None, zlib.crc32(content)):
        raise InputError(_UNREADABLE_RAR)
    return bytes(content)


def _of_7z(data: bytes, room_left: RoomLeft) -> Iterator[_Member]:
    import py7zr  # slow to import
    from py7zr.io import BytesIOFactory

    limit = room_left.size
    try:
        with py7zr.SevenZipFile(io.BytesIO(data), max_extract_size=limit) as archive:
            members = [member for member in archive.list() if not member.is_directory]
            room_left.spend(sum(member.uncompressed for member in members), len(members))
            archive.extractall(factory=(files := BytesIOFactory(limit)))
    except py7zr.PasswordRequired:
        raise InputError(_HAS_PASSWORD) from None
    for member in members:
        file = files.products.pop(member.filename)
        file.seek(0)
        yield _Member(member.filename, file.read(), member.is_symlink)
