"""From a launch in a cross-site frame to the gradebook, in Chromium against `grader serve`."""

import json

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.browser import FLAGS, WIDE, CodeBox, audit, chromium_program, serving
from tests.support.platform import Platform
from tests.support.samples import RIGHT
from tests.support.servers import eventually, free_port

pytestmark = pytest.mark.slow

ORDINARY_COOKIE = "document.cookie = 'a=1; SameSite=None; Secure'; document.cookie"


def press(place, name):
    place.get_by_role("button", name=name, exact=True).first.click()


def test_from_a_launch_in_a_frame_to_the_gradebook(grader, chromium, open_browser):
    port = free_port()
    tool = grader.env["GRADER_PUBLIC_URL"] = f"http://localhost:{port}"
    contexts = []

    def browser(cookies=None):
        """Third-party cookies are blocked. `cookies` are further exceptions."""
        profile = grader.folder / f"profile{len(contexts)}"
        settings = {
            "cookie_controls_mode": 1,
            "content_settings": {"exceptions": {"cookies": cookies or {}}},
        }
        grader.write(f"{profile}/Default/Preferences", json.dumps({"profile": settings}))
        flags = [*FLAGS, "--disable-gpu"]  # it would emulate one, to draw its own windows
        options = {"executable_path": chromium_program(), "args": flags, "viewport": WIDE}
        contexts.append(chromium.browser_type.launch_persistent_context(profile, **options))
        return contexts[-1]

    def framed(context, query):
        """As a new visitor. Starting a whole browser for each takes seconds."""
        context.clear_cookies()
        assert context.cookies() == []
        earlier, page = context.pages, context.new_page()
        for each in earlier:
            each.close()
        page.set_default_timeout(90_000)
        page.goto(f"{platform.url}/course?{query}")
        return page, page.frame_locator("iframe")

    with Platform("canvas", tool, lambda: httpx.get(f"{tool}/lti/keys").json()) as platform:
        with serving(grader, "--port", str(port)) as (_, link):
            admin = open_browser(link)
            press(admin, "Sign in")
            admin.goto(f"{tool}/admin/platforms")
            admin.get_by_text("Register one by hand").click()
            for name, value in platform.facts.items():
                admin.locator(f"[name={name}]").fill(value)
            audit(admin)
            press(admin, "Save platform")
            expect(admin.get_by_text("Saved.")).to_be_visible()

            strict = browser()
            page, frame = framed(strict, "user=prof")
            frame.get_by_label("A built-in exercise").select_option("hidato")
            press(frame, "Add this exercise")
            expect(frame.get_by_text("Added Hidato")).to_be_visible()
            work = f"{tool}/courses/cs-1/assignments/hidato"
            eventually(lambda: "Submit" in admin.request.get(work).text().partition("<textarea")[2])

            page, frame = framed(strict, "user=ann&link=l1")
            CodeBox(frame).fill(RIGHT)
            assert page.frame("tool").evaluate(ORDINARY_COOKIE).count("a=1") == 0
            platform.trouble = [(503, {})] * 1000
            press(frame, "Submit")
            expect(frame.get_by_text("Every function passes")).to_be_visible()
            press(frame, "Nederlands")
            expect(frame.get_by_text("Elke functie slaagt")).to_be_visible()
            eventually(lambda: "answered 503" in admin.request.get(f"{work}/gradebook").text())

        platform.trouble = []
        with serving(grader, "--port", str(port)):
            eventually(lambda: platform.gradebook() == {"ann": 10})
            admin.goto(f"{work}/gradebook")
            audit(admin)

            none_at_all = browser({f"{tool},{platform.url}": {"setting": 2}})
            for storage, step in (
                ("_parent", "/sign-in/"),
                ("", "/lti/login"),
                ("deaf", "/lti/login"),
            ):
                page, frame = framed(none_at_all, f"user=bob&link=l1&storage={storage}")
                expect(frame.locator(f"form[action^='{step}'][target=_blank]")).to_be_visible()
                with page.expect_popup() as opened:
                    press(frame, "Open it in a new window")
                expect(CodeBox(opened.value).control).to_be_visible()
    for context in contexts:
        context.close()
