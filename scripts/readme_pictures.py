"""Remakes the README's pictures, by serving a fresh demo course and opening it in Chromium."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs/images"
GRADER = Path(sys.executable).with_name("grader")
COURSE, ASSIGNMENT = "demo", "hidato"
TIME_ZONE = "Europe/Brussels"  # the demo course's, so that the pictures do not depend on yours
GRADING_SECONDS = 300


def use_database_in(folder: Path) -> None:
    """Drops the caller's own settings, so that no real database or broker is touched."""
    for name in [name for name in os.environ if name.startswith("GRADER_")]:
        del os.environ[name]
    os.environ["GRADER_DATABASE_URL"] = f"sqlite:///{folder / 'demo.db'}"


def grader(*arguments: str) -> str:
    return subprocess.check_output([GRADER, *arguments], text=True)


@contextlib.contextmanager
def serving(log: Path) -> Iterator[str]:
    """Gives the service's address, which it prints as part of the administrator's link."""
    command = [str(GRADER), "serve", "--port", "0"]
    with (
        log.open("w") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True) as server,
    ):
        try:
            assert server.stdout
            for line in server.stdout:
                if link := re.match(r"(http://\S+)/sign-in/", line):
                    yield link[1]
                    return
            sys.exit(f"The service did not start:\n{log.read_text()}")
        finally:
            server.terminate()


def wait_for_grades() -> None:
    deadline = time.monotonic() + GRADING_SECONDS
    while time.monotonic() < deadline:
        results = grader("results", f"{COURSE}/{ASSIGNMENT}", "--json").splitlines()
        if all(json.loads(result)["status"] != "queued" for result in results):
            return
        time.sleep(3)
    sys.exit(f"The demo course was not graded within {GRADING_SECONDS} seconds.")


def signed_in(browser: Browser, address: str, who: str, width: int) -> Page:
    page = browser.new_page(
        base_url=address,
        viewport={"width": width, "height": 900},
        locale="en-GB",
        timezone_id=TIME_ZONE,
    )
    page.goto(urlsplit(grader("link", who).strip()).path)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").wait_for()
    return page


def take_pictures(browser: Browser, address: str) -> None:
    assignment = f"/courses/{COURSE}/assignments/{ASSIGNMENT}"

    # This student's one mistake shows a failing call, its grid, a hint and follow-through.
    student = signed_in(browser, address, "s01", width=780)
    student.goto(assignment)
    student.get_by_text("The code that was graded").click()  # folds it away
    student.mouse.move(0, 0)
    student.locator("#outcome > .card").first.screenshot(path=IMAGES / "feedback.png")

    instructor = signed_in(browser, address, "instructor", width=1060)
    instructor.goto(f"{assignment}/overview")
    instructor.screenshot(path=IMAGES / "overview.png", full_page=True)


def main() -> None:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        sys.exit("Chromium is needed: sudo apt-get install chromium")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        use_database_in(folder)
        subprocess.run([sys.executable, ROOT / "scripts/demo_course.py"], check=True)
        with serving(folder / "serve.log") as address, sync_playwright() as playwright:
            wait_for_grades()
            browser = playwright.chromium.launch(executable_path=chromium)
            take_pictures(browser, address)
    print(f"The pictures in {IMAGES} are remade. Look at them before you commit them.")


if __name__ == "__main__":
    main()
