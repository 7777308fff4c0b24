"""The values that `grader new` draws, and what it says about them. No solution is run here."""

import re
from datetime import datetime

import pytest

from tests.support.scaffolds import drafted, drawn


def function(signature, body, *examples, says=""):
    shown = "".join(f"    >>> f({each})\n" for each in examples)
    return drafted(f'def f({signature}):\n    """{says}\n\n{shown}    """\n    {body}\n')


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
