"""Preview, apply and undo, through the API and the pages, on both databases."""

import base64
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from grader.courses.submitting import submit
from grader.exercises.exercise import Exercise
from grader.jobs import leases
from grader.jobs.pool import LocalPool
from grader.regrading.lifecycle import advance_all
from grader.sandbox.protocol import Tier
from grader.store.database import Database
from grader.store.models import Job, StoredVerdict
from tests.support.regrades import Regrade
from tests.support.samples import DOUBLE, NO_NEGATIVES, NO_ZERO, doubling, signed, zipped
from tests.support.schemas import rewind
from tests.support.servers import eventually
from tests.support.site import ADDRESS, API, BOOM, EXERCISE, WORK, WRONG

pytestmark = pytest.mark.slow

BEFORE, AFTER = {"ann": 10, "bob": 0, "cy": 10}, {"ann": 0, "bob": 10, "cy": 10}


@pytest.fixture
def graded(site):
    site.hand_in("ann", NO_NEGATIVES)
    site.hand_in("bob", NO_ZERO)
    submit(site.database, ADDRESS, "cy", "a.py", DOUBLE.encode())
    site.grade()
    assert site.scores() == BEFORE
    return site


@pytest.fixture
def regrade(graded):
    started = Regrade(graded, signed())
    graded.grade()
    return started


def test_a_preview_says_who_moves_and_why_and_changes_no_grade(graded, regrade):
    seen = regrade.seen()
    assert [(c["student"], c["before"], c["after"]) for c in seen["changes"]] == [
        ("ann", 10, 0),
        ("bob", 0, 10),
    ]
    [function] = seen["changes"][0]["functions"]
    assert function["counterexample"] == {"call": "double(-1)", "expected": "-2", "got": "2"}
    assert [tuple(row.values()) for row in seen["statuses"]] == [
        ("correct", "correct", 1),
        ("correct", "wrong", 1),
        ("wrong", "correct", 1),
    ]
    assert "double(-1) gives 2, not -2" in graded["ta"].read(regrade.page)
    assert graded.scores() == BEFORE and "graded again" not in graded["ann"].read(WORK)


def test_apply_moves_all_and_tells_the_students_and_undo_restores_all(graded, regrade):
    results = regrade.program.get(f"{API}/results").json()
    assert "has not been applied" in regrade("undo", 409)
    assert [regrade("apply"), regrade("apply")] == ["applied"] * 2 and graded.scores() == AFTER
    assert "your score went from 10 to 0" in graded["ann"].read(WORK)
    assert "graded again" not in graded["cy"].read(WORK)
    assert "undo it instead" in regrade("cancel", 409)
    assert [regrade("undo"), regrade("undo")] == ["undone"] * 2
    assert regrade.program.get(f"{API}/results").json() == results
    assert "your score went from 0 to 10" in graded["ann"].read(WORK)
    assert "start a new one" in regrade("apply", 409)


def test_what_arrives_meanwhile_is_judged_by_the_round_that_ends_up_current(graded, regrade):
    def arrive(student):
        submit(graded.database, ADDRESS, student, "a.py", f"{NO_NEGATIVES}# {student}".encode())

    arrive("before")
    assert regrade("apply") == "applying"
    arrive("during")
    assert graded.scores() == BEFORE | {"before": None, "during": None}
    graded.grade()
    arrive("after")
    graded.grade()
    assert graded.scores() == AFTER | {"before": 0, "during": 0, "after": 0}
    assert regrade("undo") == "undoing" and graded.scores()["ann"] == 0
    graded.grade()
    assert graded.scores() == BEFORE | {"before": 10, "during": 10, "after": 10}


def test_no_reader_ever_sees_half_a_regrade_while_a_class_submits(graded):
    regrade, seen = Regrade(graded, signed()), set()

    def send(number):
        source = f"{random.Random(number).choice([NO_NEGATIVES, DOUBLE])}# {number}"
        submit(graded.database, ADDRESS, f"s{number}", "a.py", source.encode())
        if number == 10:
            regrade("apply")
        advance_all(graded.database)
        scores = graded.scores()
        seen.add(tuple(scores[name] for name in BEFORE))
        return 10 * source.startswith(DOUBLE)

    with LocalPool(graded.database, Tier.LANDLOCK, 2, 30), ThreadPoolExecutor(3) as threads:
        expected = list(threads.map(send, range(30)))
        eventually(lambda: not leases.backlog(graded.database))
    advance_all(graded.database)
    assert seen <= {tuple(BEFORE.values()), tuple(AFTER.values())}
    assert graded.scores() == AFTER | {f"s{n}": score for n, score in enumerate(expected)}


def test_never_lower_shields_what_was_submitted_and_nothing_later(graded, regrade):
    graded.set(policy="LATEST")
    regrade("apply", never_lower=True)
    assert graded.scores() == {"ann": 10, "bob": 10, "cy": 10}
    assert "It keeps its earlier score" in graded["ann"].read(WORK)
    assert "never to lower" in regrade("apply", 409)
    graded.hand_in("ann", f"{NO_NEGATIVES}# later")
    assert graded.scores()["ann"] == 0
    regrade("undo")
    graded.grade()
    assert graded.scores() == BEFORE


def test_never_lower_keeps_the_share_when_full_marks_change(graded):
    files = {name: old.replace("= 10", "= 4") for name, old in signed().files.items()}
    Regrade(graded, Exercise(files))("apply", never_lower=True)
    graded.grade()
    assert graded.scores() == {"ann": 4, "bob": 4, "cy": 4}


def test_overrides_comments_extensions_and_lateness_are_kept(site):
    site.set(due_at=datetime(2020, 1, 1, 12, tzinfo=UTC), late_penalty=10)
    for name, code, day in (("ann", NO_NEGATIVES, 1), ("bob", NO_ZERO, 1), ("bob", DOUBLE, 4)):
        site.hand_in_at(name, code, datetime(2020, 1, day, 9, tzinfo=UTC))
    ann, prof = site.page_of("ann"), site["prof"]
    prof.form(f"{site.page_of('bob')}/extension", extra_days="1")
    prof.form(f"{ann}/override", score="7", reason="Agreed")
    prof.form(f"{ann}/comments", attempt=1, comment="Mind the sign")
    regrade = Regrade(site, signed())
    site.grade()
    assert site.scores() == {"ann": 7, "bob": 8}
    assert [change["student"] for change in regrade.seen()["shielded"]] == ["ann"]
    regrade("apply")
    assert site.scores() == {"ann": 7, "bob": 10}  # what he sent on time is now right
    assert "automatic score has moved from 10 to 0" in prof.read(ann)
    assert "Mind the sign" in site["ann"].read(WORK)
    site.set(policy="LATEST")
    assert site.scores()["bob"] == 8


def test_starting_twice_and_equal_files_make_one_verdict_each(graded):
    submit(graded.database, ADDRESS, "twin", "b.py", DOUBLE.encode())
    with ThreadPoolExecutor(3) as threads:
        assert len(set(threads.map(lambda _: Regrade(graded).id, range(3)))) == 1
    graded.grade()
    assert len(graded.all(StoredVerdict.id)) == 6 and set(graded.all(Job.tries)) == {1}


def test_a_live_submission_goes_ahead_and_cancelling_drops_the_rest(graded):
    regrade = Regrade(graded)
    assert (regrade.seen()["done"], regrade.seen()["total"]) == (0, 3)
    graded["ann"].form(WORK, code=WRONG)
    assert leases.claim(graded.database, 30).content == WRONG.encode()
    in_hand = leases.claim(graded.database, 30)
    assert regrade("cancel") == "cancelled" and leases.backlog(graded.database) == 1
    leases.fail(graded.database, in_hand, leases.Trouble.GRADER, "too late to matter")
    assert graded.scores() == BEFORE and leases.backlog(graded.database) == 1


def test_regrades_are_undone_in_turn(graded, regrade):
    regrade("apply")
    second = Regrade(graded)
    second("apply")
    graded.grade()
    assert f"Regrade {second.id} has replaced" in regrade("undo", 409)
    assert regrade.program.get(f"{API}/regrades").json()["regrades"] == [
        {"id": each.id, "state": "applied", "never_lower": False} for each in (second, regrade)
    ]
    assert [second("undo"), regrade("undo")] == ["undone"] * 2 and graded.scores() == BEFORE


def test_a_suite_that_fails_everyone_shows_in_the_preview_and_can_be_undone(graded):
    regrade = Regrade(graded, signed("def double(n): return 3 * n"))
    graded.grade()
    assert [change["after"] for change in regrade.seen()["changes"]] == [0, 0]
    regrade("apply")
    assert set(graded.scores().values()) == {0}
    regrade("undo")
    assert graded.scores() == BEFORE


def test_no_grade_is_traded_for_a_grader_error(graded):
    graded.hand_in("bob", BOOM.replace("boom", "bang"))
    files = {name: text.replace("boom", "bang") for name, text in EXERCISE.files.items()}
    regrade = Regrade(graded, Exercise(files))
    regrade("apply")
    graded.grade()
    seen = regrade.seen()
    assert seen["state"] == "preview" and "1 graded file would be left" in seen["refusal"]
    assert "OSError: oops" in seen["errors"][0]["error"] and graded.scores() == BEFORE


def test_grader_errors_are_listed_retried_and_ended_by_a_mended_exercise(site):
    site.hand_in("ann", BOOM)
    program, ta = site.program(), site["ta"]
    [error] = program.get(f"{API}/errors").json()["errors"]
    assert "OSError: oops" in error["error"] and "OSError: oops" in ta.read(f"{WORK}/regrades")
    assert "Trying 1 file again" in ta.form(f"{WORK}/retry")
    assert program.get(f"{API}/errors").json()["errors"] == []
    site.grade()
    assert program.post(f"{API}/errors/retry").json() == {"retried": 1}
    Regrade(site, doubling())("apply")
    site.grade()
    assert site.scores() == {"ann": 0} and program.get(f"{API}/errors").json()["errors"] == []


def test_a_preview_compares_an_attempt_with_itself_and_says_if_another_counts(site):
    site.set(due_at=datetime(2026, 3, 1, tzinfo=UTC), late_penalty=10)
    site.hand_in_at("ann", NO_NEGATIVES, datetime(2026, 2, 28, tzinfo=UTC))
    site.hand_in_at("ann", DOUBLE, datetime(2026, 3, 1, 12, tzinfo=UTC))
    regrade = Regrade(site, signed())
    site.grade()
    [change] = regrade.seen()["changes"]
    assert (change["before"], change["after"], change["other_attempt"]) == (10, 9, True)
    assert [(f["before"], f["after"]) for f in change["functions"]] == [("correct", "wrong")]
    assert "Another attempt now counts" in site["prof"].read(regrade.page)


def test_a_preview_names_changed_points_and_a_failed_check(graded):
    manifest = EXERCISE.files["exercise.toml"].replace("points = 10", "points = 4")
    files = {"exercise.toml": manifest, "statement.md": "It names no function."}
    regrade = Regrade(graded, Exercise(doubling().files | files))
    graded.grade()
    page, failed = graded["prof"].read(regrade.page), "This version failed its check"
    assert "now worth 4, and was 10" in page and failed in page
    assert failed in regrade.seen()["warning"] and failed in graded["prof"].read(f"{WORK}/regrades")
    assert Regrade(graded).seen()["warning"] is None


def test_a_preview_names_an_override_above_the_new_full_marks(graded):
    for student, score in (("ann", "4"), ("bob", "9")):
        graded["prof"].form(f"{graded.page_of(student)}/override", score=score, reason="r")
    assert Regrade(graded).seen()["above_full_marks"] == []
    files = {name: old.replace("= 10", "= 4") for name, old in signed().files.items()}
    regrade = Regrade(graded, Exercise(files))
    assert regrade.seen()["above_full_marks"] == ["bob"]
    assert "Overridden with more than 4" in graded["prof"].read(regrade.page)


def test_what_a_regrade_did_is_not_changed_by_later_submissions(graded, regrade):
    def report():
        return [regrade.seen()[part] for part in ("changes", "shielded", "statuses", "waiting")]

    regrade("apply", never_lower=True)
    as_applied = report()
    graded.hand_in("ann", DOUBLE)
    submit(graded.database, ADDRESS, "di", "a.py", f"{NO_NEGATIVES}# later".encode())
    graded.grade()
    assert report() == as_applied
    regrade("undo")
    graded.grade()
    assert regrade.seen()["state"] == "undone" and report() == as_applied


@pytest.mark.parametrize("path", ["{page}/apply?never_lower=true", f"{WORK}/regrades?check=1"])
def test_an_option_in_the_query_is_refused_and_not_ignored(graded, regrade, path):
    response = regrade.program.post("/api/v1" + path.format(page=regrade.page))
    assert response.status_code == 422 and "in the body" in response.json()["error"]["message"]
    assert graded.scores() == BEFORE


def test_a_regrade_under_an_upload_that_is_not_built_says_whether_to_wait(graded):
    program = graded.program()
    broken = zipped(signed().files | {"reference.py": "def"})
    check = program.post(f"{API}/checks", json={"zip_base64": base64.b64encode(broken).decode()})
    body = {"check": check.json()["id"]}
    assert program.post(f"{API}/regrades", json=body).status_code == 409
    graded.check()
    assert "could not be built" in program.post(f"{API}/regrades", json=body).text


def test_a_regrade_from_the_first_schema_can_be_read_and_undone(graded, regrade, database_url):
    regrade("apply")
    as_applied = regrade.seen()
    rewind(graded.database, "0001")
    Database(database_url).close()
    assert regrade.seen() == as_applied and graded.scores() == AFTER
    assert regrade("undo") == "undone" and graded.scores() == BEFORE
