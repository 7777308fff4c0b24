"""Scores, dates and rosters between the service and strict stand-ins for Canvas and Moodle."""

import re
import time
from datetime import timedelta

import pytest

from grader.exercises.exercise import Exercise
from grader.lti.outbox import deliver_next
from grader.lti.scores import collect
from grader.store.models import Submission
from tests.support.campus import COURSE, DUE, NO_COLUMN, WORK
from tests.support.platform import ASSISTANT, LEARNER
from tests.support.samples import DOUBLE, NO_NEGATIVES, signed, zipped
from tests.support.site import EXERCISE, WRONG, text_of

pytestmark = pytest.mark.slow

TERMS = {"title": "Test", "published": "on"}


def test_every_change_to_the_score_that_counts_arrives_and_nothing_else(campus):
    platform, prof = campus.platform, campus.launch("prof")
    prof.form(WORK, code=DOUBLE)
    campus.send("ann", WRONG)
    assert campus.deliver() == {"ann": 0}
    campus.send("ann", NO_NEGATIVES)
    campus.send("bob", NO_NEGATIVES)  # judged before, so no worker is involved
    assert campus.deliver() == {"ann": 10, "bob": 10}
    prof.form(f"{campus.page_of('bob')}/override", score="7", reason="r")
    assert campus.deliver() == {"ann": 10, "bob": 7}
    posts = len(platform.posts)
    prof.form(f"{WORK}/exercise", {"zip": ("e.zip", zipped(signed().files))})
    campus.check()
    prof.form(
        f"{WORK}/regrades",
        check=re.search(r'name="check" value="(\d+)', prof.get(f"{WORK}/regrades").text)[1],
    )
    campus.grade()
    assert campus.deliver() and len(platform.posts) == posts
    for decision, score in (("apply", 0), ("undo", 10)):
        prof.form(f"{WORK}/regrades/1", decision=decision)
        assert campus.deliver() == {"ann": score, "bob": 7}
    times = [at.isoformat(timespec="milliseconds") for at in campus.all(Submission.received_at)]
    assert platform.cells["c1-l1", "ann"].attempts[:2] == times[1:3]
    assert "2 delivered" in prof.read(f"{WORK}/gradebook") and len(platform.assertions) == 2


def test_a_score_is_sent_as_a_share_of_full_marks_also_when_those_change(campus):
    admin, files = campus["admin"], dict(EXERCISE.files)
    files["exercise.toml"] = files["exercise.toml"].replace("points = 10", "points = 14")
    campus.send("ann", DOUBLE)
    campus.send("bob", WRONG)
    campus.deliver()
    regrade = campus.regrade(Exercise(files))
    admin.form(regrade, decision="apply")
    assert "2 waiting" in admin.read(f"{WORK}/gradebook")  # 0 of 14 is not yet what was sent
    assert campus.deliver() == {"ann": 10, "bob": 0}  # the column is still out of 10
    admin.form(f"{campus.page_of('bob')}/override", score="7", reason="r")
    assert campus.deliver() == {"ann": 10, "bob": 5}
    admin.form(regrade, decision="undo")
    assert campus.deliver() == {"ann": 10, "bob": 5}
    assert "2 delivered" in admin.read(f"{WORK}/gradebook")


def test_an_override_that_is_lifted_clears_the_cell(campus):
    prof = campus.launch("prof")
    campus.deliver()
    for fields, score in (({"score": "5", "reason": "r"}, 5), ({"lift": "yes"}, None)):
        prof.form(f"{campus.page_of('bob')}/override", **fields)
        assert campus.deliver() == {"bob": score}


def test_held_results_stay_here_also_those_that_were_on_their_way(campus):
    prof = campus.launch("prof")
    campus.send("ann", DOUBLE)
    while collect(campus.database):
        pass
    prof.form(f"{WORK}/settings", held="on", **TERMS)
    campus.send("bob", WRONG)
    assert campus.deliver() == {} and "2 held back" in prof.read(f"{WORK}/gradebook")
    prof.form(f"{WORK}/settings", **TERMS)
    assert campus.deliver() == {"ann": 10, "bob": 0}


def test_an_outage_loses_nothing_and_only_the_latest_is_sent(campus):
    platform, prof = campus.platform, campus.launch("prof")
    campus.deliver()
    campus.send("ann", WRONG)
    campus.send("bob", WRONG)
    platform.trouble = [(503, "<h1>Down</h1>"), (429, {}, {"Retry-After": "30"}), (500, {})] * 20
    for _ in range(6):
        assert campus.deliver() == {}
    assert (
        "2 waiting" in (page := prof.read(f"{WORK}/gradebook")) and "the platform answered" in page
    )
    campus.send("ann", DOUBLE)
    platform.trouble = [(401, {})]
    assert campus.deliver() == {"ann": 10, "bob": 0} and len(platform.posts) == 2


def test_a_score_that_changes_while_it_is_being_sent_is_sent_after_it(campus, monkeypatch):
    prof, caller = campus.launch("prof"), campus.service.caller
    campus.send("ann", WRONG)
    collect(campus.database)
    real, own = caller.service, campus.page_of("ann")

    def overtaken(*arguments, **options):
        prof.form(f"{own}/override", score="6", reason="r")
        collect(campus.database)
        assert not deliver_next(campus.database, caller)
        return real(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(caller, "service", overtaken)
        deliver_next(campus.database, caller)
    assert campus.platform.gradebook() == {"ann": 0} and campus.deliver() == {"ann": 6}


def test_an_older_score_never_overwrites_a_grade_given_since(campus):
    platform, prof = campus.platform, campus.launch("prof")
    campus.send("ann", WRONG)
    campus.deliver()
    campus.send("ann", DOUBLE)
    collect(campus.database)
    cell = platform.cells["c1-l1", "ann"]
    cell.score, cell.stamp = 3, max(time.time(), cell.stamp + 1) + 0.01  # typed in on the platform
    assert campus.deliver() == {"ann": 3} and "or a newer one" in prof.read(f"{WORK}/gradebook")
    time.sleep(max(0, cell.stamp + 1 - time.time()))
    prof.form(f"{WORK}/gradebook/resend")
    assert campus.deliver() == {"ann": 10}


def test_one_refusal_stops_nobody_else_and_staff_see_why_and_can_resend(campus):
    platform, prof = campus.platform, campus.launch("prof")
    campus.deliver()
    for name in ("ann", "bob"):
        campus.send(name, DOUBLE)
    platform.roles["ann"] = []
    assert campus.deliver() == campus.deliver() == {"bob": 10} and len(platform.posts) == 2
    assert re.search("Ann 10 refused .*User not (found|enrolled)", prof.read(f"{WORK}/gradebook"))
    assert "has refused 1 score" in prof.read(f"{WORK}/overview")
    platform.roles["ann"] = [LEARNER]
    prof.form(f"{WORK}/gradebook/resend", person=campus.page_of("ann").rpartition("/")[2])
    assert campus.deliver() == {"ann": 10, "bob": 10}


def test_a_students_own_dates_hold_and_only_one_side_deducts(campus):
    platform, prof = campus.platform, campus.launch("prof")
    due = time.strftime("%Y-%m-%dT%H:%M:00.000+00:00", time.gmtime(time.time() - 7200))
    platform.variables = {"ann": {DUE: due}, "bob": {"$ResourceLink.available.endDateTime": due}}
    assert "This assignment is closed" in text_of(campus.launch("bob").landed)
    assert "1 day late" in campus.send("ann", DOUBLE).read(WORK)
    assert campus.deliver() == {"ann": 10}
    cell, [received] = platform.cells["c1-l1", "ann"], campus.all(Submission.received_at)
    assert cell.attempts[-1] == received.isoformat(timespec="milliseconds")
    prof.form(f"{WORK}/settings", late_penalty="20", **TERMS)
    assert campus.deliver() == {"ann": 8}
    assert cell.attempts[-1] == due and f"{received:%H:%M}" in cell.comment
    prof.form(f"{campus.page_of('ann')}/extension", extra_days="1")
    assert campus.deliver() == {"ann": 10} and cell.attempts[-1] == due
    prof.form(f"{campus.page_of('ann')}/extension")
    platform.variables["ann"][DUE] = "2190-01-01T00:00:00Z"
    campus.launch("ann")
    assert campus.deliver() == {"ann": 10} and cell.attempts[-1] != due


def test_no_other_link_leads_round_an_assignments_dates(campus):
    platform = campus.platform
    platform.links["l2"] = {"custom": {"assignment": "cs-1/test"}}
    platform.variables["ann"] = {"$ResourceLink.available.endDateTime": "2020-01-01T00:00:00Z"}
    ann = campus.launch("ann", "menu", **NO_COLUMN)
    assert "by its own link" in (page := ann.read(WORK)) and "Write these" not in page
    campus.launch("prof")
    for place, claims, cause in (
        ("l2", NO_COLUMN, "its own link"),
        ("l1", {}, "closed"),
        ("l2", {}, "closed"),
    ):
        assert cause in campus.launch("ann", place, **claims).form(WORK, code=DOUBLE, status=409)


def test_the_platform_hears_when_the_score_was_first_earned_less_any_extension(campus):
    campus.platform.variables["ann"] = {DUE: "2020-01-01T00:00:00Z"}
    for code in (DOUBLE, f"{DOUBLE}# again"):
        campus.send("ann", code)
    campus.launch("prof").form(f"{campus.page_of('ann')}/extension", extra_days="2")
    campus.deliver()
    told = min(campus.all(Submission.received_at)) - timedelta(days=2)
    assert campus.platform.cells["c1-l1", "ann"].attempts == [
        told.isoformat(timespec="milliseconds")
    ]


def test_a_link_that_is_picked_anew_clears_its_column(campus):
    campus.send("ann", DOUBLE)
    assert campus.deliver() == {"ann": 10}
    campus.platform.links["l1"] = campus.pick()
    campus.launch("prof")
    assert campus.deliver() == {"ann": None}


def test_the_roster_is_read_in_pages_and_follows_who_leaves(campus):
    platform = campus.platform
    platform.roles |= {f"s{n}": [LEARNER] for n in range(110)} | {"guest": [], "ta": [ASSISTANT]}
    prof = campus.launch("prof")
    campus.send("ann", DOUBLE)
    campus.deliver()
    assert "Submitted1 of 112" in prof.read(f"{WORK}/overview")
    ta = campus.launch("ta")
    del platform.roles["bob"], platform.roles["ta"]
    foreign = (200, {"members": []}, {"Link": '<http://localhost:1/next>; rel="next"'})
    for trouble, said in (
        ([None, (403, {"error": "Not allowed"})], "Not allowed"),
        ([foreign], "another site"),
    ):
        platform.trouble = trouble
        prof.form(f"{COURSE}/people/refresh")
        campus.deliver()
        assert said in prof.read(f"{COURSE}/people") and "of 112" in prof.read(f"{WORK}/overview")
    prof.form(f"{COURSE}/people/refresh")
    campus.deliver()
    assert "Submitted1 of 111" in prof.read(f"{WORK}/overview")
    ta.read(f"{WORK}/overview", 404)


def test_one_student_in_a_roster_an_archive_and_a_launch_and_one_who_must_be_merged(campus):
    platform, prof = campus.platform, campus.launch("prof")
    sheet = "Student,ID,SIS User ID,Section\nAnn,41,n1,A\nBob,42,n2,A"
    prof.form(f"{COURSE}/people/roster", {"roster": ("r.csv", sheet)})
    archive = zipped({"x_41_901_a.py": DOUBLE, "y_42_902_a.py": DOUBLE})
    prof.form(f"{WORK}/gradebook/archive", {"archive": ("a.zip", archive)})
    campus.grade()
    platform.numbers["ann"] = "N1"
    assert campus.deliver() == {"ann": 10} and "10 / 10" in text_of(campus.launch("ann").landed)
    assert "Bob 10 not sent" in prof.read(f"{WORK}/gradebook")
    assert "Bob may be both n2 and Bob" in prof.read(f"{COURSE}/people")
    merge = f"{COURSE}/people/merge"
    assert "two people" in prof.form(merge, id_to_keep="n1", other_id="Bob", status=422)
    prof.form(merge, id_to_keep="n2", other_id="Bob")
    assert campus.deliver() == {"ann": 10, "bob": 10}
    assert "10 / 10" in text_of(campus.launch("bob").landed)
    assert "Submitted2 of 2" in prof.read(f"{WORK}/overview")
