"""A reload asks again for the page that a form led to, and so must repeat nothing."""

import re

import pytest

from grader.store.models import Assignment, Credential
from tests.support.campus import field
from tests.support.site import API, COURSE

SETTINGS = f"{COURSE}/settings"
TOKEN = r"grader_[0-9a-f]{48}"


def create_token(browser, **options):
    form = {"csrf": browser.csrf, "purpose": "Script"}
    return browser.post(f"{COURSE}/tokens", data=form, **options)


def test_a_token_is_shown_once_and_a_reload_makes_no_other(lite):
    shown = create_token(lite["prof"])
    bearer = {"Authorization": f"Bearer {re.search(TOKEN, shown.text)[0]}"}
    assert lite.visitor().get(f"{API}/results", headers=bearer).status_code == 200
    assert shown.request.method == "GET"
    assert not re.search(TOKEN, lite["prof"].get(shown.url).text)
    assert lite.all(Credential.label).count("Script") == 1


def test_a_new_token_shows_on_no_other_page_and_to_nobody_else(lite):
    admin, prof = lite["admin"], lite["prof"]
    create_token(admin, follow_redirects=False)
    assert not re.search(TOKEN, admin.get("/courses/other/settings").text)
    prof.cookies["grader_new_secret"] = admin.cookies["grader_new_secret"]
    assert not re.search(TOKEN, prof.get(SETTINGS).text)
    assert re.search(TOKEN, admin.get(SETTINGS).text)


@pytest.mark.slow
def test_a_reload_after_choosing_an_exercise_for_a_link_makes_no_second_assignment(campus):
    prof, before = campus.launch("prof", None), len(campus.all(Assignment.id))
    form = {"csrf": prof.csrf, "ticket": field(prof.landed, "ticket"), "built_in": "hidato"}
    answer = prof.post(prof.landed.url.path, data=form)
    assert answer.request.method == "GET"
    assert campus.platform.linked({"JWT": field(prof.get(answer.url), "JWT")})["title"] == "Hidato"
    assert len(campus.all(Assignment.id)) == before + 1


def test_an_old_tab_does_not_revoke_the_token_that_came_after(lite):
    prof, revoke = lite["prof"], f"{COURSE}/tokens/revoke"
    prof.form(f"{COURSE}/tokens", purpose="First")
    page = prof.get(f"{COURSE}/settings").text
    old_tab = dict(re.findall(r'name="(token|created_at)" value="(.+?)"', page))
    prof.form(revoke, **old_tab)
    prof.form(f"{COURSE}/tokens", purpose="Second")
    assert "revoked already" in prof.form(revoke, status=422, **old_tab)
    assert "Second" in prof.read(f"{COURSE}/settings")
