"""One link and one column for a set."""

import pytest

from grader.store.models import Delivery, JobState
from tests.support.campus import COURSE
from tests.support.samples import DOUBLE
from tests.support.sets import add_set

pytestmark = pytest.mark.slow

WEEK = f"{COURSE}/assignments/week"


def test_the_total_follows_every_part_and_waits_while_it_is_held(campus):
    add_set(campus, course=COURSE.rpartition("/")[2])
    campus.platform.links["l1"] = campus.pick(existing="week")
    assert campus.launch("prof").landed.url.path == f"{WEEK}/overview"
    ann, admin = campus.launch("ann"), campus["admin"]
    assert ann.landed.url.path == WEEK

    def share():
        campus.grade()
        campus.deliver()
        [score] = campus.all(Delivery.score)
        assert campus.all(Delivery.state) == [JobState.DONE]
        return score["scoreGiven"], score["scoreMaximum"]

    ann.form(f"{WEEK}.one", code=DOUBLE)
    assert share() == (10, 20)
    admin.form(f"{WEEK}/settings", title="Week", published="on", held="on")
    admin.form(campus.page_of("ann", f"{WEEK}.two") + "/override", score="4", reason="r")
    assert share() == (10, 20)
    admin.form(f"{WEEK}/settings", title="Week", published="on")
    assert share() == (14, 20)
    assert "1 delivered" in admin.read(f"{WEEK}/gradebook")
    admin.form(f"{WEEK}.one/delete", confirmation="week.one")
    assert share() == (4, 10)

    campus.launch("prof", "l1", "c2")
    copied = campus.launch("ann", "l1", "c2")
    assert "1. Two" in copied.read(copied.landed.url.path)
