"""Rosters and sheets that were saved by Numbers. All names are made up."""

import io
import zipfile

import openpyxl
import pytest

from grader.errors import InputError
from grader.exchange import apple_numbers
from grader.exchange.editing import new_suffix, with_cells
from grader.exchange.rosters import read_roster
from grader.exchange.sheets import readings
from tests.support.samples import zipped

pytestmark = pytest.mark.slow

ROWS = [
    ["Student ID", "Name", "Test"],
    [42, "Zoë Doe", 6.1],
    [202600123457, "Paweł Dąb"],
    ["007", "Kim Roe"],
]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    from numbers_parser import Document, PaddingType

    document = Document(sheet_name="Class", table_name="People")
    table = document.sheets[0].tables[0]
    for row, values in enumerate(ROWS):
        for column, value in enumerate(values):
            table.write(row, column, value)
    padded = document.add_custom_format(
        type="number", integer_format=PaddingType.ZEROS, num_integers=4
    )
    table.set_cell_formatting(1, 0, "custom", format=padded)
    table.set_cell_formatting(2, 0, "number", show_thousands_separator=True)
    document.sheets[0].add_table("Notes").write(0, 0, "Bring chalk")
    document.save(path := tmp_path_factory.mktemp("numbers") / "class.numbers")
    return path.read_bytes()


def as_zipped_package(data):
    """Numbers can also save a document as a folder, which a browser zips to upload it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    index = {name: parts.pop(name) for name in list(parts) if name.startswith("Index/")}
    parts["Index.zip"] = zipped(index)
    return zipped({f"class.numbers/{name}": part for name, part in parts.items()})


@pytest.mark.parametrize("form", [bytes, as_zipped_package])
def test_a_roster_has_its_ids_as_numbers_shows_them(saved, form):
    assert [(each.student, each.name) for each in read_roster(form(saved)).entries] == [
        ("0042", "Zoë Doe"),
        ("202600123457", "Paweł Dąb"),
        ("007", "Kim Roe"),
    ]


def test_a_table_is_filled_in_as_a_new_xlsx(saved):
    people, notes = readings(saved)
    assert (people.name, notes.name) == ("Class: People", "Class: Notes")
    assert new_suffix(saved, people) == ".xlsx"
    book = openpyxl.load_workbook(io.BytesIO(with_cells(saved, people, {(2, 2): 7.5}, ".")))
    assert list(book.active.values)[1:3] == [
        ("0042", "Zoë Doe", "6.1"),
        ("202600123457", "Paweł Dąb", 7.5),
    ]


def test_a_document_with_too_many_cells_is_refused(saved, monkeypatch):
    monkeypatch.setattr(apple_numbers, "_MAX_CELLS", 100)
    with pytest.raises(InputError, match="too large"):
        readings(saved)


@pytest.mark.parametrize(("extra", "cause"), [({}, "damaged"), ({".iwph": "hint"}, "password")])
def test_a_document_that_cannot_be_read_is_refused_with_the_cause(extra, cause):
    with pytest.raises(InputError, match=cause):
        readings(zipped({"Index/Document.iwa": "garbled"} | extra))
