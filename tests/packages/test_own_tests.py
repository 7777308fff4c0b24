"""An instructor's tests, with arrays and tables crossing the bridge."""

import pytest

from grader.judging.verdict import Status
from tests.support.suites import graded_by, passes_plain_pytest

pytestmark = pytest.mark.slow
SOLUTION = """
import numpy as np
import pandas as pd
def scaled(a): return a / a.max()
def clip(a): a[a < 0] = 0
def total(a): return a.sum()
def add_sum(table): table["sum"] = table.sum(axis=1)
def means(table): return table.groupby("k").mean()
def noise(n): return np.random.rand(n)
class Samples:
    def __init__(self): self.values = np.zeros(2)
    def add(self, x): self.values += x
"""
TESTS = """
import numpy as np, pandas as pd, pytest
from work import *
def test_scaled():
    a = np.array([[1.0, 2], [3, 4]])
    np.testing.assert_allclose(scaled(a), [[0.25, 0.5], [0.75, 1]])
    assert a[1, 1] == 4 and scaled(a) == pytest.approx(a / 4)
def test_clip():
    clip(a := np.array([-1, 1]))
    assert a.tolist() == [0, 1]
def test_total(): assert isinstance(total(np.ones(2, "int8")), np.integer)
def test_add_sum():
    add_sum(table := pd.DataFrame({"a": [1], "b": [2]}))
    assert list(table.columns) == ["a", "b", "sum"] and table["sum"][0] == 3
def test_means():
    table = pd.DataFrame({"k": ["x", "x"], "v": [1, 2]})
    expected = pd.DataFrame({"v": [1.5]}, pd.Index(["x"], name="k"))
    pd.testing.assert_frame_equal(means(table), expected)
def test_noise():
    np.random.seed(1)
    assert noise(1)[0] == pytest.approx(0.417022)
def test_samples():
    values = (samples := Samples()).values
    samples.add(1)
    assert values.tolist() == [1, 1]
"""
CHANGES = {
    "scaled": ("return a / a.max()", "a /= a.max(); return a"),
    "clip": ("a[a < 0] = 0", "a = a.clip(0)"),
    "total": ("a.sum()", "float(a.sum())"),
    "add_sum": ('table["sum"] = table.sum(axis=1)', "table.assign(sum=3)"),
    "means": (".mean()", ".sum()"),
    "noise": ("rand(n)", "randn(n)"),
    "Samples": ("self.values += x", "self.values = self.values + x"),
}


def test_each_function_gets_what_plain_pytest_gives(sandbox, tmp_path):
    assert passes_plain_pytest(tmp_path, SOLUTION, TESTS)
    with graded_by(sandbox, SOLUTION, TESTS) as judge:
        assert judge(SOLUTION).status is Status.CORRECT
        for name, change in CHANGES.items():
            failing = [f for f in judge(SOLUTION.replace(*change)).functions if not f.score]
            assert [each.name for each in failing] == [name]
        example = judge(SOLUTION.replace(*CHANGES["means"])).functions[4].counterexample
    assert example.call == "means(pd.DataFrame({'k': ['x', 'x'], 'v': [1, 2]}))"
    assert (example.expected, example.got) == ("     'v'\n'x'  1.5", "     'v'\n'x'    3")
