"""`grader push` and `pull` against a server, with a token and no database."""

import threading

import pytest

from grader.store.models import Assignment, Check, Regrade, SectionDates
from tests.support.browser import listening
from tests.support.samples import DOUBLE, signed, write_exercise
from tests.support.site import COURSE, EXERCISE

pytestmark = pytest.mark.slow

FOLDER = """\
course = "cs"

[assignments.week]
exercises = ["one", "two"]
due = 2199-10-15

[assignments.week.sections."Lab B"]
due = 2199-10-17

[assignments.exam]
exercise = "one"
held = true
minutes = 90
password = "blue fox"
"""


@pytest.fixture
def remote(lite, grader):
    """Runs a command against the site, whose checks are done meanwhile."""
    for name in ("one", "two"):
        (grader.folder / "term").mkdir(exist_ok=True)
        write_exercise(EXERCISE, grader.folder / "term" / name)
    grader.write("term/course.toml", FOLDER)
    grader.env["GRADER_TOKEN"] = lite.program().headers["authorization"].split()[1]
    done = threading.Event()

    def work():
        while not done.wait(0.05):
            lite.check()

    worker = threading.Thread(target=work)
    with listening(lite) as url:
        worker.start()
        yield lambda *arguments, **options: grader(*arguments, "--server", url, **options)
        done.set()
        worker.join()
    assert not list(grader.folder.rglob("grader.db"))


def test_a_folder_goes_there_and_comes_back(lite, grader, remote):
    dry = remote("push", "term", "--dry-run").stdout
    assert "week: new, with one, two" in dry and len(lite.all(Assignment.id)) == 2
    assert (
        remote("push", "term", "--accept-problems").stdout.splitlines()[:3] == dry.splitlines()[:3]
    )
    assert "Time limit 90 min" in lite["ann"].read(f"{COURSE}/assignments/exam").replace(
        "t90", "t 90"
    )
    checks = lite.all(Check.id)
    lite.program().patch("/api/v1/courses/cs/assignments/exam/settings", json={"password": "red"})
    assert "Lab B: a new section, with nobody in it" in dry
    assert "already" in remote("push", "term").stdout and lite.all(Check.id) == checks

    assert "room password of exam is left out" in remote("pull", "cs", "again").stderr
    assert "already" in remote("push", "again").stdout
    assert "red" in lite.all(Assignment.password) and len(lite.all(SectionDates.id)) == 1

    lite["ann"].form(f"{COURSE}/assignments/week.two", code=DOUBLE)
    write_exercise(signed(), grader.folder / "other")
    grader.write("term/course.toml", FOLDER.replace('"two"', '{folder = "../other", name = "two"}'))
    assert "its Regrade tab" in remote("push", "term", "--accept-problems", code=1).stdout
    assert len(lite.all(Regrade.id)) == 1


def test_one_faulty_exercise_keeps_all_of_it_from_students(lite, grader, remote):
    grader.write("term/two/reference.py", "def double(n): return 1 / 0")
    assert "term/two" in remote("push", "term", "--accept-problems", code=2).stderr
    assert [each.slug for each in lite.all(Assignment) if each.round_id] == ["double", "double"]
    assert "week" not in lite["ann"].read(COURSE)
    assert "valid API token" in remote("push", "term", code=2, GRADER_TOKEN="grader_x").stderr
    assert "https://" in grader.refusal("push", "term", "--server", "http://localhost.example")
