"""What the course's page marks as current, and where pages send their reader next."""

import re

import pytest
from sqlalchemy import update

from grader.store.models import Assignment
from tests.support.samples import DOUBLE
from tests.support.sets import ONE, TWO, WEEK, add_set
from tests.support.site import COURSE, WORK, WRONG


def set_week(site, **terms):
    with site.database.writing() as session:
        session.execute(update(Assignment).filter_by(slug="week").values(**terms))


def step(site, name="ann"):
    found = re.search(r'class="button" href="([^"]*)"', site[name].get(COURSE).text)
    return found and found[1]


def marked(site, name):
    return re.findall(r'class="due-next">\s*<a [^>]*>([^<]*)', site[name].get(COURSE).text)


@pytest.fixture
def term(lite, clock):
    """One assignment is overdue, and a set is due at noon."""
    add_set(lite)
    lite.set(due_at=clock.at("08:00"))
    set_week(lite, due_at=clock.at("12:00"))
    return lite


@pytest.mark.slow
def test_the_way_leads_through_the_nearest_deadline_and_then_to_late_work(term):
    for exercise in (ONE, TWO, WORK):
        assert step(term) == exercise
        term["ann"].form(exercise, code=DOUBLE)
        term.grade()
    assert step(term) is None
    assert marked(term, "ann") == marked(term, "ta") == ["Week 1"]
    assert "Due next: Week 1" in (page := term["ta"].read(COURSE)) and "open for late work" in page


def test_what_is_not_open_is_neither_marked_nor_offered(term, clock):
    set_week(term, opens_at=clock.at("10:00"))
    assert (step(term), marked(term, "ann")) == (WORK, [])
    term.set(closes_at=clock.at("08:30"))
    assert step(term) is None


@pytest.mark.slow
def test_the_next_step_does_not_tell_whether_held_work_is_right(term):
    set_week(term, held=True)
    term["ann"].form(ONE, code=DOUBLE)
    term["bob"].form(ONE, code=WRONG)
    term.grade()
    assert step(term, "ann") == step(term, "bob") == TWO


@pytest.mark.slow
def test_an_exercise_without_attempts_left_is_passed_over(lite):
    lite.set(attempt_limit=1)
    lite.hand_in("ann", WRONG)
    assert (step(lite, "ann"), step(lite, "bob")) == (None, WORK)


def test_an_exam_is_offered_by_its_door_and_then_leaves_no_link_that_is_refused(term):
    ann = term["ann"]
    set_week(term, minutes=60)
    assert step(term) == WEEK and "One" not in ann.read(COURSE)
    ann.form(f"{WEEK}/exam/start")
    assert step(term) == WEEK and WORK not in ann.get(COURSE).text
    set_week(term, open_book=True)
    assert WORK in ann.get(COURSE).text


def test_a_finished_exam_leads_back_to_the_course(term):
    set_week(term, minutes=60, held=True)
    term["ann"].form(f"{WEEK}/exam/start")
    assert "Back to the course" in term["ann"].form(f"{WEEK}/exam/finish", sure="yes")


def test_an_overview_without_an_exercise_says_so_and_draws_no_chart(lite):
    lite.set(round_id=None)
    page = lite["ta"].read(f"{WORK}/overview")
    assert "no exercise in use yet" in page and "Median score" not in page


@pytest.mark.slow
def test_links_lead_past_the_statement_to_the_code_and_the_result(lite):
    assert "Down to your result" not in lite["ann"].read(WORK)
    lite.hand_in("ann", WRONG)
    page = lite["ann"].get(WORK).text
    for place in ("your-code", "outcome"):
        assert f'href="#{place}"' in page and f'id="{place}"' in page


def primary_buttons(response):
    main = response.text.partition("<main")[2]
    return re.findall(r'<(?:button(?: class="")?|a class="button"[^>]*)>([^<]*)', main)


def test_the_gradebook_leads_from_importing_to_filling_in_to_the_download(lite):
    prof, page = lite["prof"], f"{WORK}/gradebook"
    assert primary_buttons(prof.get(page)) == ["Import"]
    assert primary_buttons(lite["ta"].get(page)) == ["Fill it in"]
    lite["ann"].form(WORK, code=WRONG)
    assert primary_buttons(prof.get(page)) == ["Fill it in"]
    prof.form(f"{lite.page_of('ann')}/override", score="1", reason="Oral")
    sheet = {"sheet": ("marks.csv", "Student id,Grade\nann,\n")}
    filled = prof.post(f"{page}/fill", data={"csrf": prof.csrf, "column": "Grade"}, files=sheet)
    assert primary_buttons(filled) == ["Download marks.csv"]


@pytest.mark.parametrize("name", ["ann", "ta", "prof"])
def test_editing_a_person_has_one_primary_button(lite, name):
    page = lite["prof"].get(f"{COURSE}/people/{lite.id(name)}/edit")
    assert primary_buttons(page) == ["Save"]
