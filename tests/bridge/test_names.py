"""Under an instructor's tests, as under cases, any of a function's names will do."""

from textwrap import dedent

import pytest

from grader.exercises.exercise import Exercise
from tests.support.kinds import judging

pytestmark = pytest.mark.slow


def graded_by_tests(graded, reference, tests):
    manifest = f"title = 'T'\n{dedent(graded)}\n[tests]\nmodule = 'work'\nfiles = ['test_work.py']"
    files = {"exercise.toml": manifest, "reference.py": reference, "test_work.py": tests}
    return Exercise({name: dedent(text) for name, text in files.items()})


FUNCTIONS = graded_by_tests(
    """
    [functions.double]
    names = { nl = "dubbel" }
    [functions.half]
    names = { nl = "helft" }
    """,
    """
    def double(n): return 2 * n
    def half(n): return n / 2
    """,
    """
    from work import double, half
    def test_double(): assert double(3) == 6
    def test_half(): assert half(3) == 1.5
    """,
)
STUBS = "def double(n): pass\ndef half(n): pass\n"
DUTCH = "def dubbel(n): return n + n\ndef helft(n): return n / 2\n"
MIXED = STUBS + "def double(n): return n + n\ndef dubbel(n): pass\ndef helft(n): return n / 2"


def test_the_best_of_a_functions_names_counts(sandbox):
    with judging(sandbox, FUNCTIONS) as judge:

        def results(source):
            return [(function.written, function.score) for function in judge(source).functions]

        assert results(DUTCH) == results(STUBS + DUTCH) == [("dubbel", 1), ("helft", 1)]
        assert results(MIXED) == [("double", 1), ("helft", 1)]
        assert results(STUBS + "def dubbel(n): return n") == [("double", 0), ("half", 0)]


FACTORIAL = "def fact(n): return n * fact(n - 1) if n else 1\ndef twice(n): return 2 * fact(n)\n"
GRADED = """
    [functions.fact]
    names = { nl = "faculteit" }
    [functions.twice]
    names = { nl = "tweemaal" }
"""
FACTORIAL_TESTS = """
    from unittest import mock
    import work
    def test_fact(): assert work.fact(3) == 6
    def test_twice(): assert work.twice(3) == 2 * work.fact(3)
    def test_twice_uses_it(monkeypatch):
        monkeypatch.setattr(work, "fact", lambda n: 5)
        assert work.twice(3) == 10
    def test_twice_uses_a_mock():
        with mock.patch("work.fact", return_value=5):
            assert work.twice(3) == 10
        assert work.twice(3) == 12
"""
IN_DUTCH = FACTORIAL.replace("fact", "faculteit").replace("twice", "tweemaal")
TWEEMAAL = "\ndef tweemaal(n): return 2 * faculteit(n)"


def test_the_students_code_keeps_its_own_names(sandbox):
    with judging(sandbox, graded_by_tests(GRADED, FACTORIAL, FACTORIAL_TESTS)) as judge:
        right = [
            IN_DUTCH,
            IN_DUTCH + "def fact(n): pass",
            FACTORIAL.replace("twice", "tweemaal") + "def faculteit(n): pass\ndef twice(n): pass",
            "fact = {3: 6}\ndef faculteit(n): return fact[n]" + TWEEMAAL,
            "def fact(n, so_far): return fact(n - 1, n * so_far) if n else so_far\n"
            "def faculteit(n): return fact(n, 1)" + TWEEMAAL,
        ]
        assert [judge(source).score for source in right] == [2] * 5
        half_renamed = "def faculteit(n): return n * fact(n - 1) if n else 1" + TWEEMAAL
        assert judge(half_renamed).score == 0


def test_one_function_must_pass_both_the_cases_and_the_tests(sandbox):
    only_tests = graded_by_tests(GRADED, FACTORIAL, FACTORIAL_TESTS)
    cases = "from grader.authoring import cases\n@cases('fact')\ndef small(rng): return [0, 1]"
    with judging(sandbox, Exercise(only_tests.files | {"cases.py": cases})) as judge:
        for_cases, for_tests = "def fact(n): return 1\n", "def fact(n): return 6\n"
        assert judge(for_cases + "def faculteit(n): return 6").functions[0].score == 0
        assert judge(for_cases + IN_DUTCH).score == judge(for_tests + IN_DUTCH).score == 2


def test_so_does_the_best_of_the_names_of_a_class(sandbox):
    box = "class Box:\n    def size(self): return 3\n"
    exercise = graded_by_tests(
        "[classes.Box]\nnames = { nl = 'Doos' }\npoints = 2",
        box,
        "from work import Box\ndef test_size(): assert Box().size() == 3",
    )
    with judging(sandbox, exercise) as judge:
        dutch = box.replace("Box", "Doos")
        assert judge(dutch).score == judge("class Box: pass\n" + dutch).score == 2
        assert judge(dutch.replace("3", "4")).score == 0
