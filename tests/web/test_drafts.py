"""Making an exercise in the browser, from a pasted solution to a student's verdict."""

import html
import re

import pytest
from playwright.sync_api import expect

from grader.courses import drafts
from grader.people import privacy
from grader.store.models import Assignment, Check, ExerciseDraft, Submission
from tests.support.browser import CodeBox, audit, listening, sign_in_as
from tests.support.samples import DOUBLE
from tests.support.site import COURSE, WORK, WRONG

pytestmark = pytest.mark.slow

NEW = f"{COURSE}/assignments/larger"
SOLUTION = '''def larger(a: int, b: int) -> int:
    """The larger of two numbers.

    >>> larger(1, 2)
    2
    """
    return a if a > b else b
'''
MISTAKEN = "def larger(a, b):\n    return a"
UNUSABLE = "NOTHING_TO_GRADE = 1"


def paste(site, solution=SOLUTION, **more):
    site["prof"].form(f"{COURSE}/paste", title="Larger", solution=solution, **more)
    site.check()
    return site["prof"].read(f"{NEW}/draft")


def hidden(site, field, at=NEW, file=""):
    page = site["prof"].get(f"{at}/draft", params={"file": file}).text
    return html.unescape(re.search(rf'name="{field}" value="([^"]*)"', page)[1])


def files(site):
    with site.database.reading() as session:
        return drafts.files_of(session.query(ExerciseDraft).one())


def save(site, name, text, at=NEW, status=200, seen=None):
    seen = drafts.fingerprint(files(site).get(name)) if seen is None else seen
    return site["prof"].form(f"{at}/draft", name=name, code=text, seen=seen, status=status)


def publish(site, at=NEW, status=200, **more):
    [revision] = site.all(ExerciseDraft.revision)
    fields = {"revision": revision, "show": "yes"} | more
    return site["prof"].form(f"{at}/draft/publish", status=status, **fields)


def verdict(site, code, at=NEW):
    site["ann"].form(at, code=code)
    site.grade()
    return site["ann"].read(at)


def test_from_a_solution_to_a_verdict(site):
    page = paste(site)
    assert "The larger of two numbers." in page and re.search(r"larger\(-?\d+, -?\d+\)", page)
    site["ann"].read(NEW, 404)
    site["prof"].form(f"{NEW}/draft/try", answer=MISTAKEN)
    site.grade()
    tried = site["prof"].read(f"{NEW}/draft?tried=1")
    assert "What a student would see" in tried and "gives the wrong answer" in tried
    assert site.all(Submission.id) == []
    assert "students can submit" in publish(site, accept="yes")
    assert "gives the wrong answer" in verdict(site, MISTAKEN)
    assert "gives the wrong answer" not in verdict(site, "def larger(a, b): return max(a, b)")


@pytest.mark.parametrize(
    ("solution", "more", "wrong"),
    [
        ("n = int(input())\nprint(n + 1)", {"samples": "4\n---\n9"}, "print(int(input()))"),
        (
            SOLUTION,
            {"tests": "from mine import larger\ndef test_it(): assert larger(1, 3) == 3"},
            MISTAKEN,
        ),
        (SOLUTION, {"tests": "def test_it(): assert larger(1, 3) == 3"}, MISTAKEN),
    ],
    ids=["program", "tests", "tests without an import"],
)
def test_programs_and_tests_can_be_pasted(lite, solution, more, wrong):
    paste(lite, solution, **more)
    publish(lite, accept="yes")
    assert "expected" in verdict(lite, wrong).lower()
    assert "expected" not in verdict(lite, solution).lower()


def test_a_solution_that_cannot_be_used_is_kept_for_another_try(lite):
    page = paste(lite, UNUSABLE)
    assert "No exercise could be made" in page and UNUSABLE in page
    refused = lite["prof"].form(f"{NEW}/draft/begin", solution="def mine(", status=422)
    assert "Your solution, line 1" in refused and "def mine(" in refused
    overview = lite["prof"].read(f"{NEW}/exercise")
    assert "Go on editing" in overview and "upload it again" not in overview
    lite["prof"].form(f"{NEW}/draft/begin", solution=SOLUTION)
    lite.check()
    assert "The larger of two numbers." in lite["prof"].read(f"{NEW}/draft")


def test_a_paste_that_python_cannot_read_makes_no_assignment(lite):
    before, fields = lite.all(Assignment.id), {"title": "Larger", "status": 422}
    page = lite["prof"].form(f"{COURSE}/paste", solution="def larger(a)\n    return a", **fields)
    assert "Your solution, line 1: expected ':'" in page and "return a" in page
    page = lite["prof"].form(f"{COURSE}/paste", solution=SOLUTION, tests="\ndef (", **fields)
    assert "Your tests, line 2" in page and lite.all(Assignment.id) == before


def test_a_failed_paste_is_replaced_by_the_next_or_discarded_whole(site):
    before = site.all(Assignment.id)
    paste(site, UNUSABLE)
    site["prof"].form(f"{COURSE}/paste", title="Larger", solution=SOLUTION)
    assert [each["solution"] for each in site.all(ExerciseDraft.pasted)] == [SOLUTION]
    assert "Larger is deleted" in site["prof"].form(f"{NEW}/draft/discard", with_assignment="yes")
    assert sorted(site.all(Assignment.id)) == sorted(before)


def test_discarding_a_draft_never_deletes_an_assignment_that_has_an_exercise(lite):
    lite["prof"].form(f"{WORK}/draft/begin")
    page = lite["prof"].form(f"{WORK}/draft/discard", with_assignment="yes")
    assert "The draft is discarded" in page and "In use" in page


def test_a_harmless_mutant_is_accepted_with_one_click(lite):
    paste(lite, SOLUTION.replace("a if a > b else b", "(a + b + abs(a - b) + 0 * 5) // 2"))
    assert "Accept it as harmless" in (page := lite["prof"].read(f"{NEW}/draft"))
    assert page.count("Possibly harmless") == page.count("reference.py, line 7") == 1
    assert page.count("changed to") > 1 and "mutant" not in page and "✗" not in page
    publish(lite, status=422)
    lite["prof"].form(f"{NEW}/draft/mutant", revision=hidden(lite, "revision"))
    lite.check()
    assert "passes its check" in lite["prof"].read(f"{NEW}/draft")
    assert "students can submit" in publish(lite)


def test_a_case_that_tells_a_mutant_apart_is_added_with_one_click(lite):
    paste(lite, SOLUTION.replace("a if a > b else b", "b if a < 4321 else a"))
    few = "from grader.authoring import cases, valid\n@valid('larger')\ndef ok(a, b): return True\n"
    few += "@cases('larger')\ndef few(rng):\n"
    save(lite, "cases.py", few + "    yield from [(1, 2), (0, 5), (9000, 3)]\n")
    lite.check()
    assert "Add this case" in (page := lite["prof"].read(f"{NEW}/draft"))
    assert re.search(r"would get full marks.*Fails on larger\(432\d, ", page)
    assert "@valid allows" not in page
    with lite.database.writing() as session:  # as a check was stored before it had that field
        for check in session.query(Check):
            check.findings = [each | {"failing_input": ""} for each in check.findings]
    assert "but fails on larger(432" in lite["prof"].read(f"{NEW}/draft")
    lite["prof"].form(f"{NEW}/draft/mutant", revision=hidden(lite, "revision"), add_case="yes")
    lite.check()
    assert b"4321" in files(lite)["cases.py"]
    assert "Add this case" not in lite["prof"].read(f"{NEW}/draft")


def test_two_editors_overwrite_nothing(site):
    site["prof"].form(f"{WORK}/draft/begin")
    began = drafts.fingerprint(files(site)["reference.py"])
    save(site, "statement.en.md", "Twice it.", WORK)
    save(site, "reference.py", DOUBLE + "\n# theirs\n", WORK, seen=began)
    refused = save(site, "reference.py", DOUBLE + "\n# mine\n", WORK, 422, seen=began)
    assert "nothing was saved" in refused.lower() and "# mine" in refused and "# theirs" in refused
    assert files(site)["reference.py"].endswith(b"# theirs\n")
    assert files(site)["statement.en.md"] == b"Twice it."
    site.check()
    assert "has changed since" in publish(site, WORK, 422, revision=2, accept="yes")
    assert len(site.all(Check.id)) == 1


def test_a_draft_reaches_no_student_and_moves_no_grade_before_its_regrade(site):
    site.hand_in("ann", WRONG)
    before = site.scores()
    site["prof"].form(f"{WORK}/draft/begin")
    save(site, "statement.en.md", "Secret for now.", WORK)
    save(site, "reference.py", "def double(n): return n + n", WORK)
    site.check()
    assert "Secret" not in site["ann"].read(WORK)
    assert "once you apply this regrade" in publish(site, WORK, accept="yes")
    site.grade()
    assert "Secret" not in site["ann"].read(WORK)
    site["prof"].form(f"{WORK}/regrades/1", decision="apply")
    assert "Secret for now." in site["ann"].read(WORK) and site.scores() == before


def test_new_words_reach_students_at_once(lite):
    lite.hand_in("ann", WRONG)
    lite["prof"].form(f"{WORK}/draft/begin")
    for words in ("Twice it.", "Two times it."):
        save(lite, "statement.en.md", words, WORK)
        lite.check()
        assert "another version" not in lite["prof"].read(f"{WORK}/draft")
        assert "applied at once" in publish(lite, WORK, accept="yes")
        lite.grade()
        assert words in lite["ann"].read(WORK)


def test_a_missing_statement_and_chance_are_warned_of(lite):
    page = paste(lite, "import random\ndef larger(n: int):\n    return random.randint(1, 6)")
    assert "does not say what to do" in page and "uses random" in page


def test_a_mutant_with_a_failing_input_is_not_accepted_with_the_rest(lite):
    paste(lite, SOLUTION.replace("a if a > b else b", "b if a < 4321 else a"))
    few = "from grader.authoring import cases\n@cases('larger')\ndef few(rng):\n"
    save(lite, "cases.py", few + "    yield from [(1, 2), (0, 5), (9000, 3)]\n")
    lite.check()
    lite["prof"].form(f"{NEW}/draft/mutant", revision=hidden(lite, "revision"))
    assert b"equivalent" not in files(lite)["exercise.toml"]
    lite.check()
    lite["prof"].form(f"{NEW}/draft/mutant", revision=hidden(lite, "revision"), add_case="yes")
    assert b"4321" in files(lite)["cases.py"]


def test_types_are_guessed_from_calls_and_from_use(lite):
    solution = """
def letter(score): return "A" if score >= 90 else "B"
def mean(scores): return sum(scores) // max(1, len(scores))
def vowels(word): return len([c for c in word if c in "aeiou"])
class Account:
    def __init__(self, owner): self.owner = owner
    def greet(self): return 'Hi ' + self.owner
if __name__ == "__main__": Account("Ann")
"""
    page = paste(lite, solution, statement="Write all four.")
    kinds = re.findall(r"(\w+) is of type (\S+)", page)
    assert kinds[:3] == [("score", "int"), ("scores", "list[int]"), ("word", "str")]
    assert "Write all four." in page and "does not say" not in page and "cannot be used" not in page
    assert re.search(r"Account\('\w*'\)", page)


def test_a_plain_class_needs_no_editing_and_shows_its_text(lite):
    stack = """
class Stack:
    def __init__(self, owner): self._owner, self._items = owner, []
    def push(self, item): self._items.append(item)
    def pop(self): return self._items.pop()
    def __str__(self): return f"{self._owner} holds {len(self._items)}"
"""
    draft = paste(lite, stack, statement="Write a stack.")
    assert draft.count("A case, step by step") == 3 and "; a." not in draft
    assert re.search(r"a\.push\([^)]*\)None", draft)
    publish(lite, accept="yes")
    page = verdict(lite, stack.replace("pop()\n", "pop(0)\n"))
    assert "gives the wrong answer" in page
    assert re.search(r"gives this text: ?\w* holds \d", page)


def test_a_programs_statement_shows_each_wording_of_its_output(lite):
    paste(lite, "n = int(input())\nprint('Large:' if n > 9 else 'Small:', n)", samples="17")
    statement = files(lite)["statement.en.md"].decode()
    assert "Large: 17" in statement and "Small: " in statement
    assert "does not say what to do" in (page := lite["prof"].read(f"{NEW}/draft"))
    assert "passes its check" in page


def test_a_finding_leads_to_its_line_and_a_broken_draft_is_not_published(lite):
    lite["prof"].form(f"{WORK}/draft/begin")
    save(lite, "reference.py", "\n\ndef double(n:\n", WORK)
    lite.check()
    assert "Open reference.py, line 3" in lite["prof"].read(f"{WORK}/draft")
    publish(lite, WORK, 422, accept="yes")
    assert "letters, digits" in save(lite, "../x.py", "", WORK, 422)
    lite["prof"].form(f"{WORK}/draft/discard")
    assert lite.all(ExerciseDraft.id) == lite.all(Check.id) == []


def test_erasing_its_editor_keeps_a_draft_and_deleting_its_assignment_does_not(site):
    paste(site)
    site["prof"].form(f"{NEW}/draft/try", answer=MISTAKEN)
    prof, admin = site.id("prof"), site["admin"]
    with site.database.writing() as session:
        privacy.erase_person(session, prof)
    assert site.all(ExerciseDraft.actor_id) == [None]
    admin.form(f"{NEW}/delete", confirmation="larger")
    assert site.all(ExerciseDraft.id) == []


def test_in_a_browser(lite, open_browser):
    with listening(lite) as url:
        page = open_browser("about:blank")
        sign_in_as(page, lite, url, "prof")
        page.goto(url + COURSE)
        page.get_by_role("link", name="New assignment").click()
        audit(page)
        page.get_by_label("Name of the exercise").fill("Larger")
        page.get_by_label("Your solution").fill(SOLUTION)
        page.get_by_role("button", name="Make the exercise").click()
        expect(page.get_by_text("Making the exercise")).to_be_visible()
        lite.check()
        page.get_by_role("link", name="reference.py", exact=True).click()
        expect(page.locator(".cm-editor")).to_be_visible()
        CodeBox(page, "reference.py").fill(SOLUTION.replace("a if a > b else b", "max(a, b)"))
        page.get_by_role("button", name="Save and check").click()
        expect(page.get_by_text("Building the cases")).to_be_visible()
        lite.check()
        page.get_by_label("Try a wrong answer").fill(MISTAKEN)
        page.get_by_role("button", name="Try it").click()
        expect(page.get_by_text("What a student would see")).to_be_visible()
        lite.grade()
        expect(page.get_by_text("This call gives the wrong answer")).to_be_visible()
        audit(page)
        page.get_by_role("button", name="Publish").click()
        expect(page.get_by_text("students can submit")).to_be_visible()
    assert b"max(a, b)" in files(lite)["reference.py"]
