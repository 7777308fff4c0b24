"""A file written for another Python, or for more packages, keeps its marks or is told why not."""

import sys

import pytest

from grader.exercises.building import build_suite
from grader.feedback.catalogue import sentence
from grader.judging.judge import Judge
from grader.judging.source import file_of, read_source
from grader.judging.verdict import Verdict
from grader.language import Language
from tests.support.samples import DOUBLE, doubling

VERSION = "{}.{}".format(*sys.version_info)


@pytest.fixture(scope="module")
def judge(sandbox):
    with Judge(sandbox, doubling(), build_suite(sandbox, doubling()), strict=True) as judge:
        yield lambda text: judge.judge(text.encode())


@pytest.mark.parametrize(
    ("line", "needed"),
    [
        ("type Grid = list[list[int]]", (3, 12)),
        ("def same[T](x: T) -> T: return x", (3, 12)),
        ("class Box[T]: pass", (3, 12)),
        ("""text = f"{" ".join("ab")}" """, (3, 12)),
        ("""text = f'Row {dict(row=1)['row']}!' """, (3, 12)),
        (r"""text = f"{'\n'.join('ab')}" """, (3, 12)),
        ("""text = t"{1}" """, (3, 14)),
        ("try: pass\nexcept KeyError, IndexError: pass", (3, 14)),
    ],
)
def test_newer_syntax_is_named_with_both_versions(judge, line, needed):
    verdict = judge(f"{DOUBLE}{line}\n")
    assert verdict.python == VERSION
    if sys.version_info >= needed:
        assert verdict.status == "correct"
        return
    [note] = verdict.notes
    assert (verdict.status, note.id) == ("syntax_error", "newer_syntax")
    for language in Language:
        assert f"Python {VERSION}" in sentence(note, language)
        assert "Python {}.{}".format(*needed) in sentence(note, language)


@pytest.mark.parametrize(
    "line",
    ['print(f"{1")', 'print(f"{1} and {2}" "a"', 'print(f"{1", "a")', "def f[n]:", "% a remark"],
)
def test_a_slip_is_not_taken_for_newer_syntax(judge, line):
    assert [note.id for note in judge(f"{DOUBLE}{line}\n").notes] == ["syntax_error"]


def test_a_verdict_keeps_its_python_and_an_old_one_has_none(judge):
    data = judge(DOUBLE).to_data()
    assert Verdict.from_data(data).python == VERSION
    del data["python"]
    assert Verdict.from_data(data).python == ""


@pytest.mark.parametrize("names", ["later, mul", "mul, later", "later as x, other, mul"])
def test_a_missing_name_takes_no_other_import_with_it(judge, names):
    verdict = judge(f"from operator import {names}\ndef double(n):\n    return mul(2, n)")
    assert (verdict.status, [note.id for note in verdict.notes]) == (
        "correct",
        ["not_in_this_python"],
    )


def test_using_the_missing_name_points_at_its_import(judge):
    hint = judge("from math import later\ndef double(n):\n    return later(n)").functions[0].hint
    assert (hint.id, hint.line.number, hint.values["version"]) == ("not_in_this_python", 1, VERSION)


@pytest.mark.parametrize(
    "source",
    [
        "def double(n: np.int64):\n    return 2 * n",
        "def double(n) -> Number:\n    return 2 * n\nNumber = int",
        "def double(n: 'int' | None):\n    return 2 * n",
        "if True:\n    def double(n: Number):\n        return 2 * n",
        "two: Number = 2\ndef double(n):\n    return two * n",
        "class A:\n    def twice(self, n) -> A:\n        return 2 * n\ndouble = A().twice",
        "from dataclasses import *\n@dataclass\nclass A:\n    n: N\ndouble = lambda n: 2 * A(n).n",
        "def double(n):\n    def add(a: Number, b):\n        return a + b\n    return add(n, n)",
    ],
)
def test_a_failing_annotation_costs_nothing(judge, source):
    verdict = judge(source)
    assert (verdict.status, [note.id for note in verdict.notes]) == (
        "correct",
        ["annotation_failed"] if sys.version_info < (3, 14) else [],  # which evaluates none
    )


def test_a_failing_default_is_no_annotation(judge):
    verdict = judge("def double(n: int, m: int = missing):\n    return 2 * n")
    assert (verdict.score, [note.id for note in verdict.notes]) == (0, ["top_level_error"])


@pytest.mark.parametrize(
    ("test", "noted"),
    [
        ("n is 99", True),
        ("n is not (0, 0)", True),
        ("n is []", True),
        ("n is -1", True),
        ("n is None", False),
        ("n == 'it is 1'", False),
        ("n is (None)", False),
    ],
)
def test_is_with_a_literal_gets_a_note(judge, test, noted):
    verdict = judge(f"def double(n):\n    {test}\n    return 2 * n")
    notes = [(note.id, note.line.number) for note in verdict.notes]
    assert (verdict.status, notes) == ("correct", [("is_with_literal", 2)] if noted else [])


@pytest.mark.parametrize("name", ["cp1251", "utf-16", "no-such", "hex", "punycode", "ascii"])
def test_pasted_text_stays_itself_below_any_coding_line(name):
    text = f"# coding: {name}\nслово = 1\n"
    assert read_source(file_of(text), 1).text == text


@pytest.mark.parametrize("line", ["two = 2", "one, two = 1, 2", "from math import e as two"])
def test_a_name_from_the_main_block_is_pointed_at(judge, line):
    verdict = judge(f"def double(n):\n    return two * n\nif __name__ == '__main__':\n    {line}")
    hint = verdict.functions[0].hint
    assert (hint.id, hint.line.number) == ("only_in_main", 4)


def test_only_input_is_called_input(judge):
    notes = judge(f"{DOUBLE}import pickle\npickle.loads(b'')\ninput()").notes
    assert [note.id for note in notes] == ["top_level_error", "top_level_input"]


def test_a_file_that_never_loads_is_not_said_to_lack_its_function(judge):
    verdict = judge(DOUBLE + "class Leaving:\n    __import__('os')._exit(0)\n" * 20)
    assert (verdict.score, verdict.functions[0].problem.id) == (0, "never_loaded")
