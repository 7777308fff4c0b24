"""Run, stepping and *where*, in Chromium."""

import pytest
from playwright.sync_api import expect

from grader.store.models import HelpRequest, JobState, Submission
from tests.support.browser import CodeBox, audit, tab_to
from tests.support.faulty import ADDS, POSITIONS, STRICT
from tests.support.kinds import SUM
from tests.support.served_kinds import PAGE, put_in_place
from tests.support.servers import eventually

pytestmark = pytest.mark.slow


def press(page, site, name):
    page.get_by_role("button", name=name, exact=True).click()
    eventually(lambda: JobState.OPEN in site.all(HelpRequest.state))
    site.grade()


def test_a_student_runs_asks_where_and_steps(lite, sandbox, visit):
    put_in_place(lite, sandbox, POSITIONS)
    page = visit(PAGE)
    box = CodeBox(page)
    box.fill(STRICT)
    page.get_by_text("Try it first").click()
    page.get_by_label("Your own call").fill("'<i>' + str(position(1, [1]))")
    press(page, lite, "Run")
    expect(page.locator("#run")).to_have_text("'<i>1'")
    assert page.url.endswith(PAGE) and not lite.all(Submission.id)

    page.get_by_role("button", name="Submit").click()
    eventually(lambda: lite.all(Submission.id))
    lite.grade()
    expect(page.get_by_text("It fails exactly when")).to_be_visible()
    box.fill(STRICT + "# not handed in")
    press(page, lite, "Show me where")
    expect(page.locator(".where")).to_contain_text("Change a comparison")
    expect(box.textarea).to_have_value(STRICT + "# not handed in")
    audit(page)

    press(page, lite, "Watch it run")
    moment, line = page.locator(".moment:visible"), page.locator(".line.current")
    expect(line).to_contain_text("for index")
    tab_to(page, page.get_by_role("button", name="Next"))
    page.keyboard.press("Enter")
    expect(line).to_contain_text("if x < item")
    expect(moment.locator("dt")).to_have_text(["x", "seq", "index", "item"])
    audit(page)
    page.get_by_role("button", name="Back").click()
    expect(moment.locator("dt")).to_have_text(["x", "seq"])
    page.get_by_role("slider").press("End")
    expect(moment).to_contain_text("The answer is")


def test_a_programs_output_grows_with_the_steps(lite, sandbox, visit):
    put_in_place(lite, sandbox, SUM)
    lite["ann"].form(PAGE, code=ADDS.replace("total = 0", "total = 1"))
    lite.grade()
    page = visit(PAGE)
    press(page, lite, "Watch it run")
    output = page.locator(".so-far")
    page.get_by_role("button", name="Next").click()
    assert "How many?" in output.inner_text() and "Sum" not in output.inner_text()
    page.get_by_role("slider").press("End")
    assert "Sum" in output.inner_text()
