"""Points for a whole group whose code one edit would mend."""

import re

import pytest

from grader.store.models import AuditEntry, Award
from tests.support.faulty import POSITION, POSITIONS, STRICT
from tests.support.reviewing import hidden_fields, regrade, submit_all, use
from tests.support.samples import one_function
from tests.support.site import API, WORK

pytestmark = pytest.mark.slow

PAGE = f"{WORK}/near-misses"
RENAMED = STRICT.replace("item", "each").replace("seq", "row")
AT_THE_END = POSITION.replace("len(seq)", "len(seq) - 1")


@pytest.fixture
def awarded(site, sandbox):
    """Ann and Bob have 40% for one wrong comparison. Cy has another fault."""
    use(site, sandbox, POSITIONS)
    submit_all(site, ann=STRICT, bob=RENAMED, cy=AT_THE_END, di=POSITION)
    assert "3 files to go" in site["ta"].form(f"{PAGE}/search", function="position")
    site.grade()
    page = site["ta"].get(PAGE)
    first = re.search(r'(?s)<section[^>]*id="group-.*?</section>', page.text)
    assert "&lt; → &lt;=" in first[0] and "Award to 2 students" in first[0]
    fields = hidden_fields(first[0])
    site["ta"].form(f"{PAGE}/award", **fields, percentage="40", reason="One sign")
    return site


def test_an_award_reaches_its_group_alone_and_is_taken_back(awarded):
    assert awarded.scores() == {"ann": 4, "bob": 4, "cy": 0, "di": 10}
    page = awarded["ann"].read(WORK)
    assert "4 / 10" in page and "added 4 for position: One sign" in page and "x <= item" not in page
    assert "Asked where" not in awarded["ta"].read(f"{WORK}/overview")
    awarded.set(held=True)
    assert "One sign" not in awarded["ann"].read(WORK)
    assert {r["awarded"] for r in awarded.program().get(f"{API}/results").json()["results"]} == {0}

    given_at = re.search(r'name="given_at" value="([^"]+)"', awarded["ta"].get(PAGE).text)[1]
    for status in (200, 422):
        awarded["ta"].form(
            f"{PAGE}/take-back", function="position", given_at=given_at, status=status
        )
    moves = [
        (e.before, e.after) for e in awarded.all(AuditEntry) if e.person_id == awarded.id("ann")
    ]
    assert moves == [(0, 4), (4, 0)] and not awarded.all(Award.id)


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_an_award_never_comes_on_top_of_what_a_regrade_gives(awarded):
    without_ties = one_function("position", POSITION, "[(n, [0, 2, 4]) for n in (-1, 1, 3, 5)]")
    page = regrade(awarded, without_ties, never_lower="on")
    assert awarded.scores() == {"ann": 10, "bob": 10, "cy": 0, "di": 10}
    assert "One sign" not in awarded["ann"].read(WORK)
    awarded["prof"].form(page, decision="undo")
    awarded.grade()
    assert awarded.scores()["ann"] == 4
    assert awarded.hand_in("ann", POSITION) and awarded.scores()["ann"] == 10
