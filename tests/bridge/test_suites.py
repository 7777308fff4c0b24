"""What instructors do in their tests. Each suite passes a right file, and fails a wrong one."""

import pytest

from grader.judging.verdict import Status
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from tests.support.suites import graded_by

pytestmark = pytest.mark.slow
IMPORTS = """
import io, json, random, runpy, sys, types, unittest
from collections.abc import Hashable
from datetime import date
from unittest import mock
import pytest
"""
# By name: the solution, a change that makes it wrong, and the tests.
SUITES = {
    "fixtures and parameters": (
        "def half(n): return n / 2",
        ("/", "//"),
        """
        from work import *
        @pytest.fixture(scope="module", params=[1, 3])
        def odd(request): yield request.param
        @pytest.mark.parametrize("factor", [1, 0.1])
        def test_half(odd, factor): assert half(odd * factor) == pytest.approx(odd * factor / 2)
        """,
    ),
    "subtests": (
        "def sign(n): return (n > 0) - (n < 0)",
        ("n < 0", "n <= 0"),
        """
        import work
        class T(unittest.TestCase):
            def test_sign(self):
                for n in (0, 1, -1):
                    with self.subTest(n=n): self.assertEqual(work.sign(n), n)
        """,
    ),
    "an exception of its own": (
        """
        class Refused(ValueError):
            def __init__(self, code): super().__init__(f"code {code}"); self.code = code
        def pay(n): raise Refused(n)
        """,
        ("Refused(ValueError)", "Refused(KeyError)"),
        """
        from work import Refused, pay
        def test_pay():
            with pytest.raises(Refused, match="code 3") as caught: pay(3)
            assert type(caught.value) is Refused and caught.value.code == 3
            assert isinstance(caught.value, ValueError) and caught.value.args == ("code 3",)
        """,
    ),
    "an exception of the library": (
        "import json\ndef load(text): return json.loads(text)",
        ("json.loads", "int"),
        """
        from work import load
        def test_load():
            with pytest.raises(json.JSONDecodeError): load("{")
        """,
    ),
    "a callback that raises": (
        """
        def attempt(action, items):
            try: return [action(item) for item in items]
            except ZeroDivisionError: return []
        """,
        ("ZeroDivisionError", "KeyError"),
        """
        from work import attempt
        def test_attempt():
            assert attempt(str.upper, "ab") == ["A", "B"]
            assert attempt(lambda n: 1 / n, [1, 0]) == []
        """,
    ),
    "output, and patched input": (
        "def greet(): print('Hi', input('Name? '))",
        ("'Hi'", "'Ho'"),
        """
        from work import greet
        def test_patched(capsys, monkeypatch):
            monkeypatch.setattr("builtins.input", lambda _: "Ann")
            greet()
            assert capsys.readouterr().out == "Hi Ann\\n"
        def test_typed_afterwards(capsys, monkeypatch):
            monkeypatch.setattr("sys.stdin", io.StringIO("Bob\\n"))
            greet()
            assert capsys.readouterr().out == "Name? Hi Bob\\n"
        @mock.patch("builtins.input", side_effect=["Cy"])
        @mock.patch("builtins.print")
        def test_mocks(printed, _):
            greet()
            printed.assert_called_once_with("Hi", "Cy")
        """,
    ),
    "a program": (
        "print(2 * int(input()))",
        ("2 *", "2 +"),
        """
        @pytest.mark.parametrize("n", [1, 5])
        def test_program(n, capsys):
            with mock.patch("builtins.input", return_value=str(n)):
                runpy.run_module("work", run_name="__main__")
            assert capsys.readouterr().out == f"{2 * n}\\n"
        """,
    ),
    "a program that is reloaded": (
        "print(input().upper())",
        ("upper", "lower"),
        """
        import importlib
        def test_program(capsys):
            with mock.patch("builtins.input", side_effect=["a", "b"]):
                importlib.reload(importlib.import_module("work"))
            assert capsys.readouterr().out == "A\\nB\\n"
        """,
    ),
    "chance": (
        "import random\ndef roll(): return random.randint(1, 6)",
        ("1, 6", "0, 6"),
        """
        import work
        def test_patched():
            with mock.patch("random.randint", return_value=4) as drawn: assert work.roll() == 4
            drawn.assert_called_with(1, 6)
            with mock.patch("work.random.randint", return_value=9): assert work.roll() == 9
        def test_seeded():
            rolls = []
            for _ in range(2):
                random.seed(5)
                rolls.append([work.roll() for _ in range(9)])
            assert rolls[0] == rolls[1] and 9 not in rolls[0]
        """,
    ),
    "a patched helper": (
        "def one(): return 1\ndef two(): return one() + one()",
        ("one() + one()", "2"),
        """
        import work
        def test_two():
            with mock.patch("work.one", return_value=5): assert work.two() == 10
            assert work.two() == 2
        """,
    ),
    "patches that are undone": (
        """
        from math import floor
        class Box:
            def size(self): return floor(2.5)
        """,
        ("floor(2.5)", "2"),
        """
        import work
        def test_patched(monkeypatch):
            monkeypatch.setattr(work, "floor", lambda _: 7)
            assert work.Box().size() == 7
            monkeypatch.setattr(work.Box, "size", lambda self: 8)
            assert work.Box().size() == 8
        def test_afterwards(): assert work.Box().size() == 2
        """,
    ),
    "copies, properties, decorators and causes": (
        """
        import functools
        class Jar:
            size = property(lambda self: len(self.items))
        def strict(function):
            @functools.wraps(function)
            def wrapper():
                try: return function()
                except KeyError as error: raise ValueError from error
            return wrapper
        """,
        (" from error", ""),
        """
        import copy
        from work import Jar, strict
        def test_jar():
            jar = Jar()
            jar.items = [1]
            copy.deepcopy(jar).items.append(2)
            assert jar.size == 1 and isinstance(Jar.size, property)
        def test_strict():
            @strict
            def lookup():
                "Looks."
                return {}[1]
            assert (lookup.__name__, lookup.__doc__) == ("lookup", "Looks.")
            with pytest.raises(ValueError) as caught: lookup()
            assert isinstance(caught.value.__cause__, KeyError)
        """,
    ),
    "a change in place": (
        "def grow(rows):\n rows[0].append(1)\n return rows",
        ("return rows", "return rows[:]"),
        """
        from work import grow
        def test_grow():
            rows = [row := []]
            assert grow(rows) is rows and row == [1]
        """,
    ),
    "a list that must not be handed out": (
        """
        class Club:
            def __init__(self): self._names = ["a"]
            def names(self): return list(self._names)
        """,
        ("list(self._names)", "self._names"),
        """
        from work import Club
        def test_copy():
            club = Club()
            club.names().append("b")
            assert club.names() == ["a"]
        """,
    ),
    "objects with operators": (
        """
        from dataclasses import dataclass
        @dataclass(frozen=True, order=True)
        class P:
            x: int
            def __mul__(self, n): return P(self.x * n)
        def near(p): return {P(p.x - 1): 0, P(p.x + 1): 1}
        """,
        ("self.x * n", "self.x + n"),
        """
        from work import P, near
        def test_p():
            assert P(1) * 3 == P(3) != P(4) and isinstance(P(1), P) and vars(P(1)) == {"x": 1}
            assert type(P(1) * 2)(2) == P(2) and isinstance(P(1), Hashable)
            assert sorted([P(2), P(1)]) == [P(1), P(2)] and repr(P(1)) == "P(x=1)"
            assert near(P(5)) == {P(4): 0, P(6): 1}
        """,
    ),
    "kinds of plain values": (
        """
        import collections, enum
        Pair = collections.namedtuple("Pair", "count index")
        Way = enum.Enum("Way", "UP DOWN")
        def facts(text, day):
            counts = collections.Counter(text)
            return Pair(1, 2), counts, counts.keys(), Way.UP, (c for c in text), day.year
        """,
        ("Way.UP,", "Way.DOWN,"),
        """
        from work import Way, facts
        def test_facts():
            pair, counts, keys, way, letters, year = facts("aab", date(2020, 1, 1))
            assert pair == (1, 2) and pair.count == 1 and keys == {"a", "b"} and year == 2020
            assert counts == {"a": 2, "b": 1} and counts["z"] == 0
            assert counts.most_common(1) == [("a", 2)]
            assert way is Way["UP"] and [each.name for each in Way] == ["UP", "DOWN"]
            assert isinstance(letters, types.GeneratorType) and next(letters) == "a"
        """,
    ),
    "files": (
        """
        def copy(source, target):
            with open(source) as old, open(target, "w") as new: new.write(old.read())
        """,
        ('"w"', '"a"'),
        """
        from work import copy
        def test_copy(tmp_path):
            (tmp_path / "a").write_text("new")
            (tmp_path / "b").write_text("old")
            copy(tmp_path / "a", str(tmp_path / "b"))
            assert (tmp_path / "b").read_text() == "new"
        def test_gone_afterwards(tmp_path):
            with pytest.raises(FileNotFoundError): copy(tmp_path / "a", "c")
        def test_mocked():
            opened = mock.mock_open(read_data="x")
            with mock.patch("builtins.open", opened): copy("a", "b")
            opened().write.assert_called_with("x")
        """,
    ),
    "arguments and exiting": (
        "import sys\ndef main(): sys.exit(len(sys.argv))",
        ("len(sys.argv)", "0"),
        """
        from work import main
        def test_main(monkeypatch):
            monkeypatch.setattr(sys, "argv", ["a", "b", "c"])
            with pytest.raises(SystemExit) as left: main()
            assert left.value.code == 3
        """,
    ),
}


def check(sandbox, name):
    solution, (right, wrong), tests = SUITES[name]
    tests = IMPORTS + tests.replace("\n        ", "\n")
    with graded_by(sandbox, solution, tests) as judge:
        assert judge(solution).status is Status.CORRECT
        assert judge(solution.replace(right, wrong)).status is Status.WRONG


@pytest.mark.parametrize("name", SUITES)
def test_it_works_unchanged(sandbox, name):
    check(sandbox, name)


def test_a_kernel_without_landlock_runs_them_too():
    with Sandbox(Tier.SECCOMP) as sandbox:
        for name in ("fixtures and parameters", "output, and patched input", "files", "subtests"):
            check(sandbox, name)


def test_fixtures_and_helpers_may_be_in_other_files(sandbox):
    tests = "from helper import TWO\nfrom work import f\ndef test_f(one): assert f(one) == TWO"
    others = {
        "conftest": "import pytest\n@pytest.fixture\ndef one(): return 1",
        "helper": "TWO = 2",
    }
    with graded_by(sandbox, "def f(n): return n + 1", tests, **others) as judge:
        assert (judge("f = lambda n: 2").score, judge("f = abs").score) == (10, 0)
