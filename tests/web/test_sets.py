"""Sets, on the pages and by API, together with what else an assignment has."""

import csv
import io
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from grader.courses.assignments import find_assignment, parse_address
from grader.courses.settings import AssignmentSettings, scores_moved_by
from grader.store.models import Assignment, Submission
from tests.support.browser import CodeBox, audit
from tests.support.samples import DOUBLE, NO_NEGATIVES, signed, zipped
from tests.support.servers import eventually
from tests.support.sets import ONE, TWO, WEEK, add_set
from tests.support.site import COURSE, WRONG, statements_of

pytestmark = pytest.mark.slow

SETS = f"/api/v1{COURSE}/sets"


def send(site, name, part, code):
    site[name].form(part, code=code)
    site.grade()


def configure(site, **fields):
    site["prof"].form(f"{WEEK}/settings", **{"title": "Week 1", "published": "on"} | fields)


def totals(site, query=""):
    results = site.program().get(f"{SETS}/week/results{query}").json()["results"]
    return {each["student"]: each["score"] for each in results}


def rows(response):
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_one_total_reaches_the_student_the_staff_and_the_files(site):
    add_set(site)
    send(site, "ann", ONE, DOUBLE)
    site["ta"].form(f"{TWO}/students/{site.id('ann')}/override", score="2.5", reason="r")
    assert totals(site) == {"ann": 12.5, "bob": None}
    assert "1 of 2 solved 12.5 / 20" in site["ann"].read(COURSE)
    assert "1. One 10 / 10 2. Two 2.5 / 10" in site["ann"].read(WEEK)
    assert "Next: Two" in site["ann"].read(ONE) and "Next:" not in site["ann"].read(TWO)
    assert "12.5" not in site["bob"].read(WEEK)
    assert "Ann 12.5 / 20" in site["ta"].read(f"{WEEK}/overview")
    canvas = rows(site["ta"].get(f"{WEEK}/gradebook/export?format=canvas"))
    assert [row[-1] for row in canvas] == ["Week 1", "20", "12.5"]
    configure(site, weight="40")
    header, ann, _ = rows(site["ta"].get(f"{COURSE}/grades.csv"))
    assert header[3:] == ["double (of 10)", "week (of 20, counts as 40)", "total"]
    assert ann[3:] == ["", "12.5", "25"]


def test_what_a_new_due_time_would_move_is_counted_and_not_done(lite):
    add_set(lite)
    for part in (ONE, TWO):
        send(lite, "ann", part, DOUBLE)
    strict = AssignmentSettings("W", due_at=datetime(2020, 1, 1, tzinfo=UTC), late_penalty=1)
    with lite.database.writing() as session:
        whole = find_assignment(session, parse_address("cs/week"), lock=True, or_set=True)
        assert scores_moved_by(session, whole, strict) == 1
        assert scores_moved_by(session, whole, replace(strict, late_penalty=0)) == 0
    assert totals(lite)["ann"] == 20


def test_the_sets_dates_and_extensions_hold_for_each_part(site):
    add_set(site)
    send(site, "ann", ONE, DOUBLE)
    configure(site, due_time="2020-01-01T12:00", closing_time="2020-01-02T12:00", late_penalty="1")
    assert totals(site)["ann"] == 0 and "late penalty" in site["ta"].read(f"{COURSE}/history")
    site["bob"].form(TWO, code=DOUBLE, status=409)
    configure(site, closing_time="2020-01-02T12:00")
    site["prof"].form(f"{TWO}/settings", title="Second", attempt_limit="1")
    assert "Closes" in site["ann"].read(TWO) and "0 of 1 used" in site["ann"].read(TWO)
    site["prof"].form(f"{ONE}/students/{site.id('bob')}/extension", extra_attempts="2")
    assert "0 of 3 used" in site["bob"].read(TWO)
    configure(site, opening_time="2199-01-01T00:00")
    assert "Second" not in site["bob"].read(WEEK) + site["ann"].read(ONE)
    assert "Write these" not in site["ann"].read(ONE)
    site["bob"].read(TWO, 404)
    listed = site.program().get(f"/api/v1{COURSE}/assignments").json()["assignments"]
    assert [(a["name"], a["set"], a["held"], bool(a["opens_at"])) for a in listed[1:]] == [
        ("week.one", "week", False, True),
        ("week.two", "week", False, True),
    ]
    configure(site, published="")
    for path in (WEEK, ONE):
        site["bob"].read(path, 404)


def test_a_held_set_tells_nothing_of_any_part(lite):
    add_set(lite)
    configure(lite, held="on")
    send(lite, "ann", ONE, DOUBLE)
    seen = " ".join(lite["ann"].read(path) for path in (COURSE, WEEK, ONE, TWO))
    assert not [each for each in ("10 /", "solved", "✓", "correct") if each in seen]
    assert totals(lite)["ann"] is None and totals(lite, "?include_held=true")["ann"] == 10
    assert lite.program().get(f"/api/v1{ONE}/submissions/1").json()["status"] == "held"
    configure(lite)
    assert "10 / 20" in lite["ann"].read(WEEK)


def test_a_regrade_of_one_part_moves_the_total_and_so_does_its_undoing(lite):
    add_set(lite)
    for part in (ONE, TWO):
        send(lite, "ann", part, NO_NEGATIVES)
    lite["prof"].form(f"{TWO}/exercise", {"zip": ("e.zip", zipped(signed().files))})
    lite.check()
    lite["prof"].form(f"{TWO}/regrades", check=1)
    for decision, total in (("apply", 10), ("undo", 20)):
        lite.grade()
        assert lite.program().post(f"/api/v1{TWO}/regrades/1/{decision}", json={}).is_success
        lite.grade()
        assert totals(lite)["ann"] == total


def test_a_set_is_made_on_the_pages_and_takes_no_submission_itself(lite):
    upload = {"zip": ("e.zip", zipped(signed().files))}
    lite["prof"].form(f"{COURSE}/new", upload, short_name="one", set="Week")
    lite["prof"].form(f"{WEEK}/settings", title="Week", published="on", status=422)
    lite.check()
    configure(lite)
    send(lite, "ann", ONE, DOUBLE)
    assert totals(lite)["ann"] == 10
    lite["prof"].form(f"{COURSE}/new", upload, set="double", status=422)
    lite["ann"].form(WEEK, code=DOUBLE, status=404)
    sent = lite.program().post(f"/api/v1{WEEK}/submissions", json={"student": "a", "source": WRONG})
    assert sent.status_code == 404
    for page in ("settings", "gradebook", "overview", "grades.csv", ""):
        for path in (WEEK, ONE):
            lite["prof"].read(f"{path}/{page}".rstrip("/"))


def test_merging_copying_deleting_and_purging_reach_every_part(site):
    add_set(site)
    send(site, "ann", ONE, DOUBLE)
    send(site, "bob", TWO, DOUBLE)
    site["prof"].form(f"{COURSE}/people/merge", id_to_keep="ann", other_id="bob")
    assert totals(site) == {"ann": 20}
    configure(site, held="on")
    configure(site)
    copy = {"new_short_name": "next", "new_title": "Next"}
    site["prof"].form(f"{COURSE}/copy", status=422, **copy)
    assert "2 exercises, 0 of 0 submitted results held" in site["admin"].form(
        f"{COURSE}/copy", **copy
    )
    site["prof"].form(f"{TWO}/delete", confirmation="week.two")
    assert totals(site) == {"ann": 10}
    site["prof"].form(f"{WEEK}/delete", confirmation="week")
    assert site.all(Submission.id) == []
    site["admin"].form("/admin/purge", course="next", confirmation="next")
    assert site.all(Assignment.slug) == ["double", "double"]


def test_no_page_takes_more_queries_for_a_larger_set(lite):
    pages = [("ann", COURSE), ("ann", WEEK), ("ann", ONE), ("ta", COURSE)]
    pages += [("ta", f"{WEEK}/overview"), ("ta", f"{COURSE}/grades.csv")]

    def queries():
        with statements_of(lite) as statements:
            for name, path in pages:
                lite[name].read(path)
        return len(statements)

    add_set(lite)
    send(lite, "ann", ONE, DOUBLE)
    queries()  # which signs them in
    few = queries()
    add_set(lite, map(str, range(20)))
    assert queries() == few


def test_in_a_browser_a_solved_exercise_is_ticked_and_leads_on(lite, visit):
    add_set(lite)
    page = visit(WEEK)
    audit(page)
    with page.expect_navigation():
        page.get_by_role("link", name="1. One").click()
    page.wait_for_load_state("networkidle")
    CodeBox(page).fill(DOUBLE)
    page.get_by_role("button", name="Submit").click()
    eventually(lambda: lite.all(Submission.id))
    lite.grade()
    expect(page.locator(".way .is-solved")).to_contain_text("One")
    audit(page)
    page.locator("#outcome").get_by_role("link", name="Next: Two").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Two")


def test_late_work_is_solved_too_and_a_change_of_the_set_is_told_once(lite):
    add_set(lite)
    configure(lite, due_time="2020-01-01 10:00", late_penalty=1)
    send(lite, "ann", ONE, DOUBLE)
    assert "1 of 2 solved" in lite["ann"].read(COURSE)
    assert lite["prof"].read(f"{COURSE}/history").count("late penalty") == 1
