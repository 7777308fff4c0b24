"""`grader.grade`."""

import pytest

import grader
from grader.errors import InputError
from tests.support.samples import DOUBLE, NO_NEGATIVES, RIGHT, signed, write_exercise


@pytest.fixture(autouse=True)
def cache(monkeypatch, suite_cache):
    monkeypatch.setenv("GRADER_CACHE_DIR", str(suite_cache))


@pytest.mark.slow
def test_it_takes_a_folder_and_text_or_bytes(tmp_path):
    folder = write_exercise(signed(), tmp_path / "signed")
    assert grader.grade(folder, DOUBLE.encode("utf-16")).score == 10
    wrong = grader.grade(str(folder), NO_NEGATIVES)
    assert (wrong.status, wrong.score, wrong.max_score) == ("wrong", 0, 10)
    assert grader.grade(folder, "def double(n) return n").status == "syntax_error"


@pytest.mark.slow
def test_it_takes_a_built_in_name():
    assert grader.grade("hidato", RIGHT).status == "correct"


def test_it_names_an_exercise_that_is_not_there():
    with pytest.raises(InputError, match="there is no exercise hidatto"):
        grader.grade("hidatto", RIGHT)
