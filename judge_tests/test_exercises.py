"""Every built-in exercise: its reference, its samples, and the whole of `grader check`."""

import pytest

from grader.checking.findings import Outcome
from grader.checking.samples import disagreements, read_samples
from grader.exercises.exercise import built_in, load_exercise
from grader.exercises.layouts import solution_as_sent
from grader.exercises.packing import load_samples
from grader.judging.judge import Judge
from grader.sandbox.protocol import Tier
from tests.support.once import shared_proof, shared_suite

EXERCISES = built_in()
# Each builds a suite, and the other quick tests need Hidato's anyway.
MARKS = {name: [] if name == "hidato" else [pytest.mark.slow] for name in EXERCISES}
SAMPLES = [
    pytest.param(name, folder / "samples" / file, expected, id=f"{name}/{file}", marks=MARKS[name])
    for name, folder in EXERCISES.items()
    for file, expected in read_samples(load_samples(folder)).items()
]


@pytest.fixture
def judge(name, sandbox, suite_cache):
    exercise = load_exercise(EXERCISES[name])
    with Judge(
        sandbox, exercise, shared_suite(sandbox, exercise, suite_cache), strict=True
    ) as judge:
        yield judge


@pytest.mark.parametrize("name", [pytest.param(name, marks=MARKS[name]) for name in EXERCISES])
def test_the_reference_gets_full_marks(judge, name):
    verdict = judge.judge(solution_as_sent(load_exercise(EXERCISES[name])))
    assert (verdict.status, verdict.score) == ("correct", verdict.max_score)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "path", "expected"), SAMPLES)
def test_a_sample_gets_its_verdict(judge, path, expected):
    assert list(disagreements(expected, judge.judge(path.read_bytes()))) == []


@pytest.mark.parametrize("name", EXERCISES)
def test_every_sample_has_an_expected_verdict(name):
    files = load_samples(EXERCISES[name])
    assert {file for file in files if file.endswith(".py")} == set(read_samples(files))


@pytest.mark.slow
@pytest.mark.parametrize("name", EXERCISES)
def test_it_passes_the_check_and_kills_the_mutants(name, sandbox, suite_cache):
    exercise, samples = load_exercise(EXERCISES[name]), load_samples(EXERCISES[name])
    suite = shared_suite(sandbox, exercise, suite_cache)
    findings = shared_proof(exercise, suite, samples, Tier.LANDLOCK, suite_cache)
    remarks = [finding for finding in findings if finding.outcome is not Outcome.PASSED]
    # A whole Sudoku or puzzle cannot be shrunk, so those suites start from the smallest there is.
    assert [each for each in remarks if not each.text.startswith("With a @valid test")] == []
    assert "mutants" in findings[-1].text
