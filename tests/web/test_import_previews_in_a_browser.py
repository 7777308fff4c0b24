"""The previews of a roster and of an archive, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import audit, serving
from tests.support.samples import DOUBLE, doubling, write_exercise, zipped

pytestmark = pytest.mark.slow

ROSTER = """Student ID;Name;Email
1001;Paweł Dąb;pawel@example.org
1002;Kim Roe;kim@example.org
1003;Kim Roe;roe@example.org
"""
ARCHIVE = {
    "Paweł Dąb_701_assignsubmission_file/main.py": DOUBLE,
    "Paweł Dąb_701_assignsubmission_file/notes.pdf": "%PDF",
    "Kim Roe_702_assignsubmission_file/main.py": DOUBLE,
    "Max Noe_703_assignsubmission_file/main.py": DOUBLE,
}


def upload(page, label, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label(label).set_input_files(file)
    press(page, "Import")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_an_instructor_corrects_a_roster_and_an_archive(grader, open_browser):
    grader("assign", "cs/lab", write_exercise(doubling(), grader.folder / "double"))
    with serving(grader) as (address, link):
        page = open_browser(link)
        press(page, "Sign in")
        page.wait_for_load_state()
        page.goto(f"{address.rstrip('/')}/courses/cs/people")
        upload(page, "CSV, Excel or ods", "class.csv", ROSTER.encode("cp1250"))
        page.get_by_label("Encoding").select_option(label="Windows Central European")
        press(page, "Read it again")
        expect(page.get_by_role("cell", name="Paweł Dąb").first).to_be_visible()
        audit(page)
        press(page, "Import 3 people")
        expect(page.get_by_text("3 people added")).to_be_visible()
        audit(page)

        page.goto(f"{address.rstrip('/')}/courses/cs/assignments/lab/gradebook")
        upload(page, "download all", "all.zip", zipped(ARCHIVE))
        expect(page.get_by_text("1 matched by name")).to_be_visible()
        audit(page)
        press(page, "This is Kim Roe (1003)")
        expect(page.get_by_text("1 chosen by you")).to_be_visible()
        press(page, "Import the work of 3 students")
        expect(page.get_by_text("Stored 3 submissions")).to_be_visible()
    students = [row["student"] for row in grader.json("results", "cs/lab")]
    assert students == ["1001", "1003", "Max Noe"]
