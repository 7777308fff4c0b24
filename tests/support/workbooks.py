"""The same rows in each format that spreadsheets save, with a hidden sheet before them."""

import io
import zipfile
from itertools import groupby
from typing import NamedTuple

import openpyxl
import xlwt

from tests.support.samples import zipped

HIDDEN = ["student id", "name"]


class Padded(NamedTuple):
    """A number that is shown with leading zeros."""

    value: int
    digits: int


def _placed(rows):
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            is_padded = isinstance(cell, Padded)
            value, form = (cell.value, "0" * cell.digits) if is_padded else (cell, "General")
            yield row, column, value, form


def as_xls(rows):
    book = xlwt.Workbook()
    hidden, sheet = book.add_sheet("Old"), book.add_sheet("Class")
    hidden.visibility = 1
    hidden.write(0, 0, HIDDEN[0])
    for row, column, value, form in _placed(rows):
        sheet.write(row, column, value, xlwt.easyxf(num_format_str=form))
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def as_strict_xlsx(rows):
    book = openpyxl.Workbook()
    hidden, sheet = book.active, book.create_sheet("Class")
    hidden.append(HIDDEN)
    book.active, hidden.sheet_state = sheet, "hidden"
    for row, column, value, form in _placed(rows):
        sheet.cell(row + 1, column + 1, value).number_format = form
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for family in ("spreadsheetml", "officeDocument", "drawingml"):
        usual = f"http://schemas.openxmlformats.org/{family}/2006/"
        strict = f"http://purl.oclc.org/ooxml/{family}/"
        parts = {name: text.replace(usual, strict) for name, text in parts.items()}
    return zipped(parts)


def _ods_cell(cell, times):
    start = f'<table:table-cell table:number-columns-repeated="{times}"'
    if isinstance(cell, str):
        text = cell.replace("  ", " <text:s/>")
        return f'{start} office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
    value, digits = cell if isinstance(cell, Padded) else (cell, 1)
    return (
        f'{start} office:value-type="float" office:value="{value}">'
        "<office:annotation><text:p>a comment</text:p></office:annotation>"
        f"<text:p>{value:0{digits}d}</text:p></table:table-cell>"
    )


def _ods_rows(rows):
    for row, same in groupby(rows):
        cells = "".join(_ods_cell(cell, len(list(run))) for cell, run in groupby(row))
        times = len(list(same))
        yield f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'


def as_ods(rows):
    """With equal neighbours written once, and an empty tail down to the last row."""
    first, *rest = _ods_rows(rows)
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "style", "table", "text")
    )
    content = f"""<office:document-content {namespaces}>
        <office:automatic-styles><style:style style:name="ta2">
          <style:table-properties table:display="false"/>
        </style:style></office:automatic-styles>
        <office:body><office:spreadsheet>
          <table:table table:name="Old" table:style-name="ta2">{next(_ods_rows([HIDDEN]))}
          </table:table>
          <table:table table:name="Class">
            <table:table-header-rows>{first}</table:table-header-rows>{"".join(rest)}
            <table:table-row table:number-rows-repeated="{2**20 - len(rows)}">
              <table:table-cell table:number-columns-repeated="16384"/>
            </table:table-row>
          </table:table>
        </office:spreadsheet></office:body></office:document-content>"""
    mimetype = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": mimetype, "content.xml": content})
