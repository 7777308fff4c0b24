"""Excel's workbooks: xlsx in both of its dialects, the older xls, and what passes for xls."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from grader.archives import expand, stops_at_its_size, write_zip
from grader.errors import InputError
from grader.exchange.formula_results import with_results
from grader.exchange.number_formats import formatted

MAX_COLUMNS = 2000
XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
Cells = Mapping[tuple[int, int], float]  # by row and column, from 0
Tabs = Iterator[tuple[str, Iterator[list[str]]]]  # each visible sheet's name and rows

# "Strict Open XML" is xlsx under other namespaces, which openpyxl does not know.
_STRICT = b"http://purl.oclc.org/ooxml/"
_STRICT_FAMILY = re.compile(re.escape(_STRICT) + rb"(\w+)/")


def shown(value: object, digits: int = 1) -> str:
    """As its owner sees it: the id 0042 may be the number 42, shown with four digits."""
    if isinstance(value, int | float) and not isinstance(value, bool) and value == int(value):
        return f"{int(value):0{digits}d}"
    return "" if value is None else str(value)


def shown_in_format(value: object, number_format: str | None) -> str:
    text = shown(value)
    is_whole_number = not isinstance(value, str) and text.isdigit()
    return formatted(int(text), number_format or "") if is_whole_number else text


def _open_xlsx(archive: zipfile.ZipFile, **options: bool) -> Any:
    import openpyxl  # slow to import

    is_bounded = all(map(stops_at_its_size, archive.infolist()))  # openpyxl expands them itself
    if "xl/workbook.xml" not in archive.namelist() or not is_bounded:
        raise InputError("this is no xlsx or ods workbook: save it as one of those, or as CSV")
    file = archive.fp
    if _STRICT in expand(archive, archive.getinfo("xl/workbook.xml")):
        usual = rb"http://schemas.openxmlformats.org/\1/2006/"
        parts = ((each.filename, expand(archive, each)) for each in archive.infolist())
        file = io.BytesIO()
        write_zip(((name, _STRICT_FAMILY.sub(usual, part)) for name, part in parts), file)
    assert file
    return openpyxl.load_workbook(file, **options)


def xlsx_tabs(archive: zipfile.ZipFile) -> Tabs:
    def rows(sheet: Any) -> Iterator[list[str]]:
        sheet.reset_dimensions()  # some programs declare too few rows
        for row in sheet.iter_rows():
            yield [shown_in_format(c.value, c.number_format) for c in row[: MAX_COLUMNS + 1]]

    for sheet in _open_xlsx(archive, read_only=True, data_only=True).worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, rows(sheet)


def xlsx_with_cells(archive: zipfile.ZipFile, tab: str, cells: Cells) -> bytes:
    book, results = _open_xlsx(archive), _open_xlsx(archive, data_only=True)
    changed = []
    for (row, column), value in cells.items():
        cell = book[tab].cell(row + 1, column + 1)
        if cell.value != value:
            cell.value = value
            changed.append(cell)
    book.save(saved := io.BytesIO())
    return with_results(saved.getvalue(), book, results, changed)


def xls_tabs(data: bytes) -> Tabs:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except Exception:  # an xlsx with a password comes in the same wrapper as an xls
        raise InputError(
            "this Excel file has a password, or is damaged: save it again without one"
        ) from None

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        if cell.ctype == xlrd.XL_CELL_DATE:
            return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
        number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        return shown_in_format(cell.value, number_format)

    for sheet in book.sheets():
        if not sheet.visibility:
            yield sheet.name, (list(map(text, row)) for row in sheet.get_rows())


def web_page_tabs(text: str) -> Tabs:
    """Registrars' systems export a web page with a table, and call it xls for Excel to open."""
    from lxml import html

    def cells(row: Any) -> Iterator[str]:
        for cell in islice(row.iterchildren("td", "th"), MAX_COLUMNS + 1):
            span = cell.get("colspan", "")
            yield " ".join(cell.text_content().split())
            yield from [""] * (int(span[:2]) - 1 if span.isdecimal() else 0)

    page = html.document_fromstring(text.encode(), html.HTMLParser(encoding="utf-8"))
    if rows := list(page.iter("tr")):
        yield "table", (list(cells(row)) for row in rows)
