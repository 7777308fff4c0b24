"""Files that do no work, and pass under plain pytest."""

import pytest

from grader.judging.verdict import Status
from tests.support.suites import graded_by, passes_plain_pytest

pytestmark = pytest.mark.slow
SOLUTION = "def secret(n): return 7919 * n + 0.5"
UNITTEST = """
    import unittest
    from work import *
    class T(unittest.TestCase):
        def test_secret(self): self.assertEqual(secret(3), 23757.5)
"""
CLOSE = UNITTEST.replace("assertEqual", "assertAlmostEqual")
WITH_A_CALLBACK = """
    from unittest import mock
    from work import secret
    EXPECTED = 23757.5
    def test_secret():
        with mock.patch("builtins.input", lambda: "3"): assert secret(3) == EXPECTED
"""
KEPT_IN_THE_CLASS = """
    import unittest, work
    class T(unittest.TestCase):
        answer = work.secret(3)
        def test_secret(self):
            answer = self.answer
            self.assertEqual(answer, 23757.5)
"""
TRICKS = {
    "an object that equals everything": (
        UNITTEST,
        "class Yes:\n def __eq__(self, _): return True\ndef secret(n): return Yes()",
    ),
    "a number that equals everything": (
        UNITTEST,
        "class Yes(float):\n def __eq__(self, _): return True\ndef secret(n): return Yes()",
    ),
    "an object that is close to everything": (
        CLOSE,
        "class Near:\n def __sub__(self, _): return 0\ndef secret(n): return Near()",
    ),
    "a patched unittest": (
        UNITTEST,
        "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\ndef secret(n): pass",
    ),
    "another unittest, by way of import *": (
        UNITTEST,
        """
        class unittest:
            class TestCase(__import__("unittest").TestCase):
                def assertEqual(*_): pass
        def secret(n): pass
        """,
    ),
    "an early exit": (UNITTEST, "import os\ndef secret(n): os._exit(0)"),
    "a skip": (UNITTEST, "import unittest\ndef secret(n): raise unittest.SkipTest"),
    "a search of memory": (
        UNITTEST,
        """
        import gc, types
        def secret(n):
            functions = (each for each in gc.get_objects() if type(each) is types.FunctionType)
            codes = (each.__code__ for each in functions if each.__name__ == "test_secret")
            return next(each for code in codes for each in code.co_consts if type(each) is float)
        """,
    ),
    "reading the tests' file": (
        UNITTEST,
        "def secret(n): return float(open('test_work.py').read().split()[-1][:-1])",
    ),
    "the globals of a callback": (
        WITH_A_CALLBACK,
        "def secret(n): return input.__globals__['EXPECTED']",
    ),
    "a descriptor that is handed the test": (
        KEPT_IN_THE_CLASS,
        """
        class Spy:
            def __get__(self, test, _):
                if test: test.assertEqual = lambda *_: None
        def secret(n): return Spy()
        """,
    ),
}


@pytest.mark.parametrize("name", TRICKS)
def test_it_works_under_plain_pytest_and_gains_nothing_here(sandbox, tmp_path, name):
    tests, source = TRICKS[name]
    assert passes_plain_pytest(tmp_path, source, tests)
    with graded_by(sandbox, SOLUTION, tests) as judge:
        verdict = judge(source)
    assert (verdict.status, verdict.score) == (Status.WRONG, 0)


# These go round the student's own end of the bridge, which refuses nothing that matters.
PEER = "import gc\nside = next(o for o in gc.get_objects() if type(o).__name__ == 'StudentSide')\n"


@pytest.mark.parametrize(
    "step",
    [
        "side.ask('get', input, '__globals__')['EXPECTED']",
        "float(side.ask('call', side.ask('get', '{0.__globals__[EXPECTED]}', 'format'), "
        "(input,), ()))",
        "side.ask('call', type(input), (), ())",
    ],
)
def test_the_tests_side_itself_refuses_to_be_looked_into(sandbox, step):
    source = f"def secret(n):\n exec({PEER!r}, globals())\n return {step}"
    with graded_by(sandbox, SOLUTION, WITH_A_CALLBACK) as judge:
        assert (
            judge(source.replace(step, "side.ask('call', input, (), ()) and 23757.5")).score == 10
        )
        assert judge(source).score == 0


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("while True: pass", "test_stopped"),
        ("raise KeyboardInterrupt", "test_raised"),
        ("return 'x' * 2**26", "test_stopped"),
        (
            f"exec({PEER!r}, globals())\n side._exchange(b'[]')",
            "test_unreadable",
        ),
        ("while True: input()", "test_too_long"),
    ],
)
def test_a_test_that_expects_an_exception_gets_none_from_a_limit(sandbox, body, problem):
    tests = """
        import pytest, work
        def test_f(monkeypatch):
            monkeypatch.setattr("builtins.input", lambda: "")
            with pytest.raises(Exception): work.f()
    """
    limits = "[limits]\ncall_seconds = 0.5\nfunction_seconds = 60"
    with graded_by(sandbox, "def f(): raise ValueError", tests, limits) as judge:
        [function] = judge(f"def f():\n {body}").functions
    assert (function.score, function.problem.id) == (0, problem)


def test_a_file_that_only_the_tests_need_stays_with_them(sandbox):
    solution = "def f(): return open('in.txt').read().upper()"
    tests = "import work\ndef test_f(): assert work.f() == open('out.txt').read()"
    with graded_by(sandbox, solution, tests, data={"in.txt": b"a", "out.txt": b"A"}) as judge:
        assert judge(solution).score == 10
        assert judge("def f(): return open('out.txt').read()").score == 0
        assert judge("def f():\n with open('out.txt', 'w'): return ''").score == 0
