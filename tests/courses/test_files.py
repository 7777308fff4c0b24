"""Rosters and zips as people really save them, and tables that stay text."""

import csv
import io
import random
import tracemalloc
import zipfile

import openpyxl
import pytest

from grader.archives import Room, read_zip
from grader.errors import InputError
from grader.exchange.rosters import RosterChoices, preview_roster, read_roster
from grader.exchange.sheets import as_text, write_csv
from grader.exercises.packing import unpack
from tests.support.samples import doubling, zipped

CLEAN = "student id,name,email,role\n0042,Zoë Test,zoe@example.org,student\ns7,Sam Test,,TA\n"
PEOPLE = [("0042", "Zoë Test", "zoe@example.org", "student"), ("s7", "Sam Test", "", "assistant")]


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for row in sheet.iter_rows():
            for cell in row:
                cell.number_format = "0000"
    book.save(saved := io.BytesIO())
    return saved.getvalue()


ROWS = [["Class list"], [], *csv.reader(CLEAN.splitlines())]
ROWS[3][0] = 42


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode("utf-8-sig"),
        ("Class list, autumn\n\n" + CLEAN.replace("\n", "\n,,,\n\n")).encode(),
        CLEAN.replace("student id,name,email", 'Student_ID, "NAME" ,E-mail')
        .replace("zoe@", " ZOE@")
        .encode(),
        (CLEAN + CLEAN).encode(),
        "Studentnummer;Voornaam;Naam;E-mailadres;Rol\n0042;Zoë;Test;zoe@example.org;Student\n"
        "s7;Sam;Test;;Assistent".encode(),
        "Student,ID,SIS User ID,Email,Role\n  Points Possible,,,,\n"
        "Zoë Test,1,0042,zoe@example.org,Learner\nSam Test,2,s7,,Teaching Assistant".encode(),
        workbook(ROWS, [["Notes"]]),
        (CLEAN + "Total: 2 students\nAfgedrukt op 3 mei\nCount:,2\nTotal,2").encode(),
        (CLEAN + "-----,---\n49,Total,,2").encode(),
        CLEAN.replace("\ns7", "\nGroup B,,,\ns7").encode(),
        b"Last,First,Student #,University Email,Role\n"
        b"Test,Zo\xeb,0042,zoe@example.org,student\nTest,Sam,s7,,TA\nPrinted on 3 May",
    ],
    ids=lambda _: "",
)
def test_a_roster_reads_alike_however_it_was_saved(data):
    assert [(e.student, e.name, e.email, e.role) for e in read_roster(data).entries] == PEOPLE


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"s1,Sam Test\n", "no row of headings"),
        (b"email\n", "nobody below"),
        (b"student id,student number\n1,2", "could both be the student id"),
        (b"id,name\n1.23457E+11,Sam", "row 2: a spreadsheet has rounded"),
        (b"id,name\n1,Test, Sam", "row 2: it has more cells"),
        (b'id,name\n1,"Sam\n2,Kim\n', "row 2: a quote is not closed"),
        (b"id,name\n1,Sam\n1,Kim", "row 2 and row 3 are both 1"),
        (b"id,email\n1,sam at example", "row 2: .* is not an email address"),
        (b"id,role\n1,boss", "row 2: the role"),
        (b"id,name\n,Sam", "row 2: a person needs"),
        (b"\xd0\xcf\x11\xe0", "has a password"),
        (b"id\n" + b"1\n" * 20_001, "more than 20,000 rows"),
        (workbook(ROWS, ROWS), "both hold a roster"),
        (zipped({"xl/workbook.xml": "<"}), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubtful_roster_is_refused_with_its_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(data)


def people_in(text, **choices):
    entries = read_roster(text.encode(), RosterChoices(**choices)).entries
    return [(entry.student, entry.name, entry.email) for entry in entries]


@pytest.mark.parametrize(
    ("sheet", "email"),
    [
        ("First Name,Last Name,SID,Email\nJo,Doe,1001,jo@example.org", "jo@example.org"),
        ("Vorname;Nachname;Matrikelnummer;E-Mail-Adresse\nJo;Doe;1001;", ""),
        (
            "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,Lab (5)\n"
            ",,,,,,Manual Posting\n    Points Possible,,,,,,10.00\n"
            "Doe,Jo,11,1001,jo,A,\nStudent,Test,12,,0a1b,A,",
            "",
        ),
        *(
            (f"Student ID;Name\n{written};Jo Doe", "")
            for written in ("1001.0", "1001,00", "1,001", "1 001", "'1001", '="1001"', "#1001")
        ),
    ],
)
def test_a_student_number_is_read_from_each_source(sheet, email):
    assert people_in(sheet) == [("1001", "Jo Doe", email)]
    assert read_roster(sheet.encode()).entries[0].is_student_number


@pytest.mark.parametrize(
    "sheet",
    [
        "ID,Name\n1,Jo",
        "User ID,Name,Email\n88123,Jo,jo@example.org",
        "Username,Name\njdoe,Jo",
        "Student,ID,Section\nJo,11,A",
        "Student,ID,SIS User ID,SIS Login ID,Section\nJo,11,,jdoe,A",
    ],
)
def test_an_id_that_the_institution_did_not_issue_is_no_student_number(sheet):
    [entry] = read_roster(sheet.encode()).entries
    assert entry.student and not entry.is_student_number


@pytest.mark.parametrize(
    "sheet",
    [
        "ID,Email\n1,jo@example.org\n2,kim@example.org",
        "Email,Id\njo@example.org,9.0\nkim@example.org,4.0\njo@example.org,12.0",
        "ID,Start time,Email\n701,9:00,jo@example.org\n702,9:05,kim@example.org",
        "ID,E-Mail-Adresse\nTeilnehmer/in701,jo@example.org\nTeilnehmer/in702,kim@example.org",
    ],
)
def test_a_column_that_numbers_a_files_rows_is_no_id(sheet):
    assert people_in(sheet) == [("", "", "jo@example.org"), ("", "", "kim@example.org")]


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1250", "Paweł Dąb"), ("cp1251", "Иван Тест"), ("mac_roman", "Chloé Lefèvre")],
)
def test_an_encoding_can_be_chosen_and_is_reported(encoding, name):
    data = f"id;name\r7;{name}\r".encode(encoding)
    unsaid = preview_roster(data)
    assert "Windows Western" in unsaid.report or "encoding" in unsaid.problem
    chosen = preview_roster(data, RosterChoices(encoding))
    assert (chosen.encoding, chosen.entries[0].name) == (encoding, name)
    assert "read as" not in read_roster(f"id,name\n7,{name}".encode()).report


@pytest.mark.parametrize("top", ["", "Opiskelija;Nimi\n", "Autumn\n\nOpiskelija;Nimi\n"])
def test_columns_can_be_chosen_where_no_heading_is_known(top):
    sheet = f"{top}1001;Doe, Jo\n1002;Roe, Kim\n"
    shown = preview_roster(sheet.encode())
    assert "no row of headings" in shown.problem
    assert shown.headings == (["Opiskelija", "Nimi"] if top else ["1001", "Doe, Jo"])
    columns = {"student id": 0, "name": 1, "email": None}
    assert people_in(sheet, columns=columns) == [("1001", "Doe, Jo", ""), ("1002", "Roe, Kim", "")]
    with pytest.raises(InputError, match="no such column"):
        people_in(sheet, columns={"student id": 2})


def test_chosen_columns_settle_what_the_headings_leave_open():
    sheet = "student id,student number\n1,2"
    assert people_in(sheet, columns={"student id": 1}) == [("2", "", "")]


@pytest.mark.slow
def test_no_row_is_dropped_for_lying_far_down():
    assert len(people_in("id,name\n1,Jo\n" + ",\n" * 45_000 + "2,Kim\n")) == 2
    full = "Class list\nid\n" + "".join(f"{number}\n\n" for number in range(20_000))
    assert len(people_in(full)) == 20_000


@pytest.mark.parametrize(
    "reason", ["on time; -0 for style", "late; -2 points (agreed); +1", "Why:\n- ill\n- agreed"]
)
def test_a_sentence_is_exported_as_it_was_written(reason):
    assert as_text(reason) == reason


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize(
    "text",
    [
        *("=1+1", "+1", "-1", "@A1", " =1", "\t=1", "a;=1", "a\n=1", '"=1'),
        *("a; =1", "a;-1", "a; -1+SUM(A1)", "a\n- SUM (A1)", "a; +x|y!z"),
    ],
)
def test_an_exported_cell_is_no_formula_at_whatever_it_is_split(text, separator):
    written = write_csv([["x", text, -1.5]]).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(written), delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.lstrip()[:1] in tuple("=+-@")] in ([], ["-1.5"])


@pytest.mark.parametrize("folder", ["", "week 3/", "course\\week3\\"])
def test_an_exercise_is_found_wherever_it_lies_in_its_zip(folder):
    files = {folder + name: text.encode("utf-16") for name, text in doubling().files.items()}
    clutter = {
        "__MACOSX/._exercise.toml": "x",
        f"{folder}.DS_Store": "x",
        f"{folder}samples/a.py": "1",
    }
    exercise, samples = unpack(zipped(files | clutter))
    assert (exercise.version, samples) == (doubling().version, {"a.py": b"1"})


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_of_a_rarer_method_is_expanded_no_further_than_it_declares(method):
    files = {"empty": b"", "a": b"1", "b": random.Random(1).randbytes(9000) * 9}
    read = read_zip(zipped(files, method), Room(files=10, mib=1))
    assert {str(path): content for path, content in read.items()} == files
    lying = zipped({"a": "0" * 2**22}, method).replace((2**22).to_bytes(4, "little"), b"\1\0\0\0")
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="damaged"):
            read_zip(lying, Room(files=10, mib=1))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2**20


def link():
    entry = zipfile.ZipInfo("link")
    entry.external_attr = 0o120777 << 16
    return zipped({entry: "target"})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"text", "not a zip"),
        (zipped({"a": "1"})[:-9], "damaged"),
        (zipped({"../a": "1"}), "leaves the zip's own folder"),
        (zipped({"/etc/a": "1"}), "leaves the zip's own folder"),
        (zipped({"C:\\a": "1"}), "leaves the zip's own folder"),
        (zipped({"a": "0" * 2**21}), "expands to more than 1 MiB"),
        (zipped({"a": "0" * 2**21}).replace((2**21).to_bytes(4, "little"), b"\1\0\0\0"), "damaged"),
        (zipped({str(n): "" for n in range(11)}), "more than 10 files"),
        (zipped({"a": "1"}).replace(b"\0\0\x08\0", b"\0\0\x62\0"), "unusual way"),  # PPMd
        (link(), "is a link"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused(data, cause):
    with pytest.raises(InputError, match=cause):
        read_zip(data, Room(files=10, mib=1))


def test_a_tab_for_each_section_is_one_roster():
    book = openpyxl.load_workbook(io.BytesIO(workbook(*([["id"], [id_]] for id_ in ("s1", "s2")))))
    book.worksheets[0].title, book.worksheets[1].title = "Group A", "Lab 2"
    book.save(saved := io.BytesIO())
    roster = read_roster(saved.getvalue())
    assert [entry.student for entry in roster.entries] == ["s1", "s2"]
    assert "Group A + Lab 2" in roster.report
