"""`grader new`, for functions. Its cases must catch slips, and must not fail right answers."""

import pytest

from tests.support.scaffolds import made, made_from

pytestmark = pytest.mark.slow

SEARCH = '''
def find(items: list[int], target: int) -> int:
    """
    >>> find([2, 5, 9], 5)
    1
    """
    low, high = 0, len(items) - 1
    while low <= high:
        middle = (low + high) // 2
        if items[middle] == target:
            return middle
        if items[middle] < target:
            low = middle + 1
        else:
            high = middle - 1
    return -1
'''
ROMAN = '''
def roman(n: int) -> str:
    """
    >>> roman(14)
    'XIV'
    """
    text = ""
    for value, sign in [(10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")]:
        while n >= value:
            text, n = text + sign, n - value
    return text
'''
OTHER_ROMAN = """
def roman(n):
    assert n > 0
    return "X" * (n // 10) + " I II III IV V VI VII VIII IX".split(" ")[n % 10]
"""
CLIP = '''
def clip(numbers: list[int], *, most: int = 5) -> None:
    """Lowers the numbers in place."""
    numbers[:] = [min(number, most) for number in numbers]
'''
EVENS = """
def evens(start: int):
    while True:
        if start % 2 == 0:
            yield start
        start += 1
"""
DAYS = """
from datetime import date
def is_weekend(day: date) -> bool:
    return day.weekday() >= 5
"""
# A solution, another right one, a slip in the first, and a guess that is said aloud.
SOLUTIONS = {
    "a binary search": (
        SEARCH,
        "def find(items, x): return items.index(x) if x in items else -1",
        ("low <= high", "low < high"),
        "without repeats, sorted",
    ),
    "a number from one": (ROMAN, OTHER_ROMAN, ('(9, "IX"), ', ""), "`n` is at least 1"),
    "in place, with a keyword": (
        CLIP,
        "def clip(a, *, most=5):\n for i in range(len(a)): a[i] = min(a[i], most)",
        ("numbers[:] =", "numbers ="),
        "in place",
    ),
    "an endless generator": (
        EVENS,
        "import itertools\ndef evens(n): return itertools.count(n + n % 2, 2)",
        ("== 0", "== 1"),
        "`start`",
    ),
    "a date": (DAYS, "def is_weekend(d): return d.isoweekday() in (6, 7)", (">=", ">"), ""),
}


@pytest.mark.parametrize("name", SOLUTIONS)
def test_another_right_solution_passes_and_a_slip_fails(sandbox, name):
    solution, other, slip, guess = SOLUTIONS[name]
    with made_from(sandbox, solution) as (own, judge):
        assert judge(other).score == 10
        assert judge(solution.replace(*slip)).score == 0
    assert guess in "\n".join(own.guesses)


def test_one_sorted_example_does_not_let_the_last_item_pass_for_the_largest(sandbox):
    largest = 'def largest(a: list[int]):\n """\n >>> largest([1, 4, 8])\n 8\n """\n return max(a)'
    with made_from(sandbox, largest) as (_, judge):
        assert judge("def largest(a): return a[-1]").score == 0
        assert judge("def largest(a): return sorted(a)[-1]").score == 10


def test_what_is_not_graded_is_named(sandbox):
    source = """
        from typing import Callable
        LIMIT = 3
        def twice(f: Callable, x: int): return f(f(x))
        def capped(n: int, **more): return min(n, LIMIT)
        def test_capped(): assert capped(4) == 3
        print(capped(2))
    """
    named = [each.partition(":")[0] for each in made(sandbox, source).left_out]
    assert named == [
        "twice",
        "test_capped",
        "LIMIT",
        "the code from line 7",
        "the parameter `**more` of capped",
    ]
