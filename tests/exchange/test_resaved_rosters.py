"""Rosters as registrars head them, and as colleagues save them again. All names are made up."""

import io

import openpyxl
import pytest

from grader.errors import InputError
from grader.exchange.rosters import read_roster
from grader.people.identifiers import folded

HEAD, CY, DI = "Student ID,Name,Email", "0041207,Cy Lee,cy@example.org", "0041388,Di Roe,"
BOTH = [("0041207", "Cy Lee", "cy@example.org"), ("0041388", "Di Roe", "")]


def people(text):
    return [(each.student, each.name, each.email) for each in read_roster(text.encode()).entries]


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("First name(s),Surname", "Cy,Lee"),
        ("Given Names,Surname / Family name", "Cy,Lee"),
        ("Preferred First Name,Legal Last Name", "Cy,Lee"),
        ("studentFirstName,STUDENT_LAST_NAME", "Cy,Lee"),
        ("Name (last),Name (first)", "Lee,Cy"),
        ("Preferred First Name,Legal First Name,Last name", ",Cy,Lee"),
        ("Preferred Name,Last name", "Cy,Lee"),
        ("Name,Surname", "Cy,Lee"),
        ("Full name,Surname", "Cy Lee,Lee"),
        ("Preferred First Name,Name", "Si,Cy Lee"),
        ("Student's first and last name,Middle name", "Cy Lee,Al"),
        ("Display name,Sortable name,First name,Last name", "C,L,Cy,Lee"),
        ("Advisor name,Parent First Name,School name,Name of student", "Al Moe,Jo,Law,Cy Lee"),
    ],
)
def test_headings_are_known_by_their_words(headings, cells):
    head = f"Advisor ID,University ID,Parent email,Student E-mail Address,{headings}"
    assert people(f"{head}\n77,0041207,jo@example.org,cy@example.org,{cells}") == BOTH[:1]


def test_an_unread_column_is_named_where_half_the_name_is_missing():
    def report(headings):
        return read_roster(f"Student ID,{headings}\n0041207,Cy,Lee".encode()).report

    assert "No first names were read: if “Known as”" in report("Known as,Surname")
    assert "No names were read: if “Roll name”" in report("Roll name,Year")
    assert report("Advisor name,Name") == "Columns read: Student ID, Name."


@pytest.mark.parametrize(
    "text",
    [
        f'"{HEAD}"\n"{CY}"\n"{DI}"\n',
        f'Class list\n\n"{HEAD}"\n"0041207,""Cy Lee"",cy@example.org"\n"{DI}"',
        f'"{HEAD}"\n"{CY}"\n"{DI}"'.replace(",", ";"),
        f'{HEAD}\n"0041207,""Cy Lee"",cy@example.org"\n{DI}'.replace(",", ";"),
        f'\ufeff{HEAD}\n{CY}\n\ufeff"Student ID",Name,Email\n{DI}',
        f"\ufeff{HEAD}\n{CY}\ufeff{HEAD}\n{DI}",
        f"{HEAD}\n{CY}\nStudent number,NAME,E-mail\n{DI}",
    ],
    ids=range(7),
)
def test_a_csv_that_was_saved_from_one_column_or_joined_to_another(text):
    assert people(text) == BOTH


def test_a_joined_list_with_other_columns_is_refused():
    with pytest.raises(InputError, match="row 3 starts a list with other columns"):
        people("Student ID,First name,Surname\n7,Cy,Lee\nStudent ID,Surname,First name\n8,Roe,Di")


def test_a_true_single_column_keeps_its_commas():
    assert people('"Student ID"\n"1,001"\n"1,002"') == [("1001", "", ""), ("1002", "", "")]
    assert people('"Email"\n"Lee, Cy <cy@example.org>"') == [("", "", "cy@example.org")]


@pytest.mark.parametrize(
    "form", ["Lee, Cy <{0}>; ", "{0};", "<MAILTO:{0}>", "{0} <mailto:{0}>", "{0} (Cy)", "'{0}'"]
)
def test_an_address_as_a_mail_program_copies_it(form):
    assert people(f'{HEAD}\n0041207,Cy Lee,"{form.format("cy@example.org")}"') == BOTH[:1]


@pytest.mark.parametrize("cell", ["<a@x.org>; <b@x.org>", "a@x.org; b@x.org", "c lee@x.org"])
def test_no_address_is_picked_from_a_cell_that_leaves_doubt(cell):
    with pytest.raises(InputError, match="not an email address"):
        people(f"{HEAD}\n0041207,Cy Lee,{cell}")


def test_an_id_is_read_as_its_number_format_shows_it():
    shown = {
        "0000000;@": "0041207",
        "[$-409]00000000_);\\(0\\)": "00041207",
        "#000000": "041207",
        '"s"0000000': "s0041207",
        "000\\-0000": "004-1207",
        "0.00": "41207",
    }
    book = openpyxl.Workbook()
    book.active.append(["Student ID"])
    for row, number_format in enumerate(shown, 2):
        book.active.cell(row, 1, 41207).number_format = number_format
    book.save(saved := io.BytesIO())
    assert [each.student for each in read_roster(saved.getvalue()).entries] == [*shown.values()]


def test_an_xml_spreadsheet_keeps_its_gaps_and_formats_and_hides_what_is_hidden():
    def cell(text, settings="", kind="String"):
        return f'<Cell {settings}><Data ss:Type="{kind}">{text}</Data></Cell>'

    table = f"""<Table><Column ss:StyleID="id"/>
        <Row ss:Index="2">{cell("Student ID", 'ss:MergeAcross="1"')}{cell("Name")}{cell("Email")}
        </Row><Row>{cell(41207, kind="Number")}<Cell/>{cell("Cy Lee")}{cell("cy@example.org")}</Row>
        <Row>{cell("0041388")}{cell("Di Roe", 'ss:Index="3"')}</Row></Table>"""
    office = "urn:schemas-microsoft-com:office"
    book = f"""<?xml version="1.0"?><?mso-application progid="Excel.Sheet"?>
        <Workbook xmlns="{office}:spreadsheet" xmlns:ss="{office}:spreadsheet">
        <Styles><Style ss:ID="id"><NumberFormat ss:Format="0000000"/></Style></Styles>
        <Worksheet ss:Name="Now">{table}</Worksheet><Worksheet ss:Name="Old">{table}
        <WorksheetOptions xmlns="{office}:excel"><Visible>SheetHidden</Visible></WorksheetOptions>
        </Worksheet></Workbook>"""
    assert people(book) == BOTH


@pytest.mark.parametrize("misread_as", ["cp1252", "cp437"])
def test_a_garbled_name_is_repaired_and_matches(misread_as):
    garbled = "Zoë Müller".encode().decode(misread_as)
    assert people(f"{HEAD}\n1,{garbled},") == [("1", "Zoë Müller", "")]
    assert folded(garbled) == "zoe muller"


def test_a_page_footer_is_nobody():
    assert people(f"{HEAD}\n{CY}\n{DI}\n,,\nPrinted 01/09/2026 10:15,,Page 1 of 1") == BOTH
