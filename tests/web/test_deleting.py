"""An instructor deletes an assignment."""

import pytest
from sqlalchemy import select

from grader.courses.assignments import parse_address
from grader.courses.class_results import results
from grader.courses.submitting import submit
from grader.jobs import checks
from grader.people.identifiers import moodle_kind
from grader.store.database import Database
from grader.store.models import Alias, Assignment, Check, ExerciseVersion, Round, Source, Submission
from tests.released.opening import ReleasedSite, restore
from tests.support.campus import COURSE as LINKED_COURSE
from tests.support.campus import WORK as LINKED_WORK
from tests.support.campus import field
from tests.support.samples import DOUBLE, signed, zipped
from tests.support.site import COURSE, WORK, WRONG, text_of


@pytest.mark.slow
def test_it_takes_the_short_name_and_leaves_a_line_in_the_trail(lite):
    lite.hand_in("ann", DOUBLE)
    lite.hand_in("bob", WRONG)
    submit(lite.database, parse_address("other/double"), "cy", "a.py", DOUBLE.encode())
    prof = lite["prof"]
    assert "deletes 2 submissions by 2 people" in prof.read(f"{WORK}/settings")
    lite["ta"].form(f"{WORK}/delete", confirmation="double", status=403)
    for typed in ("", "yes"):
        assert "Nothing was deleted" in prof.form(f"{WORK}/delete", confirmation=typed, status=422)
    assert "Test is deleted" in prof.form(f"{WORK}/delete", confirmation=" Double ")
    assert "Assignment deleted, with 2 submissions: Test (double)" in prof.read(f"{COURSE}/history")
    lite["ann"].form(WORK, code=DOUBLE, status=404)
    assert lite.all(Source.content) == [DOUBLE.encode()]
    lite.grade()
    [kept] = results(lite.database, parse_address("other/double"))
    assert kept.standing.score == 10


def test_one_with_regrades_and_comments_goes_whole_and_takes_nothing_else(database_url):
    answers = restore(database_url)
    with Database(database_url) as database:
        site = ReleasedSite(database, answers)
        site["prof"].form(f"{COURSE}/assignments/sizes/delete", confirmation="sizes")
        assert set(site.all(Source.hash)) == set(site.all(Submission.source_hash))
        assert set(site.all(ExerciseVersion.hash)) == set(site.all(Round.exercise_hash))
        assert len(site.all(Submission.id)) == answers["rows"]["submissions"] - 11
        kept = [each.standing.score for each in results(database, parse_address("cs/double"))]
        assert kept == [row["score"] for row in answers["results"]["cs/double"]]


def test_the_ids_that_moodle_issued_for_it_go_with_it(lite):
    with lite.database.writing() as session:
        own = session.scalars(select(Assignment).order_by(Assignment.id)).first()
        alias = Alias(course_id=own.course_id, kind=moodle_kind(own.id), key="70312")
    alias.person_id = lite.id("ann")
    with lite.database.writing() as session:
        session.add(alias)
    lite["prof"].form(f"{WORK}/delete", confirmation="double")
    assert "70312" not in lite.all(Alias.key)


@pytest.mark.slow
def test_a_check_that_outlives_its_assignment_does_not_land_on_the_next(lite, monkeypatch):
    """SQLite gives the next check the same number."""
    prof, build = lite["prof"], checks.build_suite
    broken = signed("def double(n): return m")

    def deleting_meanwhile(*arguments):
        monkeypatch.undo()
        prof.form(f"{WORK}/delete", confirmation="double")
        prof.form(f"{COURSE}/new", {"zip": ("e.zip", zipped(broken.files))})
        return build(*arguments)

    prof.form(f"{WORK}/exercise", {"zip": ("e.zip", zipped(signed().files))})
    monkeypatch.setattr(checks, "build_suite", deleting_meanwhile)
    lite.check()
    assert lite.all(Check.exercise_hash) == [None]


@pytest.mark.slow
@pytest.mark.parametrize("opened", [True, False], ids=["opened", "never opened"])
def test_its_link_says_so_and_can_be_given_another_exercise(campus, opened):
    campus.platform.links["l1"]["custom"]["exercise"] = "hidato"  # so a click could make it anew
    if opened:
        campus.send("ann", DOUBLE)
    before = campus.deliver()
    campus["admin"].form(f"{LINKED_WORK}/delete", confirmation="test")
    assert "has been deleted" in text_of(campus.launch("ann", status=409).landed)
    assert campus.deliver() == before
    prof = campus.launch("prof")
    assert "has been deleted" in text_of(prof.landed)
    assert "no assignments yet" in prof.read(LINKED_COURSE)
    upload = {"zip": ("e.zip", zipped(signed().files))}
    prof.form(prof.landed.url.path, upload, ticket=field(prof.landed, "ticket"), title="Other")
    campus.check()
    campus.send("bob", DOUBLE)
    assert campus.deliver()["bob"] == 10


@pytest.mark.slow
def test_a_deleted_copy_is_not_copied_again_by_the_next_click(campus):
    campus.launch("prof")
    copy = campus.launch("prof", "l1", "c2")
    copy.form("/courses/cs-1-2/assignments/test/delete", confirmation="test")
    assert "has been deleted" in text_of(campus.launch("ann", "l1", "c2", status=409).landed)
    assert campus.launch("ann").landed.url.path == LINKED_WORK
