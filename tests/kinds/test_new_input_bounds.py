"""`grader new` keeps a program's input within the bounds that the solution states."""

import pytest

from tests.support.scaffolds import drafted, typed

CLOCK = """
    "Ask for the hour (0-23) and then the minute (0-59)."
    hour = int(input())
    minute = int(input())
    print(hour % 12 or 12, minute, hour < 12)
"""
PROMPTS = 'a = int(input("Hour (0-23): "))\nb = int(input("Minute, 0-59? "))\nprint(a, b)'
WORDS = """
    "The hour is from 0 to 23, and the minutes (0-59) follow."
    a = int(input("Enter the hour: "))
    b = int(input("Minute: "))
    print(a, b)
"""
HELPER = """
    def ask(question):
        return int(input(question))
    a = ask("Hour (0-23): ")
    b = ask("Minute (0-59): ")
    print(a, b)
"""
PRINTED = """
    print("Hour (0-23)?")
    a = int(input())
    print("Minute (0-59)?")
    print(a, int(input()))
"""
PASSED_ON = """
    def show(hour, minute):
        "Takes an hour (0-23) and a minute (0-59)."
        print(hour, minute)
    a = int(input())
    show(a, int(input()))
"""


def ends(texts):
    numbers = list(map(float, texts))
    return min(numbers), max(numbers)


@pytest.mark.parametrize("samples", [(), ("15\n5\n", "0\n30\n")])
@pytest.mark.parametrize("source", [CLOCK, PROMPTS, WORDS, HELPER, PRINTED, PASSED_ON])
def test_each_line_keeps_to_its_own_range(source, samples):
    part = drafted(source, *samples)
    cases, is_valid = typed(part)
    assert list(map(ends, zip(*cases, strict=True))) == [(0, 23), (0, 59)]
    assert not any(is_valid(*lines) for lines in [(24, 0), (0, 60), (-1, 0)])
    assert part.guesses[0].endswith(
        "a whole number from 0 to 23 (as stated); then a whole number from 0 to 59 (as stated)"
    )


@pytest.mark.parametrize("samples", [(), ("15 5\n", "0 30\n")])
def test_the_fields_of_one_line_have_their_own_ranges(samples):
    source = 'hour, minute = map(int, input("Hour (0-23), minute (0-59): ").split())'
    cases, is_valid = typed(drafted(source, *samples))
    columns = zip(*(line.split() for [line] in cases), strict=True)
    assert list(map(ends, columns)) == [(0, 23), (0, 59)]
    assert not is_valid("24 0")


@pytest.mark.parametrize("samples", [(), ("2\n7\n12\n", "3\n1\n20\n5\n")])
def test_a_count_and_its_lines_are_bounded_apart(samples):
    source = """
        "Read n (2-4), and then that many marks between 0 and 20."
        n = int(input())
        print(sum(int(input()) for _ in range(n)))
    """
    cases, is_valid = typed(drafted(source, *samples))
    assert ends(each[0] for each in cases) == (2, 4)
    assert ends(mark for each in cases for mark in each[1:]) == (0, 20)
    assert not is_valid(1, 5) and not is_valid(2, 5, 21)


@pytest.mark.parametrize(("closing", "least"), [("== 0", 1), ("< 0", 0)])
def test_the_closing_number_is_not_drawn_and_lifts_no_bound(closing, least):
    source = f"""
        while True:
            mark = int(input("Mark (0-10): "))
            if mark {closing}:
                break
            print(mark)
    """
    cases, _ = typed(drafted(source))
    assert ends(mark for each in cases for mark in each[:-1]) == (least, 10)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('print(float(input("Height (0.5-2.5): ")))', (0.5, 2.5)),
        ('print(int(input("Degrees, from -40 to -5: ")))', (-40, -5)),
        ('print(int(input("A number (at least 100): ")))', (100, 118)),
        ('"n is at most 7."\nn = int(input())\nprint(n)', (1, 7)),
        ('"Read a number from 3 to 8."\nprint(int(input()))', (3, 8)),
        ('print(max(map(int, input("Dice (1-6): ").split())))', (1, 6)),
    ],
)
def test_other_ways_to_state_a_bound(source, expected):
    cases, is_valid = typed(drafted(source))
    assert ends(item for [line] in cases for item in line.split()) == expected
    assert not is_valid(expected[0] - 1)


@pytest.mark.parametrize(
    ("source", "samples"),
    [
        ('n = int(input("Mark (0-10): "))\nprint("no mark" if n > 10 else n)', ()),
        ('print(int(input("Mark (0-10): ")))', ("12\n",)),
        ('"Read a score and print a mark from 1 to 5."\nprint(int(input()) // 20)', ()),
    ],
)
def test_a_range_that_is_tested_broken_or_about_the_output_bounds_nothing(source, samples):
    _, is_valid = typed(drafted(source, *samples))
    assert is_valid(12)
