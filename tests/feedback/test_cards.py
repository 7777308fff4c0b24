"""The feedback cards on a student's page."""

import pytest

from grader.courses.assignments import assign, parse_address
from grader.exercises.building import build_suite
from tests.support.samples import one_function
from tests.support.site import COURSE, text_of

TAGS = "def tags(n): return ['<b>'] * n"


def page_after(site, sandbox, exercise, code):
    assign(site.database, parse_address("cs/tags"), exercise, build_suite(sandbox, exercise))
    site["ann"].form(f"{COURSE}/assignments/tags", code=code)
    site.grade()
    return site["ann"].get(f"{COURSE}/assignments/tags")


def test_the_first_difference_is_marked_and_values_stay_text(lite, sandbox):
    page = page_after(
        lite, sandbox, one_function("tags", TAGS, "[300]"), f"{TAGS[:-4]} * 299 + ['<i>']"
    )
    assert "&lt;<mark>b</mark>&gt;&#39;]</code>" in page.text
    assert "&lt;<mark>i</mark>&gt;&#39;]</code>" in page.text
    assert "first difference" in text_of(page)


@pytest.mark.slow
def test_the_count_says_how_many_cases_were_not_run(lite, sandbox):
    exercise = one_function("tags", TAGS, "range(10)", limits="call_seconds = 0.05")
    page = page_after(lite, sandbox, exercise, "def tags(n):\n    while True: pass")
    assert "0 of 11 cases passed, 10 not run" in text_of(page)
