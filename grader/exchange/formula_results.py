"""The results that an xlsx stores beside its formulas, which openpyxl drops when it saves.

Only a spreadsheet program works formulas out. Any other reader takes the stored result, so one that
a new score has outdated is not put back: an empty total is noticed, and a wrong one is not.
"""

import io
import re
import zipfile
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, time, timedelta
from typing import Any, NamedTuple

from grader.archives import write_zip

_MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_LAST_ROW, _LAST_COLUMN = 2**20, 2**14
_COLUMN = "[A-Z]{1,3}"
_CELL = rf"{_COLUMN}\d+"
_REFERENCE = re.compile(rf"(?:(.+)!)?({_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|\d+:\d+)")
# These read other cells than they name. The last wraps the functions that only Google Sheets has.
_INDIRECT_CALL = re.compile(r":|INDIRECT|OFFSET|ANCHORARRAY|DUMMYFUNCTION", re.IGNORECASE)
_MAX_PASSES = 20


class _Area(NamedTuple):
    tab: str  # in lower case
    left: int
    top: int
    right: int
    bottom: int


class _Formula(NamedTuple):
    cell: Any
    writes: _Area
    reads: list[_Area] | None  # None if that cannot be told


class _ChangedCells:
    def __init__(self) -> None:
        self._rows: defaultdict[str, defaultdict[int, list[int]]]  # by tab and column, in order
        self._rows = defaultdict(lambda: defaultdict(list))
        self._blocks: list[_Area] = []  # of array formulas, which are few

    def add(self, area: _Area) -> None:
        if (area.left, area.top) == (area.right, area.bottom):
            insort(self._rows[area.tab][area.left], area.top)
        else:
            self._blocks.append(area)

    def lie_in(self, area: _Area) -> bool:
        tab, left, top, right, bottom = area
        return any(
            left <= column <= right and bisect_left(rows, top) < bisect_left(rows, bottom + 1)
            for column, rows in self._rows[tab].items()
        ) or any(
            b.tab == tab
            and b.left <= right
            and left <= b.right
            and b.top <= bottom
            and top <= b.bottom
            for b in self._blocks
        )


def with_results(saved: bytes, book: Any, results: Any, changed: Iterable[Any]) -> bytes:
    """`saved` is `book` after its cells `changed`, and `results` is it before, read for values."""
    by_part: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for cell in _unaffected(book, changed):
        result = results[cell.parent.title][cell.coordinate]
        if result.value is not None:
            by_part[cell.parent.path.lstrip("/")][cell.coordinate] = result
    if not by_part:
        return saved
    with zipfile.ZipFile(io.BytesIO(saved)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name, own in by_part.items():
        parts[name] = _sheet_with(parts[name], own, results.epoch)
    write_zip(parts.items(), mended := io.BytesIO())
    return mended.getvalue()


def _unaffected(book: Any, changed: Iterable[Any]) -> list[Any]:
    """The cells with a formula that reads none of `changed`, not even through other formulas."""
    outdated = _ChangedCells()
    for cell in changed:
        outdated.add(_area(cell.parent.title, cell.coordinate))
    formulas = list(_formulas(book))
    for _ in range(_MAX_PASSES):
        unaffected = []
        for formula in formulas:
            if formula.reads is None or any(map(outdated.lie_in, formula.reads)):
                outdated.add(formula.writes)
            else:
                unaffected.append(formula)
        if len(unaffected) == len(formulas):
            return [formula.cell for formula in unaffected]
        formulas = unaffected
    return []  # a long chain that runs up the sheet would take a pass for each link


def _formulas(book: Any) -> Iterator[_Formula]:
    tabs = {name.lower() for name in book.sheetnames}
    for sheet in book.worksheets:
        # iter_rows would make a cell for every gap, up to a stray one in the millionth row.
        for cell in sheet._cells.values():
            if cell.data_type == "f":
                is_plain = isinstance(cell.value, str)
                text = cell.value if is_plain else getattr(cell.value, "text", None)
                writes = _area(sheet.title, cell.coordinate if is_plain else cell.value.ref)
                yield _Formula(cell, writes, _reads(text, sheet.title, tabs) if text else None)


def _reads(formula: str, own_tab: str, tabs: set[str]) -> list[_Area] | None:
    from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

    try:
        tokens = Tokenizer(formula).items
    except (TokenizerError, IndexError):  # the latter for a bracket too many
        return None
    areas = []
    for token in tokens:
        if token.type == Token.FUNC and _INDIRECT_CALL.search(token.value):
            return None
        if token.subtype == Token.RANGE:
            if not (found := _REFERENCE.fullmatch(token.value.replace("$", ""))):
                return None  # a defined name, or a table's column
            tab = (found[1] or own_tab).strip("'").replace("''", "'")
            if tab.lower() not in tabs:
                return None
            areas.append(_area(tab, found[2]))
    return areas


def _area(tab: str, reference: str) -> _Area:
    from openpyxl.utils.cell import range_boundaries

    left, top, right, bottom = range_boundaries(reference)
    return _Area(tab.lower(), left or 1, top or 1, right or _LAST_COLUMN, bottom or _LAST_ROW)


def _sheet_with(part: bytes, results: dict[str, Any], epoch: Any) -> bytes:
    from lxml import etree
    from openpyxl.utils.datetime import to_excel

    sheet = etree.fromstring(part)
    for cell in sheet.iter(f"{_MAIN}c"):
        if (result := results.get(cell.get("r", ""))) is None:
            continue
        value = result.value
        if isinstance(value, date | time | timedelta):
            value = to_excel(value, epoch)  # type: ignore[no-untyped-call]
        cell.set("t", {"s": "str", "d": "n"}.get(result.data_type, result.data_type))
        etree.strip_elements(cell, f"{_MAIN}v")
        etree.SubElement(cell, f"{_MAIN}v").text = str(
            int(value) if isinstance(value, bool) else value
        )
    return etree.tostring(sheet, xml_declaration=True, encoding="UTF-8")
