"""A name that is not there is traced to the line that should have given it its value."""

import json

import pytest

from grader.exercises.building import build_suite
from grader.judging.judge import Judge
from tests.support.samples import DOUBLE, doubling

USES_TWO = "def double(n):\n    return two * n\n"
MAIN = "if __name__ == '__main__':\n"


@pytest.fixture(scope="module")
def judge(sandbox):
    with Judge(sandbox, doubling(), build_suite(sandbox, doubling()), strict=True) as judge:
        yield lambda text: judge.judge(text.encode()).functions[0]


def notebook(*codes):
    return json.dumps({"cells": [{"cell_type": "code", "source": code} for code in codes]})


@pytest.mark.parametrize(
    ("code", "hint", "line"),
    [
        ("one, two = map(int, input().split())", "never_defined", 3),
        ("with open('data.txt') as file:\n    two = file.read()", "never_defined", 4),
        ("if False:\n    two = 2", "never_defined", 4),
        ("two = 2\ndel two", "never_defined", 3),
        ("@missing\ndef two(): pass", "never_defined", 4),
        ("from numpy import (\n    one,\n    two,\n)", "unavailable_module", 3),
        ("import winsound as two", "standard_module_unavailable", 3),
        (MAIN + "    for two in [2]: pass", "only_in_main", 4),
        (f"def main():\n    global two\n    two = 2\n{MAIN}    main()", "only_in_function", 5),
        (MAIN + "    def two(): pass", "defined_in_block", 4),
    ],
)
def test_the_line_that_should_have_set_it_is_shown(judge, code, hint, line):
    found = judge(USES_TWO + code).hint
    assert (found.id, found.line.number) == (hint, line)


@pytest.mark.parametrize(
    "code",
    [
        "two == 2",
        "two += 2",
        "two: int",
        "import numpy  # for two",
        "from math import later, two as other",
        "[two for two in missing]",
        MAIN + "    dict(one=1,\n        two=2)",
        "def main():\n    two = 2",
    ],
)
def test_a_line_that_only_mentions_it_is_not_blamed(judge, code):
    assert judge(USES_TWO + code).hint.id == "undefined_name"


def test_a_broken_cell_hides_nothing_in_the_others(judge):
    found = judge(notebook("(", "two = int(input())", USES_TWO, "'''")).hint
    assert (found.id, found.line.cell) == ("never_defined", 2)
    found = judge(notebook("(", "def double(n):\n    return [n].sort()")).hint
    assert (found.id, found.line.cell) == ("returns_in_place", 2)


def test_the_line_that_takes_a_functions_name_is_shown(judge):
    found = judge(f"double = 0\n{DOUBLE}print(double(1))\ndouble = double(2)").hint
    assert (found.id, found.line.number) == ("name_reused", 5)


def test_a_function_that_fails_is_told_which_of_its_definitions_counts(judge):
    stub = "def double(n):\n    pass\n"
    [note] = judge(notebook(DOUBLE, stub)).notes
    assert (note.id, note.line.cell) == ("defined_again", 2)
    assert judge(stub + DOUBLE).notes == ()
    assert judge(stub + "class A:\n    def double(self): pass").notes == ()
