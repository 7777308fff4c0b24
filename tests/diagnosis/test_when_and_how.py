"""What every wrong verdict says, with no known mistakes written."""

import calendar
import random

import pytest

from grader.feedback.as_json import function_json
from grader.feedback.catalogue import sentence
from grader.feedback.diagnosis import explanation, when_message
from grader.judging.diagnosing.how import Wrong, how
from grader.judging.diagnosing.inputs import Input
from grader.judging.diagnosing.printed_numbers import which_number, wrong_number
from grader.judging.diagnosing.traits import Trait, traits_of
from grader.judging.diagnosing.when import when
from grader.judging.verdict import Message
from grader.language import Language
from tests.support.faulty import ADDS, EVENS, LEAP, PEEKS, POSITION, STRICT
from tests.support.kinds import STACK_SOURCE
from tests.support.samples import exercise_of


@pytest.fixture
def judged(judge_of):
    return lambda name, source: judge_of(name).judge(source.encode()).functions[0]


def said(function, language=Language.EN):
    return [sentence(each, language) for each in explanation(function, language)]


def test_when_is_said_in_the_students_names_and_tested_in_the_references(judged):
    function = judged("position", STRICT.replace("seq", "row"))
    assert said(function)[0] == "It fails exactly when `x` is in `row`."
    assert said(function, Language.NL)[0].startswith("Het gaat precies mis")
    found = function_json(function, Language.EN)["diagnosis"]
    assert (found["when"]["test"], found["when"]["exactly"]) == ("x in seq", True)
    assert (found["how"]["id"], found["where"]) == ("off_by", None)


@pytest.mark.parametrize(
    "source",
    [
        STRICT,
        PEEKS,
        POSITION.replace("return len(seq)", "return 0"),
        POSITION.replace("x <=", "abs(x) <="),
    ],
)
def test_when_holds_in_plain_python_on_other_cases(judged, source):
    found, right, wrong = judged("position", source).diagnosis.when, {}, {}
    exec(POSITION, right)
    exec(source, wrong)
    rng = random.Random(1)
    for _ in range(300):
        case = {"x": rng.randint(-6, 6), "seq": sorted(rng.sample(range(-5, 6), rng.randint(0, 5)))}
        try:
            fails = wrong["position"](**case) != right["position"](**case)
        except IndexError:
            fails = True
        holds = bool(eval(found.test, case.copy()))
        assert holds == fails if found.exactly else holds >= fails


def test_failures_that_follow_no_rule_get_no_when():
    rng, clause = random.Random(0), Message("positive")
    everything = 2**100 - 1
    for _ in range(200):
        traits = [Trait(clause, "", rng.getrandbits(100)) for _ in range(100)]
        failing = rng.getrandbits(100) & rng.getrandbits(100)
        assert when(traits, failing, everything & ~failing) is None


NUMBERS = range(3, 13)
ROWS = [list(range(n, 2 * n)) for n in NUMBERS]


@pytest.mark.parametrize(
    ("right", "spoil", "expected"),
    [
        (NUMBERS, lambda n: n + 1, "off_by"),
        (NUMBERS, lambda n: -n, "wrong_sign"),
        (NUMBERS, lambda n: n * n, "too_high"),
        ([n + 0.25 + n % 2 / 2 for n in NUMBERS], int, "rounded_down"),
        (ROWS, lambda row: row[::-1], "backwards"),
        (ROWS, lambda row: row[1:] + row[:1], "other_order"),
        (ROWS, lambda row: row[:-1], "last_missing"),
        (["Ab", "Cd", "Ef"], str.lower, "differs_in_capitals"),
        ([{"a": n, "b": 0} for n in NUMBERS], lambda d: d | {"a": d["a"] - 1}, "values_short_by"),
        ([{"a": n} for n in NUMBERS], lambda d: {"a": 1}, "values_too_low"),
        ([{"a": row} for row in ROWS], lambda d: {"a": d["a"][-1:]}, "values_only_last"),
        (["Ab", "Cd", "Ef"], lambda text: str(text.lower), "shows_function"),
        (NUMBERS, lambda n: n + (-1) ** n, None),
        ([5, 6], lambda n: n + 1, None),  # two are too few to go by
    ],
)
def test_how_is_what_all_wrong_answers_share(right, spoil, expected):
    found = how([Wrong(each, spoil(each), {}) for each in right], len(right))
    assert (found and found.id) == expected


def test_an_exception_is_explained_with_its_values(judged):
    assert said(judged("position", PEEKS)) == [
        "`seq[-1]` asks for a position that does not exist. Positions go from 0 to the length "
        "minus 1, and something empty has none.",
        "At that moment: `seq = []`",
        "It fails exactly when `seq` is empty.",
    ]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("{1: 2}[len(items) + 7]", "no_such_key"),
        ("1 // (len(items) * 0)", "divides_by_zero"),
        ("items + 1", "cannot_join"),
        ("items(0)", "not_callable"),
        ("int('1 2')", "not_a_whole_number"),
        ("list(len(items))", "cannot_loop_over"),
        ("1 in len(items)", "cannot_loop_over"),
        ("__import__('math').sqrt(-1 - len(items))", "outside_domain"),
        ("__import__('math').asin(2 + len(items))", "outside_domain"),
        ("{items: 1}", "cannot_be_key"),
        ("items.copy + [1]", "call_missing"),
        ("[1] + items.copy", "call_missing"),
        ("items.copy.pop()", "call_missing"),
        ("len[items]", "function_not_called"),
    ],
)
def test_exceptions_have_a_meaning_in_both_languages(judged, expression, expected):
    function = judged("evens", f"def evens(items):\n    return {expression}\n")
    assert function.diagnosis.how.id == expected
    assert said(function) != said(function, Language.NL)


def test_the_counterexample_teaches_and_has_a_passing_neighbour(judged):
    example = judged("leap", LEAP.replace(" or year % 400 == 0", "")).counterexample
    year = int(example.call.removeprefix("leap(").removesuffix(")"))
    assert year and year % 400 == 0
    assert example.near.answer == str(eval(example.near.call, {"leap": calendar.isleap}))


def test_programs_and_classes_are_explained_too(judged):
    program = judged("program", ADDS.replace("total)", "total + 1)"))
    assert said(program) == ["Each wrong answer is 1 too high."]
    stack = judged("Stack", STACK_SOURCE.replace("return len(self._items)", "return 1 // 0"))
    assert said(stack)[0] == "`1 // 0` divides by zero."


def test_a_right_function_has_no_diagnosis(judged):
    assert judged("evens", EVENS).diagnosis is None


def test_nothing_is_said_that_the_shown_call_belies(judge_for):
    cases = """
        @cases("clip")
        def some(rng): return [*range(-40, -20), *range(100, 140)]

        @valid("clip")
        def any_number(n): return True
    """
    judge = judge_for(exercise_of("[functions.clip]\npoints = 1", "def clip(n): return n", cases))
    [function] = judge("def clip(n): return n + 1 if n >= 100 else 7 if n >= 0 else n").functions
    assert function.counterexample.got == "7"
    assert not function.diagnosis or not function.diagnosis.how


def test_a_loose_relation_is_said_only_of_the_cases_seen():
    found = how([Wrong(row, row[1:] + row[:1], {}) for row in ROWS], len(ROWS))
    assert sentence(found, Language.EN) == (
        "In the visible cases, each wrong answer has the right items, but in another order."
    )


@pytest.mark.parametrize(
    ("got", "expected"), [((0, 0), "lower_cell"), ((0, 2), "higher_cell"), ((0, 99), None)]
)
def test_places_in_a_grid_are_compared_by_what_stands_there(got, expected):
    grid = [[1, 5, 9]] * 20
    answers = [Wrong((n, 1), (n + n % 2, got[1]), {"board": grid}) for n in NUMBERS]
    assert how(answers, len(answers)) == (expected and Message(expected, {"name": "board"}))


def test_an_argument_is_said_to_be_returned_only_if_every_case_returns_it(judge_for):
    cases = """
        @cases("add")
        def some(rng): return [(a, b) for a in range(1, 6) for b in range(1, 6)] + [(100, -98)]
    """
    reference = "def add(a, b): return a + b"
    judge = judge_for(exercise_of("[functions.add]\npoints = 1", reference, cases))
    [function] = judge("def add(a, b): return a").functions
    assert function.diagnosis.how == Message("returns_argument", {"name": "a"})
    # The last case has the same two answers as add(1, 1).
    [function] = judge("def add(a, b): return 1 if a == 100 else a").functions
    assert function.diagnosis.how.id == "too_low"


def when_of(values, fails, limits=()):
    failing = sum(1 << place for place, each in enumerate(values) if fails(each))
    traits = traits_of([Input("x", "x", list(values))], [10], limits)
    found = when(traits, failing, (1 << len(values)) - 1 - failing)
    return found and (sentence(when_message(found, Language.EN), Language.EN), found.exactly)


def test_one_value_is_named_only_if_it_is_a_limit_or_all_others_were_tried():
    some, claim = [*range(30), 472], ("It fails exactly when `x` is `10`.", True)
    assert when_of(some, lambda x: x == 10) is None
    assert when_of(some, lambda x: x == 10, limits=[10]) == claim
    assert when_of(range(30), lambda x: x == 10) == claim


def test_the_empty_input_is_not_said_to_fail_if_no_case_is_empty():
    rows = [[n] * size for n in range(-5, 6) for size in (1, 2, 3)]
    several = ("It fails exactly when `x` has more than one item.", True)
    assert when_of(rows, lambda x: len(x) > 1) == several
    assert when_of(rows, lambda x: min(x) >= 0) == (
        "Among the visible cases, it fails when `x` has no negative number, and only then.",
        False,
    )
    assert when_of([*rows, []], lambda x: min(x, default=0) >= 0)[1]


def test_a_loop_over_a_dictionary_is_told_about_items(judged):
    source = "def evens(items):\n    d = {'egg': 1}\n    for key, n in d:\n        pass\n"
    assert judged("evens", source).diagnosis.how == Message(
        "loops_over_keys", {"code": "key, n", "name": "d"}
    )
    other = judged("evens", source.replace(": 1}", "}"))
    assert other.diagnosis.how.id == "wrong_number_to_unpack"


@pytest.mark.parametrize(
    ("expected", "got", "message"),
    [
        ("Passed: 2 of 3", "Passed: 1 of 3", Message("number_after", {"text": "Passed:"})),
        ("Hi\n4, 5", "Hi\n4, 6", Message("number_on_line", {"place": "2", "line": "2"})),
        ("Sum: 2", "Sum: 1", None),
    ],
)
def test_the_wrong_one_of_the_printed_numbers_is_pointed_out(expected, got, message):
    assert which_number(wrong_number(expected, got)) == message


def test_which_number_is_said_before_how_it_is_wrong(judge_for):
    source = 'n = int(input())\nprint("Half:", n // 2)\nprint("Double:", 2 * n)\n'
    cases = '@cases("program")\ndef some(rng): return [f"{n}\\n" for n in range(5)]'
    judge = judge_for(exercise_of("[program]\npoints = 1", source, cases))
    [function] = judge(source.replace("2 * n", "2 * n + 1")).functions
    text = "Here, only the number after `Double:` is wrong. Each wrong answer is 1 too high."
    assert " ".join(said(function)) == text
    assert function_json(function, Language.EN)["diagnosis"]["how"]["text"] == text


@pytest.mark.parametrize(("name", "hint"), [("total", "not_set_yet"), ("totl", "undefined_name")])
def test_a_programs_variable_that_has_no_value_yet_is_not_called_misspelt(judged, name, hint):
    assert judged("program", f"print({name})\n{ADDS}").hint.id == hint
