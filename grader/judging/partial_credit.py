"""Points for the families of cases that a failing function does pass."""

from dataclasses import replace

from grader.judging.function_run import FunctionRun, Subject
from grader.judging.marking import Marks
from grader.judging.task import Task
from grader.judging.verdict import Share
from grader.sandbox.journal import Cause
from grader.sandbox.meter import Budget


def partial_score(task: Task, attempt: FunctionRun) -> float:
    return share_of(task, attempt).of(task.rules.points) if task.rules.partial_credit else 0


def share_of(task: Task, attempt: FunctionRun) -> Share:
    """The families passed in full, less those that a constant answer would pass."""
    earned = sum(
        family.weight
        for family in task.suite.families
        if not family.constant
        and all(map((attempt.hidden if family.hidden else attempt.visible).passes, family.members))
    )
    return Share(earned, sum(family.weight for family in task.suite.families), decimals=4)


def with_remaining_families(subject: Subject, attempt: FunctionRun) -> FunctionRun:
    """Runs each family that a stop cut short before it had failed, in a child of its own.

    Each gets an equal part of the function's time, so that together they take no more than that.
    """
    if not subject.task.rules.partial_credit:
        return attempt
    return FunctionRun(
        _resume(subject, attempt.visible, hidden=False),
        _resume(subject, attempt.hidden, hidden=True),
    )


def _resume(subject: Subject, marks: Marks, hidden: bool) -> Marks:
    task, stop = subject.task, marks.run.stop
    families = [family for family in task.suite.families if family.hidden == hidden]
    failed = set(marks.faults)
    if stop and stop.cause is Cause.TOTAL:  # which is not the fault of the case that was running
        failed.remove(len(marks.run.answers))
    for family in families:
        members = family.members
        if family.constant or failed.intersection(members) or all(map(marks.passes, members)):
            continue
        budget = Budget(task.budget.step, task.budget.total / len(families))
        with subject.fresh_child(hidden) as child:
            again = task.run(child, subject.written, marks.batch.pick(*members), budget)
        outcomes = {
            index: again.passes(n)
            for n, index in enumerate(members[: again.ran])
            if not marks.passes(index)
        }
        marks = replace(marks, resumed=marks.resumed | outcomes)
    return marks
