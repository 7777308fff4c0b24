"""LibreOffice's workbooks, which Moodle also writes.

Reading and writing walk the rows in one way, so that a score cannot land in another row.
"""

import copy
import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from typing import Any

from grader.archives import expand
from grader.exchange.workbooks import MAX_COLUMNS, Cells, Tabs, shown

_CONTENT = "content.xml"
_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
# Equal neighbours are written once, with their number.
_ROWS_REPEATED = f"{_TABLE}number-rows-repeated"
_CELLS_REPEATED = f"{_TABLE}number-columns-repeated"


def is_ods(archive: zipfile.ZipFile) -> bool:
    return _CONTENT in archive.namelist()


def _document(archive: zipfile.ZipFile) -> Any:
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False)
    return etree.fromstring(expand(archive, archive.getinfo(_CONTENT)), parser)


def _visible_tables(document: Any) -> dict[str, Any]:
    hidden = {
        properties.getparent().get(f"{_STYLE}name")
        for properties in document.iter(f"{_STYLE}table-properties")
        if properties.get(f"{_TABLE}display") == "false"
    }
    tables = document.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table")
    return {t.get(f"{_TABLE}name"): t for t in tables if t.get(f"{_TABLE}style-name") not in hidden}


def _rows(table: Any) -> list[Any]:
    return list(table.iter(f"{_TABLE}table-row"))


def _cells(row: Any) -> list[Any]:
    return list(row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"))


def ods_tabs(archive: zipfile.ZipFile) -> Tabs:
    for name, table in _visible_tables(_document(archive)).items():
        yield name, _texts(table)


def _texts(table: Any) -> Iterator[list[str]]:
    empty_rows = 0  # held back, since a sheet's tail may be written out to its millionth row
    for row in _rows(table):
        texts: list[str] = []
        end = 0
        for cell in _cells(row):
            start, end = end, min(end + int(cell.get(_CELLS_REPEATED, 1)), MAX_COLUMNS + 1)
            if text := _text(cell):
                texts += [""] * (start - len(texts)) + [text] * (end - start)
        times = int(row.get(_ROWS_REPEATED, 1))
        if texts:
            yield from chain(repeat([], empty_rows), repeat(texts, times))
        empty_rows = 0 if texts else empty_rows + times


def _text(cell: Any) -> str:
    for space in cell.iter(f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"):
        space.text = " "
    text = "\n".join("".join(line.itertext()) for line in cell.iterchildren(f"{_TEXT}p"))
    if cell.get(f"{_OFFICE}value-type") == "float":
        return shown(float(cell.get(f"{_OFFICE}value")), len(text) if text.isdigit() else 1)
    return text


def ods_with_cells(archive: zipfile.ZipFile, tab: str, cells: Cells) -> bytes:
    from lxml import etree

    document = _document(archive)
    by_row: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for (row, column), value in cells.items():
        by_row[row][column] = value
    rows = _rows(_visible_tables(document)[tab])
    for index, row in _singled_out(rows, by_row, _ROWS_REPEATED):
        written = sum(int(cell.get(_CELLS_REPEATED, 1)) for cell in _cells(row))
        for _ in range(written, max(by_row[index]) + 1):
            etree.SubElement(row, f"{_TABLE}table-cell")
        for column, cell in _singled_out(_cells(row), by_row[index], _CELLS_REPEATED):
            _set_number(cell, f"{by_row[index][column]:.10g}")
    changed = etree.tostring(document, xml_declaration=True, encoding="UTF-8")
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as new:
        for entry in archive.infolist():  # the format prescribes their order and compression
            content = changed if entry.filename == _CONTENT else expand(archive, entry)
            new.writestr(entry.filename, content, entry.compress_type)
    return saved.getvalue()


def _singled_out(runs: list[Any], places: Iterable[int], repeats: str) -> Iterator[tuple[int, Any]]:
    """The element at each place, cut loose from the equal ones that it was written with."""
    wanted, start = sorted(places, reverse=True), 0
    for run in runs:
        end = start + int(run.get(repeats, 1))
        while wanted and wanted[-1] < end:
            place = wanted.pop()
            if place > start:
                run.addprevious(_repeated(copy.deepcopy(run), place - start, repeats))
            single, start = run, place + 1
            if start < end:
                run = _repeated(copy.deepcopy(single), end - start, repeats)
                single.addnext(run)
            single.attrib.pop(repeats, None)
            yield place, single
        start = end


def _repeated(element: Any, times: int, repeats: str) -> Any:
    element.set(repeats, str(times))
    return element


def _set_number(cell: Any, number: str) -> None:
    """Its style, its comment and how far it spans stay."""
    for name in list(cell.attrib):
        if name.endswith(("value", "value-type", "formula")):
            del cell.attrib[name]
    cell.attrib.update({f"{_OFFICE}value-type": "float", f"{_OFFICE}value": number})
    cell[:] = [child for child in cell if child.tag != f"{_TEXT}p"]
    cell.append(line := cell.makeelement(f"{_TEXT}p"))
    line.text = number
