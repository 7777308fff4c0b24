"""Hints that every exercise gets, known mistakes, and rules about structure."""

import pytest

from grader.feedback.catalogue import sentence
from grader.language import Language
from tests.support.samples import RIGHT, exercise_of, one_function

PAIR = one_function(
    "ends", "def ends(items): return items[0], items[-1]", "[[1], [2, 3], [4, 5, 6], [7, 8]]"
)


@pytest.mark.parametrize(
    ("source", "hint", "words"),
    [
        ("def ends(a): return [a[0], a[-1]]", "wrong_type", "`list`"),
        ("def ends(a): return a[0], float(a[-1])", "wrong_type_inside", "`float`"),
        ("def ends(a): return str((a[0], a[-1]))", "wrong_type", "`str`"),
        ("def ends(a): print('Ends:', a[0], a[-1])", "printed_not_returned", "printed"),
        ("def ends(a):\n if len(a) > 1: return a[0], a[-1]", "no_return", "`return`"),
        ("def endss(a): return a[0], a[-1]", "misspelt_name", "did you mean `ends`"),
        ("def Ends(a): return a[0], a[-1]", "misspelt_name", "`Ends`"),
        ("def ends(a, n): return a[0], a[-1]", "wrong_parameters", "`ends(items)`"),
        ("def ends(): return 1, 1", "wrong_parameters", "`ends(items)`"),
        ("def main():\n def ends(a): return a[0], a[-1]", "defined_inside", "`main`"),
        ("class Solution:\n def ends(self, a): pass", "defined_inside", "`Solution`"),
        ("if __name__ == '__main__':\n def ends(a): pass", "defined_in_block", "margin"),
        ("def ends(a): return a[0], a[-1]\nends = ends([1])", "name_reused", "`tuple`"),
        ("def ends(a, s=[]):\n s += a\n return s[0], s[-1]", "state_kept", "between calls"),
        ("import numpy as np\ndef ends(a): return np.ends(a)", "unavailable_module", "`numpy`"),
        ("def ends(a):\n import pandas", "unavailable_module", "`pandas`"),
        ("def ends(a): return b[0], b[-1]", "undefined_name", "`b`"),
        ("import threading\ndef ends(a): threading.Thread().start()", "not_allowed", "threads"),
        ("def ends(a): return input()", "reads_input", "`input()`"),
        ("def ends(a): open('log.txt', 'w')", "not_allowed", "Files"),
    ],
)
def test_a_general_hint_names_the_mistake(judge_for, source, hint, words):
    [function] = judge_for(PAIR)(source).functions
    assert function.hint.id == hint
    assert words in sentence(function.hint, Language.EN)
    assert "{" not in sentence(function.hint, Language.NL)


@pytest.mark.parametrize(
    "source",
    ["def ends(a): return a[-1], a[0]", "def other(a): pass", "def ends(a): return a[1], a[1]"],
)
def test_no_hint_is_better_than_a_guess(judge_for, source):
    assert judge_for(PAIR)(source).functions[0].hint is None


def test_changing_a_tuple_is_told_as_a_changed_argument(judge_for):
    exercise = one_function("head", "def head(a): return a[0]", "[([1],), ((2, 3),)]")
    [function] = judge_for(exercise)("def head(a):\n x = a[0]\n a[0] = 0\n return x").functions
    assert function.hint.id == "changed_argument"


def test_a_known_mistake_is_known_by_its_answers(judge_for):
    mistakes = """
        @mistake("below", en="Equal is not less.", nl="Gelijk is niet kleiner.")
        def counts_equal(x, seq): return sum(item <= x for item in seq)
    """
    inputs = "[(x, [1, 2, 2, 4]) for x in range(6)]"
    judge = judge_for(
        one_function(
            "below", "def below(x, s): return sum(i < x for i in s)", inputs, mistakes=mistakes
        )
    )
    hint = (
        judge("from bisect import *\ndef below(getal, rij): return bisect(rij, getal)")
        .functions[0]
        .hint
    )
    assert (hint.id, sentence(hint, Language.NL)) == ("counts_equal", "Gelijk is niet kleiner.")
    assert judge("def below(x, s): return sum(i <= x for i in s) % 4").functions[0].hint is None


@pytest.mark.slow
def test_unused_helpers_get_a_note(hidato):
    own_way = "next((r, row.index(1)) for r, row in enumerate(grid) if 1 in row)  # first(grid)"
    last = hidato(RIGHT.replace("r, c = first(grid)", f"r, c = {own_way}")).functions[2]
    assert (last.status, [(n.id, n.values) for n in last.notes]) == (
        "correct",
        [("should_use", {"helpers": "first"})],
    )


@pytest.mark.parametrize(
    ("source", "score"),
    [
        ("def half(n): return n // 2\ndef quarter(n): return half(half(n))", 2),
        ("def half(n): return n // 2\nh = half\ndef quarter(n): return h(h(n))", 2),
        (
            "import functools\n@functools.cache\ndef half(n): return n // 2\n"
            "quarter = lambda n: half(half(n))",
            2,
        ),
        ("def half(n): return n // 2\ndef quarter(n):\n if False: half(n)\n return n // 4", 1),
        ("def quarter(n): return half(half(n))", 1),
        ("def quarter(n): return n // 4", 0),
    ],
)
def test_using_helpers_can_count_for_marks(judge_for, source, score):
    exercise = exercise_of(
        '[functions.half]\n[functions.quarter]\nuses = ["half"]\nrequire_uses = true',
        "def half(n): return n // 2\ndef quarter(n): return half(half(n))",
        '@cases("half", "quarter")\ndef numbers(rng): return range(20)',
    )
    assert judge_for(exercise)(source).score == score


BY_HAND = "[a.pop(a.index(min(a))) for _ in a[:]]"
NO_SORTING = one_function(
    "order",
    f"def order(a): return {BY_HAND}",
    "[[], [2, 1], [1, 3, 2]]",
    'forbid = ["sorted", "list.sort", "heapq"]',
)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("def order(a): return sorted(a)", "sorted"),
        ("def order(a):\n a.sort()\n return a", "list.sort"),
        ("def order(a):\n list.sort(a)\n return a", "list.sort"),
        ("s = sorted\ndef order(a): return s(a)", "sorted"),
        ("def order(a, s=sorted): return s(a)", "sorted"),
        ("tools = [sorted]\ndef order(a): return tools[0](a)", "sorted"),
        ("def order(a): return next(map(sorted, [a]))", "sorted"),
        ("import builtins\ndef order(a): return builtins.sorted(a)", "sorted"),
        ("def order(a):\n getattr(a, 'so' + 'rt')()\n return a", "list.sort"),
        ("def helper(a): return sorted(a)\ndef order(a): return helper(a)", "sorted"),
        ("import heapq as h\ndef order(a): return h.nsmallest(9, a)", "heapq"),
        ("from heapq import *\ndef order(a): return nsmallest(9, a)", "heapq"),
    ],
)
def test_a_forbidden_name_costs_the_marks(judge_for, source, name):
    [function] = judge_for(NO_SORTING)(source).functions
    assert (function.score, function.problem.id) == (0, "uses_forbidden")
    assert function.problem.values == {"name": name}
    assert function.problem.line


@pytest.mark.parametrize(
    "source",
    [
        f"def order(a):\n 'Not sorted(a).'\n return {BY_HAND}  # nor a.sort()",
        f"def order(a):\n sorted = {BY_HAND}\n return sorted",
        f"def sorted(a): return {BY_HAND}\ndef order(a): return sorted(a)",
        f"class Own:\n def sort(self, a): return {BY_HAND}\ndef order(a): return Own().sort(a)",
        f"def order(a): return {BY_HAND}\nassert order([2, 1]) == sorted([2, 1])",
        f"import statistics\ndef order(a):\n statistics.median([1, 2])\n return {BY_HAND}",
    ],
)
def test_a_name_of_ones_own_is_no_offence(judge_for, source):
    assert judge_for(NO_SORTING)(source).score == 10


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("return grid[(0, 0)]", None),
        ("r, c = first", None),
        ("return len(7)", None),
        ("while True: pass", "endless_loop"),
        ("return successor(grid, None, None)", "end_goes_unnoticed"),
    ],
)
def test_failing_every_case_is_no_likeness_to_a_known_mistake(hidato, body, hint):
    last = hidato(f"{RIGHT}\ndef last(grid):\n    {body}\n").functions[2]
    assert (last.score, last.hint and last.hint.id) == (0, hint)


@pytest.mark.parametrize("slip", ["print('ValueError')", "return ValueError('none')"])
def test_an_exception_that_is_only_named_is_to_be_raised(judge_for, slip):
    reference = "def f(n):\n if n: return n\n raise ValueError"
    judge = judge_for(one_function("f", reference, "range(3)", "raises = ['ValueError']"))
    assert judge(f"def f(n):\n if n: return n\n {slip}").functions[0].hint.id == "not_raised"


def test_output_that_is_returned_is_shown_on_a_call_that_prints(judge_for):
    reference = "def f(n):\n for _ in range(n): print('*')"
    judge = judge_for(one_function("f", reference, "range(4)", "printing = 'compared'"))
    [function] = judge("def f(n): return '*\\n' * n").functions
    assert (function.counterexample.call, function.hint.id) == ("f(1)", "returned_not_printed")


def test_no_type_is_demanded_that_a_checker_does_not_demand(judge_for):
    checker = "@checker('f')\ndef ok(answer, n): return sum(answer) == n and min(answer) > 0"
    judge = judge_for(
        one_function("f", "def f(n): return 1, n - 1", "range(2, 6)", checker=checker)
    )
    [function] = judge("def f(n): return [0, n]").functions
    assert (function.status, function.hint) == ("wrong", None)
