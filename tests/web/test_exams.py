"""Timed exams, by a clock that the test sets."""

import re

import pytest
from sqlalchemy import update

from grader.courses.assignments import assign
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise
from grader.people import privacy
from grader.store.models import (
    Assignment,
    AuditEntry,
    Course,
    ExtraTime,
    Section,
    SectionDates,
    SectionMember,
    Sitting,
    Submission,
    UnsentText,
)
from grader.web.app import create_app
from tests.support.samples import DOUBLE
from tests.support.sections import add_sections, change
from tests.support.sets import ONE, WEEK, add_set
from tests.support.site import ADDRESS, API, COURSE, EXERCISE, WORK, WRONG, Visitor, routes

SECRET = "Zanzibar"
QUESTION = Exercise(
    EXERCISE.files
    | {
        "statement.en.md": f"{SECRET}: double it.\n\n```python\n>>> double(2)\n4\n```\n",
        "starter.en.py": f"# {SECRET}\n",
    }
)
ON_THE_EXAMPLE = "def double(n): return 4"
START, ROOM = f"{WORK}/exam/start", f"{WORK}/room"


@pytest.fixture(scope="module")
def question_suite(sandbox):
    return build_suite(sandbox, QUESTION)


@pytest.fixture
def exam(lite, clock, question_suite):
    """Of an hour, open from half past eight to noon, and held."""
    assign(lite.database, ADDRESS, QUESTION, question_suite)
    lite.set(minutes=60, held=True, opens_at=clock.at("08:30"), closes_at=clock.at("12:00"))
    return lite


def other_browser(site, name):
    return site.visitor().sign_in(site.link(name))


def seconds_left(browser):
    return browser.get(f"{WORK}/exam/clock").json()["seconds_left"]


@pytest.mark.parametrize(
    ("started", "last_second", "too_late"),
    [
        ("09:00:00", "09:59:59", "10:00:01"),
        ("09:10:20", "10:10:59", "10:11:01"),
        ("11:30:00", "12:00:59", "12:01:01"),  # closing comes first
    ],
)
def test_the_last_second_counts_and_the_next_does_not(exam, clock, started, last_second, too_late):
    clock.set(started)
    assert SECRET in exam["ann"].form(START)
    clock.set(last_second)
    assert seconds_left(exam["ann"]) == 1
    exam["ann"].form(WORK, code=WRONG)
    clock.set(too_late)
    page = exam["ann"].form(WORK, code=DOUBLE, status=409)
    assert "Your time is up" in page and DOUBLE.split("\n")[0] in page and SECRET not in page
    assert len(exam.all(Submission.id)) == 1


def test_it_cannot_be_started_early_late_or_twice(exam, clock):
    clock.set("08:29:59")
    assert "not open yet" in exam["ann"].form(START, status=409)
    clock.set("09:00")
    assert "Press Start" in exam["ann"].form(WORK, code=DOUBLE, status=409)
    exam["ann"].form(START)
    clock.set("09:30")
    exam["ann"].form(START)
    assert seconds_left(exam["ann"]) == 1800
    clock.set("12:01")
    for name in ("ann", "bob"):
        assert "closed" in exam[name].form(START, status=409)


def test_each_kind_of_extra_time_adds_up(exam, clock):
    change(exam, "ann", extra_percent=25, extra_days=3)
    exam["prof"].form(f"{exam.page_of('ann')}/extension", extra_minutes=10, extra_days=1)
    assert "85 min" in exam["ann"].read(WORK)
    for name in ("ann", "bob"):
        exam[name].form(START)
    exam["prof"].form(ROOM, minutes_to_add=5, added_so_far=0)
    assert "has been added since" in exam["prof"].form(
        ROOM, minutes_to_add=5, added_so_far=0, status=422
    )
    exam["prof"].form(ROOM, minutes_to_add=2, added_so_far=5, person=exam.id("bob"))
    assert [seconds_left(exam[name]) / 60 for name in ("ann", "bob")] == [90, 67]
    clock.set("10:29:59")
    exam["ann"].form(WORK, code=DOUBLE)
    exam["bob"].form(WORK, code=DOUBLE, status=409)


def test_extra_time_also_moves_the_closing_time(exam, clock):
    change(exam, "ann", extra_percent=50)
    clock.set("11:00")
    exam["ann"].form(START)
    assert seconds_left(exam["ann"]) == 90 * 60


@pytest.mark.slow
def test_a_restart_loses_neither_time_nor_text(exam, clock):
    exam["ann"].form(START)
    exam["ann"].form(f"{WORK}/exam/unsent", code="half a thought")
    clock.set("09:20")
    exam.database.engine.dispose()
    restarted = Visitor(create_app(exam.service), cookies=dict(exam["ann"].cookies))
    assert seconds_left(restarted) == 2400 and "half a thought" in restarted.read(WORK)


def test_a_second_browser_needs_the_password_and_shuts_the_first_out(exam):
    exam.set(password="Blue fox")
    first, second = exam["ann"], other_browser(exam, "ann")
    assert "not the room password" in first.form(START, password="red", status=403)
    first.form(START, password=" bluefox")
    first.form(f"{WORK}/exam/unsent", code="half a thought")

    page = second.read(WORK)
    assert "open in another browser" in page and SECRET not in page and "half" not in page
    second.form(WORK, code=DOUBLE, status=403)
    second.form(START, status=403)
    assert "half a thought" in second.form(START, password="blue fox")

    assert WRONG in first.form(WORK, code=WRONG, status=403)
    first.form(f"{WORK}/exam/unsent", code="older", status=403)
    first.form(f"{WORK}/exam/finish", status=403)
    assert exam.all(UnsentText.text) == ["half a thought"] and not exam.all(Submission.id)
    assert "1 change of browser" in exam["ta"].read(ROOM)


def test_guessing_the_password_is_slowed_down(exam, clock):
    exam.set(password="7")
    for guess in "abcdefghij":
        exam["ann"].form(START, password=guess, status=403)
    exam["ann"].form(START, password="7", status=429)
    exam["bob"].form(START, password="7")
    clock.set("09:01:01")
    exam["ann"].form(START, password="7")


def test_earlier_work_is_shut_until_the_exam_is_finished(exam, doubling_suite):
    add_set(exam)
    exam["ann"].form(ONE, code=DOUBLE)
    earlier = [WEEK, ONE, f"{ONE}/attempts/1", f"{ONE}/attempts/1/file"]
    exam["ann"].form(START)
    for browser in (exam["ann"], other_browser(exam, "ann")):
        assert all("sitting an exam" in browser.read(path, 403) for path in earlier)
    exam["bob"].read(ONE)
    exam.set(open_book=True)
    exam["ann"].read(ONE)
    exam.set(open_book=False)
    assert f'href="{WORK}">Back to the exam' in exam["ann"].get(ONE).text
    exam["ann"].form(f"{WORK}/exam/unsent", code=WRONG)
    assert "will not be graded" in exam["ann"].form(f"{WORK}/exam/finish")
    assert "have finished" in exam["ann"].form(f"{WORK}/exam/finish", sure="yes")
    warning = "1 student can still sit this exam"
    assert warning in (page := exam["prof"].read(f"{WORK}/settings")) and "unsent text of 1" in page
    assert all(exam["ann"].read(path) for path in earlier)
    exam["ann"].form(WORK, code=DOUBLE, status=409)

    exam["prof"].form(ROOM, minutes_to_add=1, added_so_far=0)
    assert seconds_left(exam["ann"]) == 0
    exam["prof"].form(ROOM, minutes_to_add=1, added_so_far=0, person=exam.id("ann"))
    assert seconds_left(exam["ann"]) == 61 * 60


def test_the_examples_results_show_and_tell_nothing_of_the_score(exam, clock):
    pages = []
    for name, code in (("ann", DOUBLE), ("bob", ON_THE_EXAMPLE)):
        exam[name].form(START)
        exam.hand_in(name, code)
        shown = re.search(r"(?s)It is stored.*?</article>", exam[name].get(WORK).text)
        pages.append(shown[0])
    assert exam.scores() == {"ann": 10, "bob": 0}
    assert pages[0] == pages[1] and "1 of 1" in pages[0]
    clock.set("09:05")
    assert "double(2)" in exam.hand_in("ann", WRONG).partition("Attempt 2")[2]


def test_unsent_text_counts_only_if_staff_submit_it(exam, clock):
    exam["ann"].form(START)
    exam["ann"].form(f"{WORK}/exam/unsent", code=WRONG)
    exam["ann"].form(WORK, code=WRONG)
    assert not exam.all(UnsentText.id)
    exam["ann"].form(f"{WORK}/exam/unsent", code=DOUBLE)
    clock.set("10:05")
    exam["ann"].form(f"{WORK}/exam/unsent", code="after the bell", status=409)
    exam.grade()
    assert exam.scores() == {"ann": 0} and "Unsent text in" in exam["ta"].read(ROOM)
    exam["ta"].form(f"{exam.page_of('ann')}/unsent")
    exam.grade()
    assert exam.scores() == {"ann": 10}
    assert "Their unsent text was submitted" in exam.all(AuditEntry.what)


def everything_shown(site, name, assignment="double"):
    """What every route gives this student, and what the API gives for passing on to them."""
    values = {"course": "cs", "assignment": assignment, "person": site.id(name)}
    browser, program, shown = site[name], site.program(), []
    fields = {"csrf": browser.csrf, "code": " ", "examples": "yes", "function": "double"}
    for method, path, route in routes(site.app):
        url = re.sub(r"{(\w+)}", lambda found: str(values.get(found[1], 1)), path)
        if not path.startswith("/api/") and route not in ("sign_out", "start_exam", "finish_exam"):
            data = fields | ({"code": WRONG} if route == "run_code" else {})
            shown.append(browser.request(method, url, data=data if method == "POST" else None).text)
        elif method == "GET" and path.startswith("/api/") and "{regrade}" not in path:
            answer = program.get(url)
            shown.append(
                "" if route == "get_help" and answer.json().get("examples") else answer.text
            )
    run = program.post(f"{API}/runs", json={"student": name, "source": WRONG})
    shown.append(f"{SECRET}, by its examples" if run.is_success else run.text)
    return "\n".join(shown)


@pytest.mark.slow
def test_no_route_shows_the_statement_out_of_its_time_or_the_score_while_held(exam, clock):
    scores = r'7\.25|"score": ?\d|is-wrong|Well done'
    for time in ("08:00", "09:00"):
        clock.set(time)
        assert SECRET not in everything_shown(exam, "ann")
    assert not exam.all(Sitting.id)
    exam["ann"].form(START)
    exam.hand_in("ann", ON_THE_EXAMPLE)
    exam["prof"].form(f"{exam.page_of('ann')}/override", score="7.25", reason="Well done")
    exam["prof"].form(f"{exam.page_of('ann')}/comments", attempt=1, comment="Well done")
    assert SECRET in (shown := everything_shown(exam, "ann")) and not re.search(scores, shown)
    for time in ("10:30", "13:00"):
        clock.set(time)
        assert not re.search(f"{SECRET}|return 4|{scores}", everything_shown(exam, "ann"))
    assert SECRET not in everything_shown(exam, "bob")
    exam.set(held=False)
    assert SECRET in (shown := everything_shown(exam, "ann")) and re.search(scores, shown)


def test_a_set_is_one_sitting_and_hides_its_questions(lite, clock):
    add_set(lite)
    with lite.database.writing() as session:
        session.execute(update(Assignment).filter_by(slug="week").values(minutes=30, held=True))
    assert "One" not in lite["ann"].read(WEEK) + lite["ann"].read(COURSE)
    lite["ann"].read(ONE, 404)
    assert "1. One" in lite["ann"].form(f"{WEEK}/exam/start")
    lite["ann"].form(ONE, code=DOUBLE)
    lite["prof"].form(f"{WEEK}/room", minutes_to_add=1, added_so_far=0, person=lite.id("ann"))
    assert "Added 1 minute" in lite["ta"].read(f"{WEEK}/students/{lite.id('ann')}")
    clock.set("09:31")
    receipt = lite["ann"].read(f"{WEEK}.two")
    assert "Your time is up" in receipt and re.search(
        "(?i)One .*08:59:59.* Two not submitted", receipt
    )
    assert "Time is up 1" in re.sub("(?<=up)", " ", lite["ta"].read(f"{WEEK}/room"))


def test_a_confined_invigilator_adds_time_only_for_their_own(exam):
    add_sections(exam, confined=True)
    for name in ("ann", "bob"):
        exam[name].form(START)
    exam["ta"].form(ROOM, minutes_to_add=5, added_so_far=0, status=403)
    change(exam, "ta", may_extend=True)
    assert "for 1 student" in exam["ta"].form(ROOM, minutes_to_add=5, added_so_far=0)
    exam["ta"].form(ROOM, minutes_to_add=5, added_so_far=0, person=exam.id("bob"))
    assert [seconds_left(exam[name]) / 60 for name in ("ann", "bob")] == [65, 60]


@pytest.mark.parametrize("ending", ["merge", "erase", "purge"])
def test_export_merging_erasure_and_purging_reach_every_table(site, ending):
    sections = add_sections(site)
    site.set(minutes=60, password="Blue fox")
    site["prof"].form(f"{WORK}/settings/sections/{sections['B']}", due_time="2199-01-01 10:00")
    for name, percent in (("bob", 50), ("ann", 25)):
        change(site, name, extra_percent=percent)
        site[name].form(START, password="Blue fox")
        site[name].form(WORK, code=WRONG)
        site[name].form(f"{WORK}/exam/unsent", code=f"text of {name}")
    ann, bob = site.id("ann"), site.id("bob")
    with site.database.reading() as session:
        exported = privacy.export_person(session, bob)
    tables = (Sitting, UnsentText, ExtraTime, SectionMember)
    assert [len(exported[table.__tablename__]) for table in (*tables, Section)] == [1] * 5
    assert "Blue fox" not in str(exported) and "browser" not in exported["sittings"][0]

    bobs_start = site.all(Sitting.started_at)[0]
    if ending == "merge":
        site["prof"].form(f"{COURSE}/people/merge", id_to_keep="ann", other_id="bob")
        assert site.all(Sitting.started_at) == [bobs_start] and site.all(ExtraTime.percent) == [50]
        assert site.all(UnsentText.text) == ["text of ann"]
        assert site.all(SectionMember.person_id).count(ann) == 2
    elif ending == "erase":
        with site.database.writing() as session:
            privacy.erase_person(session, bob)
    else:
        privacy.purge_in_slices(site.database, min(site.all(Course.id)))
        assert not any(site.all(table.id) for table in (*tables, Section, SectionDates))
    assert all(bob not in site.all(table.person_id) for table in tables)
