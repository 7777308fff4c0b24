"""Deep link, launch, roster and score against Open edX's own LTI code, which is no stand-in."""

import pytest

from grader.store.database import Database
from tests.support.campus import Campus
from tests.support.openedx import running_open_edx
from tests.support.samples import DOUBLE
from tests.support.sets import add_set
from tests.support.site import WRONG, text_of

pytestmark = pytest.mark.slow

COURSE = "/courses/course-v1-uni-cs1-2030"
WORK = f"{COURSE}/assignments/test"


@pytest.fixture(scope="module")
def edx(tmp_path_factory, doubling_suite):
    """One course for all tests, each of which has students of its own. Its link is deep linked."""
    folder = tmp_path_factory.mktemp("openedx")
    with Database(f"sqlite:///{folder}/campus.db") as database:
        campus = Campus(database, doubling_suite, url="https://localhost")  # it checks the host
        with running_open_edx(campus, folder) as campus.platform:
            campus.register()
            campus.pick()
            campus.launch("prof")
            campus.deliver()
            yield campus


def test_the_link_that_was_picked_opens_its_assignment_in_each_role(edx):
    assert edx.launch("prof").landed.url.path == f"{WORK}/overview"
    ann = edx.launch("ann")
    assert ann.landed.url.path == WORK and "Your code" in text_of(ann.landed)
    ann.read(f"{WORK}/overview", 403)


def test_a_score_arrives_as_a_share_of_the_components_weight(edx):
    edx.send("ann", WRONG)
    assert edx.deliver()["ann"] == 0
    edx.send("ann", DOUBLE)
    assert edx.deliver()["ann"] == 20


def test_the_roster_brings_who_never_launched_and_their_override_arrives(edx):
    prof = edx.launch("prof")
    assert "bob@example.org" in prof.read(f"{COURSE}/people")
    own = edx.page_of("bob", WORK)
    prof.form(f"{own}/override", score="7.5", reason="r")
    assert edx.deliver()["bob"] == 15
    prof.form(f"{own}/override", lift="yes")
    assert edx.deliver()["bob"] == 15  # it takes the message, but never clears a grade
    assert "refused" not in prof.read(f"{WORK}/gradebook")


def test_a_forum_moderator_is_a_student_until_an_instructor_says_otherwise(edx):
    prof = edx.launch("prof")
    assert "Moderator" in prof.read(f"{WORK}/students")  # from the roster alone
    edx.send("moderator", DOUBLE).read(f"{WORK}/overview", 403)
    assert edx.deliver()["moderator"] == 20
    prof.form(f"{COURSE}/people/add", email="moderator@example.org", role="assistant")
    prof.form(f"{COURSE}/people/refresh")
    edx.deliver()
    assert edx.launch("moderator").landed.url.path == f"{WORK}/overview"


def test_a_sets_total_arrives(tmp_path, doubling_suite):
    with Database(f"sqlite:///{tmp_path}/campus.db") as database:
        campus = Campus(database, doubling_suite, url="https://localhost")
        with running_open_edx(campus, tmp_path) as campus.platform:
            campus.register()
            campus.launch("prof", None)
            add_set(campus, course=COURSE.rpartition("/")[2])
            campus.pick(existing="week")
            campus.launch("ann").form(f"{COURSE}/assignments/week.two", code=DOUBLE)
            campus.grade()
            assert campus.deliver()["ann"] == 10  # half of the component's weight
