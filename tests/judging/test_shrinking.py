import pytest
from hypothesis import given

from grader.exercises.host import Host
from grader.exercises.inside.shrinking import simpler_arguments
from tests.support.samples import RIGHT, one_function
from tests.support.strategies import plain

REFERENCE = "def f(x): return 0"


def anything(test="True"):
    return f"@valid('f')\ndef allowed(x): return {test}"


@pytest.mark.parametrize(
    ("case", "valid", "fails_when", "smallest"),
    [
        ("987654", "True", "x >= 1000", "1000"),
        ("-987654", "True", "x < -17", "-18"),
        ("123.456", "True", "x > 0", "1.0"),
        ("'The quick brown fox'", "True", "' ' in x", "' '"),
        ("'The quick brown fox'", "True", "len(x) > 2", "'aaa'"),
        ("b'binary data'", "True", "len(x) > 1", "b'aa'"),
        ("[50, 91, 17, 91, 3, 64]", "True", "len(set(x)) < len(x)", "[0, 0]"),
        ("[50, 91, 17, 91, 3, 64]", "True", "x != sorted(x)", "[1, 0]"),
        ("[10, 20, 30, 40, 50]", "x == sorted(set(x)) and x[0] > 4", "len(x) > 2", "[5, 6, 7]"),
        (
            "{'one': [1, 2], 'two': [3, 40]}",
            "True",
            "any(max(v + [0]) > 9 for v in x.values())",
            "{'': [10]}",
        ),
        ("{5, 17, 40}", "True", "len(x) > 1", "{0, 1}"),
        ("((7, 'seven'), (8, 'eight'))", "all(len(p) == 2 for p in x)", "len(x) > 0", "((0, ''),)"),
    ],
)
def test_the_general_shrinker_finds_the_minimum(judge_for, case, valid, fails_when, smallest):
    judge = judge_for(one_function("f", REFERENCE, f"[({case},)]", checker=anything(valid)))
    [function] = judge(f"def f(x): return int({fails_when})").functions
    assert function.counterexample.call == f"f({smallest})"


def test_without_a_validity_test_the_smallest_failing_case_is_shown(judge_for):
    judge = judge_for(one_function("f", REFERENCE, "[[9, 9, 9, 9], [8, 7], [5], [6, 6, 6]]"))
    assert judge("def f(x): return len(x) // 2").functions[0].counterexample.call == "f([8, 7])"


def test_shrinking_that_meets_an_endless_loop_keeps_what_it_has(judge_for):
    exercise = one_function(
        "f", REFERENCE, "[50]", limits="call_seconds = 0.05", checker=anything()
    )
    [function] = judge_for(exercise)("def f(x):\n while x < 50: pass\n return 1").functions
    assert (function.status, function.counterexample.call) == ("wrong", "f(50)")


def test_shrinking_is_bounded(judge_for, monkeypatch):
    one_by_one = "@shrinker('f')\ndef less(x): yield x - 1"
    rounds, simpler = [], Host.simpler
    monkeypatch.setattr(Host, "simpler", lambda *a: rounds.append(1) or simpler(*a))
    [function] = judge_for(one_function("f", REFERENCE, "[1000]", checker=one_by_one))(
        "def f(x): return 1"
    ).functions
    assert (len(rounds), function.counterexample.call) == (60, "f(940)")


def test_a_passing_submission_never_starts_the_exercises_code(hidato, monkeypatch):
    monkeypatch.setattr(Host, "_running", lambda _: pytest.fail("the exercise's code was needed"))
    assert hidato(RIGHT).status == "correct"


@pytest.mark.slow
@given(plain)
def test_a_simpler_argument_keeps_its_kind(value):
    for (candidate,), _ in zip(simpler_arguments((value,)), range(200), strict=False):
        assert type(candidate) is type(value)
