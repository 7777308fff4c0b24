"""The inputs that a program's statement shows are its examples, as a function's calls are."""

import pytest

from grader.diagnosis.trying import run_examples
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise, ExerciseError
from grader.judging.judge import Judge
from grader.sandbox.scripts import Script
from grader.sandbox.values import decode
from tests.support.samples import exercise_of, one_function
from tests.support.scaffolds import made_from

DOUBLE = "print(2 * int(input()))"
CASES = """
    @cases("program")
    def some(rng): return ["1", "2", "3"]

    @cases("program", hidden=True)
    def others(rng): return ["4"]

    @valid("program")
    def is_a_number(script): return script.stdin[0].isdigit()
"""
STATEMENT = """
```input
21
```

It prints:

```
2
```

- In a list:

  ~~~input
  7
  ~~~

````markdown
```input
3
```
````
"""


def doubling(statement):
    files = exercise_of("[program]\npoints = 1", DOUBLE, CASES).files
    unseen = {"statement_old.md": "```input\n4\n```\n"}
    return Exercise(files | unseen | {"statement.en.md": statement})


def test_only_the_inputs_that_students_see_are_examples(sandbox):
    exercise, wrong = doubling(STATEMENT), b"print(14)"
    with Judge(sandbox, exercise, build_suite(sandbox, exercise)) as judge:
        task = judge.tasks["program"]
        cases = task.suite.visible.pick(*task.examples).cases
        assert [Script.from_data(decode(each.arguments)).text for each in cases] == ["7\n", "21\n"]
        [found] = run_examples(judge, wrong).examples
        assert (found.passed, found.total, found.counterexample.stdin) == (1, 2, "21\n")
        assert judge.judge(wrong).functions[0].examples == (1, 2)


def test_an_input_that_is_not_valid_is_reported_with_its_line(sandbox):
    with pytest.raises(ExerciseError, match=r"statement.en.md, line 3: the input 'x\\n' fails"):
        build_suite(sandbox, doubling("# Double\n\n```input\nx\n```"))


def test_new_makes_an_example_of_the_first_sample_with_its_empty_line(sandbox):
    source = "while word := input():\n    print(word.upper())"
    with made_from(sandbox, source, "ab\ncd\n\n", "ef\n\n") as (own, judge):
        assert own.files["statement.en.md"].endswith("```input\nab\ncd\n\n```\n")
        assert judge("print('AB\\nCD')").functions[0].examples == (1, 1)


def test_a_functions_examples_are_run_under_its_best_name(sandbox):
    named = one_function(
        "double", "def double(n): return 2 * n", "range(9)", "names = { nl = 'dubbel' }"
    )
    exercise = Exercise(named.files | {"statement.en.md": ">>> double(4)\n8\n"})
    with Judge(sandbox, exercise, build_suite(sandbox, exercise)) as judge:
        [found] = run_examples(judge, b"def double(n): pass\ndef dubbel(n): return n + n").examples
    assert (found.written, found.passed, found.total) == ("dubbel", 1, 1)
