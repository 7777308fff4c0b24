"""Right answers may break a tie in any way that the statement leaves open."""

import pytest

from grader.exercises.building import build_suite
from grader.exercises.ties import with_other_choices
from grader.judging.verdict import Status
from tests.support.kinds import program
from tests.support.scaffolds import made, made_from, problems

LOOP = "best = words[0]\nfor word in words:\n if len(word) > len(best): best = word\nresult = best"


@pytest.mark.parametrize(
    ("code", "tied", "clear"),
    [
        ("result = max(words, key=len)", "a b a", "a bb a"),
        ("result = min(*words, key=len)", "a b", "a bb"),
        ("result = max((w for w in words[9:]), key=len, default=0)", "a " * 10 + "b", "a b"),
        ("result = sorted(words, key=len, reverse=True)[0]", "aa b cc", "aa b c"),
        ("words.sort(key=len)\nresult = words", "a b", "bb a"),
        ("from collections import Counter\nresult = Counter(words).most_common(1)", "a b", "a b b"),
        ("result = words.index(max(words))", "b a b", "a a b"),
        ("result = {v: k for k, v in dict(enumerate(words)).items()}", "a a", "a b"),
        ("result = max((len(w), w) for w in words)", "a b", "a bb"),
        ("pairs = [(len(w), w) for w in words]\npairs.sort()\nresult = pairs", "a b", "bb a a"),
        ("n = max(map(len, words))\nfor w in words:\n if len(w) == n: result = w", "a b", "a bb"),
        (f"from __future__ import annotations\n{LOOP}", "a b", "a bb c"),
        (LOOP, "a b a", "a b cc cc"),
    ],
)
def test_the_other_choice_differs_only_where_items_tie(code, tied, clear):
    def result(source, words):
        exec(source, scope := {"words": words.split()})
        return scope["result"]

    other = with_other_choices(code)
    assert result(other, tied) != result(code, tied)
    assert result(other, clear) == result(code, clear)


def test_a_case_with_a_tie_is_skipped_and_counted(sandbox):
    source, inputs = "print(max(input().split(), key=len))", "['a b', 'a bb', 'aa b']"
    suite = build_suite(sandbox, program(source, inputs, "skip_ties = true")).functions["program"]
    assert (len(suite.visible), suite.tied) == (2, 1)


@pytest.mark.slow
def test_a_new_program_accepts_another_choice_and_passes_its_check(sandbox):
    source = f"words = input().split()\n{LOOP}\nprint(result)"
    with made_from(sandbox, source, "the quick fox\n", "a bc\n") as (own, judge):
        assert judge("print(max((len(w), w) for w in input().split())[1])").status is Status.CORRECT
        assert judge("print(max(input().split()))").status is Status.WRONG
    assert not [problem for problem in problems(sandbox, own) if ">=" in str(problem)]


RACE = '''
class Race:
    """
    >>> race = Race()
    >>> race.add("Ann", 3)
    """
    def __init__(self):
        self._runs = [("Max", 5)]
    def add(self, name: str, time: int):
        self._runs.append((name, time))
    def winner(self) -> str:
        return min(self._runs, key=lambda run: run[1])[0]
'''


@pytest.mark.slow
def test_a_new_class_accepts_another_choice(sandbox):
    with made_from(sandbox, RACE) as (_, judge):
        assert (
            judge(RACE.replace("min(self._runs", "min(self._runs[::-1]")).status is Status.CORRECT
        )
        assert judge(RACE.replace("min(", "max(")).status is Status.WRONG


LONGEST = '''
def longest(words: list[str]) -> str:
    """
    >>> longest(["a", "bcd", "ef"])
    'bcd'
    """
    return max(words, key=len)
'''


@pytest.mark.slow
def test_shrinking_does_not_end_in_a_tie(sandbox):
    with made_from(sandbox, LONGEST) as (_, judge):
        [verdict] = judge("def longest(words): return words[-1]").functions
    words = eval(verdict.counterexample.call, {"longest": list})
    assert len(max(words, key=len)) > len(words[-1])


def test_ties_that_cannot_be_avoided_are_named(sandbox):
    source = "def f(n: int):\n    return max([n, n + 2], key=lambda each: each % 2)"
    own = made(sandbox, source)
    assert "skip_ties" not in own.files["exercise.toml"]
    assert "tie on line 2 must be treated as your solution does" in own.guesses[-1]
