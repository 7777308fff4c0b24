"""Tables in CSV and in workbooks: read as people save them, and written so that text stays text."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from statistics import median
from typing import NamedTuple

from grader.archives import Room, is_zip, open_zip
from grader.errors import InputError
from grader.exchange.apple_numbers import is_numbers, numbers_tabs
from grader.exchange.open_document import is_ods, ods_tabs
from grader.exchange.resaved_csv import SEPARATORS, restored
from grader.exchange.workbooks import (
    MAX_COLUMNS,
    XLS_SIGNATURE,
    Tabs,
    web_page_tabs,
    xls_tabs,
    xlsx_tabs,
)
from grader.exchange.xml_spreadsheets import is_xml_spreadsheet, xml_spreadsheet_tabs
from grader.text import clean, decoded, encoding_title

MAX_ROWS = 20_000  # of people
TITLE_ROWS = 30  # how far down the headings may stand
_SPARE_ROWS = 2 * TITLE_ROWS  # for titles, headings and totals
_MAX_ROWS_WITH_EMPTY = 2**20  # a spreadsheet's own limit
_MAX_SHEETS = 20
WORKBOOK_ROOM = Room(files=1000, mib=32)
_FORMULA_START = re.compile(r'[ "]*+[=+\-@＝＋－＠]')
# Prose, as in "late; -2 points" or a list with dashes. No formula has a word after a number, and
# without these brackets and bars it can call nothing.
_HARMLESS_SIGN = re.compile(r" *[+-](?:\d+(?:[.,]\d+)?%? +[^\W\d].*|[^(|\[=]*)")


class Sheet(NamedTuple):
    rows: list[list[str]]
    name: str = ""  # in a workbook
    separator: str = ""  # in CSV
    encoding: str = ""  # in CSV, one of `ENCODINGS`
    lines: str = ""  # the CSV that a workbook holds in its only column


def too_many_rows(max_rows: int = MAX_ROWS) -> InputError:
    return InputError(f"this has more than {max_rows:,} rows")


def encoding_remark(encoding: str, is_ascii: bool) -> str:
    """Empty where the letters cannot have been misread."""
    if encoding in ("", "utf_8") or is_ascii:
        return ""
    return f"The text was read as {encoding_title(encoding)}: check names with accents."


def readings(data: bytes, encoding: str = "", max_rows: int = MAX_ROWS) -> list[Sheet]:
    """A workbook's visible sheets, or a text read with each separator. Its header tells which."""
    if not data.strip():
        raise InputError("this file is empty")
    if is_zip(data) or data.startswith(XLS_SIGNATURE):
        return [_in_columns(sheet, max_rows) for sheet in _workbook(_tabs(data), max_rows)]
    title = encoding and encoding_title(encoding)
    if not (found := decoded(data, encoding)):
        if encoding:
            raise InputError(f"this is not text in {title}: choose another encoding")
        raise InputError(
            "this is neither xlsx nor CSV in a usual encoding: choose its encoding, or save it "
            "as xlsx or as CSV in UTF-8"
        )
    if re.match(r"\s*<[!?a-zA-Z]", found[0]):
        tabs_of = xml_spreadsheet_tabs if is_xml_spreadsheet(found[0]) else web_page_tabs
        return _workbook(tabs_of(found[0]), max_rows)
    text, encoding = restored(found[0]), found[1].removesuffix("_sig")
    top = "".join(islice(io.StringIO(text, newline=None), 2 * TITLE_ROWS))
    separators = [each for each in SEPARATORS if each == "," or each in top]
    return [Sheet(_csv_rows(text, each, max_rows), "", each, encoding) for each in separators]


def _csv_rows(text: str, separator: str, max_rows: int) -> list[list[str]]:
    lines = io.StringIO(text, newline=None)
    try:
        return _bounded(csv.reader(lines, delimiter=separator, skipinitialspace=True), max_rows)
    except csv.Error:
        raise InputError("a cell is far too long: look for a quote that is not closed") from None


def _bounded(rows: Iterable[list[str]], max_rows: int) -> list[list[str]]:
    """Every row in its place, or a refusal. Spreadsheets often write a long tail of empty ones."""
    kept: list[list[str]] = []
    filled = 0
    for index, row in enumerate(rows):
        if index > _MAX_ROWS_WITH_EMPTY:
            raise too_many_rows(max_rows)
        if not "".join(row).strip(f' "{SEPARATORS}'):
            continue
        filled += 1
        if filled > max_rows + _SPARE_ROWS:
            raise too_many_rows(max_rows)
        if any(row[MAX_COLUMNS:]):
            raise InputError(f"this has more than {MAX_COLUMNS:,} columns")
        kept += [[]] * (index - len(kept))
        del row[MAX_COLUMNS:]
        kept.append(row)
    return kept


@contextmanager
def reading_a_workbook() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except Exception:  # the libraries let their parsers' errors through as they are
        raise InputError("this workbook is damaged: save it again") from None


def _tabs(data: bytes) -> Tabs:
    if not is_zip(data):
        return xls_tabs(data)
    archive = open_zip(data, WORKBOOK_ROOM)
    if is_numbers(archive):
        return numbers_tabs(archive)
    return ods_tabs(archive) if is_ods(archive) else xlsx_tabs(archive)


def _workbook(tabs: Tabs, max_rows: int) -> list[Sheet]:
    with reading_a_workbook():
        sheets = [
            Sheet(_bounded(map(_without_empty_tail, rows), max_rows), name)
            for name, rows in islice(tabs, _MAX_SHEETS)
        ]
    if not sheets:
        raise InputError("no sheet of this workbook can be read: save it as an ordinary xlsx")
    return sheets


def _without_empty_tail(row: list[str]) -> list[str]:
    while row and not row[-1]:
        row.pop()
    return row


def _in_columns(sheet: Sheet, max_rows: int) -> Sheet:
    """Excel puts a CSV with another separator than its own into one column."""
    filled = [row for row in sheet.rows if row]
    if not filled or any(len(row) > 1 for row in filled):
        return sheet
    lines = "".join(f"{''.join(row)}\r\n" for row in sheet.rows)
    for separator in SEPARATORS:
        rows = _csv_rows(lines, separator, max_rows)
        widths = [len(row) for row in rows if len(row) > 1]
        if 2 * len(widths) <= len(filled):
            continue
        if len(set(widths)) == 1:
            return Sheet(rows, sheet.name, separator, "utf_8", lines)
        if median(widths) > 2:  # it drops the quotes of a first cell, whose comma then shifts a row
            raise InputError(
                "all of this workbook is in one column, as when Excel opens a CSV with another "
                "separator, and its rows no longer line up: give that CSV itself"
            )
    return sheet


def as_text(value: object) -> object:
    """A spreadsheet would run a cell that starts like a formula, also after splitting at `;`."""
    if not isinstance(value, str):
        return value
    first, *rest = re.split(r"([;\t\n])", value)
    pieces = ["'" + first if _FORMULA_START.match(first) or value[:1].isspace() else first]
    for separator, piece in zip(rest[::2], rest[1::2], strict=True):
        is_in_sentence = separator == "\n" or piece.startswith(" ")
        is_prose = is_in_sentence and _HARMLESS_SIGN.fullmatch(piece)
        pieces += [
            separator,
            "'" + piece if _FORMULA_START.match(piece) and not is_prose else piece,
        ]
    return "".join(pieces)


def write_csv(rows: Iterable[Iterable[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def write_xlsx(rows: Iterable[Iterable[object]]) -> bytes:
    import openpyxl

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for row in rows:
        sheet.append([clean(value) if isinstance(value, str) else value for value in row])
    for cells in sheet.iter_rows():
        for cell in cells:
            if isinstance(cell.value, str):
                cell.data_type = "s"  # whatever it starts with
    sheet.freeze_panes = "A2"
    book.save(saved := io.BytesIO())
    return saved.getvalue()
