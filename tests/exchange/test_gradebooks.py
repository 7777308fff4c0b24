"""Files for each platform's gradebook: new ones, and the instructor's own filled in."""

import io

import openpyxl
import pytest

from grader.courses.assignments import find_assignment
from grader.courses.submitting import submit
from grader.errors import InputError
from grader.exchange.editing import with_cells
from grader.exchange.filling import fill
from grader.exchange.gradebooks import Gradebook, export
from grader.exchange.sheets import readings, write_xlsx
from grader.store.database import Database
from tests.support.databases import new_sqlite
from tests.support.samples import DOUBLE, zipped
from tests.support.site import ADDRESS, COURSE, WORK, WRONG, Site
from tests.support.workbooks import Padded, as_ods, as_strict_xlsx, as_xls

ROSTER = (
    'Student,ID,SIS User ID,SIS Login ID,Section\n"Doe, Zoë",4821,0042,zdoe,A\n=Kim,4822,s7,kim,A'
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory, doubling_suite):
    """Zoë has 7.5, and Kim has no score."""
    with Database(f"sqlite:///{tmp_path_factory.mktemp('db')}/a.db") as database:
        site = Site(database, doubling_suite)
        site["prof"].form(f"{COURSE}/people/roster", {"roster": ("r.csv", ROSTER)})
        archive = zipped({"Zoë Doe_70312_assignsubmission_file/a.py": DOUBLE})
        site["prof"].form(f"{WORK}/gradebook/archive", {"archive": ("a.zip", archive)})
        site.grade()
        site["prof"].form(f"{site.page_of('0042')}/override", score="7.5", reason="r")
        yield site


def filled(site, data, column="", encoding=""):
    with site.database.reading() as session:
        return fill(session, find_assignment(session, ADDRESS), data, None, column, encoding)


@pytest.mark.parametrize(
    ("form", "lines"),
    [
        (
            "canvas",
            [
                "Student,ID,SIS User ID,SIS Login ID,Section,Test",
                "Points Possible,,,,,10",
                '"Doe, Zoë",4821,0042,zdoe,,7.5',
            ],
        ),
        (
            "moodle",
            [
                "Identifier,Grade,Last modified (grade)",
                "Participant 70312,7.5,",
            ],
        ),
        ("blackboard", ["Username,Test [Total Pts: 10 Score]", "zdoe,7.5"]),
        (
            "brightspace",
            ["OrgDefinedId,Username,Test Points Grade,End-of-Line Indicator", ",zdoe,7.5,#"],
        ),
    ],
)
def test_a_new_file_has_the_platforms_headings_and_ids(graded, form, lines):
    made = graded["ta"].get(f"{WORK}/gradebook/export", params={"format": form})
    assert made.content.decode("utf-8-sig").splitlines() == lines


def test_in_a_workbook_scores_are_numbers_and_names_are_text(graded):
    made = graded["ta"].get(f"{WORK}/gradebook/export", params={"format": "xlsx"})
    rows = list(openpyxl.load_workbook(io.BytesIO(made.content)).active.iter_rows())
    assert [rows[1][0].value, rows[1][3].value] == ["0042", 7.5]
    assert (rows[-1][1].value, rows[-1][1].data_type, rows[-1][3].value) == ("=Kim", "s", None)


@pytest.mark.parametrize(
    ("name", "encoding"), [("Šťastná", "cp1250"), ("Lefèvre", "mac_roman"), ("能登 宏", "cp932")]
)
def test_a_sheet_is_filled_in_the_encoding_that_is_chosen(graded, name, encoding):
    sheet = f"Student,ID,Section,Test (5501)\n{name},1,A,\nZ,4821,A,".encode(encoding)
    with pytest.raises(InputError, match="choose its encoding"):
        filled(graded, sheet)
    assert filled(graded, sheet, encoding=encoding).content == sheet + b"7.5"
    files = {"sheet": ("g.csv", sheet)}
    assert "Filled in 1" in graded["ta"].form(f"{WORK}/gradebook/fill", files, encoding=encoding)


def test_rows_that_excel_took_for_one_cell_are_filled_in_as_the_platform_wrote_them(graded):
    head = "Student,ID,Section,Test (5501)\r\n"
    made = filled(graded, f'{head}"""Doe, Zoë"",4821,A,"\r\n'.encode())
    assert made.content.decode() == f'{head}"Doe, Zoë",4821,A,7.5\r\n'
    saved = filled(graded, write_xlsx([[head.strip()], ['"Doe, Zoë",4821,A,']]))
    assert saved.content.decode("utf-8-sig") == made.content.decode()
    assert saved.name_for("grades.xlsx") == "grades-filled.csv"
    with pytest.raises(InputError, match="in one column"):
        filled(graded, write_xlsx([[head.strip()], ["Doe, Zoë,4821,A,"]]))


@pytest.mark.parametrize(
    ("save", "name"), [(as_ods, "g.ods"), (as_strict_xlsx, "g.xlsx"), (as_xls, "g-filled.xlsx")]
)
def test_a_workbook_of_any_format_is_filled_in(graded, save, name):
    rows = [
        ["Week 3"],
        [],
        [],
        ["Username", "Student ID", "Quiz", "Test [Total Pts: 10 Score]", "Lab", "Notes"],
        ["kim", "s7", 1, 1, 1, "two  spaces"],
        ["zdoe", Padded(42, 4), 1, 1, 1],
    ]
    made = filled(graded, save(rows))
    assert made.name_for("g.ods" if save is as_ods else "g.xlsx") == name
    [sheet] = readings(made.content)
    assert sheet.rows[:4] == rows[:4]
    assert sheet.rows[4][:5] == ["kim", "s7", "1", "1", "1"]
    assert sheet.rows[5] == ["zdoe", "0042", "1", "7.5", "1"]


def test_cells_that_an_ods_writes_as_one_are_set_one_by_one():
    data = as_ods([["a", "", "", "b"]] * 4)
    [sheet] = readings(data)
    edited = with_cells(data, sheet, {(1, 2): 1, (2, 1): 2.5, (2, 5): 3}, ".")
    assert readings(edited)[0].rows == [
        ["a", "", "", "b"],
        ["a", "", "1", "b"],
        ["a", "2.5", "", "b", "", "3"],
        ["a", "", "", "b"],
    ]


# The cell to be filled in is written «before»after».
SHEETS = [
    "Student,ID,SIS User ID,SIS Login ID,Section,Lab 0 (5500),Test (5501),Current Score\n"
    '    Points Possible,,,,,5.00,20.00,(read only)\n"Doe, Zoë",4821,,,A,4.00,«»15»,80\n'
    '=Kim,4822,s7,kim,A,,3.00,\n"Student, Test",9,,,A,,,\n',
    'Student,ID,Section,Lab 1 (5501)\r\n"Doe, Zoë",4821,"A\r\nand B",«»7.5»',
    "Cursist,ID,Sectie,Lab 1 (5501)\nMogelijke punten,,,20\nZ,4821,A,«»15»\n",
    "Student,ID,Section,Test (5501)\nZ,4821,A,«EX»EX»\n",
    "Student,ID,Section,Lab 1 (5501)\nZoë,4821«»,,7.5»\n",
    "Identifier,Grade,Last modified (grade),Feedback comments\nParticipant 70312,«»7.5»,-,\n"
    "Participant 1,,-,\n",
    'Identificatie;"Volledige naam";Status;Cijfer;"Maximum cijfer"\n'
    "Deelnemer70312;Z;x;«1,00»3,75»;5,00\n",
    'Identifier,"Full name","Email address",Grade,"Maximum Grade"\n"Participant 70312","Zoë '
    'Doe",z@example.org,«»75»,100.00\n',
    "Tunniste,Nimi,Arvosana,Maksimi\nOsallistuja 70312,Z,«»7.5»,10.00\nOsallistuja 1,K,,10.00",
    '"Last Name"\t"Username"\t"Test [Total Pts: 10 Score] |409586"\r\n'
    '"Doe"\t"ZDOE"\t«""»"7.5"»\r\n',
    '"Username","Lab 1 [Total Pts: 10 Score] |409586"\n\n"zdoe",«"Needs Grading"»"7.5"»\n'
    '"kim",""\n',
    "OrgDefinedId,Username,Lab 1 Points Grade,End-of-Line Indicator\n#0042,#other,«»7.5»,#\n",
    "Spring term\n\nUsername,Test Points Grade <Numeric MaxPoints:4 Weight:10>,End-of-Line "
    "Indicator\n#zdoe,«1»3»,#\n",
    """Student,ID,Section,Test (5501)
,,,Manual Posting
    Points Possible,,,"1,000.00"
Z,4821,A,«»750»
""",
    """Student;ID;Section;Test (5501)
    Points Possible;;;1.000,00
Z;4821.0;A;«»750»
""",
    """Test (5501),Lab 0 (5500),Section,ID,Student
«»9.38»,1.00,A,4821,Z
,2.00,A,4822,Kim
,3.00,A,4823,Lee
12.50,10.00,,,    Points Possible
""",
    "USERNAME,TEST POINTS GRADE\n#zdoe,«»7.5»",
    """LastName,FirstName,ID,Section,Lab 1 (5501)
    Points Possible,,,,20.00
Doe,Z,4821,A,«»15»
""",
    """ID,"Vollständiger Name",Status,Bewertung,Bestwertung,"Bewertung kann geändert werden"
Teilnehmer/in70312,Z,Abgegeben,«»75»,"100,00",Ja
""",
    """Maximum Grade,Full name,Grade,Status,Identifier
5.00,Z,«»3.75»,Submitted,Participant 70312
5,K,2.00,Submitted,Participant 1
10.00,,2.00,,Total
""",
    """Enimmäisarvosana,Tila,Arvosana,Tunniste
20.00,Palautettu,«»15»,Osallistuja 70312
20.00,Palautettu,,Osallistuja 1
""",
    """First name,Last name,ID number,Email address,Assignment: Test (Real),\
Assignment: Test (Percentage),Assignment: Test (Feedback),Course total (Real),Last downloaded
Z,D,0042,z@example.org,«-»7.5»,-,,-,1772000000
""",
    """Etunimi,Sukunimi,Tunnistenumero,Laitos,Osasto,Sähköposti,Tehtävä: Lab 1 (Pisteet),\
Yhteensä (Pisteet)
Z,D,0042,,,z@example.org,«-»7.5»,-
""",
]


def before_and_after(sheet):
    start, rest = sheet.split("«")
    old, new, end = rest.split("»")
    return start + old + end, start + new + end


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("sheet", SHEETS, ids=range(len(SHEETS)))
def test_an_own_sheet_changes_in_that_cell_alone(graded, sheet, encoding):
    before, after = (text.encode(encoding) for text in before_and_after(sheet))
    made = filled(graded, before)
    assert (made.content, made.left_out) == (after, 0)
    assert filled(graded, after, "" if "Lab 1" not in sheet else "lab 1").content == after


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("#0042,#ZDoe,,#", "#0042,#ZDoe,10,#"),
        # Either id may be someone else's student number.
        ("#0042,#zdoe,,#\n#7,#1001,,#", "#0042,#zdoe,10,#\n#7,#1001,,#"),
        ("#0042,#zdoe,,#\n#zdoe,#other,,#", "#0042,#zdoe,,#\n#zdoe,#other,10,#"),
    ],
)
def test_a_file_named_by_username_finds_its_row(tmp_path, doubling_suite, rows, expected):
    head = "OrgDefinedId,Username,Test Points Grade,End-of-Line Indicator\n"
    with Database(new_sqlite(tmp_path / "a.db")) as database:
        site = Site(database, doubling_suite)
        for student in ("zdoe", "1001"):
            submit(database, ADDRESS, student, "a.py", DOUBLE.encode())
        site.grade()
        assert filled(site, (head + rows).encode()).content.decode() == head + expected


def test_an_own_workbook_keeps_its_formulas(graded):
    book = openpyxl.Workbook()
    for row in (["Student number", "Week 3", "Total"], ["0042", None, "=B2*2"]):
        book.active.append(row)
    book.save(saved := io.BytesIO())
    made = filled(graded, saved.getvalue(), "week 3")
    assert list(openpyxl.load_workbook(io.BytesIO(made.content)).active.values)[1] == (
        "0042",
        7.5,
        "=B2*2",
    )


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        (
            "Student,ID,Section,A (1),B (2)\nZ,4821,A,,",
            "name the column to fill in: this sheet has “A",
        ),
        ("Student,ID,Section,Exam (1)\nZ,4821,A,9", "name the column"),
        ("Student,ID,Section,Test (1)\nSomeone,1,A,", "is it this course's"),
        ("Name,Test Points Grade\nZoë Doe,\nDoe Zoë,", "is it this course's"),
        ("id,name\n0042,Z", "no column for grades"),
        ("Student,ID,Section,Test (1)\nPoints Possible,,,20 or 30\nZ,4821,A,", "not a number"),
        ("ID number,Assignment: Test (Percentage)\n0042,-", "display type “Real”"),
        ("Identifier,Grade,Maximum Grade\nParticipant 70312,,#REF!", "same number in every row"),
        ("Identifier,Grade,Scale\nParticipant 70312,,Pass", "on a scale"),
        ('Identifier,Full name,Grade\nParticipant 9,"Zoë Doe",', "another Moodle assignment"),
    ],
)
def test_a_doubtful_sheet_is_refused(graded, sheet, cause):
    with pytest.raises(InputError, match=cause):
        filled(graded, sheet.encode())


def test_another_assignments_worksheet_is_filled_in_on_request_with_a_warning(graded):
    made = filled(graded, "Identifier,Full name,Grade\nParticipant 9,Zoë Doe,3".encode(), "Grade")
    assert made.content.decode().endswith("Zoë Doe,7.5")
    assert "another Moodle assignment" in made.remarks[1]
    assert made.remarks[2] == "Replaced what the sheet had: 1 grade."


def import_groups(site, right, wrong):
    files = {
        f"{right}_assignsubmission_file/a.py": DOUBLE,
        f"{wrong}_assignsubmission_file/a.py": WRONG,
    }
    site["prof"].form(f"{WORK}/gradebook/archive", {"archive": ("a.zip", zipped(files))})
    site.grade()


@pytest.mark.parametrize(
    ("folders", "groups", "heading"),
    [
        (("Team A_12", "Team B_13"), ("Team A", "Team B"), "Group"),
        (("Red Owls_12", "Zoe and Lee_13"), ("Red_Owls", "Zoe and Lee"), "Skupina"),
        (("Owls_12", "Default group"), ("Owls", "Default group"), "Group"),
    ],
)
def test_a_groups_score_goes_to_its_members_and_not_to_its_number(lite, folders, groups, heading):
    import_groups(lite, *folders)
    right, wrong = groups
    sheet = f"""Identifier,Full name,{heading},Grade,Maximum Grade
Participant 12,Zoe Doe,{wrong},,20.00
Participant 13,Kim Roe,{right},,20.00
Participant 14,Sam Poe,{right},,20.00
Participant 15,Max Noe,Idle,,20.00
"""
    made = filled(lite, sheet.encode())
    grades = [row.split(",")[3] for row in made.content.decode().splitlines()[1:]]
    assert (grades, made.left_out) == (["0", "20", "20", ""], 0)


@pytest.mark.parametrize(
    ("folders", "cause"),
    [(("Team A_12", "Team B_13"), "“Group” column"), (("Owls_12", "Red Cats_13"), "no row")],
)
def test_without_its_members_a_groups_score_goes_to_nobody(lite, folders, cause):
    import_groups(lite, *folders)
    sheet = b"Identifier,Full name,Grade\nParticipant 12,Zoe Doe,\nParticipant 13,Kim Roe,"
    with pytest.raises(InputError, match=cause):
        filled(lite, sheet)


def test_a_new_moodle_file_never_has_a_groups_number(lite):
    import_groups(lite, "Team A_12", "Team B_13")
    with lite.database.reading() as session, pytest.raises(InputError, match="like a group"):
        export(session, find_assignment(session, ADDRESS), Gradebook.MOODLE)


@pytest.mark.slow
@pytest.mark.parametrize(("who", "lasts"), [("prof", True), ("ta", False)])
def test_a_worksheet_parts_a_namesake_from_whom_the_archive_was_taken_for(lite, who, lasts):
    lite["prof"].form(f"{COURSE}/people/add", student_id="s1", name="Jo Doe", email="j@example.org")
    import_groups(lite, "Jo Doe_702", "Kim Roe_703")
    sheet = """Identifier,Full name,Email address,Grade
Participant 701,Jo Doe,j@example.org,
Participant 702,Jo Doe,other@example.org,
"""
    rows = filled(lite, sheet.encode()).content.decode().splitlines()
    assert [row.split(",")[3] for row in rows[1:]] == ["", "10"]
    assert "Filled in 1 score" in lite[who].form(f"{WORK}/gradebook/fill", {"sheet": ("a", sheet)})
    assert ("s1" in lite.scores()) is not lasts


def tabs(**rows):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, row in rows.items():
        sheet = book.create_sheet(name)
        sheet.append(["Username", "Test [Total Pts: 10 Score]"])
        sheet.append([row])
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def test_each_sections_tab_is_filled_in_and_a_backup_is_never_guessed_at(graded):
    made = filled(graded, tabs(A="kim", B="zdoe"))
    assert [sheet.rows[1] for sheet in readings(made.content)] == [["kim"], ["zdoe", "7.5"]]
    assert made.remarks[1].endswith("in “B”.") and not made.left_out
    with pytest.raises(InputError, match="“Old” and “New” have the same students"):
        filled(graded, tabs(Old="zdoe", New="zdoe"))


def test_a_sheet_with_every_line_quoted_is_filled_in_as_the_platform_wrote_it(graded):
    made = filled(graded, '"Student,ID,Section,Test (5501)"\r\n"""Doe, Zoë"",4821,A,"'.encode())
    assert made.content.decode() == 'Student,ID,Section,Test (5501)\r\n"Doe, Zoë",4821,A,7.5'


@pytest.mark.parametrize(
    ("sheet", "score"),
    [
        ("Student,ID,Section,Test (5501)\nPoints Possible,,,1.500E+01\nZ,4821,A,", "11.25"),
        ("Student\tID\tTest (5501)\nPoints Possible\t\t1,500E+01\nZ\t4821\t", "11,25"),
        ("Username,Test [Total Pts: 1.5E+01 Score]\nzdoe,", "11.25"),
        ("Identifier,Full name,Maximum Grade,Grade\nParticipant 70312,Zoë Doe,2E+01,", "15"),
    ],
    ids=range(4),
)
def test_full_marks_may_have_an_exponent(graded, sheet, score):
    assert filled(graded, sheet.encode()).content.decode() == sheet + score
