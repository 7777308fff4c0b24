"""Sets cells in someone's own CSV or xlsx, and leaves the rest of it as it was."""

import io
import re
from collections.abc import Mapping

from grader.errors import InputError
from grader.exchange.sheets import Sheet, with_rows_unquoted
from grader.text import decoded

Cells = Mapping[tuple[int, int], float]  # by row and column, from 0


def with_cells(data: bytes, sheet: Sheet, cells: Cells, decimal_mark: str) -> bytes:
    if sheet.separator:
        return _in_text(data, sheet, cells, decimal_mark)
    import openpyxl  # slow to import

    try:
        book = openpyxl.load_workbook(io.BytesIO(data))
    except Exception:  # openpyxl lets its parsers' errors through as they are
        raise InputError("this workbook is damaged: save it again") from None
    for (row, column), value in cells.items():
        book[sheet.name].cell(row + 1, column + 1, value)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def _in_text(data: bytes, sheet: Sheet, cells: Cells, decimal_mark: str) -> bytes:
    """The csv module cannot do this: it would quote and end every line in its own way."""
    found, separator = decoded(data, sheet.encoding), sheet.separator
    assert found
    text, encoding = found
    plain = rf"[^{re.escape(separator)}\r\n]*+"
    cell = rf'( *+"(?:[^"]++|"")*+"{plain}|{plain})({re.escape(separator)}|\r\n?|\n|\Z)'
    wanted = {row: (column, value) for (row, column), value in cells.items()}
    pieces, row, column = [], 0, 0
    for old, end in re.findall(cell, with_rows_unquoted(text)):
        place, value = wanted.get(row, (-1, 0))
        if place == column or (place > column and end != separator):  # or the row ends early
            new = f"{value:.10g}".replace(".", decimal_mark)
            new = f'"{new}"' if old.startswith('"') or separator in new else new
            old = new if place == column else old + separator * (place - column) + new
        pieces += [old, end]
        row, column = (row, column + 1) if end == separator else (row + 1, 0)
    return "".join(pieces).encode(encoding)
