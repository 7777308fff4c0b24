"""Who a roster, an archive or a sheet means. All people are made up."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from grader.courses.assignments import assign, find_course, parse_address
from grader.courses.submitting import submit
from grader.errors import InputError
from grader.exchange.filling import fill
from grader.people import enrolments, roster
from grader.people.matching import Decision
from grader.people.roster_changes import Entry
from grader.store.models import Assignment, Enrolment, Person
from tests.support.samples import DOUBLE, zipped
from tests.support.site import ADDRESS, COURSE, EXERCISE, WORK, WRONG

GRADEBOOK = "Student,ID,SIS User ID,Section,Test (501)\n"
OTHER = "/courses/other"


def enrol(site, text, course=COURSE, status=200):
    return site["admin"].form(f"{course}/people/roster", {"roster": ("r.csv", text)}, status)


def upload(site, files):
    page = site["prof"].form(f"{WORK}/gradebook/archive", {"archive": ("a.zip", zipped(files))})
    site.grade()
    return page


def filled(site, sheet):
    """The last cell of each row, and the remarks."""
    with site.database.reading() as session:
        assignment = session.scalars(select(Assignment).order_by(Assignment.id)).first()
        made = fill(session, assignment, sheet.encode(), None)
    rows = made.content.decode().splitlines()[1:]
    return [row.rpartition(",")[2] for row in rows], " ".join(made.remarks)


def people_called(site, label):
    with site.database.reading() as session:
        return set(session.scalars(select(Enrolment.person_id).filter_by(student=label)))


@pytest.fixture
def misled(site):
    """The roster has one Jo Doe. The archive has the other, who joined the course later."""
    enrol(site, "student number,name\n2026010,Jo Doe")
    assert "Matched by name" in upload(site, {"doejo_5555_901_a.py": DOUBLE})
    return site


BOTH_JOS = GRADEBOOK + '"Doe, Jo",4810,2026010,A,\n"Doe, Jo",5555,2026099,A,\n'


@pytest.mark.slow
def test_a_namesakes_score_goes_to_the_row_with_their_id(misled):
    assert filled(misled, BOTH_JOS)[0] == ["", "10"]
    misled["prof"].form(f"{WORK}/gradebook/fill", {"sheet": ("g.csv", BOTH_JOS)})
    assert misled.scores() == {"Jo Doe [5555]": 10}
    assert "not surely that of Jo Doe (2026010)" in misled["prof"].read(f"{COURSE}/history")


@pytest.mark.slow
def test_a_roster_with_both_ids_returns_the_work_and_its_override(misled):
    misled["prof"].form(f"{misled.page_of('2026010')}/override", score="7", reason="style")
    enrol(misled, BOTH_JOS)
    assert misled.scores() == {"2026099": 7}


@pytest.mark.slow
def test_own_work_stays_when_a_guess_is_taken_back(misled):
    submit(misled.database, ADDRESS, "2026010", "a.py", WRONG.encode())
    misled.grade()
    assert filled(misled, BOTH_JOS)[0] == ["0", "10"]


@pytest.mark.slow
def test_a_row_with_two_ids_joins_the_roster_and_the_archive(site):
    enrol(site, "student number,name\n42,Ann Roe\n2026004,Jo Doe\n2026005,Jo Doe\n2026007,M J Poe")
    files = {"doejo_4804_901_a.py": DOUBLE, "doejo_4805_902_a.py": WRONG}
    upload(site, files | {"poem_4807_903_a.py": DOUBLE, "roeann_4801_904_a.py": DOUBLE})
    rows = ["Jo Doe,4804,2026004", "Jo Doe,4805,2026005", "M Poe,4807,2026007", "A Roe,4801,0042"]
    sheet = GRADEBOOK + "".join(f"{row},A,\n" for row in rows)
    assert filled(site, sheet)[0] == ["10", "0", "10", "10"]
    site["prof"].form(f"{WORK}/gradebook/fill", {"sheet": ("g.csv", sheet)})
    assert site.scores() == {"2026004": 10, "2026005": 0, "2026007": 10, "42": 10}


@pytest.mark.slow
def test_a_row_whose_ids_are_two_students_is_left_out_and_named(lite):
    enrol(lite, GRADEBOOK + "Jo Doe,4801,2026001,A,\nKim Roe,4802,2026002,A,\nAl Poe,4803,,A,")
    upload(lite, {f"x_480{n}_90{n}_a.py": DOUBLE for n in (1, 2, 3)})
    mixed = GRADEBOOK + "Jo Doe,4802,2026001,A,\nAl Poe,4803,,A,\n"
    cells, remarks = filled(lite, mixed)
    assert cells == ["", "10"] and "2026001" in remarks and "2026002" in remarks
    assert "whose other id differs" in enrol(lite, mixed)
    assert lite.scores() == {"2026001": 10, "2026002": 10, "4803": 10}


@pytest.mark.slow
@pytest.mark.parametrize(
    "form",
    [
        "ID,Start time,Email,Name\n1,9:00,{email},{name}",
        "ID,Name\n1,{name}",
        "ID,Name\n20260001,{name}",
        "Username,Name\njdoe,{name}",
        "Student number,Name\n1,{name}",
        "Student number,Name,Email\n2026001,{name},{email}",
    ],
)
def test_strangers_with_one_id_in_two_courses_stay_two_people(lite, form):
    before = len(lite.all(Person.id)) + bool(lite["admin"])
    enrol(lite, form.format(name="Jo Doe", email="jo@example.org"))
    enrol(lite, form.format(name="Kim Roe", email="kim@example.org"), OTHER)
    assert len(lite.all(Person.id)) == before + 2


@pytest.mark.parametrize(("student", "people_made"), [("1", 2), ("jan", 2), ("r0123456", 1)])
def test_a_files_name_reaches_another_course_only_as_a_student_number(lite, student, people_made):
    for course in ("cs", "other"):
        submit(lite.database, parse_address(f"{course}/double"), student, "a.py", b"1")
    assert len(people_called(lite, student)) == people_made


def test_one_student_in_two_courses_is_one_person(lite):
    enrol(lite, "Student number,Name\n2026001,Zoë Doe")
    enrol(lite, 'Student number,Name\n2026001,"DOE, Zoe Marie"', OTHER)
    assert len(people_called(lite, "2026001")) == 1


def test_a_second_numbered_list_overwrites_nobody(lite):
    enrol(lite, "ID,Name\n1,Jo Doe")
    assert "the id 1 is that of Jo Doe" in enrol(lite, "ID,Name\n1,Kim Roe")
    assert "Kim Roe" not in lite.all(Enrolment.name)


def test_an_archive_puts_no_removed_student_back(lite):
    lite["prof"].form(f"{COURSE}/people/remove", person=lite.id("ann"))
    for files in ({"ann.py": DOUBLE, "bob.py": DOUBLE}, {"ann_41_901_a.py": DOUBLE}):
        assert "taken off the roster" in upload(lite, files)
        assert lite.scores() == {"bob": 10}


def test_a_file_with_only_a_name_that_two_have_is_left_out(lite):
    enrol(lite, "student number,name\n2026004,Jo Doe\n2026005,Jo Doe")
    assert "more than one student" in upload(lite, {"Jo Doe.py": DOUBLE, "bob.py": DOUBLE})
    assert lite.scores() == {"bob": 10}


def test_an_instructors_word_on_a_row_holds(lite):
    upload(lite, {"doejo_4801_901_a.py": DOUBLE, "roekim_4802_902_a.py": WRONG})
    entries = [
        Entry("2026001", "Joanna Doe-Poe"),
        Entry("2026002", "Kim Roe"),
        Entry("2026003", "Al Poe"),
    ]
    decisions = {0: Decision(lite.id("doejo_4801")), 1: Decision(), 2: Decision(leave_out=True)}
    with lite.database.reading() as session:
        course = find_course(session, "cs")
    done = roster.import_roster(lite.database, course, entries, None, decisions)
    assert lite.scores() == {"2026001": 10, "roekim_4802": 0}
    assert done.left_out == [("Al Poe, 2026003", "you left them out")]


def test_a_corrected_number_is_free_for_its_owner(lite):
    enrol(lite, "student number,name\n2026001,Jo Doe")
    jo = lite.id("2026001")
    with lite.database.writing() as session:
        course = find_course(session, "cs")
        line = enrolments.member(session, course.id, jo)
        with pytest.raises(InputError, match="that of Ann"):
            roster.edit(session, course, line, Entry("ann"), None)
        roster.edit(session, course, line, Entry("2026002"), None)
    enrol(lite, "student number,name\n2026001,Kim Roe")
    assert lite.id("2026002") == jo != lite.id("2026001")


def test_a_new_student_who_comes_twice_at_once_is_added_once(site, doubling_suite):
    addresses = [parse_address(f"cs/week{n}") for n in range(4)]
    for address in addresses:
        assign(site.database, address, EXERCISE, doubling_suite)
    with ThreadPoolExecutor(4) as threads:
        for student in ("kim", "jo", "2026001"):
            send = lambda to, who=student: submit(site.database, to, who, "a.py", b"1")  # noqa: E731
            list(threads.map(send, addresses))
    labels = site.all(Enrolment.student)
    assert len(labels) == len(set(labels)) == 8
