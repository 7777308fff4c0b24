"""Files for each platform's gradebook: new ones, and the instructor's own filled in."""

import io

import openpyxl
import pytest

from grader.courses.assignments import find_assignment
from grader.courses.submitting import submit
from grader.errors import InputError
from grader.platforms.filling import fill
from grader.store.database import Database
from tests.support.samples import DOUBLE, zipped
from tests.support.site import ADDRESS, COURSE, WORK, Site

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


def filled(site, data, column=""):
    with site.database.reading() as session:
        return fill(session, find_assignment(session, ADDRESS), data, None, column)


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
]


def before_and_after(sheet):
    start, rest = sheet.split("«")
    old, new, end = rest.split("»")
    return start + old + end, start + new + end


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("sheet", SHEETS, ids=range(len(SHEETS)))
def test_an_own_sheet_changes_in_that_cell_alone(graded, sheet, encoding):
    before, after = (text.encode(encoding) for text in before_and_after(sheet))
    made = filled(graded, before)
    assert (made.content, made.left_out) == (after, 0)
    assert filled(graded, after, "" if "Lab 1" not in sheet else "lab 1").content == after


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
    with Database(f"sqlite:///{tmp_path}/a.db") as database:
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
    ],
)
def test_a_doubtful_sheet_is_refused(graded, sheet, cause):
    with pytest.raises(InputError, match=cause):
        filled(graded, sheet.encode())
