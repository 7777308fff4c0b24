"""What counts as a new attempt, whose it is, and what the box then holds."""

import base64
import html
import re

import pytest

from grader.judging.verdict import PYTHON_VERSION
from grader.store.models import Source, Submission
from tests.support.handing_in import DUTCH_STARTER, PDF, STARTER, ago, give_starters, notebook
from tests.support.samples import DOUBLE
from tests.support.site import API, WORK, WRONG


def box_of(visitor, path=WORK):
    found = re.search(r'(?s)name="code".*?>\n(.*?)</textarea>', visitor.get(path).text)
    return found and html.unescape(found[1])


def upload(visitor, content, status=200):
    return visitor.form(WORK, files={"file": ("mine", content)}, status=status)


def call(program, content, **headers):
    body = {"student": "ann", "content_base64": base64.b64encode(content).decode()}
    return program.post(f"{API}/submissions", json=body, headers=headers)


def as_saved(text):
    """The ways in which editors save one text."""
    windows = text.replace("\n", "\r\n")
    return [
        text.encode(),
        windows.encode(),
        windows.encode("utf-8-sig"),
        windows.encode("utf-16"),
        windows.encode("cp1252"),
        text.replace("\n", "\r").encode(),
        text.rstrip("\n").encode(),
        f"{text}\n".encode(),
    ]


@pytest.mark.slow
def test_the_untouched_starter_uses_no_attempt_however_it_comes(lite, doubling_suite):
    give_starters(lite, doubling_suite)
    ann, program = lite["ann"], lite.program()
    assert "starter code, unchanged" in ann.form(WORK, code=STARTER, status=422)
    for content in as_saved(STARTER) + as_saved(DUTCH_STARTER):
        assert "starter code, unchanged" in upload(ann, content, 422)
        refusal = call(program, content)
        assert (refusal.status_code, refusal.json()["error"]["code"]) == (422, "starter")
    assert lite.all(Submission.id) == []
    assert "Attempt 1" in ann.form(WORK, code=STARTER + "    return n\n")
    assert "Attempt 1" in lite["prof"].form(WORK, code=STARTER)


@pytest.mark.slow
def test_the_same_code_saved_another_way_is_no_new_attempt(site):
    ann, program = site["ann"], site.program()
    first, *others = as_saved(f"# één\n{DOUBLE}")
    upload(ann, first)
    for content in others:
        assert "same as your latest" in upload(ann, content)
        answer = call(program, content)
        assert (answer.status_code, answer.json()["id"]) == (200, 1)
    assert site.all(Source.content) == [first]
    assert call(program, first.replace(b"    ", b"\t")).status_code == 201


def test_a_key_still_finds_the_attempt_that_was_saved_another_way(lite):
    program, key = lite.program(), {"Idempotency-Key": "k"}
    unix, windows = as_saved(DOUBLE)[:2]
    call(program, unix)
    call(program, windows, **key)
    call(program, WRONG.encode())
    assert call(program, windows, **key).json()["id"] == 1


def test_a_notebook_with_other_prose_is_new_work(lite):
    upload(lite["ann"], notebook(DOUBLE))
    assert "Attempt 2" in upload(lite["ann"], notebook(DOUBLE, prose="My reasoning"))


@pytest.mark.slow
def test_a_document_leaves_the_latest_code_in_the_box(lite, doubling_suite):
    give_starters(lite, doubling_suite)
    ann = lite["ann"]
    lite.hand_in("ann", WRONG)
    upload(ann, PDF)
    lite.grade()
    assert box_of(ann) == box_of(ann, f"{WORK}/attempts/2") == WRONG
    assert "the code of attempt 1" in ann.form(WORK, code=WRONG)
    assert len(lite.all(Submission.id)) == 2


@pytest.mark.slow
@pytest.mark.parametrize("held", [False, True])
def test_a_notebook_in_the_box_works_as_the_notebook_did(lite, held):
    lite.set(held=held)
    ann = lite["ann"]
    upload(ann, notebook("pip install numpy", DOUBLE, "for n in [1]:\n\n    print(n"))
    before_verdict = box_of(ann)
    lite.grade()
    text = box_of(ann)
    assert "# pip install numpy" in text and "#     print(n" in text
    for unchanged in (before_verdict, text):
        assert "same as your latest" in ann.form(WORK, code=unchanged)
    lite.set(held=False)
    assert "Every function passes" in lite.hand_in("ann", text.replace("2 * n", "n + n"))


@pytest.mark.slow
def test_cells_are_headed_in_the_readers_language(lite):
    ann = lite["ann"]
    upload(ann, notebook("x = 1", DOUBLE))
    lite.grade()
    english = box_of(ann)
    ann.form("/language", language="nl", back=WORK)
    page = ann.read(WORK)
    assert page.count("--- codecel 2 ---") == 2 and "code cell" not in page
    for text in (english, box_of(ann)):
        assert "hetzelfde als je laatste" in ann.form(WORK, code=text)
    lite["ta"].form("/language", language="nl", back=WORK)
    assert "--- code cell 2 ---" in lite["ta"].read(lite.page_of("ann"))


def test_the_box_stays_while_the_last_attempt_may_yet_be_given_back(lite):
    lite.set(attempt_limit=1)
    ann = lite["ann"]
    assert "unless the one that is being graded" in ann.form(WORK, code="def double(")
    assert box_of(ann) == "def double("
    lite.grade()
    assert "All attempts have been used" in lite.hand_in("ann", WRONG)
    assert box_of(ann) is None


def test_a_refusal_after_closing_says_that_nothing_was_stored(lite):
    lite.set(due_at=ago(hours=1), closes_at=ago(minutes=2))
    page = lite["ann"].form(WORK, code=DOUBLE, status=409)
    assert "is closed. What you just sent was not stored" in page and "is late" not in page


def test_the_page_says_which_python_grades(lite):
    assert f"It is graded with Python {PYTHON_VERSION}." in lite["ann"].read(WORK)
    assert f"Graded with Python {PYTHON_VERSION}." in lite.hand_in("ann", DOUBLE)


def test_pasted_text_is_not_garbled_by_its_coding_line(lite):
    code = f"# coding: cp1251\n# привет\n{DOUBLE}"
    lite["ann"].form(WORK, code=code)
    lite.program().post(f"{API}/submissions", json={"student": "bob", "source": code})
    assert box_of(lite["ann"]) == box_of(lite["bob"]) == code


@pytest.mark.parametrize("second", ["bob", "prof", "stranger"])
def test_a_form_from_before_someone_else_signed_in_is_refused_with_its_text(lite, second):
    browser = lite[second]
    browser.csrf = lite["ann"].csrf
    page = browser.form(WORK, code=WRONG, status=403)
    assert "Someone else is now signed in" in page and WRONG in page
    assert "iemand anders" in browser.form(WORK, code=WRONG, page_language="nl", status=403)
    browser.form("/sign-out", status=403)
    assert lite.all(Submission.id) == [] and browser.get("/").url.path != "/sign-in"


@pytest.mark.slow
def test_a_second_launch_in_one_browser_does_not_take_the_first_ones_work(campus):
    ann, bob = campus.launch("ann"), campus.launch("bob")
    bob.csrf = ann.csrf
    assert "Someone else is now signed in" in bob.form(ann.landed.url.path, code=WRONG, status=403)
    assert campus.all(Submission.id) == []


def test_held_results_name_a_skipped_cell_and_nothing_that_follows_from_it(lite):
    lite.set(held=True)
    cells = notebook("def twice(n)\n    return 2 * n", "def double(n): return twice(n)")
    lite["ann"].form(WORK, {"file": ("exam.ipynb", cells)})
    lite.grade()
    page = lite["ann"].read(WORK)
    assert "Python cannot read all of it" in page and "code cell 1, line 1 def twice(n)" in page
    assert not any(text in page for text in ("Python can read it", "NameError", "/ 10"))
    assert "Python can read it" in lite.hand_in("ann", DOUBLE)
