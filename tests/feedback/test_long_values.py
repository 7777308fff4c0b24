"""Of long values and of many answers, the part that is wrong is the part that shows."""

import io
from dataclasses import replace

import pytest
from hypothesis import assume, given
from rich.console import Console

from grader.exercises.display import in_full, show_call
from grader.feedback.catalogue import around_difference, sentence
from grader.feedback.terminal import Report
from grader.judging.comparing import same
from grader.judging.differences import contrast
from grader.judging.verdict import Counterexample, Message
from grader.language import Language
from tests.support.samples import doubling, one_function
from tests.support.strategies import plain

LONG = list(range(1000))
TABLE = {n: [n, n] for n in LONG}


def marked(expected, got):
    found = contrast(expected, got, 1e-9)
    example = Counterexample("f()", found.expected, found.got, difference=found.difference)
    assert max(len(example.expected), len(example.got)) <= 400
    return tuple(around_difference(example, key)[1] for key in ("expected", "got"))


@pytest.mark.parametrize(
    ("expected", "got", "marks"),
    [
        (LONG, [*LONG[:700], -5, *LONG[701:]], ("700", "-5")),
        (LONG, LONG[:-1], ("999", "]")),
        ([0.3, *LONG, 1], [0.1 + 0.2, *LONG, 2], ("1", "2")),
        ([*LONG, (1,)], [*LONG, [1]], ("(", "[")),
        (TABLE, dict(reversed(TABLE.items())) | {800: [800, 0]}, ("800", "0")),
        (TABLE, TABLE | {"x": 1}, ("}", "'")),
        (frozenset(LONG), frozenset(LONG) - {500}, ("500", ")")),
        ("it's\n" * 200 + 'a"', "it's\n" * 200 + "b", ("a", "b")),
        (10**5000, 10**5000 + 7, ("0", "7")),
    ],
    ids=["item", "shorter", "float", "kind", "order", "key", "set", "text", "integer"],
)
def test_the_first_difference_is_kept_and_marked(expected, got, marks):
    assert marked(expected, got) == marks


def test_a_cut_leaves_short_items_whole():
    shown = contrast(LONG, [*LONG[:700], -5, *LONG[701:]], 1e-9).expected
    assert shown.startswith("[0, 1, 2, 3, 4, 5, 6, …, 689, 690, ")
    assert shown.endswith(", 711, 712, …")


@pytest.mark.slow
@given(plain, plain)
def test_a_mark_lies_within_any_two_values(expected, got):
    assume(not same(expected, got, 1e-9))
    assert all(marked([LONG, expected], [LONG, got]))


def test_a_huge_integer_is_read_in_decimal_and_pasted_in_hexadecimal():
    assert in_full(-(10**30_000) - 12) == "-1" + "0" * 29_998 + "12"
    assert eval(show_call("abs", (10**5000,))) == 10**5000


def report(verdict, language):
    console = Console(file=io.StringIO(), width=100)
    return [line.plain for line in Report(console, language).lines("a.py", verdict)]


def test_the_terminal_points_at_the_difference(judge_for):
    right = "def f(n): return [*range(n)]"
    verdict = judge_for(one_function("f", right, "[500]"))(right.replace("]", "][:-1] + [7]"))
    *_, expected, got, caret = report(verdict, Language.EN)
    assert caret.strip() == "^ first difference"
    assert (expected[caret.index("^") :], got[caret.index("^") :]) == ("499]", "7]")


def test_long_output_is_cut_around_its_first_wrong_line(judge_for):
    right = "def f(n):\n    for i in range(n): print(i)"
    judge = judge_for(one_function("f", right, "[50]", "printing = 'compared'"))
    [function] = judge(right.replace("print(i)", "print(i % 40)")).functions
    [note], example = function.notes, function.counterexample
    assert "line 41 of the output" in sentence(note, Language.EN)
    assert example.expected_printed.replace("\n", " ") == "… 37 38 39 40 41 42 43 44 45 46 47 …"
    assert example.printed.replace("\n", " ") == "… 37 38 39 0 1 2 3 4 5 6 7 …"


def test_numbers_follow_the_language_and_the_count_says_what_was_not_run(judge_for):
    exercise = doubling(limits="call_seconds = 0.05")
    verdict = judge_for(exercise)("def double(n):\n    while True: pass")
    halved = replace(verdict, score=2.5)
    dutch, english = ("\n".join(report(halved, each)) for each in (Language.NL, Language.EN))
    assert all(
        part in dutch for part in ("2,5/10", "0,05 s", "11 gevallen geslaagd, 10 niet uitgevoerd")
    )
    assert all(part in english for part in ("2.5/10", "0.05 s", "0 of 11 cases passed, 10 not run"))
    assert "`a.b`" in sentence(Message("unavailable_module", {"module": "a.b"}), Language.NL)


@pytest.mark.parametrize(
    ("body", "problem", "call", "got"),
    [
        ("return random.choice([*range(n), 99])", "wrong_draw", "roll(3)", "99"),
        ("return 1", "same_draws", "[roll(3) for _ in range(30)]", str([1] * 30)),
    ],
)
def test_of_many_random_answers_the_wrong_one_is_shown(judge_for, body, problem, call, got):
    checker = """
        @checker("roll")
        def fair(answers, n): return max(answers) < n and len(set(answers)) > 1
    """
    reference = "import random\ndef roll(n): return random.randrange(n)"
    judge = judge_for(one_function("roll", reference, "[3]", "draws = 30", checker=checker))
    [function] = judge(f"import random\ndef roll(n): {body}").functions
    example = function.counterexample
    assert (function.problem.id, example.call, example.got) == (problem, call, got)
