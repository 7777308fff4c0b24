"""Points that a function keeps when something else goes wrong: a helper, or another family."""

import pytest

from tests.support.samples import exercise_of

FAST_FIB = """
    def fib(n):
        a, b = 0, 1
        for _ in range(n):
            a, b = b, a + b
        return a
"""
NAIVE_FIB = "def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)"


def fibonacci(small_is_hidden=False, large_is_hidden=False, small="range(15)"):
    cases = f"""
        @cases("fib", hidden={small_is_hidden})
        def small(rng): return {small}
        @cases("fib", hidden={large_is_hidden})
        def large(rng): return range(60, 80)
    """
    manifest = "[limits]\ncall_seconds = 0.1\n[functions.fib]\npoints = 10\npartial_credit = true"
    return exercise_of(manifest, FAST_FIB, cases)


@pytest.mark.parametrize("small_is_hidden", [False, True])
@pytest.mark.parametrize("large_is_hidden", [False, True])
def test_a_timeout_costs_only_its_own_family(judge_for, small_is_hidden, large_is_hidden):
    [function] = judge_for(fibonacci(small_is_hidden, large_is_hidden))(NAIVE_FIB).functions
    assert function.score == 5
    assert function.passed >= 15


@pytest.mark.slow
def test_a_family_that_comes_after_the_timeout_is_still_judged(judge_for):
    judge = judge_for(fibonacci())
    stuck = FAST_FIB.replace("a, b = 0, 1", "a, b = 0, 1\n        while n == 3: pass")
    assert judge(stuck).score == 5
    assert judge(stuck.replace("return a", "return a + (n == 79)")).score == 0


def with_helper(reference, helper_rules, caller_rules, helper_cases, caller_cases):
    manifest = (
        f"[functions.helper]\n{helper_rules}\n[functions.caller]\nuses = ['helper']\n{caller_rules}"
    )
    cases = f"""
        @cases("helper")
        def for_helper(rng): return {helper_cases}
        @cases("caller")
        def for_caller(rng): return {caller_cases}
    """
    return exercise_of(manifest, reference, cases)


def statuses(verdict):
    return [function.status for function in verdict.functions]


TRIANGLE = """
def helper(n):
    print("*" * n)
def caller(n):
    print("top")
    for width in range(1, n + 1):
        helper(width)
"""


def test_a_stand_in_prints_what_the_helper_should(judge_for):
    compared = "printing = 'compared'"
    judge = judge_for(with_helper(TRIANGLE, compared, compared, "range(1, 4)", "range(6)"))
    wrong_helper = TRIANGLE.replace('"*"', '"#"')
    assert statuses(judge(wrong_helper)) == ["wrong", "follow_through"]
    assert statuses(judge(wrong_helper.replace("n + 1", "n"))) == ["wrong", "wrong"]
    # The reference never makes this call, so it is in no table.
    other_calls = wrong_helper.replace('print("top")', 'print("top", end=""); helper(0)')
    assert statuses(judge(other_calls)) == ["wrong", "follow_through"]


@pytest.mark.parametrize(
    ("helper", "caller"),
    [
        ("return rows.pop()", "return [helper(rows) for _ in rows[:]]"),
        ("rows[0].append(9); return 1", "row = rows[0]; helper(rows); return row"),
        ("rows.reverse(); return 1", "row = rows[0]; helper(rows); row.append(9); return rows"),
        ("rows.append([]); return rows", "helper(rows).append(9); return rows"),
        ("rows[0] = {1: {2}}; return 1", "helper(rows); return rows"),
        ("rows[0][0][1].add(3); return 1", "own = [[{1: {2}}]]; helper(own); return own, rows"),
        ("rows[0][0][5] = (6,); return 1", "own = [[{1: {2}}]]; helper(own); return own, rows"),
    ],
)
def test_a_stand_in_changes_its_arguments_as_the_helper_should(judge_for, helper, caller):
    def source(helper_body):
        return f"def helper(rows): {helper_body}\ndef caller(rows): {caller}"

    allowed = "changing_arguments = 'allowed'"
    rows = "[[[{1: {2}}], [n], [n, 1]] for n in range(4)]"
    judge = judge_for(with_helper(source(helper), allowed, allowed, rows, rows))
    assert statuses(judge(source("return 0"))) == ["wrong", "follow_through"]
