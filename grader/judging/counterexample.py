"""Finds the one failing call to show: small, valid, and failing by itself.

The suite is ordered simplest first, so its first failure is the starting point. That call is tried
alone in a fresh child, shrunk, and tried alone once more. Where the function's helpers are wrong
too, a call should fail alike as written and with stand-ins, so that it shows this function's own
mistake. What a child with stand-ins says is used for that choice only, and never shown.
"""

import contextlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from grader.exercises.suite import Batch, Case
from grader.judging.function_run import Subject
from grader.judging.marking import Fault, Marks, read_answer
from grader.sandbox.journal import Cause, Events, Stop
from grader.sandbox.meter import Budget
from grader.sandbox.values import decode

_MAX_ROUNDS = 60
_MAX_SHRINKING_SECONDS = 1.0


@dataclass(frozen=True)
class Failure:
    """One failed call, from a child whose words may be shown."""

    case: Case
    fault: Fault
    answer: str
    events: Events
    stop: Stop | None
    alone: bool = True  # whether it fails without any earlier call
    after: Case | None = None  # if not: one earlier call that is enough to make it fail

    @cached_property
    def got(self) -> Any:
        return read_answer(self.answer)

    @cached_property
    def expected(self) -> Any:
        return decode(self.case.expected)


def failure_at(marks: Marks, index: int) -> Failure:
    fault = marks.faults[index]
    stop = marks.run.stop if fault is Fault.STOPPED else None
    return Failure(marks.batch.cases[index], fault, marks.answer(index), marks.events(index), stop)


def choose(written: Marks, assisted: Marks | None) -> int:
    """The simplest failure that is the function's own, and a wrong answer before a broken rule."""
    own = [index for index in written.faults if not assisted or index in assisted.faults]
    unaffected = [n for n in own if assisted and written.answer(n) == assisted.answer(n)]
    candidates = unaffected or own or list(written.faults)
    # Where printing is compared, a call that should print something shows the most.
    candidates = [n for n in candidates if written.batch.cases[n].printed.strip()] or candidates
    serious = (
        n for n in candidates if written.faults[n] in (Fault.ANSWER, Fault.STOPPED, Fault.OUTPUT)
    )
    return next(serious, candidates[0])


def confirm(subject: Subject, marks: Marks, index: int) -> Failure | None:
    """The failure at `index` as it happens alone in a fresh child, or None if it does not."""
    failure, budget = failure_at(marks, index), subject.task.budget
    if failure.stop and failure.stop.cause in (Cause.TOTAL, Cause.IDLE):
        return failure  # the first is no single call's fault, and the second takes long to repeat
    if failure.stop and failure.stop.cause is not Cause.CRASH:
        # A tenth of the limit tells a call that is stuck anyway from one that earlier calls upset.
        brief = subject.run_alone(marks.batch.pick(index), Budget(budget.step / 10, budget.total))
        return failure if brief.faults else None
    alone = subject.run_alone(marks.batch.pick(index))
    return failure_at(alone, 0) if alone.faults else None


def with_earlier_call(subject: Subject, marks: Marks, index: int) -> Failure:
    """For a call that passes alone: the shortest story of how it comes to fail."""
    largest = max(range(index + 1), key=lambda n: len(marks.batch.cases[n].arguments))
    stories = [(0, 0), (0, 1), *((n, index) for n in (index, 0, max(0, index - 1), largest))]
    for earlier, later in dict.fromkeys(story for story in stories if story[1] <= index):
        pair = subject.run_alone(marks.batch.pick(earlier, later))
        if list(pair.faults) == [1]:
            return replace(failure_at(pair, 1), alone=False, after=marks.batch.cases[earlier])
    return replace(failure_at(marks, index), alone=False)


def shrink(subject: Subject, assisted: Subject | None, failure: Failure) -> Failure:
    """A simpler failure of the same fault, if the exercise can say which inputs are valid."""
    task = subject.task
    # Every candidate for an endless loop would cost a whole time limit.
    if failure.stop or not {"valid", "shrinker"} & set(task.suite.hooks):
        return failure
    best, spent = failure.case, 0.0
    with contextlib.ExitStack() as stack:
        subjects = [subject, assisted] if assisted else [subject]
        children = None
        for _ in range(_MAX_ROUNDS):
            if not (batch := task.simpler(best)):
                break
            children = children or [stack.enter_context(each.fresh_child()) for each in subjects]
            own, *others = runs = [task.run(child, subject.written, batch) for child in children]
            failing = (n for n, fault in own.faults.items() if fault is failure.fault)
            alike = (n for n in failing if all(m.answer(n) == own.answer(n) for m in others))
            found = next(alike, None)
            best = best if found is None else batch.cases[found]
            spent += sum(marks.run.cpu for marks in runs)
            if found is None or spent > _MAX_SHRINKING_SECONDS or any(m.run.stop for m in runs):
                break
    if best is failure.case:
        return failure
    alone = subject.run_alone(Batch((best,)))
    return failure_at(alone, 0) if alone.faults.get(0) is failure.fault else failure
