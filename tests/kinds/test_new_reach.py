"""The values that `grader new` draws reach the solution's limits, and keep to its examples."""

import ast
from textwrap import dedent

import pytest

from grader.scaffolding.parts import Trials
from grader.scaffolding.programs import program_part
from grader.scaffolding.solution import Solution
from grader.scaffolding.stated_characters import stated_characters
from grader.scaffolding.turning_points import turning_points
from tests.support.scaffolds import drafted, drawn, function, typed


def numbers(part, lines=slice(None)):
    return {int(line) for case in typed(part)[0] for line in case[lines]}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("min(n // 60 * 3, 20)", [(420, {"n"})]),
        ("n = int(input())\nn = n - 30\nCAP = 9\nmax(CAP, math.ceil(n / 10))", [(111, {"n"})]),
        ("total = 0\nfor x in xs:\n    total += x * 0.25\ntotal > 100", [(400, {"xs"})]),
        ("len(xs) > 12", [(12, {"len(xs)"})]),
        ("2 ** n > 1000", [(10, {"n"})]),
        ("a < b; n % 7 == 3; 1 / (n - 1) > 4; name == 'x'; n < -5; min(n) > 1 / 0", []),
    ],
)
def test_a_limit_is_followed_back_to_the_input(code, expected):
    assert turning_points(list(ast.walk(ast.parse(code)))) == expected


def test_a_cap_is_passed_however_small_the_samples_are():
    program = drafted("hours = int(input()) // 60\nprint(min(hours * 3, 20))", "95\n")
    assert {419, 420, 421} <= numbers(program)
    cases, _ = drawn(function("n: int, k: int", "return min(n // 60 * 3, 20) + k", "95, 1"))
    assert {419, 420, 421} <= {n for n, _ in cases} and max(k for _, k in cases) < 419


def test_a_length_or_a_count_passes_its_limit():
    cases, _ = drawn(function("xs: list[int]", "return len(xs) > 12", "[1]"))
    assert max(len(xs) for (xs,) in cases) == 14
    source = "n = int(input({}))\nprint(sum(int(input()) for _ in range(n)), n > 10)"
    assert max(numbers(drafted(source.format("")), slice(1))) == 11
    assert max(numbers(drafted(source.format("'How many (1-30)? '")), slice(1))) == 30


WIDE = 'print(int(input("Minutes (1 to 1440): ")))'


def test_a_wide_range_is_drawn_in_full():
    found = numbers(drafted(WIDE, "95\n"))
    assert (min(found), max(found)) == (1, 1440) and any(500 < each < 1000 for each in found)
    cases, is_valid = drawn(function("x: float", "return x", "1.5", says="For x (0.5-250)."))
    assert (min(cases), max(cases)) == ((0.5,), (250.0,)) and not is_valid(251)


def test_a_range_that_is_too_much_for_the_solution_is_said_to_be_cut():
    class Slow(Trials):
        def error(self, part, with_examples=False):
            return "too slow" if "1440" in part.cases else ""

    part = program_part(Solution(WIDE, ast.parse(WIDE), {"1.in": "95\n"}), Slow(None, WIDE))
    assert max(numbers(part)) == 95
    assert "from 1 to 1440 but drawn only up to 95" in part.guesses[0]


@pytest.mark.parametrize(("change", "is_bounded"), [("best = score", True), ("pass", False)])
def test_a_best_so_far_is_no_test_of_a_bound(change, is_bounded):
    source = f"""
        "Read n, then for each a score between 0 and 100."
        best = -1
        for _ in range(int(input())):
            score = int(input())
            if score > best:
                {change}
        print(best)
    """
    found = numbers(drafted(dedent(source), "2\n70\n41\n"), slice(1, None))
    assert ((min(found), max(found)) == (0, 100)) == is_bounded


@pytest.mark.parametrize(
    ("samples", "counts", "said"),
    [
        (["ada king", "jo an lee"], {2, 3, 4, 5}, "is at least two words"),
        (["ada king"], {2, 3, 4, 5}, "is at least two words"),
        (["ada king", "jo lee"], {2}, "is 2 words"),
        (["ada king", "jo"], {1, 2, 3, 4, 5}, "is words"),
    ],
)
def test_the_number_of_words_is_like_that_of_the_samples(samples, counts, said):
    part = drafted("parts = input().split()\nprint(parts[-1])", *(f"{s}\n" for s in samples))
    cases, is_valid = typed(part)
    assert {len(line.split()) for [line] in cases} == counts
    assert said in part.guesses[0] and bool(is_valid("a")) == (1 in counts)


@pytest.mark.parametrize(
    ("says", "expected"),
    [
        ("Shift each lower-case letter. Keep other characters.", "AZ19!."),
        ("Shift each letter. Other characters stay as they are.", "19!."),
        ("The text is in lower case. Keep other characters.", "19!."),
        ("Punctuation is ignored.", "!."),
        ("Skip the spaces; there are no digits or other characters.", ""),
        ("Add up the digits.", ""),
    ],
)
def test_the_docstring_names_characters(says, expected):
    assert stated_characters(says) == expected


def test_those_characters_are_drawn():
    part = function("text: str", "return text", "'zoo'", says="Shift a-z. Keep other characters.")
    assert set("".join(text for (text,) in drawn(part)[0])) == set("zoAZ19!.")


@pytest.mark.parametrize(
    ("kind", "example", "body", "keys"),
    [
        ("dict[str, int]", "{'egg': 2}", "sum(prices[k] * n for k, n in own.items())", set),
        ("list[str]", "['egg']", "sum(prices[k] for k in own)", set),
        ("list[tuple[str, int]]", "[('egg', 2)]", "[prices[k] for k, n in own]", dict),
        ("str", "'egg'", "prices[own]", lambda key: [key]),
    ],
)
def test_what_is_looked_up_is_drawn_from_the_keys(kind, example, body, keys):
    signature = f"own: {kind}, prices: dict[str, int]"
    cases, is_valid = drawn(function(signature, f"return {body}", f"{example}, {{'egg': 5}}"))
    assert len(cases) == 500 and all(set(keys(own)) <= set(prices) for own, prices in cases)
    assert not is_valid(eval(example), {"g": 1})


def test_a_key_is_sometimes_missing_if_the_solution_provides_for_that():
    part = function("ages: dict[str, int], name: str", "return ages.get(name)", "{'Bo': 5}, 'Bo'")
    assert 350 < sum(name in ages for ages, name in drawn(part)[0]) < 480
