"""A version whose reference fails never grades; one with other problems needs a word."""

import base64

import pytest

from grader.courses.assignments import assign, find_assignment, parse_address, version_in_use
from grader.courses.uploads import built, latest_check
from grader.exercises.building import build_suite
from grader.regrading.lifecycle import advance_all
from grader.store.database import Database
from grader.store.models import AuditEntry, Check, Regrade
from tests.released.opening import ReleasedSite, restore
from tests.support.campus import Campus, field
from tests.support.databases import new_sqlite
from tests.support.samples import (
    DOUBLE,
    NO_NEGATIVES,
    doubling,
    one_function,
    signed,
    write_exercise,
    zipped,
)
from tests.support.site import ADDRESS, API, COURSE, EXERCISE, WORK, text_of

pytestmark = pytest.mark.slow

# Its reference breaks its own rule.
BROKEN = one_function("double", "def double(n): return sum([n, n])", "range(9)", 'forbid = ["sum"]')
WEAK = one_function("double", DOUBLE, "[0]")  # a constant answer earns full marks
SURVIVOR = one_function("double", "def double(n): return 2 * max(n, -99)", "range(9)")
NEW = f"{COURSE}/assignments/new"


def upload(exercise):
    return {"zip": ("e.zip", zipped(exercise.files))}


def in_use(site, address="cs/double"):
    with site.database.reading() as session:
        return version_in_use(session, find_assignment(session, parse_address(address)))


def replace(site, exercise):
    """Uploads it and has it checked, and gives the check's id."""
    site["prof"].form(f"{WORK}/exercise", upload(exercise))
    site.check()
    return max(site.all(Check.id))


def words_given(site):
    return [what for what in site.all(AuditEntry.what) if "accepted" in what]


def test_a_version_whose_reference_fails_replaces_nothing_and_cannot_be_accepted(site):
    check, prof = replace(site, BROKEN), site["prof"]
    page = prof.read(f"{WORK}/exercise")
    assert "reference does not get full marks" in page and "keeps the exercise that it had" in page
    assert "Accept and use" not in page
    assert "can never be used" in prof.form(f"{WORK}/exercise/accept", check=check, status=422)
    assert "can never be used" in prof.form(f"{WORK}/regrades", check=check, status=422)
    assert in_use(site) == EXERCISE.version and not words_given(site)
    assert "10 / 10" in site.hand_in("ann", BROKEN.files["reference.py"])


@pytest.mark.parametrize("exercise", [WEAK, SURVIVOR], ids=["constant", "mutant"])
def test_a_version_with_problems_replaces_another_only_by_an_instructors_word(lite, exercise):
    check = replace(lite, exercise)
    assert in_use(lite) == EXERCISE.version
    assert "Accept and use" not in lite["ta"].read(f"{WORK}/exercise")
    lite["ta"].form(f"{WORK}/exercise/accept", check=check, status=403)
    for _ in range(2):
        assert "was accepted with" in lite["prof"].form(f"{WORK}/exercise/accept", check=check)
    assert in_use(lite) == exercise.version
    [word] = words_given(lite)
    assert exercise.version[:10] in word and word in lite["prof"].read(f"{COURSE}/history")
    assert lite.all(AuditEntry.actor_id)[-1] == lite.id("prof")


def test_a_word_from_an_old_tab_does_not_accept_a_later_upload(lite):
    seen = replace(lite, SURVIVOR)
    replace(lite, WEAK)
    assert "not ready" in lite["prof"].form(f"{WORK}/exercise/accept", check=seen)
    assert in_use(lite) == EXERCISE.version


def test_a_draft_with_problems_is_published_only_after_the_word(lite):
    prof, publishing = lite["prof"], {"title": "New", "published": "on"}
    prof.form(f"{COURSE}/new", upload(WEAK), short_name="new")
    lite.check()
    assert "passed its check" in prof.form(f"{NEW}/settings", status=422, **publishing)
    archive = {"archive": ("a.zip", zipped({"ann.py": "def double(n): return 0"}))}
    assert "no exercise" in prof.form(f"{NEW}/gradebook/archive", archive, status=422)
    prof.form(f"{NEW}/exercise/accept", check=max(lite.all(Check.id)))
    assert "Saved." in prof.form(f"{NEW}/settings", **publishing)
    lite["ann"].read(NEW)


def test_a_draft_that_the_release_left_with_problems_needs_the_word_too(tmp_path):
    answers = restore(url := f"sqlite:///{tmp_path}/released.db")
    with Database(url) as database:
        prof, draft = ReleasedSite(database, answers)["prof"], f"{COURSE}/assignments/draft"
        publishing = {"title": "Draft", "published": "on"}
        assert "failed its check" in prof.form(f"{draft}/settings", status=422, **publishing)
        assert "cannot be published like this" in prof.read(f"{draft}/exercise")
        prof.form(f"{draft}/exercise/accept", check=field(prof.get(f"{draft}/exercise"), "check"))
        assert "Saved." in prof.form(f"{draft}/settings", **publishing)


def test_a_regrade_with_problems_can_be_previewed_and_is_applied_only_after_the_word(lite):
    lite.hand_in("ann", "def double(n): return 0")
    check, prof, program = replace(lite, WEAK), lite["prof"], lite.program()
    prof.form(f"{WORK}/regrades", check=check)
    lite.grade()
    assert "failed its check" in prof.form(f"{WORK}/regrades/1", decision="apply", status=422)
    assert program.post(f"{API}/regrades/1/apply").status_code == 422
    assert program.post(f"{API}/checks/{check}/accept").json()["accepted"]
    assert lite.scores() == {"ann": 0} and len(words_given(lite)) == 1
    assert program.post(f"{API}/regrades/1/apply").json()["state"] == "applied"
    assert lite.scores() == {"ann": 10}


@pytest.mark.parametrize(
    ("exercise", "state", "score"),
    [(signed(), "applied", 0), (BROKEN, "preview", 10), (WEAK, "preview", 10)],
    ids=["sound", "broken", "weak"],
)
def test_a_regrade_applied_during_the_check_waits_for_it(
    lite, sandbox, monkeypatch, exercise, state, score
):
    lite.hand_in("ann", NO_NEGATIVES)
    program, archive = lite.program(), base64.b64encode(zipped(exercise.files)).decode()
    check = program.post(f"{API}/checks", json={"zip_base64": archive}).json()["id"]
    with lite.database.writing() as session:
        running = latest_check(session, find_assignment(session, ADDRESS))
        built(session, running, exercise, build_suite(sandbox, exercise))
    program.post(f"{API}/regrades", json={"check": check})
    assert program.post(f"{API}/regrades/1/apply").json()["state"] == "applying"
    with monkeypatch.context() as slow_worker:
        slow_worker.setattr(lite, "check", lambda: None)
        lite.grade()
    assert lite.all(Regrade.state) == ["applying"]
    lite.check()
    advance_all(lite.database)
    assert lite.all(Regrade.state) == [state] and lite.scores() == {"ann": score}


def test_commands_refuse_a_failing_reference_and_ask_for_a_flag_for_other_problems(grader):
    for name, exercise in {"broken": BROKEN, "weak": WEAK, "sound": doubling()}.items():
        write_exercise(exercise, grader.folder / name)
    flag = "--accept-problems"
    assert "reference does not get full" in grader.refusal("assign", "cs/a", "broken", flag)
    assert flag in grader.refusal("assign", "cs/a", "weak")
    assert "there is no assignment" in grader.refusal("results", "cs/a")
    grader("assign", "cs/a", "weak", flag)
    assert "exists already" in grader("assign", "cs/a", "weak").stdout
    grader("assign", "cs/a", "sound")
    grader("submit", "cs/a", grader.write("ann.py", "def double(n): return 0"))
    grader("assign", "cs/b", "sound")
    assert "reference does not" in grader.refusal("regrade", "start", "cs/b", "broken", flag)
    assert flag in grader.refusal("regrade", "start", "cs/b", "weak")
    [seen] = grader.json("regrade", "start", "cs/a", "weak", flag, "--wait")
    assert "accepted with 1 problem" in seen["warning"]
    grader("regrade", "apply", seen["id"])
    assert [row["score"] for row in grader.json("results", "cs/a")] == [10]


def test_a_command_does_not_overrule_what_a_workers_check_found(lite, grader):
    replace(lite, SURVIVOR)
    folder, url = write_exercise(SURVIVOR, grader.folder / "e"), f"sqlite:///{lite.database.place}"
    assert "mutant" in grader.refusal("assign", "cs/double", folder, GRADER_DATABASE_URL=url)


@pytest.fixture
def linking(tmp_path, doubling_suite):
    """A platform with no link yet."""
    with Database(new_sqlite(tmp_path / "campus.db")) as database:
        campus = Campus(database, doubling_suite, "canvas")
        with campus.platform:
            campus.register()
            yield campus


def choose(campus, exercise=None, **fields):
    """The instructor's browser, and the page that follows their choice."""
    prof = campus.launch("prof", None)
    form = {"csrf": prof.csrf, "ticket": field(prof.landed, "ticket")} | fields
    return prof, prof.post(prof.landed.url.path, data=form, files=exercise and upload(exercise))


@pytest.mark.parametrize("exercise", [BROKEN, WEAK], ids=["broken", "weak"])
@pytest.mark.parametrize("known", [False, True], ids=["new", "known"])
def test_a_deep_link_tells_of_the_check_and_takes_no_work_meanwhile(linking, exercise, known):
    if known:
        replace(linking, exercise)
    prof, answer = choose(linking, exercise)
    assert "is being checked" in text_of(answer) and "data-step" not in answer.text
    linking.check()
    again = prof.get(answer.url)
    assert "students cannot submit" in text_of(again) and "reference.py, line" in text_of(again)
    linking.platform.linked({"JWT": field(again, "JWT")})
    assert "not ready yet" in text_of(linking.launch("ann").landed)
    assert in_use(linking, "cs-1/test") is None
    assert "exercise not ready" in prof.read("/courses/cs-1")


def test_a_deep_link_to_a_zip_that_has_passed_before_is_ready_at_once(linking):
    replace(linking, signed())
    _, answer = choose(linking, signed())
    assert 'data-step="send"' in answer.text and in_use(linking, "cs-1/test") == signed().version


def test_a_deep_link_does_not_publish_a_draft_with_problems(linking):
    prof = linking.launch("prof", None)
    prof.form("/courses/cs-1/new", upload(WEAK), short_name="draft")
    linking.check()
    _, answer = choose(linking, existing="draft")
    assert answer.status_code == 422 and "passed its check" in text_of(answer)


def test_a_copied_course_gets_the_check_and_the_word_of_its_original(linking):
    linking.pick(WEAK.files)
    work = "/courses/cs-1/assignments/test"
    linking.launch("prof").form(f"{work}/exercise/accept", check=max(linking.all(Check.id)))
    copy = linking.launch("prof", "l1", "c2")
    assert in_use(linking, "cs-1-2/test") == WEAK.version
    assert "where it was accepted with" in copy.read("/courses/cs-1-2/history")


def test_a_copy_of_a_version_that_was_never_checked_is_checked_first(linking, sandbox):
    linking.launch("prof", None)
    assign(linking.database, parse_address("cs-1/old"), BROKEN, build_suite(sandbox, BROKEN))
    linking.pick(existing="old")
    linking.launch("prof", "l1", "c2")
    linking.check()
    assert in_use(linking, "cs-1/old") == BROKEN.version
    assert in_use(linking, "cs-1-2/test") is None
