"""A notebook is judged as Jupyter would run it."""

import json

import pytest

from grader.feedback.as_json import verdict_json
from grader.language import Language
from tests.support.samples import DOUBLE, doubling


@pytest.fixture
def judge(judge_for):
    judge = judge_for(doubling())

    def judge_cells(*codes):
        cells = [{"cell_type": "markdown", "source": "# Title"}]
        cells += [{"cell_type": "code", "source": code} for code in codes]
        return verdict_json(judge(json.dumps({"cells": cells, "nbformat": 4})), Language.EN)

    return judge_cells


@pytest.mark.parametrize(
    "cell",
    ["x = !ls", " x = 1\n y = 2", "?len", "from __future__ import annotations\nx: Later = 1", ""],
)
def test_what_jupyter_accepts_gets_no_remark(judge, cell):
    verdict = judge("y = 1", cell, DOUBLE)
    assert (verdict["status"], verdict["notes"]) == ("correct", [])


@pytest.mark.parametrize("cell", ["pip install numpy", "print(double(2)", "for n in [1]:", "'''"])
@pytest.mark.parametrize("position", [0, 1])
def test_a_scratch_cell_that_does_not_compile_is_skipped(judge, cell, position):
    cells = [DOUBLE]
    cells.insert(position, cell)
    verdict = judge(*cells)
    [note] = verdict["notes"]
    assert (verdict["status"], note["id"]) == ("correct", "cell_skipped")
    assert (note["cell"], note["line"], note["code"]) == (position + 1, 1, cell)


def test_errors_are_placed_by_cell_and_line(judge):
    [note] = judge("x = 1\ny = 2", "def double(n):\n    return 2 *")["notes"]
    assert (note["id"], note["cell"], note["line"]) == ("syntax_error", 2, 2)
    [function] = judge("x = 1", "", "def double(n):\n    return n / 0")["functions"]
    assert (function["problem"]["cell"], function["problem"]["line"]) == (3, 2)
