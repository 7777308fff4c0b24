"""`grader new`, for programs and for code that opens files."""

import pytest

from tests.support.scaffolds import made, made_from, problems

pytestmark = pytest.mark.slow

WARM = """
days = int(input("How many days? "))
print("Warm days:", sum(int(input("Degrees: ")) >= 25 for _ in range(days)))
"""
OTHER_WARM = """
import sys
days, *degrees = map(int, sys.stdin.read().split())
assert days == len(degrees)
print("Warm days:", len([d for d in degrees if d > 24]))
"""
TOTAL = """
total = 0
while True:
    number = int(input())
    if number == 0:
        break
    total += number
print(total)
"""


@pytest.mark.parametrize("samples", [(), ("2\n19\n31\n", "3\n25\n8\n12\n")])
def test_a_count_and_its_lines_are_found_with_and_without_samples(sandbox, samples):
    with made_from(sandbox, WARM, *samples) as (own, judge):
        assert problems(sandbox, own) == []
        assert judge(OTHER_WARM).score == 10
        [program] = judge(WARM.replace(">=", ">")).functions
    assert program.counterexample.stdin == "1\n25\n"


def test_a_closing_line_comes_last_and_only_there(sandbox):
    with made_from(sandbox, TOTAL, "4\n7\n0\n") as (_, judge):
        assert judge("print(sum(map(int, open(0))))").score == 10
        assert judge(TOTAL.replace("+=", "=")).score == 0


def test_no_lines_at_all_are_drawn_if_the_solution_provides_for_that(sandbox):
    reading = "xs = []\nx = int(input())\nwhile x != 0:\n    xs.append(x)\n    x = int(input())\n"
    source = reading + "if xs:\n    print(max(xs))\nelse:\n    print('none')"
    with made_from(sandbox, source, "4\n7\n0\n") as (_, judge):
        assert judge(reading + "print(max(xs))").functions[0].counterexample.stdin == "0\n"


def test_no_case_rounds_a_half(sandbox):
    reading = "bill = int(input())\npeople = int(input())\n"
    source = reading + "print(f'{bill * 1.15 / people:.2f}')"
    with made_from(sandbox, source, "12\n3\n", "40\n2\n") as (_, judge):
        assert judge(reading + "print('%.2f' % ((bill + bill * 0.15) / people))").score == 10
        assert judge(source.replace("1.15", "1.16")).score == 0


def test_arguments_are_drawn(sandbox):
    source = "import sys\nprint(sys.argv[1] * int(sys.argv[2]))"
    with made_from(sandbox, source) as (_, judge):
        assert judge("from sys import argv\n_, a, n = argv\nprint(int(n) * a)").score == 10
        assert judge("import sys\nprint(sys.argv[1])").score == 0


def test_input_that_the_code_does_not_show_is_asked_for(sandbox):
    [gap] = made(sandbox, "print(eval(input()))").gaps
    assert gap.startswith("cases.py, line ") and "--input" in gap


BEST = """
import csv
def best(source: str, target: str) -> None:
    with open(source) as old, open(target, "w") as new:
        for row in csv.DictReader(old):
            if int(row["score"]) >= 10:
                print(row["name"], file=new)
"""


def test_files_are_drawn_like_the_one_beside_the_solution(sandbox, tmp_path):
    (tmp_path / "scores.csv").write_text("name,score\nAda,12\nBob,7\nEve,18\n")
    with made_from(sandbox, BEST, path=tmp_path / "s.py") as (own, judge):
        assert judge(BEST.replace(">= 10", "> 9")).score == 10
        assert judge(BEST.replace(">= 10", "> 10")).score == 0
        assert judge(BEST.replace(", file=new", "")).score == 0
    assert any("like scores.csv" in guess for guess in own.guesses)


def test_the_command_takes_the_samples_beside_the_solution(grader):
    grader.write("warm.py", WARM)
    grader.write("1.in", "2\r\n19\r\n31\r\n")
    printed = grader("new", "days", "--from", "warm.py").stdout
    assert "Samples:\n- 1.in" in printed and "like the samples" in printed
    assert "10/10" in grader("grade", "days", "warm.py").stdout
