"""What Canvas does beyond the specification: attempts, lateness, its rate limit and its tokens."""

from urllib.parse import urlsplit

import pytest
from sqlalchemy import select

from grader.lti.scores import collect
from grader.store.models import Delivery, Submission
from tests.support.campus import COURSE, DUE, WORK, on_canvas
from tests.support.platform import CANVAS_SUBMISSION, RATE_LIMITED
from tests.support.samples import DOUBLE, NO_NEGATIVES, signed
from tests.support.site import WRONG

pytestmark = [pytest.mark.slow, on_canvas]

LONG_AGO = "2020-01-01T00:00:00.000+00:00"


def override(campus, name, score):
    campus["admin"].form(f"{campus.page_of(name)}/override", score=str(score), reason="r")


def test_only_a_students_own_attempt_uses_one_of_those_that_canvas_allows(campus):
    platform, admin = campus.platform, campus["admin"]
    platform.allowed_attempts = 2
    for code in (WRONG, NO_NEGATIVES):
        campus.send("ann", code)
        campus.deliver()
    cell, own = platform.cells["c1-l1", "ann"], campus.page_of("ann")
    cell.late_status = "late"
    regrade = campus.regrade(signed())
    for path, fields, score in (
        (regrade, {"decision": "apply"}, 0),
        (regrade, {"decision": "undo"}, 10),
        (f"{own}/override", {"score": "7", "reason": "r"}, 7),
        (f"{WORK}/gradebook/resend", {"person": own.rpartition("/")[2]}, 7),
        (f"{own}/override", {"lift": "yes"}, 10),
    ):
        admin.form(path, **fields)
        assert campus.deliver() == {"ann": score}
    kinds = [post[CANVAS_SUBMISSION]["new_submission"] for post in platform.posts]
    assert kinds == [True, True, False, False, False, False, False]
    assert (len(cell.attempts), cell.late_status) == (2, "late")


def test_an_attempt_is_still_reported_if_its_score_changes_before_it_has_arrived(campus):
    campus.send("ann", WRONG)
    collect(campus.database)
    override(campus, "ann", 4)
    assert campus.deliver() == {"ann": 4}
    [received] = campus.all(Submission.received_at)
    assert campus.platform.cells["c1-l1", "ann"].attempts == [
        received.isoformat(timespec="milliseconds")
    ]


def test_canvas_may_refuse_an_attempt_too_many_but_not_what_staff_decide(campus):
    platform, admin = campus.platform, campus["admin"]
    platform.allowed_attempts, platform.variables["bob"] = 1, {DUE: LONG_AGO}
    for name, code in (("ann", WRONG), ("bob", WRONG), ("ann", DOUBLE)):
        campus.send(name, code)
        campus.deliver()
    assert "Ann 10 refused the platform allows no more attempts" in admin.read(f"{WORK}/gradebook")
    assert platform.gradebook() == {"ann": 0, "bob": 0}
    admin.form(f"{WORK}/gradebook/resend")
    override(campus, "bob", 6)
    assert campus.deliver() == {"ann": 10, "bob": 6}
    assert admin.read(f"{WORK}/gradebook").count("kept the earlier time of submission") == 2


def test_an_override_without_an_attempt_is_never_late(campus):
    platform = campus.platform
    platform.variables = {"ann": {DUE: LONG_AGO}, "bob": {DUE: "2190-01-01T00:00:00Z"}}
    platform.roles["cas"] = platform.roles["ann"]
    campus.launch("ann")
    campus.launch("bob")
    campus.deliver()
    for name in ("ann", "bob", "cas"):  # the last has never launched, so has no due time here
        override(campus, name, 5)
    assert campus.deliver() == {"ann": 5, "bob": 5, "cas": 5}
    times = {user: cell.attempts for (_, user), cell in platform.cells.items()}
    assert times == {"ann": [LONG_AGO], "bob": [], "cas": []}


def test_a_score_that_an_earlier_release_sent_is_no_new_attempt(campus):
    campus.send("ann", DOUBLE)
    campus.deliver()
    with campus.database.writing() as session:
        delivery = session.scalars(select(Delivery)).one()
        delivery.score = {k: v for k, v in delivery.score.items() if k != CANVAS_SUBMISSION}
    campus["admin"].form(f"{WORK}/settings", title="Renamed", published="on")
    assert campus.deliver() == {"ann": 10} and len(campus.platform.posts) == 1
    campus.platform.cells["c1-l1", "ann"].late_status = "late"
    override(campus, "ann", 3)
    assert campus.deliver() == {"ann": 3}
    assert campus.platform.cells["c1-l1", "ann"].late_status == "late"


def test_its_rate_limit_is_waited_out_and_another_403_is_not(campus):
    platform, admin = campus.platform, campus["admin"]
    campus.send("ann", DOUBLE)
    platform.trouble = [RATE_LIMITED, RATE_LIMITED]  # for the roster, and for the score
    assert campus.deliver() == {} and "1 waiting" in admin.read(f"{WORK}/gradebook")
    assert "Rate Limit" in admin.read(f"{COURSE}/people")
    assert campus.deliver() == {"ann": 10}
    override(campus, "ann", 3)
    platform.trouble = [(403, {"errors": "Access denied"})]
    assert campus.deliver() == campus.deliver() == {"ann": 10}
    assert "1 refused" in admin.read(f"{WORK}/gradebook")


def test_a_registration_that_holds_the_bare_host_as_audience_gets_its_token(campus):
    host = urlsplit(campus.platform.url).netloc
    campus["admin"].form("/admin/platforms/1", **campus.platform.facts, audience=host)
    campus.send("ann", DOUBLE)
    assert campus.deliver() == {"ann": 10}
