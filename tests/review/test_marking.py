"""Marks by a rubric, from the marking view to the student, the export and the platform."""

import re

import pytest
from playwright.sync_api import expect

from grader.people import privacy
from grader.store.models import Assignment, AuditEntry, Comment, Criterion, Delivery, RubricMark
from tests.support import campus as lti
from tests.support.browser import audit, listening, sign_in_as
from tests.support.reviewing import add_rubric, mark, regrade
from tests.support.samples import DOUBLE, NO_NEGATIVES, signed
from tests.support.sections import add_sections
from tests.support.sets import ONE, WEEK, add_set
from tests.support.site import API, COURSE, WORK, WRONG

MARKING = f"{WORK}/marking"


def page_of(site, name):
    return f"{MARKING}/{site.id(name)}"


def result_of(site, **query):
    [found] = (
        site.program().get(f"{API}/results", params={"student": "ann"} | query).json()["results"]
    )
    return found["score"], found["max_score"], found["marks"]


def test_marks_and_their_comments_are_released_together(site):
    style, tests = add_rubric(site)
    site.hand_in("ann", DOUBLE)
    note = {style.replace("points", "note"): "Short names"}
    given = {style: "1,5", tests: "2", "line": 1, "line_comment": "Say what n is"} | note
    assert "was your last" in mark(site["ta"], page_of(site, "ann"), **given)
    assert site.scores() == {"ann": 13.5} and result_of(site, include_held=True) == (13.5, 15, 3.5)
    assert ",13.5,15," in (table := site["ta"].read(f"{WORK}/grades.csv")) and "10,1.5,2" in table

    shown = site["ann"].read(WORK) + site["ann"].read(COURSE)
    shown += site.program().get(f"{API}/submissions/1/comments").text
    assert "10 / 15" in shown and "still to come" in shown and result_of(site) == (10, 15, None)
    assert not re.search(r"13\.5|Short names|Say what|So-so|new comment", shown)

    site["prof"].form(f"{WORK}/rubric/release", release="yes")
    assert "new comment" in site["ann"].read(COURSE) and result_of(site) == (13.5, 15, 3.5)
    shown = site["ann"].read(WORK)
    assert all(each in shown for each in ("13.5 / 15", "Short names", "Say what", "So-so"))
    site.set(held=True)
    assert not re.search(r"13\.5|Short names|So-so", site["ann"].read(WORK))


@pytest.mark.slow
def test_marks_outlast_a_regrade_its_undoing_and_a_late_penalty(lite):
    style, tests = add_rubric(lite)
    lite.hand_in("ann", NO_NEGATIVES)
    mark(lite["ta"], page_of(lite, "ann"), **{style: "3", tests: "1"})
    page = regrade(lite, signed())
    assert lite.scores() == {"ann": 4} and "14 → ▼ 4" in lite["prof"].read(page)
    lite["prof"].form(page, decision="undo")
    lite.grade()
    lite["prof"].form(f"{WORK}/settings", title="T", due_time="2020-01-01 10:00", late_penalty=1)
    moves = [(e.after, e.max_after) for e in lite.all(AuditEntry) if e.after is not None]
    assert moves == [(14, 15), (4, 15), (14, 15), (4, 15)]


def test_another_attempt_flags_the_marks_until_they_are_confirmed(lite):
    style, tests = add_rubric(lite)
    lite.hand_in("ann", WRONG)
    opened = lite["ta"].get(page_of(lite, "ann"))
    lite.hand_in("ann", DOUBLE)
    mark(lite["ta"], page_of(lite, "ann"), opened=opened, **{style: "3", tests: "2"})
    assert "another attempt counts now" in lite["ta"].read(MARKING) and lite.scores() == {"ann": 15}
    mark(lite["ta"], page_of(lite, "ann"), **{style: "3", tests: "2"})
    assert "1 of 1 marked" in lite["ta"].read(MARKING)


def test_two_markers_at_once_overwrite_nothing(site):
    style, tests = add_rubric(site)
    site.hand_in("ann", DOUBLE)
    opened = site["prof"].get(page := page_of(site, "ann"))
    mark(site["ta"], page, **{style: "3", tests: ""})
    refusal = mark(site["prof"], page, 422, opened, **{style: "", tests: "1", "line_comment": "Hm"})
    assert "Saved meanwhile: 3" in refusal and site.all(RubricMark.points) == [3]
    assert "from 0 to 3" in mark(site["ta"], page, 422, **{style: "4"}) and not site.all(Comment.id)


def test_work_is_shared_out_within_sections_and_names_can_be_hidden(lite):
    style, tests = add_rubric(lite)
    add_sections(lite, confined=True)
    for name in ("ann", "bob"):
        lite.hand_in(name, DOUBLE)
    markers = {f"marker_{lite.id(name)}": "on" for name in ("ta", "prof")}
    listing = lite["prof"].form(f"{WORK}/rubric/share", **markers)
    assert (
        re.search("Ann 10 – / 5 Ta .* Bob 10 – / 5 Prof", listing) and "Mark 1 student" in listing
    )
    lite["prof"].form(f"{WORK}/rubric/names", hide="yes")
    pages = [lite["prof"].get(path).text for path in (MARKING, page_of(lite, "bob"))]
    pages.append(mark(lite["prof"], page_of(lite, "bob"), **{style: "1", tests: "1"}))
    assert not re.search(r"\b(Ann|Bob|bob)\b", "".join(pages))


def test_a_rubric_changes_with_care(lite):
    lite.hand_in("ann", DOUBLE)
    lite["ta"].form(f"{lite.page_of('bob')}/override", score="8", reason="r")
    style, _ = add_rubric(lite)
    assert lite.scores() == {"ann": 10, "bob": 12}
    mark(lite["ta"], page_of(lite, "ann"), **{style: "3"})
    criterion = {"criterion": style.removeprefix("points_"), "title": "Style"}
    for fields, words in (
        ({"points": "2"}, "first lower"),
        ({"points": "3", "levels": "Good"}, "its points"),
    ):
        assert (
            words in lite["prof"].form(f"{WORK}/rubric", status=422, **criterion, **fields).lower()
        )
    lite["admin"].form(f"{COURSE}/copy", new_short_name="next", new_title="Next")
    lite["prof"].form(f"{WORK}/rubric/delete", **criterion)
    assert lite.scores() == {"ann": 10, "bob": 9.6}
    assert sorted(lite.all(Assignment.rubric_points)) == [0, 2, 5]


def test_marks_are_merged_exported_and_erased(site):
    style, _ = add_rubric(site)
    for name in ("ann", "bob"):
        site.hand_in(name, DOUBLE)
        mark(site["ta"], page_of(site, name), **{style: "2"})
    both = {"id_to_keep": "ann", "other_id": "bob"}
    assert "both have marks" in site["prof"].form(f"{COURSE}/people/merge", status=422, **both)
    mark(site["ta"], page_of(site, "ann"), **{style: ""})
    site["prof"].form(f"{COURSE}/people/merge", **both)
    ann, ta = site.id("ann"), site.id("ta")
    with site.database.writing() as session:
        privacy.erase_person(session, ta)
        assert [each["points"] for each in privacy.export_person(session, ann)["marks"]] == [2]
        privacy.erase_person(session, ann)
    assert not site.all(RubricMark.id) and site.all(Criterion.id)


def test_a_sets_total_has_only_released_marks(lite):
    add_set(lite)
    style, _ = add_rubric(lite, ONE)
    lite["ann"].form(ONE, code=DOUBLE)
    lite.grade()
    mark(lite["ta"], f"{ONE}/marking/{lite.id('ann')}", **{style: "3"})
    totals = lite.program().get("/api/v1/courses/cs/sets/week/results?student=ann").json()
    assert totals["results"][0]["score"] == 10 and "10 / 25" in lite["ann"].read(WEEK)
    assert "13 / 25" in lite["ta"].read(f"{WEEK}/overview")


@pytest.mark.slow
def test_the_platform_hears_that_marks_are_pending_and_then_gets_them(campus):
    def told():
        campus.deliver()
        [score] = campus.all(Delivery.score)
        return score["scoreGiven"], score["scoreMaximum"], score["gradingProgress"]

    campus.send("ann", DOUBLE)
    style, tests = add_rubric(campus, lti.WORK, "admin")
    page = campus.page_of("ann").replace("/students/", "/marking/")
    mark(campus["admin"], page, **{style: "3", tests: "1"})
    assert told() == (10, 15, "PendingManual")
    campus["admin"].form(f"{lti.WORK}/rubric/release", release="yes")
    assert told() == (14, 15, "FullyGraded")
    assert "1 delivered" in campus["admin"].read(f"{lti.WORK}/gradebook")


@pytest.mark.slow
def test_a_pile_is_marked_by_keyboard_alone(lite, open_browser):
    add_rubric(lite)
    for name in ("ann", "bob"):
        lite.hand_in(name, DOUBLE)
    with listening(lite) as url:
        page = open_browser("about:blank")
        sign_in_as(page, lite, url, "prof")
        page.goto(url + page_of(lite, "ann"))
        audit(page)
        for keys, notice in (
            ("3c2\nName it\n", "Saved."),
            ("2\n", "Ann is saved"),
            ("1.5\n0\n", "last"),
        ):
            expect(page.locator("input.points:focus")).to_be_visible()
            page.keyboard.type(keys)
            expect(page.locator("#messages")).to_contain_text(notice)
        audit(page)
    assert lite.scores() == {"ann": 15, "bob": 11.5} and lite.all(Comment.line) == [2]
    assert '<option value="Name it">' in lite["ta"].get(page_of(lite, "bob")).text
