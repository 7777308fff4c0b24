"""The real `grader serve`, and a real browser."""

import contextlib
import re
import shutil
import threading

import pytest
import uvicorn
from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import eventually, free_port

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
WIDE, PHONE = {"width": 1360, "height": 900}, {"width": 360, "height": 740}
# Only this much leaves the browser: fetching axe's whole report takes longer than making it.
_VIOLATIONS = """async () => {
    const {violations} = await axe.run({resultTypes: ["violations"]});
    return violations.map(each => [each.id, each.nodes[0].html]);
}"""


@contextlib.contextmanager
def serving(grader, *options, quiet=True):
    """Gives the service's address and the first administrator's link."""
    log = grader.folder / "log"
    start = len(log.read_text()) if log.exists() else 0
    with grader.running("serve", "--port", "0", *options) as process:

        def greeting():
            assert process.poll() is None, log.read_text()
            pattern = r"(?s) at (http://\S+), graded.*?(http://\S+/sign-in/\w{48}|grader link)"
            return re.search(pattern, log.read_text()[start:])

        yield eventually(greeting).groups()
    assert not quiet or "Traceback" not in log.read_text()


@contextlib.contextmanager
def listening(site):
    """Gives the address of a site in this process, which grades only when the test says so."""
    config = uvicorn.Config(
        site.app, port=free_port(), log_config=None, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        eventually(lambda: server.started)
        yield f"http://127.0.0.1:{config.port}"
    finally:
        server.should_exit = True
        thread.join()


def chromium_program():
    found = shutil.which("chromium") or shutil.which("chromium-browser")
    return found or pytest.skip("run: sudo apt-get install chromium")


@pytest.fixture(scope="session")
def chromium():
    """Playwright keeps an event loop in the main thread, so no test can call `asyncio.run`."""
    expect.set_options(timeout=90_000)
    # The same engine without the browser's own windows, which cost more than our pages do.
    program = shutil.which("chromium-headless-shell") or chromium_program()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def open_browser(chromium):
    """Each call is another person's browser. A script's error or a refused resource fails."""
    errors, contexts = [], []

    def open_(link, **options):
        contexts.append(chromium.new_context(viewport=WIDE, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(90_000)
        page.on("pageerror", errors.append)
        page.on("console", lambda said: "Security Policy" in said.text and errors.append(said.text))
        page.goto(link)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert errors == []


def sign_in_as(page, site, url, name):
    """Sends what the button on a link's page would. That spares the browser two pages."""
    assert page.request.post(url + site.link(name), max_redirects=0).status == 303


@pytest.fixture
def visit(lite, open_browser):
    """Opens a page as Ann."""
    with listening(lite) as url:

        def visit(path):
            page = open_browser("about:blank")
            sign_in_as(page, lite, url, "ann")
            page.goto(url + path)
            return page

        yield visit


def audit(page):
    """It passes axe-core and needs no sideways scrolling, on a dark phone and a light screen."""
    page.evaluate(AXE_SCRIPT)
    for size, scheme in ((PHONE, "dark"), (WIDE, "light")):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        assert page.evaluate(_VIOLATIONS) == [], page.url
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], page.url


class CodeBox:
    """The box in which a student hands in, whether it is the editor or the plain textarea."""

    def __init__(self, page, label="Your code"):
        self.control = page.get_by_role("textbox", name=label)  # what a person sees and types in
        self.textarea = page.get_by_label(label).and_(page.locator("[name=code]"))  # what is sent

    def fill(self, text):
        """The editor draws only the lines in view, so Playwright's `fill` would leave the rest."""
        self.control.press("ControlOrMeta+A")
        self.control.page.keyboard.insert_text(text)
        expect(self.textarea).to_have_value(text)


def tab_to(page, locator):
    """Reaches a control with the Tab key alone."""
    for _ in range(80):
        if locator.evaluate("control => control === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"the keyboard does not reach {locator}")
