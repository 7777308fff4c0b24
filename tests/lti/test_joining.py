"""A platform's course takes over one that exists."""

import pytest

from grader.store.models import Course, Delivery
from tests.support.campus import field
from tests.support.samples import DOUBLE
from tests.support.site import COURSE, WORK

pytestmark = pytest.mark.slow


def code_of(campus):
    page = campus["prof"].post(f"{COURSE}/platform/code", data={"csrf": campus["prof"].csrf})
    return page.text.partition('class="secret" readonly value="')[2].partition('"')[0]


def test_its_students_keep_their_work_and_their_scores_arrive(campus):
    campus.hand_in("ann", DOUBLE)
    campus.platform.numbers["ann"] = "ann"
    code, courses = code_of(campus), campus.all(Course.slug)
    prof = campus.launch("prof", None, "c2")
    join = prof.landed.url.path.removeprefix("/lti").replace("/choose", "/platform/join")
    assert join in prof.landed.text
    assert "not ours" in prof.form(join, joining_code=code[:-4] + "AAAA", status=422)
    assert "Joined with cs" in prof.form(join, joining_code=f" {code}\n")
    assert campus.all(Course.slug) == courses

    prof = campus.launch("prof", "bare", "c2")
    prof.form(prof.landed.url.path, ticket=field(prof.landed, "ticket"), existing="double")
    ann = campus.launch("ann", "bare", "c2")
    assert ann.landed.url.path == WORK and "10 / 10" in ann.read(WORK)
    campus.deliver()
    assert [each["scoreGiven"] for each in campus.all(Delivery.score)] == [10]

    again = campus.launch("prof", None, "c3")
    join = again.landed.url.path.removeprefix("/lti").replace("/choose", "/platform/join")
    assert "has been used" in again.form(join, joining_code=code, status=422)


def test_a_course_with_assignments_is_never_replaced(campus):
    refusal = campus.launch("prof").form(
        "/courses/cs-1/platform/join", joining_code=code_of(campus), status=422
    )
    assert "assignments of its own" in refusal and "cs-1" in campus.all(Course.slug)
