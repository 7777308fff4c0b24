"""The similarity report, on its page and in a shell."""

import re

import pytest

from grader.people import privacy
from grader.store.models import SimilarPair
from tests.support.reviewing import submit_all, work_off
from tests.support.samples import DOUBLE
from tests.support.sections import add_sections
from tests.support.site import WORK

pytestmark = pytest.mark.slow

PAGE = f"{WORK}/similar"
ROUNDABOUT = """\
def double(n):
    steps, total = [], 0
    while len(steps) < abs(n):
        steps.append(2 if n > 0 else -2)
    for step in reversed(steps):
        total += step
    return total if n != 7 else 15
"""
COPY = "# All my own work\n" + ROUNDABOUT.replace("step", "hop").replace("total", "x")


def test_a_disguised_copy_comes_first_and_moves_no_grade(site, database_url, grader):
    submit_all(site, ann=ROUNDABOUT, bob=COPY, **{f"s{n}": DOUBLE for n in range(8)})
    scores = site.scores()
    assert "being compared" in site["ta"].form(PAGE)
    work_off(site)
    listing = site["ta"].get(PAGE).text
    page, names = re.search(r'href="([^"]+/similar/\d+)">([^<]+)', listing).groups()
    assert names == "Ann and Bob" and "no proof" in listing and site.scores() == scores
    assert site["ta"].get(page).text.count('aria-label="Shared"') == 14
    assert "same rare wrong answers in double" in site["ta"].read(page)

    grader.env["GRADER_DATABASE_URL"] = database_url
    assert grader.json("similar", "cs/double")[0]["students"] == ["ann", "bob"]
    assert "no proof" in grader("similar", "cs/double").stdout

    add_sections(site, confined=True)
    site["ta"].read(page, 404)
    ann, bob = site.id("ann"), site.id("bob")
    with site.database.writing() as session:
        assert "similar_pairs" not in privacy.export_person(session, ann)
        privacy.erase_person(session, bob)
    assert int(page.rpartition("/")[2]) not in site.all(SimilarPair.id)
