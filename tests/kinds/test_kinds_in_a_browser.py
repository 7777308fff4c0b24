"""Every kind's feedback is accessible, and fits a phone."""

import pytest

from tests.support.browser import audit, listening, sign_in_as
from tests.support.served_kinds import KINDS, PAGE, put_in_place


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["program", "files"])
def test_feedback_passes_the_audit(lite, sandbox, open_browser, kind):
    served = KINDS[kind]
    put_in_place(lite, sandbox, served.exercise)
    lite["ann"].form(PAGE, code=served.wrong.replace("<x>", "long" * 40))
    lite.grade()
    with listening(lite) as url:
        page = open_browser("about:blank")
        sign_in_as(page, lite, url, "ann")
        page.goto(url + PAGE)
        assert page.locator(".example").is_visible()
        audit(page)
