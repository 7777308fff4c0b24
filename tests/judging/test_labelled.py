"""Verdicts, counterexamples and hints on the labelled submissions in tests/data."""

import ast
from functools import cache

import pytest

from tests.support.samples import label, labelled

pytestmark = pytest.mark.slow

SETS = ["hidato-common", "hidato-blind", "hidato-subtle"]


@pytest.fixture(scope="module")
def judged(hidato):
    return cache(lambda name: [(row, hidato(row["source"])) for row in labelled(name)])


def failures(pairs):
    return [
        (row, f) for row, verdict in pairs for f in verdict.functions if label(f.status) == "failed"
    ]


def cells(call):
    grid = ast.literal_eval(ast.parse(call, mode="eval").body.args[0])
    return len(grid) * len(grid[0])


@pytest.mark.parametrize("name", SETS)
def test_every_function_gets_its_label(judged, name):
    for row, verdict in judged(name):
        assert {f.name: label(f.status) for f in verdict.functions} == row["expect"], row["name"]


@pytest.mark.parametrize("name", SETS)
def test_a_counterexample_can_be_pasted_and_fails_as_shown(judged, name):
    """Outside the sandbox, which is safe only because these sources are the project's own."""
    for row, function in failures(judged(name)):
        example = function.counterexample
        if (
            function.status in ("timeout", "missing")
            or "state_kept" in row["fitting_hints"].values()
        ):
            continue
        exec(row["source"], namespace := {"__name__": "submission"})
        try:
            got = repr(eval(example.call, namespace))
        except Exception as error:
            got = f"{type(error).__name__}: {error}"
        assert got == example.got != example.expected, row["name"]


def test_counterexamples_are_the_smallest(judged):
    excess = [
        cells(function.counterexample.call) - row["fewest_cells"][function.name]
        for row, function in failures(judged("hidato-common"))
        if function.counterexample
    ]
    assert len(excess) == 22
    assert max(excess) <= 2
    assert excess.count(0) >= 0.9 * len(excess)


@pytest.mark.parametrize("name", SETS)
def test_no_hint_is_wrong(judged, name):
    for row, function in failures(judged(name)):
        if function.hint:
            assert function.hint.id == row["fitting_hints"].get(function.name), row["name"]


@pytest.mark.parametrize(
    ("name", "share"),
    [("hidato-common", 0.85), pytest.param("hidato-blind", 0.6, marks=pytest.mark.slow)],
)
def test_most_failures_get_a_hint(judged, name, share):
    hinted = [bool(function.hint) for _, function in failures(judged(name))]
    assert sum(hinted) >= share * len(hinted)
