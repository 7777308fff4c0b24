"""A grade is a share of full marks, and what a regrade says will move is what moves."""

import csv
import re
from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from grader.courses.submitting import submit
from grader.exercises.exercise import Exercise
from grader.store.database import Database
from grader.store.models import AuditEntry, Enrolment
from grader.store.models import Regrade as StoredRegrade
from tests.support.regrades import Regrade, worth
from tests.support.samples import DOUBLE, NO_NEGATIVES, doubling, exercise_of, signed
from tests.support.schemas import rewind
from tests.support.site import ADDRESS, API, BOOM, COURSE, EXERCISE, WORK, WRONG

pytestmark = pytest.mark.slow

TRIPLE = "def triple(n):\n    return 3 * n\n"
WITH_TRIPLE = exercise_of(
    """
    [functions.double]
    points = 10
    [functions.triple]
    points = 4
    """,
    DOUBLE + TRIPLE,
    """
    @cases("double")
    def to_double(rng):
        return range(10)

    @cases("triple")
    def to_triple(rng):
        return range(10)
    """,
)


def failing_on(word):
    """An exercise whose checker breaks on that answer."""
    return Exercise({name: text.replace("boom", word) for name, text in EXERCISE.files.items()})


def previewed(site, exercise):
    regrade = Regrade(site, exercise)
    site.grade()
    return regrade


def moves(seen, after="after"):
    return {each["student"]: (each["before"], each[after]) for each in seen["changes"]}


def override(site, student, score):
    site["prof"].form(f"{site.page_of(student)}/override", score=score, reason="Agreed")


def test_more_full_marks_lower_the_share_of_who_gains_nothing(lite):
    lite.hand_in("ann", DOUBLE)
    lite.hand_in("bob", DOUBLE + TRIPLE)
    submit(lite.database, ADDRESS, "cy", "a.py", (f"{WRONG}\n{TRIPLE}").encode())
    regrade = previewed(lite, WITH_TRIPLE)
    seen = regrade.seen()
    assert [(c["student"], c["before"], c["after"], c["direction"]) for c in seen["changes"]] == [
        ("ann", 10, 10, "down"),
        ("cy", 0, 4, "up"),
        ("bob", 10, 14, "same"),
    ]
    assert (seen["up"], seen["down"], seen["same"]) == (1, 1, 1)
    page = lite["ta"].read(regrade.page)
    assert "Up1 Down1" in page and "10 / 10 → ▼ 10 / 14" in page and "triple: new → " in page
    assert "GradedUpDown triple11" in page
    regrade("apply")
    assert moves(regrade.seen()) == moves(seen)
    assert "went from 10 / 10 to 10 / 14" in lite["ann"].read(WORK)
    assert "10 / 10 → 10 / 14" in lite["ta"].read(f"{COURSE}/history")


def test_fewer_full_marks_lower_nobody_who_keeps_their_share(lite):
    lite.hand_in("ann", NO_NEGATIVES)
    lite.hand_in("bob", DOUBLE)
    regrade = previewed(lite, worth(5, signed()))
    regrade("apply", never_lower=True)
    page = lite["ta"].read(regrade.page)
    assert "everyone kept their share" in page and "Up0 Down0" in page
    assert lite.scores() == {"ann": 5, "bob": 5}


def test_never_lower_is_previewed_and_the_next_regrade_says_why_it_drops_a_score(lite):
    lite.hand_in("ann", NO_NEGATIVES)
    first = previewed(lite, signed())
    seen = first.seen()
    assert (moves(seen), moves(seen, "after_never_lower")) == ({"ann": (10, 0)}, {"ann": (10, 10)})
    assert "Down1 0 with “Never lower”" in lite["prof"].read(first.page)
    submit(lite.database, ADDRESS, "late", "a.py", WRONG.encode())
    assert first("apply", never_lower=True) == "applying"
    assert (first.seen()["down"], first.seen()["shielded"][0]["kept"]) == (0, True)
    lite.grade()
    assert "no grade moved" in lite["prof"].read(first.page)

    second = previewed(lite, None)
    [change] = second.seen()["changes"]
    assert (change["after"], change["after_never_lower"]) == (0, 10)
    assert change["remarks"] == ["An earlier regrade kept this score up, and this one does not."]
    assert "An earlier regrade kept 1 grade from falling" in lite["prof"].read(second.page)
    second("apply", never_lower=True)
    assert lite.scores()["ann"] == 10


def test_never_lower_holds_when_the_latest_attempt_gets_its_first_score(lite):
    lite.set(policy="LATEST")
    lite.hand_in("ann", DOUBLE)
    lite.hand_in("ann", BOOM)
    regrade = previewed(lite, doubling())
    assert moves(regrade.seen()) == {"ann": (10, 0)}
    regrade("apply", never_lower=True)
    assert lite.scores() == {"ann": 10}


def test_an_override_keeps_its_share_through_apply_and_undo(site):
    site.hand_in("ann", DOUBLE)
    override(site, "bob", "7")
    regrade = previewed(site, worth(14, doubling()))
    assert moves(regrade.seen()) == {"ann": (10, 14), "bob": (7, 9.8)}
    regrade("apply")
    assert site.scores() == {"ann": 14, "bob": 9.8}
    assert 'value="9.8"' in site["prof"].get(site.page_of("bob")).text
    override(site, "ann", "14")
    regrade("undo")
    assert site.scores() == {"ann": 10, "bob": 7}
    assert "10 / 10" in site["ann"].read(WORK)
    assert "automatic score has moved" not in site["prof"].read(site.page_of("ann"))
    listed = regrade.program.get(f"{API}/results").json()["results"]
    assert [(each["score"], each["max_score"]) for each in listed] == [(10, 10), (7, 10)]
    rows = csv.DictReader(site["ta"].get(f"{WORK}/grades.csv").text.splitlines())
    assert [row["score"] for row in rows] == ["10", "7"]


def test_overrides_from_before_shares_keep_their_score_and_go_back_with_an_undo(site, database_url):
    site.hand_in("ann", DOUBLE)
    submit(site.database, ADDRESS, "cy", "a.py", DOUBLE.encode())
    override(site, "ann", "7")
    override(site, "cy", "10")
    regrade = previewed(site, worth(8, doubling()))
    regrade("apply")
    override(site, "bob", "4")
    rewind(site.database, "0002")
    Database(database_url).close()
    assert site.scores() == {"ann": 7, "bob": 4, "cy": 8}  # and not 10 of 8
    assert "went from 10 / 10 to 8 / 8" in site["cy"].read(WORK)
    regrade("undo")
    assert site.scores() == {"ann": 7, "bob": 5, "cy": 10}


def test_an_override_from_a_page_with_the_old_full_marks_is_refused(lite):
    def form():
        page = lite["ta"].get(lite.page_of("ann")).text
        full_marks = re.search(r'name="full_marks" value="(.*?)"', page)[1]
        return {"score": "10", "reason": "All right", "full_marks": full_marks}

    lite.hand_in("ann", WRONG)
    path, old_tab = f"{lite.page_of('ann')}/override", form()
    previewed(lite, worth(14, doubling()))("apply")
    assert "Full marks have changed to 14" in lite["ta"].form(path, status=422, **old_tab)
    assert "The score is overridden" in lite["ta"].form(path, **form())


def test_an_applied_regrade_shows_what_moved_whatever_is_changed_afterwards(lite):
    lite.hand_in("ann", NO_NEGATIVES)
    lite.hand_in("bob", DOUBLE)
    regrade = previewed(lite, signed())
    regrade("apply")
    override(lite, "ann", "8")
    lite.set(due_at=datetime(2020, 1, 1, tzinfo=UTC), late_penalty=50)
    assert moves(regrade.seen()) == {"ann": (10, 0)}
    assert "The grades have moved." in lite["ta"].read(regrade.page)


def test_a_refusal_goes_when_its_grader_errors_are_retried(lite):
    lite.hand_in("bob", BOOM.replace("boom", "bang"))
    regrade = previewed(lite, failing_on("bang"))
    regrade("apply")
    assert "It was not applied" in lite["prof"].read(regrade.page)
    lite["prof"].form(f"{WORK}/retry")
    assert regrade.seen()["refusal"] is None and lite.all(StoredRegrade.refusal) == [None]


def test_what_staff_try_is_in_no_trail_and_holds_up_no_regrade(lite):
    lite.hand_in("ann", NO_NEGATIVES)
    lite.hand_in("prof", NO_NEGATIVES)
    previewed(lite, signed())("apply")
    assert [entry.person_id for entry in lite.all(AuditEntry) if entry.before] == [lite.id("ann")]
    lite.hand_in("ta", BOOM.replace("boom", "bang"))
    assert previewed(lite, failing_on("bang"))("apply") == "applied"


def test_a_new_time_zone_records_the_late_score_that_it_moves(lite):
    # Brussels' clocks go back that night, so its first day late has 25 hours.
    lite.set(due_at=datetime(2020, 10, 24, 12, tzinfo=UTC), late_penalty=10)
    lite.hand_in_at("ann", DOUBLE, datetime(2020, 10, 25, 12, 30, tzinfo=UTC))
    lite["prof"].form(f"{COURSE}/settings", title="cs", time_zone="Europe/Brussels")
    assert re.search(
        "Ann Time zone: UTC → Europe/Brussels 8 → 9", lite["ta"].read(f"{COURSE}/history")
    )


def test_a_platforms_test_student_only_tries(lite):
    with lite.database.writing() as session:
        session.execute(update(Enrolment).filter_by(student="bob").values(is_test_user=True))
    lite.hand_in("bob", NO_NEGATIVES)
    assert "if no student has submitted" in lite["prof"].read(f"{WORK}/exercise")
    lite.hand_in("ann", NO_NEGATIVES)
    previewed(lite, signed())("apply")
    assert [entry.person_id for entry in lite.all(AuditEntry) if entry.before] == [lite.id("ann")]
    lite.hand_in("bob", BOOM.replace("boom", "bang"))
    assert previewed(lite, failing_on("bang"))("apply") == "applied"


def test_a_score_that_comes_with_a_regrade_and_goes_with_its_undoing_is_told_as_such(lite):
    lite.hand_in("ann", BOOM)
    regrade = previewed(lite, doubling())
    regrade("apply")
    assert "now has a score: 0 / 10" in lite["ann"].read(WORK)
    regrade("undo")
    lite.grade()
    assert "It has no score until" in lite["ann"].read(WORK)
    assert "leaves 1 file with a grader error" in lite["prof"].read(regrade.page)


def test_a_regrade_is_told_only_to_those_who_could_see_the_score_before_it(site):
    site.hand_in("ann", NO_NEGATIVES)
    site["prof"].form(f"{WORK}/settings", title="Test", published="on", held="on")
    site.hand_in("bob", NO_NEGATIVES)
    regrade = previewed(site, signed())
    regrade("apply")
    site["prof"].form(f"{WORK}/settings", title="Test", published="on")
    assert "went from 10 to 0" in site["ann"].read(WORK)
    assert "graded again" not in site["bob"].read(WORK)
    regrade("undo")
    assert "went from 0 to 10" in site["bob"].read(WORK)


def test_a_regrades_record_keeps_who_was_taken_off_the_roster_since(lite):
    lite.hand_in("ann", NO_NEGATIVES)
    regrade = previewed(lite, signed())
    regrade("apply")
    lite["prof"].form(f"{COURSE}/people/remove", person=lite.id("ann"))
    assert moves(regrade.seen()) == {"ann": (10, 0)}
