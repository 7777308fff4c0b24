"""The student's page in Chromium: it loses no text, and never mixes up two people's."""

import os
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from grader.store.models import Submission
from grader.web.pages import work
from tests.support.browser import PHONE, CodeBox, audit, listening, sign_in_as
from tests.support.handing_in import PDF, STARTER, ago, give_starters, notebook
from tests.support.samples import DOUBLE
from tests.support.site import WORK, WRONG

pytestmark = pytest.mark.slow


@pytest.fixture
def url(lite, doubling_suite, monkeypatch):
    give_starters(lite, doubling_suite)
    monkeypatch.setattr(work, "_WAIT_SECONDS", 1)
    with listening(lite) as address:
        yield address


@pytest.fixture
def sign_in(lite, url):
    """Opens another tab in a page's browser, signs in there, and goes to the assignment."""

    def sign_in(page, name):
        tab = page.context.new_page() if page.url != "about:blank" else page
        sign_in_as(tab, lite, url, name)
        tab.goto(url + WORK)
        return tab

    return sign_in


@pytest.fixture
def page(sign_in, open_browser):
    return sign_in(open_browser("about:blank"), "ann")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def box(page):
    return CodeBox(page).textarea


def choose(page, content):
    file = {"name": "mine", "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label("Or choose a file").set_input_files(file)


def submit(page):
    press(page, "Submit")
    expect(page.locator("form[aria-busy]")).to_have_count(0)


def expect_attempt(page, number):
    expect(page.get_by_role("heading", name=f"Attempt {number}")).to_be_visible()


def test_an_old_tab_never_submits_as_whoever_signed_in_later(lite, page, sign_in):
    CodeBox(page).fill(WRONG)
    bobs = sign_in(page, "bob")
    expect(box(bobs)).to_have_value(STARTER)
    for _ in range(3):
        submit(page)
        expect(page.get_by_role("alert")).to_contain_text("Someone else is now signed in")
    assert lite.all(Submission.id) == []
    press(bobs, "Sign out")  # which asks nothing, and leaves Ann's draft alone
    expect(bobs.get_by_text("You are signed out")).to_be_visible()
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("no longer signed in")

    expect(box(sign_in(page, "ann"))).to_have_value(WRONG)
    submit(page)
    expect_attempt(page, 1)
    assert lite.all(Submission.person_id) == [lite.id("ann")]


def test_an_old_tab_shows_nothing_of_whoever_signed_in_later(lite, page, sign_in):
    lite.hand_in("bob", DOUBLE)
    lite.set(due_at=ago(minutes=-30))
    page.clock.install()
    page.reload()
    CodeBox(page).fill(WRONG)
    submit(page)
    sign_in(page, "bob")
    # Not graded before this: the request that Ann left waiting would rightly bring her verdict.
    expect(page.get_by_role("alert")).to_contain_text("not kept up to date")
    lite.grade()
    with page.expect_response(lambda response: "terms_only" in response.url) as looked:
        page.clock.fast_forward("40:00")
    assert "Bob" in looked.value.text()
    page.wait_for_timeout(300)
    expect(page.locator("#terms .score")).to_have_text("– / 10", timeout=1000)
    sign_in(page, "ann")
    expect(page.locator("#terms .score")).to_have_text("0 / 10")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_upload_takes_the_box_and_sets_pasted_text_aside(page):
    CodeBox(page).fill(WRONG)
    choose(page, DOUBLE.encode())
    page.get_by_label("Or choose a file").press("Control+Enter")
    expect_attempt(page, 1)
    expect(box(page)).to_have_value(DOUBLE)
    expect(page.get_by_text("This file will be sent")).to_be_hidden()
    page.reload()
    expect(box(page)).to_have_value(DOUBLE)
    expect(page.get_by_text("had not sent yet")).to_have_count(0, timeout=1000)
    page.get_by_text("What was in the box").click()
    expect(page.get_by_role("textbox", name="What was in the box")).to_have_value(WRONG)
    audit(page)
    press(page, "Delete this text")
    assert page.evaluate("localStorage.length") == 0


def test_a_file_that_was_edited_after_it_was_chosen_is_named_as_the_cause(lite, page, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(STARTER)
    os.utime(path, (1e9, 1e9))
    page.get_by_label("Or choose a file").set_input_files(path)
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("starter code, unchanged")
    path.write_text(DOUBLE)
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("changed or moved since you chose it")
    page.get_by_label("Or choose a file").set_input_files(path)
    submit(page)
    expect(box(page)).to_have_value(DOUBLE)
    large = tmp_path / "large.py"  # by its path: sending the bytes to the browser takes seconds
    large.write_bytes(b"#" * 13 * 2**20)
    page.get_by_label("Or choose a file").set_input_files(large)
    submit(page)
    expect(page.get_by_role("alert")).to_contain_text("larger than 8 MiB")
    assert lite.all(Submission.id) == [1]


def test_a_document_leaves_the_box_as_it_is(lite, page):
    CodeBox(page).fill(WRONG)
    submit(page)
    for number, text in enumerate((WRONG, "# not sent"), 2):
        CodeBox(page).fill(text)
        choose(page, PDF + text.encode())
        submit(page)
        expect_attempt(page, number)
        assert box(page).input_value() == text
        page.reload()
        expect(box(page)).to_have_value(text)


def test_a_skipped_cell_becomes_a_comment_unless_typing_has_begun(lite, page):
    choose(page, notebook("pip install numpy", DOUBLE))
    submit(page)
    lite.grade()
    expect(page.get_by_text("Every function passes")).to_be_visible()
    assert "# pip install numpy" in box(page).input_value()
    CodeBox(page).fill(WRONG)
    submit(page)
    CodeBox(page).fill("# typing on")
    lite.grade()
    expect(page.get_by_text("double(1)")).to_be_visible()
    assert box(page).input_value() == "# typing on"


def test_a_tab_that_sends_or_waits_leaves_another_tabs_draft_alone(lite, page, url):
    other = page.context.new_page()
    other.goto(url + WORK)
    CodeBox(other).fill("# not sent")
    choose(page, DOUBLE.encode())
    submit(page)
    lite.grade()
    expect(page.get_by_text("Every function passes")).to_be_visible()
    other.reload()
    expect(box(other)).to_have_value("# not sent")


def test_signing_out_asks_before_it_deletes_unsent_text(page, url):
    CodeBox(page).fill(WRONG)
    page.goto(url)
    questions = []
    page.once("dialog", lambda question: (questions.append(question.message), question.dismiss()))
    press(page, "Sign out")
    assert "have not sent" in questions[0]
    page.goto(url + WORK)
    expect(box(page)).to_have_value(WRONG)
    submit(page)
    press(page, "Sign out")  # a question would be dismissed
    expect(page.get_by_text("You are signed out")).to_be_visible()


def test_the_box_is_there_after_a_reload_while_the_last_attempt_is_queued(lite, page):
    lite.set(attempt_limit=1)
    CodeBox(page).fill("def double(")
    submit(page)
    page.reload()
    lite.grade()
    expect(page.get_by_text("This used no attempt")).to_be_visible()
    expect(page.locator("#obstacle")).to_be_hidden()
    CodeBox(page).fill(DOUBLE)
    submit(page)
    expect_attempt(page, 2)


def test_a_page_that_is_left_open_follows_the_deadlines(lite, page):
    lite.set(opens_at=datetime.now(UTC) + timedelta(seconds=3), due_at=ago(minutes=-30))
    page.clock.install()
    page.reload()
    CodeBox(page).fill(WRONG)  # once it has opened

    lite.set(due_at=ago(minutes=2), closes_at=ago(minutes=-30))  # as if the time had passed
    page.clock.fast_forward("32:00")
    expect(page.get_by_role("alert")).to_contain_text("what you send now is late")
    lite.set(closes_at=ago(minutes=2))
    submit(page)
    expect(page.get_by_role("alert")).to_have_text(
        "This assignment is closed. What you just sent was not stored."
    )
    expect(page.get_by_text("is late")).to_have_count(0, timeout=1000)
    expect(box(page)).to_have_value(WRONG)
    audit(page)


def test_leaving_asks_if_another_tab_has_taken_the_draft(page, url):
    questions = []
    page.on("dialog", lambda question: (questions.append(question.type), question.accept()))
    CodeBox(page).control.press_sequentially("# mine")
    page.reload()
    assert questions == []
    CodeBox(page).control.press_sequentially("# more")
    other = page.context.new_page()
    other.goto(url + WORK)
    CodeBox(other).fill("# typed later")
    page.reload()
    assert questions == ["beforeunload"]


def test_a_refusal_is_brought_onto_a_phones_screen(page):
    page.set_viewport_size(PHONE)
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("starter code")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=0.9, timeout=5000)


def test_a_comment_is_kept_until_it_has_arrived(lite, page, sign_in, url):
    lite.hand_in("ann", WRONG)
    tab = sign_in(page, "ta")
    comment = tab.get_by_label("Comment for this group")
    tab.goto(f"{url}{WORK}/review")
    comment.fill("See the slides")
    tab.route("**/review", lambda route: route.fulfill(status=502, body="Bad gateway"), times=1)
    press(tab, "Send to 1 student")
    expect(tab.get_by_text("Bad gateway")).to_be_visible()
    tab.goto(f"{url}{WORK}/review")
    expect(comment).to_have_value("See the slides", timeout=5000)
    with tab.expect_navigation():
        press(tab, "Send to 1 student")
    assert comment.input_value() == "" and tab.evaluate("localStorage.length") == 0


def test_the_class_list_has_short_rows_on_a_phone(lite, page, sign_in, url):
    lite.hand_in("ann", WRONG)
    tab = sign_in(page, "ta")
    tab.set_viewport_size(PHONE)
    tab.goto(f"{url}{WORK}/students")
    assert tab.get_by_role("row", name="Ann").bounding_box()["height"] < 75
