"""`check`, for programs and classes."""

import pytest

from grader.checking import findings
from grader.checking.check import prove
from grader.exercises.building import build_suite
from grader.sandbox.protocol import Tier
from tests.support.kinds import STACK_SOURCE, SUM, program, stack


def problems(sandbox, exercise, **options):
    found = prove(exercise, build_suite(sandbox, exercise), {}, Tier.LANDLOCK, 1, **options)
    return findings.problems(list(found))


@pytest.mark.slow
def test_a_sound_program_and_a_sound_class_pass(sandbox):
    assert problems(sandbox, SUM) == problems(sandbox, stack()) == []


@pytest.mark.slow
def test_a_programs_own_statements_are_mutated_but_not_its_prompts(sandbox):
    [missed] = problems(sandbox, program("print(int(input('Age: ')) >= 18)", "['3', '17', '19']"))[
        :1
    ]
    assert missed.diff[1] == "+ print(int(input('Age: ')) > 18)"


@pytest.mark.slow
def test_a_program_or_a_method_that_does_nothing_may_not_score(sandbox):
    [idle] = problems(sandbox, program("print('Yes')", "['1', '2']"), try_mutants=False)
    assert "always printing 'Yes\\n' earns 10" in idle.text
    unseen = stack("[classes.Stack.methods]\n__init__ = 1")
    [idle] = problems(sandbox, unseen, try_mutants=False)
    assert "a class that does nothing earns 1 for Stack.__init__" in idle.text


@pytest.mark.slow
def test_a_second_solution_is_tried(sandbox):
    right = {"same.py": STACK_SOURCE.encode(), "other.py": STACK_SOURCE.replace(">=", ">").encode()}
    [refused] = problems(sandbox, stack(), try_mutants=False, right=right)
    assert refused.text.startswith("other.py does not get full marks")
    assert refused.verdict.functions[0].counterexample


@pytest.mark.slow
def test_a_program_without_input_may_have_one_answer(sandbox):
    assert problems(sandbox, program("print('Hello')", "['']")) == []


def test_skip_crashes_leaves_out_what_the_reference_cannot_answer(sandbox):
    halves = program("print(6 // int(input()))", "['0', '2', '3']", "skip_crashes = true")
    suite = build_suite(sandbox, halves).functions["program"]
    assert (len(suite.visible), suite.skipped) == (2, 1)
