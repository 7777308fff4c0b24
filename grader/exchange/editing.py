"""Sets cells in someone's own CSV or workbook, and leaves the rest of it as it was."""

import re

from grader.archives import is_zip, open_zip
from grader.exchange.apple_numbers import is_numbers
from grader.exchange.open_document import is_ods, ods_with_cells
from grader.exchange.resaved_csv import restored
from grader.exchange.sheets import (
    WORKBOOK_ROOM,
    Sheet,
    reading_a_workbook,
    write_xlsx,
)
from grader.exchange.workbooks import Cells, xlsx_with_cells
from grader.text import decoded


def new_suffix(data: bytes, sheet: Sheet) -> str:
    """Empty, unless `with_cells` cannot write the format that the sheet came in."""
    if sheet.lines:
        return ".csv"
    return "" if sheet.separator or _is_editable(data) else ".xlsx"


def _is_editable(workbook: bytes) -> bool:
    """No library that is still kept up writes xls, and no platform takes a Numbers document."""
    return is_zip(workbook) and not is_numbers(open_zip(workbook, WORKBOOK_ROOM))


def with_cells(data: bytes, sheet: Sheet, cells: Cells, decimal_mark: str) -> bytes:
    if sheet.separator:
        text = sheet.lines.encode("utf-8-sig") if sheet.lines else data
        return _in_text(text, sheet, cells, decimal_mark)
    if not _is_editable(data):
        return write_xlsx(_rows_with(sheet, cells))
    with reading_a_workbook():
        archive = open_zip(data, WORKBOOK_ROOM)
        edit = ods_with_cells if is_ods(archive) else xlsx_with_cells
        return edit(archive, sheet.name, cells)


def _rows_with(sheet: Sheet, cells: Cells) -> list[list[object]]:
    rows: list[list[object]] = [[cell or None for cell in row] for row in sheet.rows]
    for (row, column), value in cells.items():
        rows[row] += [None] * (column + 1 - len(rows[row]))
        rows[row][column] = value
    return rows


def _in_text(data: bytes, sheet: Sheet, cells: Cells, decimal_mark: str) -> bytes:
    """The csv module cannot do this: it would quote and end every line in its own way."""
    found, separator = decoded(data, sheet.encoding), sheet.separator
    assert found
    text, encoding = found
    plain = rf"[^{re.escape(separator)}\r\n]*+"
    cell = rf'( *+"(?:[^"]++|"")*+"{plain}|{plain})({re.escape(separator)}|\r\n?|\n|\Z)'
    wanted = {row: (column, value) for (row, column), value in cells.items()}
    pieces, row, column = [], 0, 0
    for old, end in re.findall(cell, restored(text)):
        place, value = wanted.get(row, (-1, 0))
        if place == column or (place > column and end != separator):  # or the row ends early
            new = f"{value:.10g}".replace(".", decimal_mark)
            new = f'"{new}"' if old.startswith('"') or separator in new else new
            old = new if place == column else old + separator * (place - column) + new
        pieces += [old, end]
        row, column = (row, column + 1) if end == separator else (row + 1, 0)
    return "".join(pieces).encode(encoding)
