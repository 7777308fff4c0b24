"""Every kind's feedback is accessible, and fits a phone."""

import pytest

from grader.people import credentials
from tests.support.browser import audit, listening
from tests.support.served_kinds import KINDS, PAGE, put_in_place


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["program", "files"])
def test_feedback_passes_the_audit(lite, sandbox, open_browser, kind):
    served, ann = KINDS[kind], lite.id("ann")
    put_in_place(lite, sandbox, served.exercise)
    lite["ann"].form(PAGE, code=served.wrong.replace("<x>", "long" * 40))
    lite.grade()
    with lite.database.writing() as session:
        secret = credentials.issue_link(session, ann, None)
    with listening(lite) as url:
        page = open_browser(f"{url}/sign-in/{secret}")
        page.locator("main button").click()
        page.goto(url + PAGE)
        assert page.locator(".example").is_visible()
        audit(page)
