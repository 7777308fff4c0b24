"""What a reader that works out no formulas sees in an xlsx that was filled in."""

import io
import zipfile
from datetime import datetime

import openpyxl
import pytest

from grader.exchange.editing import with_cells
from grader.exchange.sheets import readings
from tests.support.samples import zipped


def workbook(cells):
    """With 3 in A1, 4 in B1, and `cells` after them. The tab “Jo's” has a formula that reads A1."""
    book = openpyxl.Workbook()
    book.active.title = "Grades"
    book.active["A1"] = datetime(2026, 1, 1)  # so that style 1 is that of a date
    book.create_sheet("Jo's")
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    own = f'<c r="A1"><v>3</v></c><c r="B1"><v>4</v></c>{cells}'
    for number, row in enumerate([own, '<c r="A1"><f>grades!A1</f><v>3</v></c>'], 1):
        parts[f"xl/worksheets/sheet{number}.xml"] = (
            '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
            f'<sheetData><row r="1">{row}</row></sheetData></worksheet>'
        )
    return zipped(parts)


def after_filling(cells, score=7.5, data_only=True):
    data = workbook(cells)
    filled = with_cells(data, readings(data)[0], {(0, 0): score}, ".")
    first, *rest = next(
        openpyxl.load_workbook(io.BytesIO(filled), data_only=data_only).active.values
    )
    assert first == score
    return rest[1:]


@pytest.mark.parametrize(
    ("attributes", "formula", "stored", "result"),
    [
        ("", "SUM($B:$B)/8", "0.5", 0.5),
        ("", "B1-4", "0", 0),
        ('t="str"', '"00"&amp;B1&amp;"&lt;A1"', "004&lt;A1", "004<A1"),
        ('t="b"', "B1=5", "0", False),
        ('t="e"', "'Jo''s'!B1/0", "#DIV/0!", "#DIV/0!"),
        ('s="1"', "DATE(2026,1,B1)", "46026", datetime(2026, 1, 4)),
    ],
)
def test_a_formula_that_reads_no_new_score_keeps_its_result(attributes, formula, stored, result):
    cell = f'<c r="C1" {attributes}><f>{formula}</f><v>{stored}</v></c>'
    [kept] = after_filling(cell)
    assert (kept, type(kept)) == (result, type(result))
    assert after_filling(cell, data_only=False)[0].startswith("=")


@pytest.mark.parametrize(
    "formula",
    ["A1+B1", "SUM($A$1:B1)", "SUM(A:A)", "D1", "'Jo''s'!A1", 'INDIRECT("A1")', "TAX", "T[Score]"],
)
def test_a_result_that_a_new_score_may_have_outdated_is_not_kept(formula):
    cells = f'<c r="C1"><f>{formula}</f><v>7</v></c><c r="D1"><f>A1</f><v>3</v></c>'
    assert after_filling(cells + '<c r="E1"><f>B1</f><v>4</v></c>') == [None, None, 4]


def test_a_score_that_was_there_already_outdates_nothing():
    assert after_filling('<c r="C1"><f>A1+B1</f><v>7</v></c>', score=3) == [7]


def test_a_formula_that_was_dragged_is_judged_in_each_of_its_cells():
    cells = (
        '<c r="C1"><f t="shared" ref="C1:E1" si="0">A1</f><v>3</v></c>'
        '<c r="D1"><f t="shared" si="0"/><v>4</v></c><c r="E1"><f t="shared" si="0"/><v>3</v></c>'
    )
    assert after_filling(cells) == [None, 4, None]


def test_an_array_formula_outdates_what_reads_any_of_its_cells():
    cells = (
        '<c r="C1"><f t="array" ref="C1:D1">A1:B1*A1</f><v>9</v></c><c r="D1"><v>12</v></c>'
        '<c r="E1"><f>D1</f><v>12</v></c>'
    )
    assert after_filling(cells)[::2] == [None, None]
