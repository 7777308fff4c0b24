"""Keywords, changes in place, messages, generators and library values; and how it was done."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest

from grader.sandbox.values import MalformedError, Opaque, decode, encode
from tests.support.kinds import judging
from tests.support.samples import exercise_of, one_function


def test_keywords_are_passed_by_name(judge_for):
    source = "def order(items, *, reverse=False): return sorted(items, reverse=reverse)"
    judge = judge_for(one_function("order", source, "[([2, 1],), call([1, 2], reverse=True)]"))
    assert judge(source).score == 10
    [renamed] = judge(source.replace("*, reverse", "back").replace("=reverse", "=back")).functions
    assert (renamed.counterexample.call, renamed.hint.id) == (
        "order([1, 2], reverse=True)",
        "keyword_not_taken",
    )


def test_a_helper_with_keywords_is_stood_in_for(judge_for):
    source = "def scale(n, *, by=2): return {}\ndef triple(n): return scale(n, by=3)"
    cases = '@cases("scale", "triple")\ndef numbers(rng): return range(4)'
    manifest = '[functions.scale]\n[functions.triple]\nuses = ["scale"]'
    verdict = judge_for(exercise_of(manifest, source.format("n * by"), cases))(
        source.format("n + by")
    )
    assert [each.status for each in verdict.functions] == ["wrong", "follow_through"]


def test_a_students_own_extra_keyword_does_not_reach_the_reference(judge_for):
    source = "def twice(n{}): return {}\ndef more(n): return twice(n{}) + 1"
    cases = '@cases("twice", "more")\ndef numbers(rng): return range(4)'
    manifest = '[functions.twice]\n[functions.more]\nuses = ["twice"]'
    judge = judge_for(exercise_of(manifest, source.format("", "2 * n", ""), cases))
    verdict = judge(source.format(", *, debug=False", "n * n", ", debug=True"))
    assert [each.status for each in verdict.functions] == ["wrong", "follow_through"]


def test_a_change_in_place_is_graded(judge_for):
    source, rules = "def order(items): items.sort()", 'changing_arguments = "compared"'
    judge = judge_for(one_function("order", source, "[([2, 1],), ([1],)]", rules))
    assert judge("def order(xs): xs[:] = sorted(xs)").status == "correct"
    [copying] = judge("def order(xs): return sorted(xs)").functions
    assert judge("def order(xs): xs = sorted(xs)").functions[0].hint.id == "left_unchanged"
    assert judge("def order(xs):\n    if len(xs) == 1: xs.pop()").functions[0].hint is None
    assert copying.score == 0
    example = judge("def order(xs): pass").functions[0].counterexample
    assert (example.call, example.expected, example.got) == (
        "items = [2, 1]\norder(items)\nitems",
        "[1, 2]",
        "[2, 1]",
    )


@pytest.mark.parametrize(("setting", "score"), [("ignored", 10), ("compared", 0)])
def test_an_exceptions_message_counts_only_if_asked(judge_for, setting, score):
    source = "def root(n):\n    if n < 0: raise ValueError('negative')\n    return n ** 0.5"
    rules = f'raises = ["ValueError"]\nexception_messages = "{setting}"'
    judge = judge_for(one_function("root", source, "range(-1, 3)", rules))
    assert (judge(source).score, judge(source.replace("negative", "no")).score) == (10, score)


def test_generators_are_compared_by_their_items_even_if_endless(judge_for):
    source = "def multiples(n):\n    k = 0\n    while True: yield (k := k + n)"
    judge = judge_for(one_function("multiples", source, "[2, 3]", "yields = 5"))
    assert judge("from itertools import count\ndef multiples(n): return count(n, n)").score == 10
    example = judge("def multiples(n): yield from (n, 2 * n)").functions[0].counterexample
    assert (example.expected, example.got) == ("yields 2, 4, 6, 8, 10, …", "yields 2, 4")
    assert judge("def multiples(n): return [n]").functions[0].hint.id == "should_yield"


@pytest.mark.parametrize(
    "value",
    [
        date(2024, 2, 29),
        datetime(2024, 1, 2, 3, tzinfo=UTC),
        time(1, 2),
        timedelta(-1, 5),
        Decimal("1.10"),
        Fraction(-1, 3),
    ],
)
def test_library_values_travel_whole(value):
    assert repr(decode(encode({value: [value]}))) == repr({value: [value]})


@pytest.mark.parametrize(
    "text",
    [
        '["Decimal","sNaN"]',
        '["Decimal","1e999999"]',
        '["Decimal","x"]',
        '["Fraction","1/0"]',
        '["timedelta",9999999999,0,0]',
        '["date",1]',
    ],
)
def test_a_forged_library_value_is_refused(text):
    with pytest.raises(MalformedError):
        decode(text)


def test_a_subclass_of_a_library_value_stays_behind():
    assert decode(encode(type("Odd", (Decimal,), {})(1))) == Opaque("Odd")


def test_library_values_are_arguments_and_answers(judge_for):
    source = "from fractions import Fraction\ndef half(x): return x / 2"
    inputs = "map(__import__('fractions').Fraction, ['1/3', '2'])"
    judge = judge_for(one_function("half", source, inputs))
    assert judge(source).score == 10
    example = judge("def half(x): return float(x) / 2").functions[0].counterexample
    assert example.call == "from fractions import Fraction\nhalf(Fraction(2, 1))"


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("return items[0] + total(items[1:]) if items else 0", None),
        ("go = lambda n: n and items[n - 1] + go(n - 1); return go(len(items))", None),
        ("return sum(items)", "must_recurse"),
        ("return sum(total([]) + item for item in items)", "uses_forbidden"),
        ("\n    while items: return items[0] + total(items[1:])\n    return 0", "uses_forbidden"),
    ],
)
def test_recursion_can_be_required_and_loops_forbidden(judge_for, body, problem):
    source = "def total(items): return items[0] + total(items[1:]) if items else 0"
    rules = 'require_recursion = true\nforbid = ["for", "while"]'
    judge = judge_for(one_function("total", source, "[([],), ([1, 2],)]", rules))
    [function] = judge(f"def total(items): {body}\nfor demo in (1, 2): pass").functions
    assert (function.score, function.problem and function.problem.id) == (
        0 if problem else 10,
        problem,
    )


HALVING = """
def has(items, x):
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if items[middle] < x else (low, middle)
    return items[low : low + 1] == [x]
"""


@pytest.fixture(scope="module")
def searching(sandbox):
    inputs = "[(list(range(0, n, 2)), x) for n in (0, 9, 999) for x in (0, n - 1, n)]"
    with judging(sandbox, one_function("has", HALVING, inputs, "work = 4")) as judge:
        yield judge


@pytest.mark.parametrize(
    "body",
    [
        "import bisect; return bisect.bisect(items, x) > bisect.bisect_left(items, x)",
        "m = len(items) // 2; return bool(items) and (items[m] == x or has(items[:m] if x < items[m] else items[m + 1 :], x))",  # noqa: E501
    ],
)
def test_another_binary_search_is_within_the_bound(searching, body):
    assert searching(f"def has(items, x): {body}").score == 10


@pytest.mark.parametrize(
    "body",
    [
        "return x in items",
        "return items.count(x) > 0",
        "return any(item == x for item in items)",
        "return x in set(items)",
        "return x in {*items}",
        "return any(map(x.__eq__, items))",
        "return x in iter(items)",
        "\n    for item in items:\n        if item >= x: return item == x\n    return False",
    ],
)
def test_a_linear_scan_does_not_pass_as_a_binary_search(searching, body):
    first, again = (searching(f"def has(items, x): {body}") for _ in range(2))
    assert (first.score, first.functions[0].problem.id) == (0, "too_much_work")
    assert first == again
