"""An assignment's settings: from the page to the database, the audit trail and the API."""

from tests.support.site import COURSE, WORK


def listed(site):
    [assignment] = site.program().get(f"/api/v1{COURSE}/assignments").json()["assignments"]
    return assignment


def test_an_attempt_limit_is_saved_shown_and_listed(site):
    site["prof"].form(f"{WORK}/settings", title="T", published="on", attempt_limit="3")
    assert listed(site)["attempt_limit"] == 3
    assert "attempt limit: none → 3" in site["prof"].read(f"{COURSE}/history")
    assert "0 of 3 used" in site["ann"].read(WORK)
