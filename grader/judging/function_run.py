"""Runs one function of a submission on its cases: as written, or with stand-ins for its helpers."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from grader.exercises.suite import Batch
from grader.judging.faults import Fault
from grader.judging.marking import Marks
from grader.judging.program import StudentFile
from grader.judging.task import Task
from grader.sandbox.child import Child
from grader.sandbox.journal import Cause, Events, Run, Stop
from grader.sandbox.meter import Budget

_FIRST_CASES = 2


@dataclass(frozen=True)
class FunctionRun:
    visible: Marks
    hidden: Marks

    @property
    def passed(self) -> int:
        return self.visible.passed + self.hidden.passed

    @property
    def passes(self) -> bool:
        return self.passed == len(self.visible.batch) + len(self.hidden.batch)

    @property
    def was_stopped(self) -> bool:
        return bool(self.visible.run.stop or self.hidden.run.stop)


@dataclass(frozen=True)
class Subject:
    """A student's function under the name they gave it, with the helpers in `replaced` stood in."""

    task: Task
    program: StudentFile
    written: str
    replaced: tuple[str, ...] = ()
    watched: tuple[str, ...] = ()

    @property
    def shown_name(self) -> str:
        _, dot, method = self.task.name.partition(".")
        return f"{self.written}{dot}{method}"

    @property
    def first_cases(self) -> Batch:
        return Batch(self.task.opening.cases[:_FIRST_CASES])

    @contextlib.contextmanager
    def fresh_child(self, hidden: bool = False) -> Iterator[Child | None]:
        stand_ins, oracle = (
            self.task.stand_ins(self.replaced, hidden) if self.replaced else ((), None)
        )
        child = self.program.fresh(self.task.forbidden, stand_ins, oracle)
        try:
            yield child
        finally:
            if child:
                child.close()

    def run_alone(self, batch: Batch, budget: Budget | None = None) -> Marks:
        with self.fresh_child() as child:
            return self.task.run(child, self.written, batch, budget)

    def attempt(self) -> FunctionRun:
        with self.fresh_child() as child:
            return self.attempt_in(child)

    def opening_in(self, child: Child | None) -> FunctionRun:
        """The simplest few cases only, and fewer still if those fail: each may take long."""
        for batch in (self.first_cases, self.task.opening):
            marks = self.task.run(child, self.written, batch, watched=self.watched)
            if marks.faults:
                break
        return FunctionRun(marks, Marks(self.task.suite.hidden, Run([])))

    def attempt_in(self, child: Child | None) -> FunctionRun:
        suite = self.task.suite
        visible = Marks(suite.visible, Run([]))
        if suite.visible:
            visible = self._run(child, suite.visible, hidden=False)
        if not suite.hidden or not visible.is_complete:
            return FunctionRun(visible, Marks(suite.hidden, Run([])))
        # A child can read all its inputs, so nothing that this one says is ever shown.
        with self.fresh_child(hidden=True) as secluded:
            return FunctionRun(visible, self._run(secluded, suite.hidden, hidden=True))

    def passes(self, batch: Batch, hidden: bool = False) -> bool:
        if not batch:
            return True
        if not hidden:
            shared, _ = self.program.shared(self.task.forbidden)
            return self._run(shared, batch, hidden).passed == len(batch)
        with self.fresh_child(hidden) as secluded:
            return self._run(secluded, batch, hidden).passed == len(batch)

    def _run(self, child: Child | None, batch: Batch, hidden: bool) -> Marks:
        """Each run of a program, and each script for a class, must start afresh.

        Sharing a child nearly achieves that. A first failure that passes alone shows that something
        did leak, which is not the student's fault, so each case then gets a child of its own.
        """
        task = self.task
        marks = task.run(child, self.written, batch, watched=self.watched)
        first = next(iter(marks.faults), 0)
        if not first or not task.starts_afresh:
            return marks
        budget = task.budget
        if marks.faults[first] is Fault.STOPPED:
            if marks.run.stop and marks.run.stop.cause in (Cause.TOTAL, Cause.IDLE):
                return marks
            budget = Budget(budget.step / 10, budget.total)
        with self.fresh_child(hidden) as alone:
            if task.run(alone, self.written, batch.pick(first), budget).faults:
                return marks
        return task.marker.mark(batch, self._run_apart(batch, hidden))

    def _run_apart(self, batch: Batch, hidden: bool) -> Run:
        answers, events, called, cpu = list[str](), {}, frozenset[str](), 0.0
        for index in range(len(batch)):
            with self.fresh_child(hidden) as child:
                run = self.task.run(
                    child, self.written, batch.pick(index), watched=self.watched
                ).run
            called, cpu = called | run.called, cpu + run.cpu + self.program.loading_cpu
            events[index] = run.events.get(0, Events())
            if run.stop or cpu > self.task.budget.total:
                return Run(answers, events, called, run.stop or Stop(Cause.TOTAL), cpu)
            answers += run.answers
        return Run(answers, events, called, None, cpu)
