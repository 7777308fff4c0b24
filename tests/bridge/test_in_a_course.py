"""An exercise with an instructor's own tests, from its upload to an undone regrade."""

import re

import pytest

from grader.exercises.packing import unpack
from tests.support.served_kinds import PAGE, as_upload, set_terms
from tests.support.site import COURSE, text_of
from tests.support.suites import exercise_of, made

pytestmark = pytest.mark.slow
TESTS = """
    from work import shout
    def test_a(): assert shout("<i>") == open("answer.txt").read()
    def test_b(): assert shout("") == "{}"
"""
LOUD, LOUDER = "def shout(text): return text.upper()", "def shout(text): return text.upper() + '!'"


def test_from_upload_to_undo(lite, sandbox):
    def version(solution, end):
        answer = {"answer.txt": f"<I>{end}".encode()}
        return exercise_of(made(sandbox, solution, TESTS.format(end), answer))

    def scores():
        return [each["score"] for each in api.get(f"/api/v1{PAGE}/results").json()["results"]]

    prof, ann, api, exercise = lite["prof"], lite["ann"], lite.program(), version(LOUD, "")
    prof.form(f"{COURSE}/new", as_upload(exercise), short_name="kind")
    lite.check()
    assert "shout has 2 tests" in prof.read(f"{PAGE}/exercise")
    assert unpack(prof.get(f"{PAGE}/exercise.zip").content)[0] == exercise
    set_terms(lite, published=True, held=True)
    ann.form(PAGE, code=LOUDER)
    lite["bob"].form(PAGE, code=LOUD)
    lite.grade()
    assert not re.search("test_a|answer.txt", ann.read(PAGE))
    ann.read(f"{PAGE}/data?file=answer.txt", 404)

    set_terms(lite, held=False)
    page = ann.get(PAGE)
    assert "call shout('<i>') expected '<I>' got '<I>!'" in text_of(page) and "<i>" not in page.text
    assert scores() == [0, 10] and "Fails on shout('<i>')" in prof.read(f"{PAGE}/review")

    prof.form(f"{PAGE}/exercise", as_upload(version(LOUDER, "!")))
    lite.check()
    regrade = api.post(f"/api/v1{PAGE}/regrades", json={"check": 2}).json()["id"]
    lite.grade()
    for decision, expected in (("apply", [10, 0]), ("undo", [0, 10])):
        prof.form(f"{PAGE}/regrades/{regrade}", decision=decision)
        lite.grade()
        assert scores() == expected
