"""Excel's "XML Spreadsheet 2003", which registrars' systems export under the name xls."""

import re
from collections.abc import Iterator, Mapping
from itertools import repeat
from typing import Any

from grader.exchange.workbooks import MAX_COLUMNS, Tabs, shown_in_format

_SHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"
_EXCEL = "{urn:schemas-microsoft-com:office:excel}"
_Formats = Mapping[str, str]  # each style's number format


def is_xml_spreadsheet(text: str) -> bool:
    return bool(re.search(r"<(?:\w+:)?Workbook\s", text[:2000]))


def xml_spreadsheet_tabs(text: str) -> Tabs:
    from lxml import etree

    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False)
    book: Any = etree.fromstring(text.lstrip().encode(), parser)
    formats = {
        _setting(each.getparent(), "ID"): _setting(each, "Format")
        for each in book.iter(f"{_SHEET}NumberFormat")
    }
    for sheet in book.iterchildren(f"{_SHEET}Worksheet"):
        if "Hidden" not in sheet.findtext(f"{_EXCEL}WorksheetOptions/{_EXCEL}Visible", ""):
            for table in sheet.iterchildren(f"{_SHEET}Table"):
                yield _setting(sheet, "Name"), _rows(table, formats)


def _setting(element: Any, name: str) -> str:
    return str(element.get(f"{_SHEET}{name}") or element.get(name, ""))


def _placed(parent: Any, tag: str, extent: str) -> Iterator[tuple[range, Any]]:
    """The places that each child covers, from 0. Empty rows and cells are not written."""
    end = 0
    for child in parent.iterchildren(f"{_SHEET}{tag}"):
        start = max(end, int(_setting(child, "Index") or 0) - 1)
        end = start + 1 + max(0, int(_setting(child, extent) or 0))
        yield range(start, end), child


def _rows(table: Any, formats: _Formats) -> Iterator[list[str]]:
    column_styles = {
        place: _setting(column, "StyleID")
        for places, column in _placed(table, "Column", "Span")
        for place in range(places.start, min(places.stop, MAX_COLUMNS))
    }
    written = 0
    for lines, row in _placed(table, "Row", "Span"):
        texts: list[str] = []
        for places, cell in _placed(row, "Cell", "MergeAcross"):
            place = min(places.start, MAX_COLUMNS)
            style = _setting(cell, "StyleID") or _setting(row, "StyleID")
            if text := _text(cell, formats.get(style or column_styles.get(place, ""))):
                texts += [""] * (place - len(texts)) + [text]
        yield from repeat([], lines.start - written)
        yield texts
        written = lines.start + 1


def _text(cell: Any, number_format: str | None) -> str:
    if (data := cell.find(f"{_SHEET}Data")) is None:
        return ""
    text = "".join(data.itertext())
    is_number = _setting(data, "Type") == "Number" and text.strip()
    return shown_in_format(float(text), number_format) if is_number else text
