"""Names and numbers that seem to be one student's, and are another's. All people are made up."""

import pytest

from grader.people.identifiers import names_are_unlike, spellings
from grader.store.models import Enrolment
from tests.people.test_recognising import GRADEBOOK, enrol, filled, upload
from tests.support.samples import DOUBLE
from tests.support.site import COURSE, WORK, WRONG, text_of

ROSTER = "Student number,Name,Email\n2026001,Jo Doe,jo@example.org\n2026002,Kim Roe,\n"
BLACKBOARD = "Last Name,First Name,Username,Student ID,Test [Total Pts: 10 Score] |1\n"
TWO_KIMS = GRADEBOOK + "Kim Roe,11,2026002,A,\nKim Roe,12,2026099,A,\nJo Doe,13,2026001,A,\n"


def attempt(username, name, code):
    stem = f"Lab_{username}_attempt_2026-03-02-14-05-09"
    return {f"{stem}_a.py": code, f"{stem}.txt": f"Name: {name} ({username})"}


def merge(site, kept, gone):
    site["prof"].form(f"{COURSE}/people/merge", id_to_keep=kept, other_id=gone)


def new_file(site):
    made = site["prof"].get(f"{WORK}/gradebook/export", params={"format": "blackboard"})
    return made.text.splitlines()[1:]


@pytest.mark.parametrize(
    ("one", "other", "are_spelt_alike"),
    [
        ("Łukasz Wałęsa", "Walesa, Lukasz", True),
        ("Søren Groß", "grosssoren", True),
        ("Kim Roe-1", "Kim Roe", True),
        ("Group 1-12", "Group 11-2", False),
        ("Team 1.1", "Team 11", False),
        ("Team C++", "Team C#", False),
        ("राम शर्मा", "रमा शर्मा", False),
    ],
)
def test_which_names_are_one(one, other, are_spelt_alike):
    assert bool(spellings(one) & spellings(other)) is are_spelt_alike


@pytest.mark.parametrize("other", ["Juergen Mueller", "müllerj", "Jürgen Poe", "王小明", ""])
def test_a_respelt_or_changed_name_is_no_strangers(other):
    assert not names_are_unlike("Jürgen Müller", other)


@pytest.mark.slow
def test_a_username_that_is_anothers_student_number_gives_them_no_work(lite):
    enrol(lite, ROSTER)
    upload(lite, attempt("2026002", "Jo Doe", DOUBLE) | attempt("2026003", "Kim Roe", WRONG))
    assert lite.scores() == {"2026001": 10, "2026002": 0}
    sheet = BLACKBOARD + "Doe,Jo,2026002,2026001,\nRoe,Kim,2026003,2026002,\n"
    assert filled(lite, sheet)[0] == ["10", "0"]


@pytest.mark.slow
def test_a_username_may_be_their_own_number_or_address(lite):
    enrol(lite, ROSTER)
    upload(lite, attempt("jo@example.org", "J Poe", DOUBLE) | attempt("2026002", "K Roe", WRONG))
    assert lite.scores() == {"2026001": 10, "2026002": 0}


def test_a_lists_own_id_is_not_a_strangers_student_number(lite):
    enrol(lite, "ID,Name\n5001,Jo Doe\n5002,Kim Roe")
    upload(lite, {"5001.py": DOUBLE, "5002.py": WRONG})
    cells, remarks = filled(lite, GRADEBOOK + "Al Poe,11,5001,A,\nK. Roe,12,5002,A,\n")
    assert cells == ["", "0"] and "is that of Jo Doe (5001), and not of Al Poe" in remarks


@pytest.mark.slow
@pytest.mark.parametrize(
    "row", ["2026001,Kim Roe,", "2026001,Al Poe,al@example.org", "2026003,Al Poe,"]
)
def test_a_slip_in_a_roster_hands_nobodys_line_to_a_stranger(lite, row):
    enrol(lite, ROSTER + "2026003,Jo Doe,")
    merge(lite, "2026001", "2026003")
    before = lite.all(Enrolment.name)
    assert "is that of Jo Doe (2026001), and not of" in enrol(
        lite, f"Student number,Name,Email\n{row}"
    )
    assert lite.all(Enrolment.name) == before


def test_the_preview_puts_a_wholly_new_name_first(lite):
    enrol(lite, ROSTER)
    files = {"roster": ("r.csv", ROSTER.replace("Kim Roe", "Al Poe"))}
    prof = lite["prof"]
    shown = prof.post(f"{COURSE}/people/roster/preview", data={"csrf": prof.csrf}, files=files)
    _, _, rows = text_of(shown).partition("Who is who")
    assert rows.index("under another name Kim Roe") < rows.index("matched by id Jo Doe")


@pytest.mark.slow
@pytest.mark.parametrize("roster_first", [True, False])
def test_work_that_came_with_a_name_alone_is_taken_back_when_a_namesake_shows(lite, roster_first):
    if roster_first:
        enrol(lite, ROSTER)
    upload(lite, {"Kim Roe.py": DOUBLE, "Jo Doe.py": WRONG})
    enrol(lite, ROSTER)
    assert lite.scores() == {"2026001": 0, "2026002": 10}
    assert filled(lite, TWO_KIMS)[0] == ["", "", "0"]
    enrol(lite, TWO_KIMS)
    merge(lite, "2026099", "Kim Roe [by name]")
    assert filled(lite, TWO_KIMS)[0] == ["", "10", "0"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        {"Kim Roe.py": DOUBLE, "Kim Roe-1.py": ""},
        {"Kim Roe-1.py": DOUBLE, "Al Poe.py": WRONG},
        {"roekim_12_901_a.py": DOUBLE, "roekim_11_902_a.pdf": "%PDF"},
    ],
)
def test_a_namesake_counts_who_sent_no_code(lite, files):
    enrol(lite, ROSTER)
    assert "Matched by name" not in upload(lite, files)
    assert "2026002" not in lite.scores()


def test_a_roster_claims_neither_of_dodonas_namesakes(lite):
    upload(lite, {"Kim Roe.py": DOUBLE, "Kim Roe-1.py": WRONG})
    enrol(lite, ROSTER)
    assert lite.scores() == {"Kim Roe": 10, "Kim Roe-1": 0}


def test_anonymous_participants_are_not_one_student(lite):
    upload(lite, {"Participant_701_assignsubmission_file/a.py": DOUBLE})
    assert lite.scores() == {"Participant 701": 10}


@pytest.mark.slow
@pytest.mark.parametrize("filed_as", ["Joanna Poe", "lab1_jo", "2026010"])
def test_after_a_merge_a_new_file_has_the_id_that_was_kept(lite, filed_as):
    enrol(lite, ROSTER)
    files = {f"{filed_as}.py": DOUBLE, "2026002.py": WRONG}
    upload(lite, files)
    merge(lite, "2026001", filed_as)
    assert new_file(lite) == ["2026001,10", "2026002,0"]
    assert "Stored 0" in upload(lite, files)


def test_a_sheet_that_lost_its_leading_zeros_still_tells_namesakes_apart(lite):
    enrol(lite, "Student number,Name\n001001,Kim Roe\n001002,Kim Roe\n001003,Jo Doe")
    upload(lite, {"001001.py": DOUBLE, "001002.py": WRONG, "001003.py": DOUBLE})
    sheet = BLACKBOARD + "Roe,Kim,k2,1002,\nRoe,Kim,k1,1001,\nPoe,Al,al,1003,\n"
    assert filled(lite, sheet)[0] == ["0", "10", ""]


@pytest.mark.slow
@pytest.mark.parametrize("damaged", ["2.026E+06", "#N/A"])
def test_an_id_that_a_spreadsheet_has_damaged_contradicts_nothing(lite, damaged):
    enrol(lite, ROSTER)
    upload(lite, {"doejo_13_901_a.py": DOUBLE})
    sheet = f"{GRADEBOOK}Jo Doe,13,{damaged},A,\n"
    assert "Filled in 1" in lite["prof"].form(f"{WORK}/gradebook/fill", {"sheet": ("a", sheet)})
    assert lite.scores() == {"2026001": 10}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("folders", "groups", "grades"),
    [
        (["Group 1-12"], ["Group 1-12", "Group 11-2"], ["10", ""]),
        (["Team C++", "Team C#"], ["Team C#", "Team C++"], ["0", "10"]),
        (["Group 12", "Group 3"], ["Group 1/2", "Group 12", "Group 3"], ["", "", "0"]),
    ],
)
def test_groups_that_are_spelt_alike_keep_their_own_scores(lite, folders, groups, grades):
    paths = [f"{name}_{n}_assignsubmission_file/a.py" for n, name in enumerate(folders, 5)]
    upload(lite, dict(zip(paths, [DOUBLE, WRONG], strict=False)))
    rows = [f"Participant {n},Sam {n},{group},\n" for n, group in enumerate(groups, 71)]
    assert filled(lite, "Identifier,Full name,Group,Grade\n" + "".join(rows))[0] == grades
