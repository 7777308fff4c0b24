"""A course from its first link to its grades, in Chromium against `grader serve`."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import CodeBox, audit, serving, tab_to
from tests.support.samples import DOUBLE, NO_NEGATIVES, RIGHT, ROOT, doubling, signed, zipped

pytestmark = pytest.mark.slow

SAMPLES = ROOT / "judge_tests/hidato/samples"
ROSTER = "Student ID;Name\ns1;Student One\ns2;Student Two\ns3;Student Three\n"
DROP = """text => {
    const files = new DataTransfer();
    files.items.add(new File([text], "dropped.py"));
    const drop = new DragEvent("drop", {dataTransfer: files, bubbles: true, cancelable: true});
    document.querySelector("textarea").dispatchEvent(drop);
}"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    page.wait_for_load_state()


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def link_for(page, name):
    press(page, f"Sign-in link for {name}")
    return page.get_by_role("textbox", name=f"Sign-in link for {name}").input_value()


def test_a_student_goes_from_sign_in_to_feedback_by_keyboard(grader, open_browser):
    grader("assign", "cs/hidato", "hidato")
    grader("submit", "cs/hidato", grader.write("s1.py", "def"))
    with serving(grader) as (url, admin_link):
        admin = open_browser(admin_link)
        press(admin, "Sign in")
        admin.goto(f"{url}/courses/cs/assignments/hidato/settings")
        admin.get_by_label("Due").fill("2100-01-01T12:00")
        press(admin, "Save")
        admin.goto(f"{url}/courses/cs/people")
        page = open_browser(link_for(admin, "s1"), timezone_id="Asia/Tokyo")
        audit(page)
        tab_to(page, page.get_by_role("button", name="Sign in"))
        page.keyboard.press("Enter")
        expect(page.get_by_label("Assignments").get_by_text("1 Jan 2100, 21:00")).to_be_visible()
        audit(page)
        tab_to(page, page.get_by_role("link", name="Next: Hidato"))
        page.keyboard.press("Enter")
        expect(page.get_by_text("This used no attempt")).to_be_visible()
        audit(page)

        page.evaluate("window.neverReloaded = true")
        box = CodeBox(page)
        tab_to(page, box.control)
        page.keyboard.press("Control+A")
        page.keyboard.insert_text((SAMPLES / "past_the_edge.py").read_text())
        page.keyboard.press("Escape")
        tab_to(page, page.get_by_role("button", name="Submit"))
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        card = page.locator("article", has=page.get_by_role("heading", name="successor"))
        expect(card.get_by_text("Hint:")).to_be_visible()
        expect(card.get_by_role("img", name="The grid of this call")).to_be_visible()
        expect(page.locator(".line.marked")).to_contain_text("grid[")
        expect(page.get_by_role("heading", name="Attempt 2")).to_be_focused()
        audit(page)

        page.evaluate(DROP, "# a file\r\n")
        expect(chosen := page.get_by_text("This file will be sent")).to_be_visible()
        press(page, "Submit")
        expect(box.textarea).to_have_value("# a file\n")
        expect(chosen).to_be_hidden()
        press(page, "Submit")
        expect(page.get_by_text("the same as your latest attempt")).to_be_visible()

        box.fill("# not sent yet")
        page.context.set_offline(True)
        press(page, "Submit")
        expect(page.get_by_role("alert")).to_contain_text("Your text is still here")
        page.context.set_offline(False)
        page.evaluate(DROP, RIGHT)
        press(page, "Submit")
        expect(page.get_by_text("Every function passes")).to_be_visible()
        expect(page.get_by_role("row", name="counts")).to_contain_text("Attempt 4")
        assert page.evaluate("window.neverReloaded")

        expect(box.textarea).to_have_value(RIGHT)
        box.fill("# not sent yet")
        press(page, "Nederlands")
        expect(CodeBox(page, "Je code").textarea).to_have_value("# not sent yet")
        expect(page.get_by_text("opvolger(rooster").first).to_be_visible()
        audit(page)
        admin.goto(f"{url}/courses/cs/assignments/hidato/settings")
        for label in ("Due", "Closes"):
            admin.get_by_label(label).fill("2020-01-01T12:00")
        press(admin, "Save")
        expect(admin.get_by_text("Saved.")).to_be_visible()
        page.reload()
        expect(page.get_by_role("textbox", name="nog niet had")).to_have_value("# not sent yet")
        page.once("dialog", lambda question: question.accept())
        press(page, "Afmelden")
        expect(page.get_by_role("heading", name="Aanmelden")).to_be_visible()
        assert page.evaluate("localStorage.length") == 0
        audit(page)


def test_an_instructor_goes_from_upload_to_group_comment_and_override(grader, open_browser):
    with serving(grader) as (url, admin_link):
        admin = open_browser(admin_link, timezone_id="Europe/Brussels")
        press(admin, "Sign in")
        admin.get_by_label("Title").fill("Programming")
        admin.get_by_label("Short name").fill("CS1")
        admin.get_by_label("Instructor's email").fill("prof@example.org")
        audit(admin)
        press(admin, "Create course")

        page = open_browser(link_for(admin, "prof@example.org"))
        press(page, "Sign in")
        follow(page, "New assignment")
        audit(page)
        page.get_by_label("Or your own").set_input_files(file("e.zip", zipped(doubling().files)))
        press(page, "Create assignment")
        expect(page.get_by_text("The exercise passes")).to_be_visible()
        audit(page)
        follow(page, "Try it as a student")
        CodeBox(page).fill(DOUBLE)
        press(page, "Submit")
        expect(page.get_by_text("Every function passes")).to_be_visible()
        follow(page, "Settings")
        expect(page.get_by_text("Times, in Europe/Brussels")).to_be_visible()
        page.get_by_label("Published").check()
        press(page, "Save")
        audit(page)
        work = page.url.removesuffix("/settings")

        follow(page, "Programming")
        audit(page)
        follow(page, "People")
        page.get_by_label("CSV, Excel or ods").set_input_files(
            file("r.csv", ROSTER.encode("utf-16"))
        )
        press(page, "Import")
        audit(page)
        page.get_by_role("button", name=re.compile(r"Import \d+ people")).click()
        students = [
            open_browser(link_for(page, name), java_script_enabled=False)
            for name in ("Student One", "Student Two")
        ]
        audit(page)
        for student, code in zip(students, ["2 * n", "n + n"], strict=True):
            press(student, "Sign in")
            follow(student, "Test")
            for body in ("return n", f"print({code})"):
                CodeBox(student).fill(f"def double(n):\n    {body}\n")
                press(student, "Submit")
            student.goto(f"{student.url}?wait=1")

        page.goto(f"{work}/overview")
        audit(page)
        follow(page, "Printed not returned")
        page.get_by_label("Comment for this group").fill("Return it.")
        press(page, "Send to 2 students")
        audit(page)
        follow(page, "Students")
        audit(page)
        follow(page, "Student One")
        page.locator("#code [data-line='2']").click()
        page.keyboard.type("On this line.")
        page.get_by_label("Score").fill("4")
        page.get_by_label("Reason").fill("The sum is right")
        press(page, "Override")
        expect(page.get_by_role("row", name="Override: The sum is right")).to_contain_text("0 → 4")
        page.locator("#code [data-line='2']").click()
        press(page, "Add comment")  # its text has outlasted the other form
        audit(page)
        for tab in ("history", "settings", "nowhere"):
            page.goto(f"{url}/courses/cs1/{tab}")
            audit(page)

        for student in students:
            student.reload()
            expect(student.get_by_text("Return it.")).to_be_visible()
        expect(students[0].locator(".code").get_by_text("On this line.")).to_be_visible()
        expect(students[0].locator("#terms")).to_contain_text("4 / 10")
        CodeBox(students[1]).fill(NO_NEGATIVES)
        press(students[1], "Submit")
        page.goto(f"{work}/exercise")
        page.get_by_label("Or your own").set_input_files(file("e.zip", zipped(signed().files)))
        press(page, "Upload and check")
        expect(page.get_by_text("The exercise passes")).to_be_visible()
        follow(page, "Regrade")
        audit(page)
        press(page, "Preview with the uploaded version")
        expect(page.get_by_role("row", name="Student Two")).to_contain_text("double(-1) gives 2")
        audit(page)
        press(page, "Apply")
        expect(page.get_by_text("The grades have moved.")).to_be_visible()
        students[1].reload()
        expect(students[1].get_by_text("went from 10 to 0")).to_be_visible()
        page.once("dialog", lambda question: question.accept())
        press(page, "Undo")
        expect(page.get_by_text("The earlier version gives the grades again")).to_be_visible()
        audit(page)

        admin.goto(f"{url}/admin?q=one")
        audit(admin)
        follow(admin, "Student One")
        audit(admin)
    assert [row["score"] for row in grader.json("results", "cs1/test")] == [4, 10]
    with serving(grader) as (_, greeting):
        assert greeting == "grader link"
