"""The documents of Apple's Numbers, in which a sheet may hold several tables."""

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any

from grader.archives import Room, TooLargeError, entries, expand, open_zip, write_zip
from grader.errors import InputError
from grader.exchange.workbooks import Tabs, shown

_INDEX_OF_PACKAGE = "Index.zip"
_PASSWORD_HINT = ".iwph"
_ROOM = Room(files=1000, mib=8)  # without pictures. Its parts are compressed once more inside.
_MAX_CELLS = 500_000
_TOO_LARGE = "this Numbers document is too large: export its table as xlsx or CSV"


def is_numbers(archive: zipfile.ZipFile) -> bool:
    names = {PurePosixPath(name).name for name in archive.namelist()}
    return bool(names & {"Document.iwa", _INDEX_OF_PACKAGE})


def numbers_tabs(archive: zipfile.ZipFile) -> Tabs:
    from numbers_parser import Document  # type: ignore[import-untyped]  # slow to import

    if any(name.endswith(_PASSWORD_HINT) for name in archive.namelist()):
        raise InputError("this Numbers document has a password: save it again without one")
    parts = dict(_parts(archive))
    if sum(map(len, parts.values())) > _ROOM.mib * 2**20 or _cells_in(parts) > _MAX_CELLS:
        raise TooLargeError(_TOO_LARGE)
    with TemporaryDirectory() as folder:  # the library reads only from a path
        path = Path(folder, "tables.numbers")
        with path.open("wb") as file:
            write_zip(parts.items(), file)
        document = Document(path)
    for sheet in document.sheets:
        for table in sheet.tables:
            name = sheet.name if len(sheet.tables) == 1 else f"{sheet.name}: {table.name}"
            yield name, _texts(table.rows())


def _parts(archive: zipfile.ZipFile, is_index: bool = False) -> Iterator[tuple[str, bytes]]:
    """Expanded here, since the library would expand any zip that it finds, without a limit."""
    for path, entry in entries(archive):
        if path.name == _INDEX_OF_PACKAGE and not is_index:
            yield from _parts(open_zip(expand(archive, entry), _ROOM), is_index=True)
            is_index = True  # a document has only one
        elif path.suffix in (".iwa", ".plist"):
            yield str(path), expand(archive, entry)


def _cells_in(parts: dict[str, bytes]) -> int:
    """The library makes an object of every cell as it opens a document, also of an empty one."""
    from numbers_parser.iwafile import IWAFile, is_iwa_file  # type: ignore[import-untyped]

    stored = (
        segment.objects[0]
        for name, part in parts.items()
        if name.endswith(".iwa") and is_iwa_file(part)
        for chunk in IWAFile.from_buffer(part).chunks
        for segment in chunk.archives
    )
    tables = (each for each in stored if type(each).__name__ == "TableModelArchive")
    return sum(table.number_of_rows * max(table.number_of_columns, 1) for table in tables)


def _texts(rows: Iterable[list[Any]]) -> Iterator[list[str]]:
    for row in rows:
        yield list(map(_text, row))


def _text(cell: Any) -> str:
    if not isinstance(cell.value, float):
        return shown(cell.value)
    padded = cell.formatted_value
    number = float(f"{cell.value:.15g}")  # the library reads 202600123457 as 202600123457.00003
    return shown(number, len(padded) if padded.isdigit() else 1)
