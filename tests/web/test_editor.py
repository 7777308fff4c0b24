"""The code editor on the student's page, in Chromium."""

import pytest
from playwright.sync_api import expect

from grader.web import editor
from tests.support.browser import PHONE, CodeBox, audit, tab_to
from tests.support.projects import BASKET, MAIN, SHOP
from tests.support.samples import DOUBLE
from tests.support.served_kinds import PAGE, put_in_place
from tests.support.site import WORK

pytestmark = pytest.mark.slow

CRASHING = 'def double(n):\n    # "><b>twice</b>\n    return n * two\n'
DROP = """box => {
    const files = new DataTransfer();
    files.items.add(new File(["# dropped"], "mine.py"));
    const drop = new DragEvent("drop", {dataTransfer: files, bubbles: true, cancelable: true});
    box.dispatchEvent(drop);
}"""


@pytest.fixture
def built():
    if not editor.is_built():
        pytest.skip("install Node.js, and run: npm --prefix editor run build")


def numbers(page):
    return page.locator(".cm-lineNumbers .cm-gutterElement:visible")


def colour(locator):
    return locator.evaluate("element => getComputedStyle(element).color")


def test_typing_is_coloured_numbered_indented_and_undone(built, visit):
    page = visit(WORK)
    box = CodeBox(page)
    page.get_by_text("Your code", exact=True).click()
    page.keyboard.type("def f(n):\nif n:\nreturn 'a'\nelse:\npass")
    typed = "def f(n):\n    if n:\n        return 'a'\n    else:\n"
    expect(box.textarea).to_have_value(typed + "        pass")
    expect(box.textarea).to_be_hidden()
    expect(numbers(page)).to_have_text(list("12345"))
    words = [box.control.get_by_text(word, exact=True) for word in ("def", "f", "'a'")]
    assert len({colour(each) for each in (*words, box.control)}) == 4

    for key, spaces in (("Tab", 12), ("Control+z", 8), ("Shift+Tab", 4)):
        page.keyboard.press(key)
        expect(box.textarea).to_have_value(typed + " " * spaces + "pass")

    box.fill("if 1:\n\tpass")
    page.keyboard.type("\npass")
    expect(box.textarea).to_have_value("if 1:\n\tpass\n\tpass")


def test_escape_and_then_tab_leaves_it_however_slowly(built, visit):
    page = visit(WORK)
    box = CodeBox(page)
    expect(box.control).to_have_accessible_description(
        "Tab indents. To leave the box, press Escape and then Tab."
    )
    tab_to(page, box.control)
    page.keyboard.type("pass")
    page.keyboard.press("Control+A")
    page.keyboard.press("Escape")
    page.clock.set_fixed_time(page.evaluate("Date.now()") / 1000 + 60)
    page.keyboard.press("Tab")
    expect(page.get_by_label("Or choose a file")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Tab")
    expect(box.textarea).to_have_value("    pass")


def test_a_failing_line_is_marked_while_the_text_is_that_attempts(built, lite, visit):
    page = visit(WORK)
    page.set_viewport_size(PHONE)
    box, marked = CodeBox(page), page.locator(".at-fault")
    box.fill(CRASHING)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name="Attempt 1")).to_be_visible()
    lite.grade()
    expect(marked).to_have_text(["return n * two"])
    expect(box.textarea).to_have_value(CRASHING)
    box.control.press("#")
    expect(marked).to_have_count(0)
    box.control.press("Backspace")  # undo would take along what was typed just before
    expect(marked).to_have_count(1)
    page.reload()
    expect(marked).to_have_text(["return n * two"])
    audit(page)


def test_a_project_is_marked_and_numbered_by_file(built, lite, sandbox, visit):
    put_in_place(lite, sandbox, SHOP)
    page = visit(PAGE)
    basket = BASKET.replace("cents // 10", "cents // ten")
    CodeBox(page).fill(f"# --- file: basket.py ---\n{basket}# --- file: main.py ---\n{MAIN}")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name="Attempt 1")).to_be_visible()
    lite.grade()
    marked = page.locator(".at-fault", has_text="cents // ten")
    expect(marked).to_be_visible()
    fifth = numbers(page).get_by_text("5", exact=True).last
    assert fifth.bounding_box()["y"] == pytest.approx(marked.bounding_box()["y"], abs=2)


def test_a_draft_comes_back_and_a_dropped_file_replaces_it_once_sent(built, visit):
    page = visit(WORK)
    box = CodeBox(page)
    box.fill("# not sent")
    page.reload()
    expect(box.control).to_have_text("# not sent")
    box.control.evaluate(DROP)
    page.get_by_role("button", name="Submit").click()
    expect(box.control).to_have_text("# dropped")
    page.get_by_text("What was in the box").click()
    expect(page.get_by_role("textbox", name="What was in the box")).to_have_value("# not sent")


def test_without_the_bundle_the_textarea_does_the_work(visit, monkeypatch, tmp_path):
    monkeypatch.setattr(editor, "BUNDLE", tmp_path / "missing.js")
    page = visit(WORK)
    asked, said = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda message: said.append(message.text))
    page.reload()
    expect(CodeBox(page).textarea).to_be_visible()
    expect(page.get_by_text("Escape")).to_have_count(0)
    CodeBox(page).fill(DOUBLE)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", name="Attempt 1")).to_be_visible()
    assert [url for url in asked if "editor" in url or "codemirror" in url] == []
    assert said == []
