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
from grader.judging.faults import Fault
from grader.judging.function_run import Subject
from grader.judging.marking import Marks, read_answer
from grader.judging.traces import read_trace, step_of
from grader.sandbox.journal import Cause, Events, Stop
from grader.sandbox.meter import Budget
from grader.sandbox.scripts import Script, Seen
from grader.sandbox.values import decode

_MAX_ROUNDS = 60
_FEW_STEPS, _OTHER_STARTS = 4, 6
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
    step: int = 0  # in a script

    @cached_property
    def script(self) -> Script | None:
        return Script.from_data(decode(self.case.arguments)) if self.case.is_script else None

    @cached_property
    def seen(self) -> Seen:
        """The call, or the step of a script, that goes wrong."""
        answer = read_answer(self.answer)
        if not self.script or self.stop:
            return Seen(answer, self.events.printed)
        return step_of(read_trace(answer), self.step)

    @cached_property
    def expected_seen(self) -> Seen:
        answer = decode(self.case.expected)
        return (
            step_of(read_trace(answer), self.step)
            if self.script
            else Seen(answer, self.case.printed)
        )

    @property
    def earlier_steps(self) -> list[Seen]:
        """As expected, which is how they went."""
        return read_trace(decode(self.case.expected))[: self.step]

    @property
    def got(self) -> Any:
        return self.seen.outcome

    @property
    def expected(self) -> Any:
        return self.expected_seen.outcome


def failure_at(marks: Marks, index: int) -> Failure:
    case, fault, events = marks.batch.cases[index], marks.faults[index], marks.events(index)
    stop = marks.run.stop if fault is Fault.STOPPED else None
    step = marks.steps.get(index, _step_reached(case, events) if case.is_script else 0)
    return Failure(case, fault, marks.answer(index), events, stop, step=step)


def _step_reached(case: Case, events: Events) -> int:
    """Only a script that runs by itself says how far it came. Otherwise, the last."""
    steps = len(decode(case.expected))
    return min(events.statement_line or steps, steps) - 1


def choose(written: Marks, assisted: Marks | None) -> int:
    """The simplest failure that is the function's own, and a wrong answer before a broken rule."""
    own = [index for index in written.faults if not assisted or index in assisted.faults]
    unaffected = [n for n in own if assisted and written.answer(n) == assisted.answer(n)]
    candidates = unaffected or own or list(written.faults)
    # Where printing is compared, a call that should print something shows the most.
    candidates = [n for n in candidates if written.batch.cases[n].printed.strip()] or candidates
    serious = (n for n in candidates if not written.faults[n].breaks_a_rule)
    return next(serious, candidates[0])


def confirm(subject: Subject, marks: Marks, index: int) -> Failure | None:
    """The failure at `index` as it happens alone in a fresh child, or None if it does not."""
    failure, budget = failure_at(marks, index), subject.task.budget
    if failure.stop and failure.stop.cause in (Cause.TOTAL, Cause.IDLE):
        return failure  # the first is no single call's fault, and the second takes long to repeat
    if failure.stop and failure.stop.cause is not Cause.CRASH:
        # A tenth of the limit tells a call that is stuck anyway from one that earlier calls upset.
        brief = subject.run_alone(marks.batch.pick(index), Budget(budget.step / 10, budget.total))
        if failure.script and brief.run.stop:  # it has shown its dialogue, and where it is stuck
            return replace(failure_at(brief, 0), stop=failure.stop)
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


def shortest(subject: Subject, assisted: Subject | None, failure: Failure, marks: Marks) -> Failure:
    """Shrinking can get stuck on a script that is still long. Another start may get further."""
    best = shrink(subject, assisted, failure)
    for index in list(marks.faults)[1:_OTHER_STARTS] if not assisted else ():
        if best.step < _FEW_STEPS or best.stop:
            break
        start = failure_at(marks, index)
        # What has not been shrunk has not been tried by itself either.
        if (other := shrink(subject, None, start)) is not start and other.step < best.step:
            best = other
    return best


def shrink(subject: Subject, assisted: Subject | None, failure: Failure) -> Failure:
    """A simpler failure of the same fault, if the exercise can say which inputs are valid."""
    task = subject.task
    # Every candidate for an endless loop would cost a whole time limit.
    # And only the suite's own cases have a bound on their work.
    if failure.stop or failure.fault is Fault.WORK or not task.can_shrink:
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
