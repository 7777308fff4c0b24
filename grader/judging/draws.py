"""Of a random function's answers, which are judged together, finds the one worth showing."""

from typing import Any, NamedTuple

from grader.exercises.suite import Batch
from grader.judging.counterexample import Failure
from grader.judging.faults import Fault
from grader.judging.task import Task
from grader.sandbox.journal import Run
from grader.sandbox.values import encode


class WrongDraw(NamedTuple):
    number: int  # from 1
    answer: Any


def wrong_draw(task: Task, failure: Failure) -> WrongDraw | None:
    """The first answer that spoils the reference's answers when it is put among them.

    It is tried in two places, so that it is not blamed for the variety that it displaces.
    """
    right, got = failure.expected, failure.got
    if not (isinstance(right, list) and isinstance(got, list) and len(right) == len(got)):
        return None
    mixtures = [
        encode(mixture)
        for answer in got
        for mixture in ([answer, *right[1:]], [*right[:-1], answer])
    ]
    faults = task.marker.mark(Batch((failure.case,) * len(mixtures)), Run(mixtures)).faults
    for index, answer in enumerate(got):
        if faults.get(2 * index) is Fault.ANSWER and faults.get(2 * index + 1) is Fault.ANSWER:
            return WrongDraw(index + 1, answer)
    return None
