"""The class doubts the reference, and a comment becomes a hint."""

import re

import pytest

from grader.courses.assignments import find_assignment
from grader.exercises.packing import unpack
from grader.regrading import lifecycle
from grader.store.models import Amendment, Regrade
from grader.store.versions import exercise_of
from tests.support.faulty import LEAP, LEAPS
from tests.support.regrades import group_form
from tests.support.reviewing import submit_all, use, work_off
from tests.support.samples import one_function
from tests.support.site import ADDRESS, COURSE, WORK

pytestmark = pytest.mark.slow

NO_400 = "def leap(year):\n    return year % 4 == 0 and year % 100 != 0\n"
ONLY_4 = "def leap(year):\n    return year % 4 == 0\n"
FAULTY = one_function("leap", NO_400, "[*range(0, 2500, 50), *range(1990, 2030)]")
OVERVIEW, DOUBT = f"{WORK}/overview", "may be at fault"


def students(prefix, number, code):
    return {f"{prefix}{n}": code for n in range(number)}


def test_a_faulty_reference_is_flagged_and_its_cases_are_left_out(site, sandbox):
    use(site, sandbox, FAULTY)
    submit_all(site, **students("right", 4, LEAP), **students("bent", 2, LEAP), wrong=ONLY_4)
    submit_all(site, **students("bent", 2, NO_400), same=NO_400)
    page = site["prof"].get(OVERVIEW)
    assert DOUBT in page.text and "6 students gave" in page.text and "leap(" in page.text
    key = re.search(r'name="doubt" value="(\w+)"', page.text)[1]
    for _ in range(2):
        assert "being prepared" in site["prof"].form(f"{WORK}/leave-out", doubt=key)
    before = site.scores()
    work_off(site)
    [regrade] = site.all(Regrade.id)
    assert site.scores() == before and f"preview regrade {regrade}" in site["ta"].read(
        f"{WORK}/regrades"
    )
    site["prof"].form(f"{WORK}/regrades/{regrade}", decision="apply")
    assert [name for name, score in site.scores().items() if score < 10] == ["wrong"]
    assert DOUBT not in site["ta"].read(OVERVIEW)
    site["prof"].form(f"{WORK}/regrades/{regrade}", decision="undo")
    assert site.scores() == before


def test_a_common_mistake_or_untouched_code_is_no_doubt(lite, sandbox):
    use(lite, sandbox, LEAPS)
    submit_all(lite, **students("idle", 5, "def leap(year):\n    pass\n"))
    assert DOUBT not in lite["ta"].read(OVERVIEW)
    submit_all(lite, **students("common", 8, NO_400), **students("right", 3, LEAP))
    assert DOUBT not in lite["ta"].read(OVERVIEW)


def keep(site, text):
    site["ta"].form(
        f"{WORK}/review", **group_form(site["ta"].get(f"{WORK}/review").text), comment=text
    )
    page = site["prof"].get(f"{WORK}/review").text
    comment_id = re.search(r'name="comment_id" value="(\d+)">Keep', page)[1]
    site["prof"].form(f"{WORK}/keep-hint", comment_id=comment_id)
    work_off(site)


def test_a_kept_hint_reaches_next_year_and_holds_no_code(lite, sandbox):
    use(lite, sandbox, LEAPS)
    submit_all(lite, ann=NO_400.replace("year", "zebra"))
    keep(lite, hint := 'Every "400" {years} too')
    assert lite.scores() == {"ann": 0} and lite.all(Regrade.state) == ["applied"]
    exercise, _ = unpack(lite["prof"].get(f"{WORK}/exercise.zip").content)
    assert "zebra" not in str(exercise.files) and exercise.from_review.hints[0].text == hint

    lite["admin"].form(f"{COURSE}/copy", new_short_name="next", new_title="Next")
    lite.check()
    lite["admin"].form("/courses/next/people/add", student_id="bob", email="bob@example.org")
    next_year = WORK.replace("/cs/", "/next/")
    for code, is_told in ((NO_400, True), (ONLY_4, False)):
        lite["admin"].form(next_year, code=code)
        lite.grade()
        assert (hint in lite["admin"].read(next_year)) == is_told


def test_code_that_only_crashes_gets_no_hint_kept(lite):
    submit_all(lite, ann="def double(n):\n    return nothing\n")
    keep(lite, "Mind the name")
    assert "not done" in lite["ta"].read(f"{WORK}/regrades") and not lite.all(Regrade.id)
    assert "no wrong answers" in lite.all(Amendment.error)[0]


def test_a_kept_hint_outlasts_an_earlier_preview_and_an_upload_warns_of_dropping_it(lite, sandbox):
    use(lite, sandbox, FAULTY)
    submit_all(lite, **students("right", 5, LEAP), wrong=ONLY_4)
    key = re.search(r'name="doubt" value="(\w+)"', lite["prof"].get(OVERVIEW).text)[1]
    lite["prof"].form(f"{WORK}/leave-out", doubt=key)
    work_off(lite)
    keep(lite, "Centuries")
    work_off(lite)
    assert sorted(lite.all(Regrade.state)) == ["applied", "cancelled", "preview"]
    assert "drops" not in lite["prof"].read(f"{WORK}/regrades/3")
    lite["prof"].form(f"{WORK}/regrades/3", decision="apply")
    assert "regrade 3, which is applied" in lite["prof"].read(f"{WORK}/regrades")
    with lite.database.writing() as session:
        assignment = find_assignment(session, ADDRESS)
        assert exercise_of(session, assignment.round_id).from_review.hints[0].text == "Centuries"
        lifecycle.start(session, assignment, FAULTY.version, None)
    warning = "drops 1 kept hint and no longer leaves out cases of leap"
    assert warning in lite["prof"].read(f"{WORK}/regrades/4")
