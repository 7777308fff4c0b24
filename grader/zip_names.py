"""The path of an entry in a zip. Only some programs say how they encoded it."""

import struct
import zipfile
from pathlib import PurePosixPath

from grader.errors import InputError
from grader.text import encoding_title

USUAL_CODE_PAGE = "cp850"  # Windows' own in the West, with the accents of cp437 too
_IS_UTF_8, _UNICODE_PATH = 0x800, 0x7075


def name_of(entry: zipfile.ZipInfo, encoding: str = "") -> str:
    """`encoding` holds where the zip declares none."""
    name = _declared_name(entry) or _undeclared_name(entry, encoding)
    return name.replace("\\", "/")  # as Windows PowerShell writes them


def path_of(entry: zipfile.ZipInfo, encoding: str = "") -> PurePosixPath:
    return PurePosixPath(name_of(entry, encoding))


def is_in_a_code_page(entry: zipfile.ZipInfo) -> bool:
    """macOS and Ruby declare no encoding either, but they write UTF-8."""
    return not _declared_name(entry) and "\ufffd" in _raw_name(entry).decode(errors="replace")


def _raw_name(entry: zipfile.ZipInfo) -> bytes:
    return entry.orig_filename.partition("\0")[0].encode("cp437")  # as zipfile decoded it


def _declared_name(entry: zipfile.ZipInfo) -> str:
    """7-Zip and WinRAR put it in an extra field, beside the name in their own code page."""
    fields = entry.extra
    while len(fields) >= 4:
        kind, size = struct.unpack_from("<HH", fields)
        name = fields[9 : 4 + size].decode(errors="replace")  # past a version and a checksum
        if kind == _UNICODE_PATH and name:
            return name
        fields = fields[4 + size :]
    return entry.filename if entry.flag_bits & _IS_UTF_8 else ""


def _undeclared_name(entry: zipfile.ZipInfo, encoding: str) -> str:
    if entry.flag_bits & _IS_UTF_8 or _raw_name(entry).isascii():
        return entry.filename
    encoding = encoding or (USUAL_CODE_PAGE if is_in_a_code_page(entry) else "utf_8")
    try:
        return _raw_name(entry).decode(encoding)
    except UnicodeError:  # with stand-ins for the letters, two students could become one
        raise InputError(
            f"the names in this zip are not in {encoding_title(encoding)}: choose another encoding"
        ) from None
