import contextlib
import functools

import pytest

from grader.exercises.building import build_suite
from grader.judging.judge import Judge
from tests.support import faulty, kinds

EXERCISES = {
    "position": faulty.POSITIONS,
    "leap": faulty.LEAPS,
    "evens": faulty.FILTER,
    "program": kinds.SUM,
    "Stack": kinds.stack(),
}


@pytest.fixture(scope="session")
def judge_of(sandbox):
    """By the name of what is graded."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def judge_of(name):
            suite = build_suite(sandbox, EXERCISES[name])
            return stack.enter_context(Judge(sandbox, EXERCISES[name], suite, strict=True))

        yield judge_of
