"""`grader new`, for a program without samples: its own tests say how far the input goes."""

import pytest

from tests.support.scaffolds import drafted, typed

SIGN = "def is_low(x):\n return x < 0\n"
COUNTED = "n = int(input())\nxs = [int(input()) for _ in range(n)]\n"
UNTIL = "while True:\n x = int(input())\n if x {}:\n  break\n print(x < 0)"


def numbers(source, *samples):
    cases, _ = typed(drafted(source, *samples))
    return {float(word) for lines in cases for line in lines for word in line.split()}


@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        ("t = int(input())\nprint(t < -20)", {-21, -20, -19}),
        ("t = float(input())\nprint(-40 <= t)", {-40.25, -40}),
        ("text = input()\nn = int(text)\nprint(n >= 0)", {-1, 0}),
        (f"{SIGN}n = int(input())\nprint(is_low(n))", {-1, 0}),
        (f"{SIGN}print(is_low(int(input())))", {-1, 0}),
        (UNTIL.format("== 0"), {-1, 1}),
    ],
)
def test_a_number_is_negative_where_a_branch_needs_that(source, wanted):
    assert wanted <= numbers(source)


@pytest.mark.parametrize(
    "source",
    [
        f"{COUNTED}print(max(xs))",
        f"{SIGN}n = int(input())\nprint(is_low(n - 5))",
        f"{SIGN}n = int(input())\nn -= 5\nprint(is_low(n))",
        "t = int(input()) - 30\nprint(t < -5)",
        "text = input()\nn = int(text)\nprint(n > 0)",
        "a = int(input())\nb = int(input())\ngap = a - b\nprint(gap < -3)",
        UNTIL.format("<= 0"),
    ],
)
def test_a_test_of_anything_else_allows_no_negative_number(source):
    assert min(numbers(source)) >= 0


def test_samples_are_not_gone_beyond():
    assert min(numbers("t = int(input())\nprint(t < -20)", "5\n")) > 0


def test_a_closing_zero_is_not_drawn_between_the_negatives():
    cases, is_valid = typed(drafted(UNTIL.format("== 0")))
    assert all(lines.index("0") == len(lines) - 1 for lines in cases)
    assert not is_valid("-1", "0", "1", "0")


@pytest.mark.parametrize(
    ("source", "nothing", "is_drawn"),
    [
        ("s = input()\nprint(s[0] if s else '-')", "", True),
        ("xs = list(map(int, input().split()))\nif not xs:\n print('-')", "", True),
        ("line = input()\nwords = line.split()\nif len(words) == 0:\n print('-')", "", True),
        (f"{COUNTED}if n == 0:\n print('-')", "0", True),
        (f"{COUNTED}print(max(xs) if xs else '-')", "0", True),
        ("print(len(input()))", "", False),
        ("xs = [w for w in input().split() if w > 'b']\nif not xs:\n print('-')", "", False),
        ("s = input()\nfor c in s:\n pass\nif c:\n print(c)", "", False),
        (f"{COUNTED}print(sum(xs))", "0", False),
    ],
)
def test_the_input_is_empty_only_where_a_branch_needs_that(source, nothing, is_drawn):
    cases, is_valid = typed(drafted(source))
    assert ([nothing] in map(list, cases)) == bool(is_valid(nothing)) == is_drawn


def test_three_numbers_that_are_compared_are_sometimes_all_equal():
    cases, _ = typed(drafted("a, b, c = map(int, input().split())\nprint(a == b == c)"))
    assert sum(len(set(line.split())) == 1 for [line] in cases) > 1
