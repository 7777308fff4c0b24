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
