"""The rules of judging that docs/instructors.md sets out."""

import json
import os

import pytest
from hypothesis import given

from grader.errors import ExerciseError
from grader.exercises.building import build_suite
from grader.judging.comparing import same
from grader.judging.judge import Judge
from grader.judging.verdict import Verdict
from grader.sandbox.child import Child
from grader.sandbox.values import decode, encode
from tests.support.samples import DOUBLE, RIGHT, doubling, exercise_of, one_function
from tests.support.strategies import plain


def statuses(verdict):
    return [function.status for function in verdict.functions]


def without(name):
    return RIGHT.replace(f"def {name}(", "def unrelated(")


@pytest.mark.slow
@given(plain)
def test_a_value_is_the_same_as_itself_and_not_as_its_wrapping(value):
    assert same(value, decode(encode(value)), 1e-9)
    assert not same([value], (value,), 1e-9)


@pytest.mark.parametrize(
    ("expected", "got", "passes"),
    [
        (True, 1, False),
        (1, True, False),
        (2, 2.0, False),
        (2.0, 2, True),
        (1.0, True, False),
        (0.3, 0.1 + 0.2, True),
        (0.3, 0.3001, False),
        (1.0, 10**400, False),
        (float("nan"), float("nan"), True),
        ([(1, [2])], [(1, (2,))], False),
        ({1: 2}, {True: 2}, False),
        ({1, 2}, frozenset({1, 2}), False),
        ({1: 2, 3: 4}, {3: 4, 1: 2}, True),
        ({0.3}, {0.1 + 0.2}, True),
        ("a", b"a", False),
    ],
)
def test_comparing_is_by_value_and_kind(expected, got, passes):
    assert same(expected, got, 1e-9) is passes


def test_a_named_tuple_counts_as_a_tuple(hidato):
    source = RIGHT.replace("return r, c", "return Cell(r, c)")
    assert (
        hidato("from collections import *\nCell = namedtuple('Cell', 'r c')\n" + source).score == 10
    )


def test_a_students_eq_never_decides(judge_for):
    source = "class Any(int):\n    def __eq__(self, _): return True\ndef double(n): return Any(-1)"
    assert judge_for(doubling())(source).functions[0].passed == 0


def test_dutch_and_english_names_can_be_mixed_and_the_call_is_the_students(hidato):
    verdict = hidato(RIGHT.replace("successor", "opvolger").replace("0 <= a", "0 < a"))
    assert verdict.functions[1].name == "successor"
    assert verdict.functions[1].counterexample.call.startswith("opvolger(")
    assert verdict.functions[2].problem.values == {"helpers": "opvolger"}


def test_a_left_over_stub_under_the_other_name_does_no_harm(hidato):
    assert hidato("def first(grid): pass\n" + RIGHT.replace("first", "eerste")).status == "correct"


def test_an_empty_file_lacks_every_function(hidato):
    assert statuses(hidato(b"")) == ["missing"] * 4


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        without("successor"),
        RIGHT.replace("wanted = grid[r][c] + 1", "while True: pass"),
        RIGHT.replace("def successor(grid, r, c)", "def successor(grid, r)"),
        RIGHT.replace("+ 1\n", "+ 2\n").replace("= successor(", "= step(") + "step = successor\n",
        RIGHT.replace("def successor(grid, r, c)", "def successor(g, rij, kol)").replace(
            "= successor(grid, r, c)", "= successor(grid, kol=c, rij=r)"
        ),
    ],
    ids=["missing", "endless", "too few parameters", "alias", "own parameter names"],
)
def test_one_mistake_costs_marks_once(hidato, source):
    verdict = hidato(source)
    assert statuses(verdict)[2:] == ["follow_through"] * 2
    assert verdict.score == 6


def test_a_function_with_a_mistake_of_its_own_does_not_follow_through(hidato):
    verdict = hidato(without("first").replace("len(grid) * len(grid[0])", "len(grid) ** 2"))
    assert statuses(verdict) == ["missing", "correct", "follow_through", "error"]
    assert "helpers_first" in [note.id for note in verdict.functions[3].notes]


def test_a_stand_in_is_no_way_to_read_the_reference(hidato):
    leak = "def last(grid):\n    print(first(grid))\n    raise ValueError(first(grid))\n"
    example = hidato(leak).functions[2].counterexample
    assert (example.got, example.printed) == ("NameError: name 'first' is not defined", "")


@pytest.mark.parametrize("call", ["successor(grid, 99, 99)", "first(object())", "first([[2]])"])
def test_arguments_that_the_reference_cannot_take_are_the_students_error(hidato, call):
    assert hidato(f"def last(grid):\n    return {call}\n").score == 0


def test_printing_and_changing_cost_marks_only_if_the_exercise_says_so(judge_for):
    source = "def total(items):\n    print('hi')\n    items.append(0)\n    return sum(items)"

    def judged(rules):
        exercise = one_function(
            "total", "def total(items): return sum(items)", "[[1], [2, 3]]", rules
        )
        return judge_for(exercise)(source).functions[0]

    assert (judged("").score, [note.id for note in judged("").notes]) == (
        10,
        ["printed", "changed"],
    )
    assert judged("printing = 'forbidden'").problem.id == "must_not_print"
    assert judged("changing_arguments = 'forbidden'").hint.id == "changed_argument"
    assert [note.id for note in judged("changing_arguments = 'allowed'").notes] == ["printed"]


SIGNS = exercise_of(
    "[functions.size]\npoints = 12\npartial_credit = true",
    "def size(n): return abs(n)",
    """
    @cases("size")
    def positive(rng): return range(1, 9)
    @cases("size", weight=2, hidden=True)
    def negative(rng): return range(-4321, -4300)
    @cases("size")
    def zero(rng): return [0]
    """,
)


@pytest.mark.parametrize(("body", "score"), [("abs(n)", 12), ("n", 3), ("-n", 6), ("0", 0)])
def test_partial_credit_is_by_family_and_never_for_a_constant(judge_for, body, score):
    assert judge_for(SIGNS)(f"def size(n): return {body}").score == score


@pytest.mark.slow
@pytest.mark.parametrize(
    "body", ["print(n)", "raise ValueError(n)", "import no_4321", "while True: 0"]
)
def test_of_hidden_cases_only_the_count_shows(judge_for, body):
    verdict = judge_for(SIGNS)(f"def size(n):\n    if n < 0:\n        {body}\n    return n")
    [function] = verdict.functions
    assert (function.problem.id, function.hidden_passed) == ("hidden_failed", 0)
    assert function.hidden_total > 20
    assert (function.status, function.counterexample, function.hint, function.notes) == (
        "wrong",
        None,
        None,
        (),
    )


def test_a_failure_that_needs_an_earlier_call_says_so(judge_for):
    source = "def double(n, seen=[]):\n    seen.append(n)\n    return 2 * seen[0]"
    [function] = judge_for(doubling())(source).functions
    assert (function.counterexample.after, function.counterexample.call) == (
        "double(0)",
        "double(1)",
    )
    assert function.hint.id == "state_kept"


def test_state_that_only_a_smaller_call_would_meet_is_found(judge_for):
    source = "top = 0\ndef double(n):\n    global top\n    top = max(top, n)\n    return 2 * top"
    assert judge_for(doubling())(source).functions[0].hint.id == "state_kept"


def test_what_one_function_leaves_behind_is_not_anothers_fault(hidato):
    source = RIGHT.replace("def first(grid):\n", "def first(grid):\n    global STEP; STEP = 2\n")
    verdict = hidato("STEP = 1\n" + source.replace("grid[r][c] + 1", "grid[r][c] + STEP"))
    assert verdict.functions[1].status == "correct"
    assert [note.id for note in verdict.functions[1].notes] == ["state_shared"]


def test_a_checker_that_breaks_is_the_authors_failure(judge_for):
    checker = """\
        @checker("double")
        def accepts(answer, n):
            if answer < 0: raise OSError("oops")
            return True
    """
    with pytest.raises(ExerciseError, match=r"checker\.py, line 4: OSError: oops"):
        judge_for(doubling(checker=checker))("def double(n): return -1")


def test_a_broken_picture_costs_the_student_only_the_picture(judge_for):
    exercise = doubling(picture="@picture('double')\ndef draw(trial): raise OSError")
    [function] = judge_for(exercise, strict=False)("def double(n): return n").functions
    assert (function.counterexample.call, function.counterexample.picture) == ("double(1)", None)


def test_a_notebook_is_judged_by_its_code_cells(judge_for):
    cells = [
        {"cell_type": "markdown", "source": ["# def double"]},
        {"cell_type": "code", "source": ["!pip install x\n", "%matplotlib inline\n", "double?"]},
        {"cell_type": "code", "source": "!echo it's (open\ns = '''\nwhy?\n'''\nassert len(s) == 6"},
        {"cell_type": "code", "source": "%%bash\nls -l"},
        {"cell_type": "code", "source": DOUBLE.splitlines(keepends=True), "outputs": ["x" * 10**6]},
        {
            "cell_type": "code",
            "source": "name = 'odd'\nnumber = (7\n          %len(name))\nassert number == 1",
        },
    ]
    judge, notebook = judge_for(doubling()), json.dumps({"cells": cells, "nbformat": 4})
    assert (judge(notebook).status, judge(notebook).notes) == ("correct", ())
    assert judge(notebook[:99]).notes[0].id == "broken_notebook"


def test_a_verdict_survives_storage(hidato):
    verdict = hidato(RIGHT.replace("0 <= a < len(grid)", "True") + "print(x)")
    assert Verdict.from_data(json.loads(json.dumps(verdict.to_data()))) == verdict


@pytest.mark.parametrize(
    "source",
    [
        "import numpy, math\ndef double(n): return math.floor(2 * n)",
        "import sys\ndef double(n):\n    sys.stdout.buffer.write(b'x')\n    return 2 * n",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\n"
        "def double(n):\n    print(n)\n    return 2 * n",
    ],
)
def test_right_code_in_odd_surroundings_is_correct(judge_for, source):
    assert judge_for(doubling())(source).status == "correct"


def test_a_helper_lost_to_a_variable_costs_only_its_own_marks(hidato):
    verdict = hidato(f"{RIGHT}\nfirst = first([[1, 2]])\n")
    statuses = [function.status for function in verdict.functions]
    assert statuses == ["missing", "correct", "follow_through", "follow_through"]


def test_endless_printing_is_shown_in_a_few_lines(judge_for):
    judge = judge_for(doubling(limits="call_seconds = 0.1"))
    [function] = judge("def double(n):\n    while True: print('x')").functions
    assert function.counterexample.printed == "x\n" * 8 + "…"


def test_a_stand_in_has_the_name_of_the_function_that_it_replaces(judge_for):
    source = "def double(n): return 2 * n\ndef named(n): return double.__name__, double(n)"
    manifest = "[functions.double]\n[functions.named]\nuses = ['double']"
    cases = "@cases('double', 'named')\ndef some(rng): return range(5)"
    verdict = judge_for(exercise_of(manifest, source, cases))(source.replace("2 * n", "n"))
    assert [each.status for each in verdict.functions] == ["wrong", "follow_through"]


def test_one_busy_case_hides_no_call_of_a_helper(judge_for):
    source = f"{DOUBLE}def four(n):\n    return double(double(n)) if n else 0"
    manifest = "[functions.double]\n[functions.four]\nuses = ['double']\nrequire_uses = true"
    cases = "@cases('double', 'four')\ndef some(rng): return range(5)"
    busy = source.replace("else 0", "else sum(abs(0) for _ in range(60_000))")
    assert judge_for(exercise_of(manifest, source, cases))(busy).score == 2


def test_each_answer_of_a_stand_in_is_the_callers_own(judge_for):
    manifest = '[functions.upto]\n[functions.top]\nuses = ["upto"]'
    top = "def top(n): return upto(n).pop() + upto(n).pop()"
    cases = '@cases("upto", "top")\ndef small(rng): return range(1, 5)'
    judge = judge_for(exercise_of(manifest, f"def upto(n): return [*range(n)]\n{top}", cases))
    assert statuses(judge(f"def upto(n): return []\n{top}")) == ["wrong", "follow_through"]


@pytest.mark.parametrize("urgent", [True, False])
def test_what_is_not_urgent_gives_way_and_gets_the_same_verdict(sandbox, monkeypatch, urgent):
    seen, call = set(), Child.call

    def noting(child, function, *arguments, **options):
        if function == "double":
            seen.add(os.getpriority(os.PRIO_PROCESS, child.pid))
        return call(child, function, *arguments, **options)

    with Judge(sandbox, doubling(), build_suite(sandbox, doubling())) as judge:
        monkeypatch.setattr(Child, "call", noting)
        assert judge.judge(DOUBLE.encode(), urgent).score == 10
    assert seen == {os.nice(0) if urgent else min(19, os.nice(0) + 10)}
