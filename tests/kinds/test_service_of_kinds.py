"""A program, a class by methods and a file exercise, from their upload to their export."""

import base64
import csv
import io
import re
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from grader.exercises.packing import unpack
from tests.support.served_kinds import DATA, KINDS, PAGE, as_upload, put_in_place, set_terms
from tests.support.site import COURSE, text_of

pytestmark = pytest.mark.slow

API = f"/api/v1{PAGE}"
SHOWN = {
    "program": "expected How many? typed: 1 typed: -1 Sum: first difference: -1 yours",
    "methods": "a.pop() expected 1 got 0",
    "files": "given file a.txt <i> call note('a.txt') expected in a.txt '<i>\\ncafé\\n' got in",
}
GROUP = {
    "program": "Fails on input 1 ⏎ -1",
    "methods": "a.push(1); a.pop()",
    "files": "Fails on note('a.txt') with a.txt = <i>",
}
CHANGE = {
    "program": "input 1 ⏎ -1 gives Sum: -1, not Sum: 1",
    "methods": "a.pop() gives 1, not 0",
    "files": "leaves a.txt as '<i>\\ncafé\\n', not '<i>\\nafé\\n'",
}


def scores(site):
    table = csv.DictReader(
        io.StringIO(site["prof"].get(f"{PAGE}/grades.csv").text.lstrip("\ufeff"))
    )
    return [float(row["score"]) for row in table]


@pytest.mark.parametrize("kind", KINDS)
def test_from_upload_to_undo(lite, kind):
    served, prof, ann, api = KINDS[kind], lite["prof"], lite["ann"], lite.program()
    prof.form(f"{COURSE}/new", as_upload(served.exercise), short_name="kind")
    lite.check()
    assert "The exercise passes" in prof.read(f"{PAGE}/exercise")
    assert unpack(prof.get(f"{PAGE}/exercise.zip").content)[0] == served.exercise

    set_terms(lite, published=True, held=True)
    ann.form(PAGE, code=served.wrong)
    api.post(f"{API}/submissions", json={"student": "bob", "source": served.right})
    lite.grade()
    assert not re.search("expected|cases|typed|given file", ann.read(PAGE))
    assert [each["functions"] for each in api.get(f"{API}/results").json()["results"]] == [[], []]

    set_terms(lite, held=False)
    page = ann.get(PAGE)
    assert SHOWN[kind] in text_of(page)
    assert not re.search("<[ix]>", page.text)
    [result] = api.get(f"{API}/results?student=ann").json()["results"]
    [failed] = [each for each in result["functions"] if each["counterexample"]]
    assert failed["name"] == served.graded
    assert {"program": "dialogue", "methods": "step", "files": "written_file"}[kind] in failed[
        "counterexample"
    ]
    assert scores(lite) == [served.score, 10]
    assert prof.get(f"{PAGE}/grades.csv").text.splitlines()[0].endswith(f",{served.graded}")

    assert GROUP[kind] in prof.read(f"{PAGE}/overview")
    review = prof.get(f"{PAGE}/review")
    assert GROUP[kind] in text_of(review)
    assert served.mistake[1] in text_of(review)
    group = dict(re.findall(r'name="(function|group|round)" value="([\w.]+)"', review.text))
    prof.form(f"{PAGE}/review", comment="Look again", **group)
    assert "Look again" in ann.read(PAGE) and "Look again" not in lite["bob"].read(PAGE)

    prof.form(f"{PAGE}/exercise", as_upload(served.with_the_mistake))
    lite.check()
    regrade = api.post(f"{API}/regrades", json={"check": 2}).json()["id"]
    lite.grade()
    assert CHANGE[kind] in prof.read(f"{PAGE}/regrades/{regrade}")
    for decision, expected in (("apply", [10, served.score]), ("undo", [served.score, 10])):
        prof.form(f"{PAGE}/regrades/{regrade}", decision=decision)
        lite.grade()
        assert scores(lite) == expected


def test_data_files_open_with_the_assignment(lite, sandbox):
    put_in_place(lite, sandbox, KINDS["files"].exercise)
    ann, api = lite["ann"], lite.program()
    links = re.findall(r'href="([^"]*/data[^"]*)"', ann.get(PAGE).text)
    *files, packed = (ann.get(link).content for link in links)
    assert files == list(DATA.values())
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == DATA
    given = api.get(f"{API}/data").json()["files"]
    assert {each["name"]: base64.b64decode(each["content_base64"]) for each in given} == DATA
    ann.read(f"{PAGE}/data?file=reference.py", 404)

    for terms in (
        {"opens_at": datetime.now(UTC) + timedelta(1)},
        {"opens_at": None, "published": False},
    ):
        set_terms(lite, **terms)
        assert [ann.get(link).status_code for link in links] == [404, 404, 404]
        assert "words.txt" not in ann.get(PAGE).text + api.get(f"/api/v1{COURSE}/assignments").text
        assert api.get(f"{API}/data").json() == {"files": []}
        assert lite["ta"].get(links[0]).content == DATA["words.txt"]


def test_a_space_is_marked_in_dutch_and_exceptions_are_grouped_by_type(lite, sandbox):
    served = KINDS["program"]
    put_in_place(lite, sandbox, served.exercise)
    lite["ann"].form(PAGE, code=served.right.replace("Sum:", "Sum: "))
    lite["bob"].form(PAGE, code="print([][int(input())])")
    lite.grade()
    page = lite["ann"].get(PAGE, headers={"Accept-Language": "nl"})
    assert "<mark>␣</mark>" in page.text and "<kbd>0</kbd>" in page.text
    assert "␣ is een spatie" in text_of(page) and "bestand met: een programma" in text_of(page)
    assert "Raises IndexError" in lite["ta"].read(f"{PAGE}/review")


def test_a_class_is_called_a_class(lite, sandbox):
    served = KINDS["methods"]
    put_in_place(lite, sandbox, served.exercise)
    lite["ann"].form(PAGE, code="print(1)")
    lite["bob"].form(PAGE, code=f"import math\n{served.right}")
    lite.grade()
    page = lite["bob"].read(PAGE)
    assert "the method Stack.pop" in page and "function" not in page
    assert "The class is missing" in lite["ta"].read(f"{PAGE}/review")


def test_the_page_tells_a_failure_that_methods_share_once(lite, sandbox):
    stack = KINDS["methods"]
    put_in_place(lite, sandbox, stack.exercise)
    lite["ann"].form(PAGE, code=stack.right.replace("__init__(self)", "__init__()"))
    lite.grade()
    page = lite["ann"].read(PAGE)
    assert page.count("Hint:") == 1
    assert page.count("0 / 4") == page.count("0 / 6") == 1
    assert "This fails in the same way as Stack.__len__, above." in page
