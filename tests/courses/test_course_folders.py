"""`grader push`, `pull` and `copy`, as a lecturer uses them."""

from dataclasses import fields
from datetime import UTC, datetime

import pytest
from sqlalchemy import select, update

from grader.courses.settings import OF_AN_EXERCISE, AssignmentSettings, settings_of
from grader.errors import InputError
from grader.exchange.course_file import parse_plan, read_course_file
from grader.store.database import Database
from grader.store.models import Assignment, HelpLevel, Policy
from tests.support.samples import DOUBLE, NO_NEGATIVES, doubling, signed, write_exercise

COURSE = """\
course = "CS1"
time_zone = "europe/brussels"

[assignments.week1]
title = 'A "first" week'
due = 2199-10-15
exercises = ["ex/one", "ex/Two more"]

[assignments.exam]
exercise = "ex/one"
held = true
attempt_limit = 2
weight = 40
"""


@pytest.fixture
def term(grader):
    grader.env["GRADER_DATABASE_URL"] = f"sqlite:///{grader.folder}/term.db"
    for name in ("one", "Two more"):
        (grader.folder / "term/ex").mkdir(parents=True, exist_ok=True)
        write_exercise(doubling(), grader.folder / "term/ex" / name)
    grader.write("term/course.toml", COURSE)
    return grader


def stored(grader):
    with Database(grader.env["GRADER_DATABASE_URL"]) as database, database.reading() as session:
        return {f"{a.course.slug}/{a.slug}": a for a in session.scalars(select(Assignment))}


def submit(grader, part, source):
    grader.write("ann.py", source)
    grader("submit", f"cs1/{part}", "ann.py", "--wait")


@pytest.mark.slow
def test_a_folder_becomes_a_course_and_comes_back(term):
    assert "week1: new, with one, two-more" in term("push", "term", "--dry-run").stdout
    assert stored(term) == {}
    term("push", "term")
    assert stored(term)["cs1/week1"].due_at == datetime(2199, 10, 15, 21, 59, tzinfo=UTC)
    assert term("push", "term").stdout == "cs1 agrees with its folder already.\n"

    submit(term, "week1.two-more", DOUBLE)
    [total] = term.json("results", "cs1/week1")
    assert (total["student"], total["score"], total["max_score"]) == ("ann", 10, 20)
    assert "10/20" in term("results", "cs1/week1").stdout
    assert "cs1/week1.one" in term.refusal("submit", "cs1/week1", "ann.py")

    term("pull", "cs1", "again")
    assert term("push", "again").stdout == "cs1 agrees with its folder already.\n"
    assert "not empty" in term.refusal("pull", "cs1", "term")

    term("copy", "cs1", "cs2", "--weeks", "4")
    copied = stored(term)
    assert copied["cs2/week1"].due_at == datetime(2199, 11, 12, 22, 59, tzinfo=UTC)
    assert (copied["cs2/exam"].held, copied["cs2/exam"].attempt_limit) == (True, 2)
    assert copied["cs2/week1.one"].round_id and term.json("results", "cs2/week1") == []


UNUSUAL = {
    "title": "Another title",
    "published": False,
    "held": True,
    "opens_at": datetime(2199, 1, 1, tzinfo=UTC),
    "due_at": datetime(2199, 2, 1, tzinfo=UTC),
    "closes_at": datetime(2199, 3, 1, tzinfo=UTC),
    "late_penalty": 12.5,
    "attempt_limit": 7,
    "policy": Policy.LATEST,
    "help_level": HelpLevel.EXAMPLES,
    "weight": 3,
    "minutes": 45,
    "password": None,  # which a pull leaves out
    "open_book": True,
}


@pytest.mark.slow
def test_every_setting_survives_a_pull_and_a_push_to_another_course(term):
    assert UNUSUAL.keys() == {field.name for field in fields(AssignmentSettings)}
    term("push", "term")
    of_a_part = {name: UNUSUAL[name] for name in OF_AN_EXERCISE}
    with Database(term.env["GRADER_DATABASE_URL"]) as database, database.writing() as session:
        session.execute(update(Assignment).filter_by(slug="exam").values(UNUSUAL))
        session.execute(update(Assignment).filter_by(slug="week1.one").values(of_a_part))

    term("pull", "cs1", "again")
    pulled = (term.folder / "again/course.toml").read_text()
    term.write("again/course.toml", pulled.replace('course = "cs1"', 'course = "cs2"'))
    term("push", "again")

    found = {address: settings_of(each) for address, each in stored(term).items()}
    assert found["cs2/exam"] == AssignmentSettings(**UNUSUAL)
    assert found["cs2/week1.one"] == found["cs1/week1.one"] != found["cs2/week1.two-more"]
    assert found["cs2/week1.two-more"] == found["cs1/week1.two-more"]


@pytest.mark.slow
def test_a_push_deletes_nothing_and_moves_no_score(term):
    term("push", "term")
    submit(term, "week1.one", NO_NEGATIVES)
    submit(term, "week1.one", "def double(n): return n")
    write_exercise(signed(), term.folder / "term/ex/new")
    (term.folder / "term/ex/one").rename(term.folder / "old")
    (term.folder / "term/ex/new").rename(term.folder / "term/ex/one")
    latest = COURSE.replace("due =", "policy = 'latest'\nheld = true\ndue =")
    term.write("term/course.toml", latest.replace(', "ex/Two more"', ""))
    printed = term("push", "term", code=1).stdout
    for words in ("regrade show 1", "would move 1 score", "exam: a new version", "week1.two-more"):
        assert words in printed
    assert [(r["score"], r["max_score"]) for r in term.json("results", "cs1/week1")] == [(10, 20)]
    assert stored(term)["cs1/week1"].held and stored(term)["cs1/week1.two-more"].position == 1
    assert "regrade show 1" in term("push", "term", code=1).stdout
    term("regrade", "apply", "1")
    assert term.json("results", "cs1/week1")[0]["score"] == 0


@pytest.mark.slow
def test_a_renamed_folder_is_not_added_beside_its_grades(term):
    term("push", "term")
    submit(term, "week1.one", DOUBLE)
    (term.folder / "term/ex/one").rename(term.folder / "term/ex/first")
    renamed = COURSE.replace("ex/one", "ex/first")
    term.write("term/course.toml", renamed)
    assert 'name = "one"' in term("push", "term", code=1).stdout
    own = '[{ folder = "ex/first", name = "one", title = "Mine", attempt_limit = 3 }'
    term.write("term/course.toml", renamed.replace('["ex/first"', own))
    assert "week1.one: title: Test → Mine; attempt limit: none → 3" in term("push", "term").stdout
    assert [(r["score"], r["max_score"]) for r in term.json("results", "cs1/week1")] == [(10, 20)]
    term("pull", "cs1", "again")
    assert term("push", "again").stdout == "cs1 agrees with its folder already.\n"


@pytest.mark.slow
def test_one_fault_leaves_everything_as_it_was(term):
    term.write("term/course.toml", COURSE + "opens = 2030-01-02\ndue = 2030-01-01")
    assert "because of exam" in term.refusal("push", "term")
    assert stored(term) == {}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("due =", "deadline =", "no setting assignments.week1.deadline: there are title"),
        ("2199-10-15", '"03/04/2030"', "week1.due: write it as in"),
        ("2199-10-15", "1700000000", "week1.due"),
        ("europe/brussels", "Ghent", "no time zone"),
        ('exercise = "ex/one"', "", "either `exercises`"),
        ("assignments.exam", "assignments.WEEK1", "differ only in capitals"),
        ("'A \"first\" week'", "“Week”", "straight quotes"),
        ("assignments.exam", 'assignments."The exam"', "“The exam” will not do"),
        ("weight = 40", "weight = nan", "exam.weight"),
        ("weight = 40", "weight = ", "line 13"),
    ],
)
def test_a_fault_in_the_file_is_named(tmp_path, old, new, words):
    (tmp_path / "course.toml").write_text(COURSE.replace(old, new))
    with pytest.raises(InputError, match=words):
        parse_plan(read_course_file(tmp_path))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_may_be_saved_by_any_editor(tmp_path, encoding):
    (tmp_path / "course.toml").write_text(
        COURSE.replace("10-15", "10-15 12:30"), encoding, newline="\r\n"
    )
    assert list(parse_plan(read_course_file(tmp_path)).assignments) == ["week1", "exam"]
