"""An exam's countdown and its saved text, in Chromium."""

import pytest
from playwright.sync_api import expect

from grader.store.models import UnsentText
from tests.support.browser import CodeBox, audit
from tests.support.site import WORK, WRONG

pytestmark = pytest.mark.slow


def test_text_is_saved_time_is_added_and_the_end_shuts_the_page(lite, clock, visit):
    lite.set(minutes=6, held=True, password="fox")
    page = visit(WORK)
    audit(page)
    page.clock.install()
    page.get_by_label("Room password").fill("Fox")
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("timer")).to_contain_text("0:05:5")
    CodeBox(page).fill(WRONG)
    page.clock.fast_forward(5000)
    expect(page.get_by_text("Your text is saved")).to_be_visible()
    assert lite.all(UnsentText.text) == [WRONG]
    audit(page)

    lite["prof"].form(f"{WORK}/room", minutes_to_add=60, added_so_far=0)
    page.clock.fast_forward(31_000)
    expect(page.get_by_role("timer")).to_contain_text("1:0")
    page.context.set_offline(True)
    CodeBox(page).fill("typed offline")
    clock.set("10:06")
    page.clock.fast_forward(2 * 3600 * 1000)
    page.context.set_offline(False)
    expect(page.get_by_text("never reached the server")).to_be_visible()
    expect(CodeBox(page).textarea).to_have_value("typed offline")
    page.reload()
    expect(page.get_by_role("heading", name="Your time is up")).to_be_visible()
    assert lite.all(UnsentText.text) == [WRONG]
