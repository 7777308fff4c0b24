"""A class's archive or folder, given to the commands. All names are made up."""

import json

import pytest

from grader.courses.assignments import find_course
from grader.exchange.rosters import read_roster
from grader.people.roster import enrol
from grader.store.database import Database
from tests.support.samples import DOUBLE, doubling, write_exercise, zipped, zipped_by_windows
from tests.support.site import WRONG

pytestmark = pytest.mark.slow


def test_an_unpacked_download_is_submitted_in_the_shell(grader):
    grader("assign", "cs/lab", write_exercise(doubling(), grader.folder / "double"))
    grader.write("all/doejo_41_901_main.py", DOUBLE)
    grader.write("all/doejo_41_902_util.py", "x = 1")
    [row] = grader.json("submit", "cs/lab", "all/")
    assert (row["student"], row["file"]) == ("doejo_41", "all/doejo_41_901_main.py")


def test_files_that_bear_students_names_go_to_them_in_the_shell_too(grader):
    grader.env["GRADER_DATABASE_URL"] = url = f"sqlite:///{grader.folder}/a.db"
    grader("assign", "cs/lab", write_exercise(doubling(), grader.folder / "double"))
    roster = read_roster(b"student id,name\ns1,Jo Doe\ns2,Kim Roe\ns3,Kim Roe\ns4,Max Noe")
    with Database(url) as database, database.writing() as session:
        enrol(session, find_course(session, "cs"), roster.entries, None)
    for name in ("Jo Doe", "Kim Roe", "s4", "eve"):
        grader.write(f"all/{name}.py", DOUBLE)
    done = grader("submit", "cs/lab", "all", "--json", code=2)
    assert [json.loads(row)["student"] for row in done.stdout.splitlines()] == ["s1", "eve", "s4"]
    assert "Jo Doe → s1" in done.stderr and "now on the roster: eve." in done.stderr
    assert "Kim Roe.py: not stored" in done.stderr


def test_from_an_archive_to_a_gradebook_in_the_shell(grader):
    exercise = write_exercise(doubling(), grader.folder / "double")
    grader.write(
        "all.zip",
        zipped(
            {"doejo_41_901_a.py": DOUBLE, "roekim_LATE_42_902_a.py": WRONG, "x_43_903_a.pdf": ""}
        ),
    )
    graded = grader.json("grade", exercise, "all.zip", code=1)
    assert [(row["student"], row["score"]) for row in graded] == [
        ("doejo_41", 10),
        ("roekim_42", 0),
    ]
    grader("assign", "cs/lab", exercise)
    done = grader("submit", "cs/lab", "all.zip", "--wait", "--json")
    assert [json.loads(line)["score"] for line in done.stdout.splitlines()] == [10, 0]
    assert "Skipped x_43_903_a.pdf" in done.stderr
    assert "Stored 0 submissions" in grader("submit", "cs/lab", "all.zip").stdout
    grader("export", "cs/lab", "--format", "Canvas")
    assert "doejo,41,,,,10" in (grader.folder / "cs-lab-canvas.csv").read_text()
    sheet = grader.write("own.csv", 'Student,ID,Section,Lab (5)\n"Doe, Jo",41,A,\n')
    assert "roekim_42" in grader("export", "cs/lab", "--into", sheet, code=1).stderr
    assert (grader.folder / sheet).read_text().endswith("41,A,10\n")
    assert "your own downloaded sheet" in grader.refusal("export", "cs/lab", "--format", "moodle")
    grader.write("windows.zip", zipped_by_windows({"Šťastná_44_904_a.py": DOUBLE}, "cp852"))
    in_cp852 = ("windows.zip", "--zip-encoding", "cp852")
    assert grader.json("grade", exercise, *in_cp852)[0]["student"] == "Šťastná_44"
    assert "Šťastná" in grader("submit", "cs/lab", *in_cp852, "--wait").stderr
    czech = "Student,ID,Section,Lab (5)\nŠťastná,44,A,".encode("cp1250")
    grader("export", "cs/lab", "--into", grader.write(sheet, czech), "--encoding", "cp1250", code=1)
    assert (grader.folder / sheet).read_bytes() == czech + b"10"
