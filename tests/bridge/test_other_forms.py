"""Tests that instructors have in other forms: a doctest file, and pairs of input and output."""

import pytest

from grader.scaffolding.from_tests import from_tests
from tests.support.kinds import judging
from tests.support.suites import exercise_of

pytestmark = pytest.mark.slow
HALF = """
def half(n):
    if n % 2:
        raise ValueError("odd")
    return n // 2
def show(n): print("n:", n)
"""
EXAMPLES = """
# Halves
```python
>>> n = 8
>>> half(n)
4
>>> half(3)
Traceback (most recent call last):
ValueError: odd
```
>>> show(n)  # doctest: +ELLIPSIS
n... 8
"""


def test_a_doctest_file_grades_as_doctest_does_and_stays_private(sandbox):
    own = from_tests(sandbox, "T", "work.py", HALF, {}, {"halves.md": EXAMPLES.encode()})
    assert exercise_of(own).data == {}
    with judging(sandbox, exercise_of(own)) as judge:
        assert judge(HALF).score == 4
        for right, wrong in (("//", "/"), ("odd", "even"), ('"n:", n', "n")):
            assert judge(HALF.replace(right, wrong)).score == 2
        half, _ = judge(HALF.replace("// 2", "- 2")).functions
    example = half.counterexample
    assert (example.call, example.expected, example.got) == ("half(8)", "4", "6")
    assert half.problem.values == {"test": "test_examples[halves.txt, line 4]"}


@pytest.mark.parametrize("prompt", ["", "n? "])
def test_pairs_become_the_cases_of_a_program(grader, prompt):
    given = {"1.in": "3\r\n", "1.out": f"{prompt}6\r\n", "2.in": "5", "3.out": "", "notes.txt": ""}
    for name, text in given.items():
        grader.write(f"io/{name}", text)
    command = ("--from", grader.write("twice.py", "print(2 * int(input('n? ')))"), "--tests", "io")
    said = " ".join(grader("new", "lab", *command).stdout.split())
    assert "2.in has no output" in said and "output 3: it has no input" in said
    assert "notes.txt: it is no input" in said and ("hold the prompts" in said) == bool(prompt)
    [row] = grader.json("grade", "lab", grader.write("a.py", "print(int(input()) + 3)"), code=1)
    assert row["functions"][0]["counterexample"]["stdin"] == "5\n"
    grader.write("io/2.out", "11")
    assert "does not print the output that is given for" in grader.refusal("new", "other", *command)
