"""Run, watch and where on the pages and by API, and how much help an assignment gives."""

from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from grader.courses import asking
from grader.exercises.exercise import Exercise
from grader.store.models import HelpRequest, JobState, Submission
from tests.support.faulty import PEEKS, POSITION, POSITIONS, STRICT
from tests.support.regrades import Regrade
from tests.support.samples import DOUBLE, exercise_of, signed
from tests.support.served_kinds import PAGE, put_in_place, set_terms
from tests.support.site import COURSE, WORK, WRONG, slot_for

pytestmark = pytest.mark.slow

STATEMENT = "```python\n>>> position(2, [1, 2])\n1\n>>> position(9, [1])\n1\n```\n"
ASK, WHEN, CHANGE = f"{PAGE}/attempts/1/help", "exactly when x is in seq", "Change a comparison"
TRIPLE = "def double(n):\n    return 3 * n\n"


@pytest.fixture
def failed(lite, sandbox):
    put_in_place(lite, sandbox, Exercise(POSITIONS.files | {"statement.en.md": STATEMENT}))
    lite["ann"].form(PAGE, code=STRICT)
    lite.grade()
    return lite


def ask(site, name, kind, status=200):
    site[name].form(ASK, kind=kind, function="position", status=status)
    site.grade()


def by_api(site, kind, query=""):
    program, body = site.program(), {"kind": kind, "function": "position"}
    response = program.post(f"/api/v1{PAGE}/submissions/1/help{query}", json=body)
    if response.status_code != 201:
        return response.status_code
    site.grade()
    return program.get(f"/api/v1{PAGE}/help/{response.json()['id']}{query}").json()


def test_the_student_gets_the_line_and_staff_get_the_change(failed):
    assert WHEN in failed["ann"].read(PAGE) and CHANGE not in failed["ann"].read(PAGE)
    assert "Asked where" not in failed["ta"].read(f"{PAGE}/overview")
    ask(failed, "ann", "where")
    own = failed["ann"].read(PAGE)
    assert CHANGE in own and "x <= item" not in own
    staffs = failed["ta"].read(f"{PAGE}/students/{failed.id('ann')}")
    assert "x <= item" in staffs and "The student asked where" in staffs
    assert "Asked where 1 Ann" in failed["ta"].read(f"{PAGE}/overview")
    assert "x <= item" not in failed["admin"].read(f"/admin/people/{failed.id('ann')}/export.json")

    where = by_api(failed, "where")["where"]
    assert where["lines"] == [3] and not where.get("mended")
    assert by_api(failed, "where", "?include_held=true")["where"]["mended"] == POSITION


def test_what_staff_ask_is_not_shown_to_the_student(failed):
    ask(failed, "ta", "where")
    assert CHANGE not in failed["ann"].read(PAGE)
    assert "Asked where" not in failed["ta"].read(f"{PAGE}/overview")
    failed["ann"].read(f"{PAGE}/help/1", 404)
    assert failed.program().get(f"/api/v1{PAGE}/help/1").json()["where"].get("mended") is None


def test_another_student_can_neither_ask_nor_read(failed):
    ask(failed, "ann", "watch")
    assert "Step 1 of" in failed["ann"].read(f"{PAGE}/help/1")
    ask(failed, "bob", "watch", 404)
    failed["bob"].read(f"{PAGE}/help/1", 404)


@pytest.mark.parametrize(
    ("terms", "shown", "kept"),
    [
        ({"help_level": "call"}, "position(", [WHEN, "too high", "For comparison"]),
        ({"help_level": "examples"}, "passes 1 of the statement's 2", [WHEN, "For comparison"]),
        ({"held": True}, "Attempt 1", [WHEN, "passes 1"]),
    ],
)
def test_less_help_also_hides_what_was_given_before(failed, terms, shown, kept):
    ask(failed, "ann", "where")
    ask(failed, "ann", "watch")
    set_terms(failed, **terms)
    page = failed["ann"].read(PAGE)
    result = failed.program().get(f"/api/v1{PAGE}/submissions/1").text
    assert shown in page
    assert not [each for each in (*kept, CHANGE, "Show me where", "Watch it run") if each in page]
    assert "x in seq" not in result and "off_by" not in result
    for number, kind in enumerate(("where", "watch"), 1):
        failed["ann"].read(f"{PAGE}/help/{number}", 404)
        ask(failed, "ann", kind, 409)
        assert by_api(failed, kind) == 409
    assert WHEN in failed["ta"].read(f"{PAGE}/students/{failed.id('ann')}")


def test_a_run_uses_no_attempt_and_tells_only_of_the_examples(failed):
    set_terms(failed, attempt_limit=1, held=True)
    failed["ann"].form(f"{PAGE}/runs", code=STRICT, call="'<b>' * position(1, [1])")
    failed["ann"].form(f"{PAGE}/runs", code=STRICT, examples="yes")
    failed.grade()
    assert "'<b>'" in failed["ann"].read(f"{PAGE}/help/1")
    assert "position(2, [1, 2])" in failed["ann"].read(f"{PAGE}/help/2")
    assert failed.all(Submission.id) == [1]
    program = failed.program()
    program.post(f"/api/v1{PAGE}/runs", json={"student": "bob", "source": PEEKS})
    failed.grade()
    [function] = program.get(f"/api/v1{PAGE}/help/3").json()["examples"]
    assert (function["status"], function["passed"], function["total"]) == ("correct", 2, 2)


def test_a_program_has_examples_too(lite, sandbox):
    cases = '@cases("program")\ndef some(rng): return ["1", "3"]'
    files = exercise_of("[program]\npoints = 1", "print(2 * int(input()))", cases).files
    statement = "```input\n2\n```\n\n```input\n21\n```\n"
    put_in_place(lite, sandbox, Exercise(files | {"statement.en.md": statement}))
    set_terms(lite, help_level="examples")
    assert "Run the examples" in lite["ann"].read(PAGE)
    squares = "print(int(input()) ** 2)"
    lite["ann"].form(f"{PAGE}/runs", code=squares, examples="yes")
    lite["ann"].form(PAGE, code=squares)
    lite.grade()
    assert "1 of 2 examples passed" in lite["ann"].read(f"{PAGE}/help/1")
    assert "passes 1 of the statement's 2" in lite["ann"].read(PAGE)


def test_review_groups_by_when_it_fails(failed):
    other = "def position(x, seq):\n    return sum(item <= x for item in seq)\n"
    failed["bob"].form(PAGE, code=other)
    failed.grade()
    review = failed["ta"].read(f"{PAGE}/review")
    assert WHEN in review and "Send to 2 students" in review


def test_help_is_limited_for_each_student_and_gives_way_to_submissions(site):
    for _ in range(asking.AT_ONCE):
        site["ann"].form(f"{WORK}/runs", code=WRONG, call="1")
    assert "Wait a moment" in site["ann"].form(f"{WORK}/runs", code="# kept", call="1", status=429)
    site["bob"].form(f"{WORK}/runs", code=WRONG, call="1")
    site["bob"].form(WORK, code=DOUBLE)
    slot_for(site.database).grade_next()
    assert site.scores()["bob"] == 10 and set(site.all(HelpRequest.state)) == {JobState.OPEN}
    site.grade()
    assert set(site.all(HelpRequest.state)) == {JobState.DONE}


def test_where_goes_out_of_sight_with_a_regrade_and_comes_back_with_undo(site):
    site.hand_in("ann", TRIPLE)
    site["ann"].form(f"{WORK}/attempts/1/help", kind="where", function="double")
    regrade = Regrade(site, signed("def double(n): return abs(n)"))
    site.grade()
    assert "One small change" in site["ann"].read(WORK)
    regrade("apply")
    assert "One small change" not in site["ann"].read(WORK)
    site["ann"].read(f"{WORK}/help/1", 404)
    regrade("undo")
    assert "One small change" in site["ann"].read(WORK)


def test_runs_are_discarded_and_the_rest_goes_with_its_person(site):
    site.hand_in("ann", TRIPLE)
    site["ann"].form(f"{WORK}/attempts/1/help", kind="where", function="double")
    site["ann"].form(f"{WORK}/runs", code=WRONG, call="1")
    site.grade()
    assert not asking.discard_old(site.database)
    with site.database.writing() as session:
        session.execute(update(HelpRequest).values(created_at=datetime(2020, 1, 1, tzinfo=UTC)))
    assert asking.discard_old(site.database)
    assert site.all(HelpRequest.kind) == ["where"]
    site["prof"].form(f"{COURSE}/people/merge", id_to_keep="bob", other_id="ann")
    assert site.all(HelpRequest.person_id) == [site.id("bob")]
    site["admin"].form(f"/admin/people/{site.id('bob')}/erase", confirmation="Erase")
    assert site.all(HelpRequest.id) == []
