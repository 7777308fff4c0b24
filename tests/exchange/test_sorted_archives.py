"""Archives that an instructor has sorted, or added to. Each file's code says whose it is."""

import pytest

from grader.courses.assignments import find_assignment
from grader.courses.importing import preview
from grader.exchange.class_archives import read_archive
from grader.exchange.refiling import by_roster
from grader.exchange.rosters import read_roster
from tests.support.samples import DOUBLE, zipped
from tests.support.site import ADDRESS, COURSE, EXERCISE

INDEX = "filename,id,full_name\n{0}/a.py,{1},{0}"


def read(site, files):
    """The roster has ann and bob as students, and ta as an assistant."""
    with site.database.reading() as session:
        assignment = find_assignment(session, ADDRESS)
    data = zipped({path: f"{DOUBLE}# {whose}" for path, whose in files.items()})
    return read_archive(data, EXERCISE, assignment.id, refile=by_roster(site.database, assignment))


def work(archive):
    return {
        bundle.label: {each.content.decode().rpartition("# ")[2] for each in bundle.attempts}
        for bundle in archive.bundles
    }


@pytest.mark.parametrize(
    "files",
    [
        {"solution.py": "", "students/ann/main.py": "ann", "students/bob/main.py": "bob"},
        {"ann.py": "ann", "bob.py": "bob", "model_solution.py": "", "tests/test_double.py": ""},
        {"ann.py": "ann", "bob.py": "bob", "venv/lib/six.py": "", "env/site-packages/a.py": ""},
        {"done/ann/main.py": "ann", "bob/main.py": "bob"},
        {"late/ann.py": "ann", "bob.py": "bob"},
        {"for Tom/ann.py": "ann", "for Priya/bob.py": "bob"},
        {"ann/main.py": "ann", "ann/bob.py": "ann", "bob/main.py": "bob"},
    ],
    ids=range(7),
)
def test_folders_and_files_of_staff_are_no_students(lite, files):
    assert work(read(lite, files)) == {"ann": {"ann"}, "bob": {"bob"}}


def test_a_name_that_many_folders_have_is_not_taken_for_their_owner(lite):
    files = {f"{name}/bob.py": name for name in ("cy", "di", "ed")}
    assert work(read(lite, files)) == {"cy": {"cy"}, "di": {"di"}, "ed": {"ed"}}


def test_a_file_that_is_added_to_a_download_goes_to_its_student_and_displaces_nothing(lite):
    download = {f"{name}_{n}_assignsubmission_file/a.py": name for n, name in enumerate("AB", 7)}
    download |= {"Ann_9_assignsubmission_file/a.py": "ann", "solution.py": "", "test_lab.py": ""}
    found = read(lite, download | {"bob.py": "bob", "ann.py": "stray"})
    assert work(found) == {"A": {"A"}, "B": {"B"}, "Ann": {"ann"}, "bob": {"bob"}}
    assert "count as on time: bob.py." in found.remarks[0]
    assert [path for path, _ in found.skipped] == ["solution.py", "test_lab.py", "ann.py"]


def test_each_of_two_dodona_downloads_is_read_by_its_own_index():
    files = {"Jo/a.py": DOUBLE, "info.csv": INDEX.format("Jo", 1)}
    files |= {"late/Kim/a.py": DOUBLE, "late/info.csv": INDEX.format("Kim", 2)}
    found = read_archive(zipped(files), EXERCISE)
    assert [each.owner.keys for each in found.bundles] == [{"dodona": "1"}, {"dodona": "2"}]


def test_a_word_after_brightspaces_date_changes_nothing():
    files = {"33-88 - Jo Doe - Mar 2, 2026 205 PM DONE/a.py": DOUBLE}
    [bundle] = read_archive(zipped(files), EXERCISE).bundles
    assert (bundle.label, bundle.attempts[0].moment.hour) == ("Jo Doe", 14)


@pytest.mark.parametrize(
    "below", ["Average,,6.5", ",,\nAsk Tom about Bob,,", "Monday lab,,", ",,@example.org"]
)
def test_what_is_added_below_a_roster_is_left_out_and_named(below):
    roster = read_roster(f"Name,Student ID,Email\nJo Doe,s1,\n{below}".encode())
    assert [entry.student for entry in roster.entries] == ["s1"]
    assert "Rows left out" in roster.report


ROSTER = "Student number,Name,Email\n0041207,Cy Lee,cy@example.org\n0041388,Di Roe,\n"


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("hw3_0041207.py", "0041207"),
        ("Lee, Cy (0041207)/main.py", "0041207"),
        ("Cy Lee DONE/main.py", "Cy Lee"),
        ("week3-ann/main.py", "ann"),
        ("Cy Lee Smith.py", None),
        ("0041207_Smith.py", None),
        ("0041207_0041388.py", None),
        ("0041207_Di_Roe.py", None),
        ("ann_bob.py", None),
        ("0041207 Di Roe.py", None),
        ("Lee0041207.py", "0041207"),
        ("41207_Lee.py", "41207"),
        ("for Tom/0041207 Cy Lee/main.py", "0041207"),
        ("Jo Newman/lab_0041207.py", None),
        ("0049999/lab_0041207.py", None),
        ("newman/test_ann.py", None),
    ],
)
def test_a_name_that_holds_one_student_and_nobody_else_is_theirs(lite, name, owner):
    lite["prof"].form(f"{COURSE}/people/roster", {"roster": ("r.csv", ROSTER)})
    assert read(lite, {name: "", "bob.py": ""}).refiled == ({name: owner} if owner else {})


def test_a_roster_that_has_lost_its_zeros_leaves_ours(lite):
    for roster in (ROSTER, "Student number,Name,Email\n41207,Cy Lee,cy@example.org"):
        lite["prof"].form(f"{COURSE}/people/roster", {"roster": ("r.csv", roster)})
    assert "0041207" in lite["prof"].read(f"{COURSE}/people")


@pytest.mark.parametrize(
    "roster",
    [
        f"{ROSTER}2,,",
        "Student number,Name,\n,First name,Last name\n0041207,Cy,Lee\n0041388,Di,Roe",
        "<table><tr><th>Student number<th>Name<tr><td>0041207<td>Cy <b>Lee</b><tr><td>0041388"
        "<td>Di&nbsp;Roe</table>",
    ],
    ids=["head count", "two rows of headings", "web page"],
)
def test_a_roster_as_a_registrar_lays_it_out(roster):
    entries = read_roster(roster.encode()).entries
    assert [(e.student, e.name) for e in entries] == [("0041207", "Cy Lee"), ("0041388", "Di Roe")]


def test_ids_with_names_are_found_in_any_folder_and_the_others_there_stay_apart(lite):
    roster = f"{ROSTER}1001,Ed Poe,\n0041401,Kim Roe,\n0041402,Kim Roe,"
    lite["prof"].form(f"{COURSE}/people/roster", {"roster": ("r.csv", roster)})
    own = {
        "0041207 Cy Lee/double.py": "0041207",
        "0041388_Roe/double.py": "0041388",
        "Ed Poe (1001).py": "1001",
        "0041402 Kim Roe.py": "0041402",
        "Kim Roe/double.py": "Kim Roe",
        "0049999 Jo Newman/double.py": "0049999 Jo Newman",
    }
    for folders in (["done", "late"], ["Tom", "Priya"], ["lab copy", "submissions", "graded"]):
        apart = {f"{folders[n % 2]}/{path}": whose for n, (path, whose) in enumerate(own.items())}
        copies = {f"{folder}/{path}": whose for folder in folders for path, whose in own.items()}
        for files in apart, copies:
            assert work(read(lite, files)) == {whose: {whose} for whose in own.values()}
    added = {"Al_7_assignsubmission_file/a.py": "Al", "0041207 Cy Lee.py": "Cy"}
    assert work(read(lite, added)) == {"Al": {"Al"}, "0041207": {"Cy"}}


def test_a_file_name_finds_an_id_with_other_leading_zeros_unless_that_is_a_guess(lite):
    roster = f"{ROSTER}51234,Ed Poe,\n0042,Al Moe,\n0002026,Jo Doe,"
    lite["prof"].form(f"{COURSE}/people/roster", {"roster": ("r.csv", roster)})
    found = read(lite, dict.fromkeys(["41207.py", "0051234.py", "42.py", "2026.py"], ""))
    with lite.database.reading() as session:
        matches = preview(session, find_assignment(session, ADDRESS), found.bundles)
        owners = [match.line and match.line.student for match in matches]
    assert owners == ["0041207", "51234", None, None]
    assert all("leading zeros" in match.reason for match in matches[2:])
