"""Points and feedback from an instructor's own tests, and what `new` and `check` say of them."""

import pytest

from grader.errors import ExerciseError
from grader.feedback.as_json import verdict_json
from grader.judging.program import StudentFile
from grader.judging.verdict import FunctionStatus
from grader.language import Language
from tests.support.kinds import judging, terminal
from tests.support.suites import exercise_of, graded_by, made

pytestmark = pytest.mark.slow
TWO = "def double(n): return 2 * n\ndef triple(n): return 3 * n\n"
TESTS = """
    from work import double, triple
    def test_double(): assert double(2) == 4
    def test_triple_of_a_double(): assert 12 == triple(double(2))
    def test_more(): assert triple(1) == 3, "Think of 1."
"""
WEIGHTED = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import number, visibility, weight
    from work import double
    class T(unittest.TestCase):
        @weight(1)
        @number("1.1")
        def test_a(self): self.assertEqual(double(0), 0)
        @weight(2)
        def test_b(self): self.assertEqual(double(1), 2)
        @weight(4)
        @visibility("after_published")
        def test_classified(self): self.assertEqual(double(4321), 8642)
"""


def scores(verdict):
    return {function.name: function.score for function in verdict.functions}


def test_each_function_has_its_own_tests_and_a_missing_one_costs_no_other(sandbox):
    tests = TESTS.replace("test_triple_of_a_double", "test_triple")
    with graded_by(sandbox, TWO, tests) as judge:
        verdict = judge("def double(n): return n + n")
        assert scores(verdict) == {"double": 2, "triple": 0}
        assert verdict.functions[1].status is FunctionStatus.MISSING
        [_, triple] = judge("def triple(n): return 3 * n").functions
        assert (triple.passed, triple.problem.values["name"]) == (1, "double")


def test_the_file_is_loaded_once_and_again_only_for_hidden_tests(sandbox, monkeypatch):
    children, spawn = [], StudentFile.empty_child
    with graded_by(sandbox, "def double(n): return 2 * n", WEIGHTED) as judge:
        monkeypatch.setattr(
            StudentFile, "empty_child", lambda file: children.append(spawn(file)) or children[-1]
        )
        assert judge("def double(n): return n + n").functions[0].passed == 3
    assert len(children) == 2


def test_feedback_has_the_test_its_calls_and_both_sides(sandbox):
    solution = "class Box:\n def __init__(self, *items): self.items = [*items]\n def add(self, x): "
    tests = """
        from work import Box
        def test_add():
            box = Box(1)
            box.add({"a": 2})
            assert [1, {"a": 2}] == box.items, "Keep the order."
        def test_size(): assert len(Box(1, 2).items) < 3
    """
    with graded_by(sandbox, f"{solution}self.items += [x]", tests) as judge:
        verdict = judge(f"{solution}self.items.insert(0, x)")
        longer = judge(f"{solution.replace('[*items]', '[*items, *items[1:]]')}self.items += [x]")
    example = verdict.functions[0].counterexample
    assert example.call == "a = Box(1)\na.add({'a': 2})\na.items"
    assert (example.expected, example.got) == ("[1, {'a': 2}]", "[{'a': 2}, 1]")
    assert "`test_add` fails" in terminal(verdict) and "says: Keep the order." in terminal(verdict)
    assert "De test `test_add` faalt" in terminal(verdict, Language.NL)
    assert "it is not: `3 < 3`" in terminal(longer)


def test_an_object_from_an_earlier_test_comes_with_its_lines(sandbox):
    solution = "class Tally:\n n = 0\n def add(self, step):\n  self.n += step\n  return self.n"
    tests = """
        from work import Tally
        other, tally = Tally(), Tally()
        def test_first(): assert tally.add(1) == 1
        def test_second(): assert tally.add(Tally().add(2)) == 3
    """
    with graded_by(sandbox, solution, tests) as judge:
        [function] = judge(solution.replace("+=", "=")).functions
    assert function.counterexample.call == "a = Tally()\na.add(1)\nb = Tally()\nb.add(2)\na.add(2)"


@pytest.mark.parametrize(
    ("solution", "test", "wrong", "shown"),
    [
        (
            "def f(items): return [*items, 1]",
            "f(items := [])\n assert items == []",
            "def f(items):\n items.append(1)\n return items",
            "call f([]) Note: The test needs this to be true, and it is not: `[1] == []`",
        ),
        (
            "def f(): return iter('abc')",
            "rest = f()\n assert [next(rest) for _ in 'abc'][-1] == 'c'",
            "def f(): return iter('abd')",
            "a = f() for _ in range(2): next(a) next(a) expected 'c' got 'd'",
        ),
        (
            "def f(): print(input().upper())",
            "monkeypatch.setattr('builtins.input', lambda: 'a')\n f()\n"
            " assert 'A' in capsys.readouterr().out, 'Shout.'",
            "def f(): print(input())",
            "call f() input a printed a Note: The test needs this to be true",
        ),
        (
            "class A: pass\nONE = A()\ndef f(_): return ONE",
            "assert f(1) is f(2)",
            "class A: pass\ndef f(_): return A()",
            "a = f(1) b = f(2) Note: The test needs this to be true, and it is not: `a is b`",
        ),
    ],
    ids=["a changed argument", "repeated steps", "typed input", "two objects"],
)
def test_feedback_says_only_what_was_seen(sandbox, solution, test, wrong, shown):
    tests = f"from work import f\ndef test_f(monkeypatch, capsys):\n {test}"
    with graded_by(sandbox, solution, tests) as judge:
        assert shown in " ".join(terminal(judge(wrong)).split())


def test_a_right_answer_may_be_built_otherwise(sandbox):
    solution = "class Tally: count = 1\ndef f():\n print('a\\n' * 99_999, end='')\n return Tally()"
    other = """
        from collections import namedtuple
        def f():
            for _ in range(99_999): print("a")
            return namedtuple("Tally", "count")(1)
    """
    tests = """
        from work import f
        def test_f(capsys): assert f().count == 1 and len(capsys.readouterr().out) == 199_998
    """
    with graded_by(sandbox, solution, tests, "[limits]\ncall_seconds = 9") as judge:
        assert judge(other).score == 10


def test_a_child_that_ends_after_its_last_answer_causes_no_grader_error(sandbox):
    source = """
        import os, sys
        def double(n):
            sys.modules["grader.sandbox.inside.reporting"].read = lambda *_: os._exit(0)
            return 2 * n
    """
    tests = "import time, work\ndef test_a():\n assert work.double(1) == 2\n time.sleep(0.1)\n"
    with graded_by(sandbox, TWO, f"{tests}def test_b(): assert work.double(2) == 4") as judge:
        [function] = judge(source).functions
    assert (function.passed, function.problem.id) == (1, "test_stopped")


def test_weights_give_points_and_a_hidden_test_shows_nothing(sandbox):
    with graded_by(sandbox, TWO, WEIGHTED) as judge:
        assert (judge(TWO).score, judge("def double(n): return n").score) == (7, 1)
        telling = judge("def double(n):\n print(n)\n return 2 * n if n < 9 else 1 / 0")
        stuck = judge("def double(n):\n while n == 0: pass\n return 2 * n")
    assert (telling.score, telling.functions[0].problem.id) == (3, "hidden_failed")
    shown = str(verdict_json(telling, Language.EN))
    assert "4321" not in shown and "classified" not in shown and "Zero" not in shown
    assert (stuck.score, stuck.functions[0].status) == (6, FunctionStatus.TIMEOUT)


def test_generated_cases_count_beside_the_tests(sandbox):
    cases = """
        from grader.authoring import cases
        @cases("double")
        def some(rng): yield from range(9)
    """
    with judging(sandbox, exercise_of(made(sandbox, TWO, TESTS), cases=cases)) as judge:
        assert scores(judge(TWO)) == {"double": 2, "triple": 2}
        double, _ = judge(TWO.replace("2 * n", "n * n")).functions
    assert (double.score, double.counterexample.call) == (0, "double(1)")


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ("assert 'for' not in inspect.getsource(work.double)", "test_it: TypeError"),
        ("class Sub(work.Base): pass", "cannot inherit from a class"),
        ("assert work.double(1) == 3", r"not 2 == 3 \(test_work.py, line 3\)"),
    ],
)
def test_a_suite_that_the_reference_fails_is_refused_with_the_reason(sandbox, test, cause):
    with pytest.raises(ExerciseError, match=cause):
        made(sandbox, f"{TWO}class Base: pass", f"import inspect, work\ndef test_it():\n {test}")


def test_a_rule_that_tests_do_not_check_is_refused(sandbox):
    with (
        pytest.raises(ExerciseError, match="`forbid` is checked on generated cases"),
        graded_by(sandbox, TWO, TESTS, 'forbid = ["for"]'),
    ):
        pass


def test_the_commands_make_check_and_grade_it(grader):
    tests = "import pytest, work\ndef test_it(): assert work.double(2) == 4\n"
    tests += "@pytest.mark.skip\ndef test_later(): assert 0"
    files = ("--from", grader.write("work.py", TWO), "--tests", grader.write("test_it.py", tests))
    said = " ".join(grader("new", "lab", *files).stdout.split())
    assert "triple: no test is about it" in said and "do not count: test_it.py::test_later" in said
    assert "this mutant passes every case" in said and "return 2 + n" in said
    [row] = grader.json("grade", "lab", grader.write("a.py", "def double(n): return 3"), code=1)
    assert row["functions"][0]["counterexample"] == {
        "call": "double(2)",
        "expected": "4",
        "got": "3",
    }
