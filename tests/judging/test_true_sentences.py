"""A hint or note is given only where it holds for the code at hand."""

import pytest

from tests.support.samples import DOUBLE, doubling, exercise_of, one_function

TOTAL = one_function("total", "def total(items): return sum(items)", "[[], [1], [2, 3], [4, 5, 6]]")
FOUR = f"{DOUBLE}def four(n):\n    return double(double(n))\n"


def said(function):
    return [message.id for message in (function.hint, *function.notes) if message]


@pytest.mark.parametrize(
    ("body", "ids"),
    [
        ("return int(input('year'))", ["reads_input"]),
        ("raise EOFError('mine')", []),
        ("raise PermissionError('mine')", []),
        ("print(0)", ["no_return", "printed"]),
        ("print(2 * n)", ["printed_not_returned"]),
    ],
)
def test_only_what_happened_is_said(judge_for, body, ids):
    assert said(judge_for(doubling())(f"def double(n): {body}").functions[0]) == ids


@pytest.mark.parametrize(
    "source",
    [
        "total = int",
        "from math import *\nfrom operator import add as totals",
    ],
)
def test_what_a_student_did_not_write_gets_no_hint(judge_for, source):
    assert said(judge_for(TOTAL)(source).functions[0]) == []


@pytest.mark.parametrize(
    ("source", "hint", "line"),
    [
        (
            """def total(items):
                found = 0
                for item in items:
                    found += item
                    return found""",
            "return_in_loop",
            5,
        ),
        (
            """def total(items):
                for item in items:
                    if item > 1: return item
                    else: return 1""",
            "return_in_loop",
            4,
        ),
        (
            """def total(items):
                for item in items:
                    if item > 1: return item""",
            "no_return",
            None,
        ),
        (
            """def total(items):
                items = list(items).sort()
                return items""",
            "returns_in_place",
            2,
        ),
        ("def total(items): return [].append(1)", "returns_in_place", 1),
        ("def total(items): sum(items)", "no_return", None),
        ("import operator\ndef total(a):\n if a: return operator.add(*a)", "no_return", None),
    ],
)
def test_the_hint_for_none_fits_its_cause(judge_for, source, hint, line):
    given = judge_for(TOTAL)(source).functions[0].hint
    assert (given.id, given.line and given.line.number) == (hint, line)


def test_an_int_that_passes_for_a_float_is_not_the_wrong_type(judge_for):
    judge = judge_for(one_function("f", "def f(n): return n / 1, [n]", "range(3)"))
    hint = judge("def f(n): return n, (n,)").functions[0].hint
    assert hint.values == {"got": "tuple", "expected": "list"}


def test_a_method_and_a_variable_of_one_name_are_no_reuse(judge_for):
    source = "class Solution:\n    def total(self, items): pass\ntotal = 0"
    assert said(judge_for(TOTAL)(source).functions[0]) == ["defined_inside"]


def test_a_caller_is_not_told_of_what_its_helper_does(judge_for):
    exercise = exercise_of(
        "[limits]\ncall_seconds = 0.1\n[functions.double]\n[functions.four]\nuses = ['double']",
        FOUR,
        "@cases('double', 'four')\ndef some(rng): return range(5)",
    )
    stuck = FOUR.replace("return 2 * n", "print(n)\n    while n == 4: pass\n    return 3 * n")
    double, four = judge_for(exercise)(stuck).functions
    assert (said(double), four.status, said(four)) == (["also_stopped"], "follow_through", [])


def test_a_caller_is_not_told_of_what_its_wrong_helper_changes(judge_for):
    source = "def top(items): return max(items)\ndef twice(items): return 2 * top(items)"
    exercise = exercise_of(
        "[functions.top]\nchanging_arguments = 'allowed'\n[functions.twice]\nuses = ['top']",
        source,
        "@cases('top', 'twice')\ndef some(rng): return [[2, 1], [3, 4]]",
    )
    twice = judge_for(exercise)(source.replace("max(items)", "items.pop()")).functions[1]
    assert (twice.status, said(twice)) == ("follow_through", [])


def test_being_too_slow_with_stand_ins_is_no_mistake_of_ones_own(judge_for):
    exercise = exercise_of(
        "[limits]\ncall_seconds = 0.1\n[functions.double]\n[functions.four]\nuses = ['double']",
        FOUR,
        "@cases('double', 'four')\ndef some(rng): return range(5)",
    )
    slow = "def four(n):\n    for _ in range(10**10): double(n)"
    assert said(judge_for(exercise)(slow).functions[1])[-1] == "helpers_too"
