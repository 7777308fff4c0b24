"""The values that `grader new` draws, and what it says about them. No solution is run here."""

import ast
import re
from datetime import datetime

import pytest

from grader.scaffolding.handouts import statement
from grader.scaffolding.parts import Part, Trials
from grader.scaffolding.solution import Solution
from tests.support.scaffolds import drafted, drawn, function


@pytest.mark.parametrize(
    ("sample", "layout"),
    [("2024-01-30", "%Y-%m-%d"), ("31/12/1999", "%d/%m/%Y"), ("5/31/2024", "%m/%d/%Y")],
)
def test_a_text_like_a_date_is_a_real_date(sample, layout):
    cases, is_valid = drawn(function("day: str", "return day[:4]", repr(sample)))
    assert len({datetime.strptime(text, layout).month for (text,) in cases}) == 12
    assert is_valid(sample) and not is_valid(re.sub(r"\d", "0", sample))


@pytest.mark.parametrize("examples", [['"B-214"'], ['"B-214"', '"C-50"']])
def test_a_code_keeps_its_build_and_meets_the_limit(examples):
    cases, _ = drawn(function("code: str", "return int(code[2:]) > 400", *examples))
    assert all(re.fullmatch(r"[BC]-\d+", code) for (code,) in cases)
    assert {("B-400",), ("B-401",)} <= set(cases)


def test_a_function_that_judges_a_code_gets_ill_built_ones_too():
    body = "return code[2:].isdigit() and int(code[2:]) > 0"
    cases, _ = drawn(function("code: str", body, '"CS50"', '"AB12"'))
    assert any(code[0].isdigit() for (code,) in cases)


def test_a_text_that_is_taken_apart_has_each_of_its_parts():
    cases, _ = drawn(function("address: str", 'return address.split("@")[1]', '"ann@home"'))
    assert all(re.fullmatch(r"\w+@\w+", text) for (text,) in cases) and len(set(cases)) > 50


def test_the_fields_of_a_line_are_told_apart():
    [guess] = drafted('name, age = input().split(";")\nprint(name, int(age))', "Ann;7\n").guesses
    assert guess.endswith("<a name>;<a whole number from 1>")


@pytest.mark.parametrize(
    ("says", "low", "high"),
    [
        ("Whether n, which is at least 2, is prime.", 2, None),
        ("For n > 4.", 5, None),
        ("`n` is a whole number, at most 12.", 1, 12),
        ("Here n >= 3 and n < 10.", 3, 9),
        ("Of the positive integer n, and not zero.", 1, None),
        ("For a mark out of 10.", 0, 10),
        ("Takes m (1-3) from elsewhere, and n (0-23).", 0, 23),
    ],
)
def test_a_bound_in_the_docstring_is_kept(says, low, high):
    cases, is_valid = drawn(function("n: int", "return n * n", "7", says=says))
    assert min(cases) == (low,) and not is_valid(low - 1)
    assert high is None or max(cases) == (high,)


@pytest.mark.parametrize(
    ("says", "body"),
    [
        ("True means that n is at least 18.", "return n >= 18"),
        ("Whether n is between 18 and 30.", "return 17 < n <= 30"),
        ("Gives 1 if n >= 18.", "return min(n // 18, 1)"),
    ],
)
def test_a_bound_that_decides_the_answer_is_crossed(says, body):
    cases, _ = drawn(function("n: int", body, "20", says=says))
    assert (17,) in cases


@pytest.mark.parametrize(
    ("body", "example", "signs"),
    [
        ("return (b - a).days", "date(2000, 1, 1), date(2001, 1, 1)", {False}),
        ("return (a - b).days", "date(2001, 1, 1), date(2000, 1, 1)", {True}),
        ("return abs(b - a).days", "date(2000, 1, 1), date(2001, 1, 1)", {False, True}),
        ("return a < b", "date(2000, 1, 1), date(2001, 1, 1)", {False, True}),
    ],
)
def test_dates_keep_their_order_unless_the_solution_minds_it(body, example, signs):
    cases, _ = drawn(function("a: date, b: datetime.date", body, example))
    assert {a > b for a, b in cases if a != b} == signs


def test_the_docstring_of_a_file_counts_where_it_names_an_argument():
    source = "def f(hour: int, minute: int):\n    return hour * 60 + minute"
    cases, _ = drawn(drafted(f'"""The hour (0-23), then the minute (0-59)."""\n{source}'))
    assert [(min(each), max(each)) for each in zip(*cases, strict=True)] == [(0, 23), (0, 59)]


def test_pairs_in_a_table_give_the_options():
    cases, _ = drawn(function("a: str, b: str", "return (a, b) in [('x', 'y'), ('y', 'z')]"))
    assert {text for case in cases for text in case} == set("xyz")


def test_many_floats_lie_near_those_in_the_examples():
    cases, _ = drawn(function("height: float", "return 70 / height", "1.75"))
    assert 3 * sum(1 < height < 2.5 for (height,) in cases) > len(cases)


def test_a_rate_stays_a_rate():
    part = function("rate: Decimal", "return 3 * rate", 'Decimal("0.25")')
    assert all(0 < rate < 1 for (rate,) in drawn(part)[0])
    assert part.guesses == ["`rate` is above 0 and below 1"]


def test_shrinking_keeps_to_what_is_said_of_the_items():
    _, is_valid = drawn(function("marks: dict[str, int]", "return len(marks)", '{"ann": 3}'))
    assert is_valid({"ann": 1}) and not is_valid({"ann": 0}) and not is_valid({"": 1})


def test_a_docstring_can_settle_ties():
    signature, body = "words: list[str]", "return max(words, key=len)"
    assert function(signature, body).ties
    assert not function(signature, body, says="The first one wins.").ties
    assert not function(signature, body, says="If several are, take the lowest.").ties


@pytest.mark.parametrize(("test", "lines"), [("len(word) > len(best)", [3]), ("word > best", [])])
def test_a_loop_that_keeps_more_than_it_compares_can_tie(test, lines):
    source = f"best = ''\nfor word in input().split():\n if {test}: best = word\nprint(best)"
    assert drafted(source, "a bc\n").ties == lines


BOOK = '''
class Book:
    """
    >>> Book().add("Ann", 7)
    """
    def add(self, name: str, mark: int):
        if mark < 0:
            raise ValueError
    def __str__(self):
        return "a book"
'''


def test_the_guesses_for_a_class_cover_its_texts_and_numbers():
    said = "\n".join(drafted(BOOK).guesses)
    for words in ('`name`: one of "Ann"', "`mark`: of either sign", "small", "`__str__`"):
        assert words in said


def test_an_exception_is_stated_with_the_method_that_raises_it():
    text = statement("T", Solution(BOOK, ast.parse(BOOK)), [drafted(BOOK)])
    assert "mark)`\n\nIt can raise `ValueError`.\n\n### `__str__" in text


@pytest.mark.parametrize(
    "body", ['return s.translate(str.maketrans("AT", "UA"))', 'return s.replace("T", "U")']
)
def test_a_letter_that_is_only_put_in_is_not_drawn(body):
    cases, _ = drawn(function("s: str", body, '"ACGT"'))
    assert set("".join(text for (text,) in cases)) == set("ACGT")


def test_a_time_is_a_real_one_and_often_on_the_hour():
    body = 'return 7 <= float(time.replace(":", ".")) <= 8'
    cases, is_valid = drawn(function("time: str", body, '"7:30"', '"18:42"'))
    assert {("7:00",), ("8:00",)} <= set(cases)
    assert not is_valid("24:00") and not is_valid("7:60")


@pytest.mark.parametrize(
    ("says", "words"),
    [
        ("The numbers 1 to 9, and 0 for none.", "with numbers from 0 to 9"),
        ("The row is between 0 and 8.", "with numbers of either sign"),
    ],
)
def test_the_numbers_in_a_list_keep_to_their_own_range(says, words):
    part = function("rows: list[list[int]], row: int", "return sum(rows[row])", says=says)
    assert drawn(part) and part.guesses[0].endswith(words)


def test_dicts_with_fixed_keys_have_those_of_the_examples():
    example = '[{"name": "Up", "year": 2009}, {"name": "Jaws", "year": 1975}]'
    cases, is_valid = drawn(function("films: list[dict]", 'return films[0]["name"]', example))
    assert {film["year"] for (films,) in cases for film in films} == {1975, 2009}
    assert not is_valid([{"name": "Up"}])


def test_turning_a_dict_round_can_tie():
    part = function("d: dict[int, int]", "return {v: k for k, v in d.items()}")
    assert part.ties


@pytest.mark.parametrize(
    "tick",
    ["self.s = (self.s + 1) % 60", "self.s += 1\n  if self.s == 60:\n   self.s = 0"],
)
def test_a_counter_that_goes_round_starts_below_its_limit(tick):
    source = f"class C:\n def __init__(self, s: int):\n  self.s = s\n def tick(self):\n  {tick}"
    assert "`s`: from 0 to 59" in drafted(source).guesses


@pytest.mark.parametrize(
    ("store", "sample", "is_keyed"),
    [
        ("d[name] = n", "2\nAnn 1\nBo 2\n", True),
        ("d[name] = n", "2\nAnn 1\nAnn 2\n", False),
        ("d[name] = d.get(name, '') + n", "2\nAnn 1\nBo 2\n", False),
    ],
)
def test_a_key_comes_twice_only_if_the_solution_expects_that(store, sample, is_keyed):
    loop = f"for _ in range(int(input())):\n name, n = input().split()\n {store}"
    part = drafted(f"d = {{}}\n{loop}\nprint(max(d, key=d.get), d[name] >= n)", sample)
    assert ("has_repeats(" in part.cases) == ("has_repeats(" in part.valid) == is_keyed


@pytest.mark.parametrize(
    ("body", "is_within"),
    [
        ("return sorted(items)[:k]", True),
        ("return items[k % len(items):]", False),
        ("return [] if k > len(items) else items[:k]", False),
        ("return [k * item for item in items]", False),
    ],
)
def test_a_size_stays_within_the_length_unless_the_solution_provides_for_more(body, is_within):
    cases, is_valid = drawn(function("items: list[int], k: int", body, "[5, 1, 4], 2"))
    assert all(k <= len(items) for items, k in cases) == is_within != is_valid([1], 2)


@pytest.mark.parametrize(("shown", "keeps_order"), [("a, b", True), ("max(a, b)", False)])
def test_a_start_and_an_end_keep_their_order(shown, keeps_order):
    part = drafted(f"a = input()\nb = input()\nprint({shown})", "9:15\n11:20\n", "13:50\n17:05\n")
    assert ("is_rising(" in part.cases) == ("is_rising(" in part.valid) == keeps_order


def test_a_list_of_people_has_nobody_twice_and_any_number_of_marks():
    loop = "for line in open('a.txt'):\n name, *marks = line.split()\n print(name, len(marks))"
    [guess, _] = drafted(loop, "Zoe 70 82 65\nBob 40 51\n").guesses
    assert "<some items, each a whole number" in guess and "no two with the same first" in guess


def test_numbers_with_a_fraction_are_mostly_like_the_samples():
    part = drafted("print(70 / float(input()) ** 2 < 25)", "1.75\n", "1.68\n")
    assert "mostly from 1.18 to 2.27" in part.guesses[0]


def test_a_number_in_a_sample_with_a_closing_line_is_no_count():
    source = "while (line := input()) != 'STOP':\n way, steps = line.split()\n print(int(steps))"
    [guess] = drafted(source, "UP 5\nLEFT 3\nDOWN 1\nRIGHT 2\nSTOP\n").guesses
    assert "`count`" not in guess and guess.endswith('then "STOP"')


def test_a_stated_order_of_numbers_holds():
    source = '"""The end is higher than the start."""\nprint(-int(input()) + int(input()))'
    assert "is_rising(lines[0], lines[1])" in drafted(source, "3\n9\n").valid


def test_a_month_and_a_day_make_a_real_date():
    cases, is_valid = drawn(function("day: int, month: int, year: int", "return day", "1, 3, 2024"))
    assert {datetime(year, month, day).day for day, month, year in cases} >= {1, 29, 31}
    assert is_valid(29, 2, 2024) and not is_valid(29, 2, 2023)


def test_a_list_has_as_many_values_as_the_docstring_promises():
    says = "It holds at least two different values."
    _, is_valid = drawn(function("items: list[int]", "return max(items)", "[2, 1]", says=says))
    assert is_valid([1, 2]) and not is_valid([1, 1])


def test_rows_with_quotes_are_kept_whole():
    source = 'import csv\nprint(list(csv.DictReader(open("a.csv"))))'
    part = drafted(source, 'name,house\n"Bell, Katie",Red\n"Boot, Terry",Blue\n')
    assert r'"\"Bell, Katie\",Red"' in part.cases


def test_a_bare_list_is_said_to_hold_numbers():
    [guess] = function("items: list", "return len(items)").guesses
    assert guess.endswith("as nothing shows its items")


def test_a_look_into_none_is_not_blamed_on_the_solution(monkeypatch):
    crash = "AttributeError: 'NoneType' object has no attribute 'name'"
    monkeypatch.setattr(Trials, "error", lambda _, part: "" if part.settings else crash)
    [guess] = Trials(None, "").first_sound([Part("Bag", "classes.Bag", {}, "")]).guesses
    assert guess.startswith("steps that look into a result of None")
