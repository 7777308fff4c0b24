"""Runs one function of a submission on its cases: as written, or with stand-ins for its helpers."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass

from grader.exercises.suite import Batch
from grader.judging.marking import Marks
from grader.judging.program import StudentFile
from grader.judging.task import Task
from grader.sandbox.child import Child
from grader.sandbox.journal import Run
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
        for batch in (Batch(self.task.opening.cases[:_FIRST_CASES]), self.task.opening):
            marks = self.task.run(child, self.written, batch, watched=self.watched)
            if marks.faults:
                break
        return FunctionRun(marks, Marks(self.task.suite.hidden, Run([])))

    def attempt_in(self, child: Child | None) -> FunctionRun:
        task, suite = self.task, self.task.suite
        visible = Marks(suite.visible, Run([]))
        if suite.visible:
            visible = task.run(child, self.written, suite.visible, watched=self.watched)
        if not suite.hidden or not visible.is_complete:
            return FunctionRun(visible, Marks(suite.hidden, Run([])))
        # A child can read all its inputs, so nothing that this one says is ever shown.
        with self.fresh_child(hidden=True) as secluded:
            return FunctionRun(
                visible, task.run(secluded, self.written, suite.hidden, watched=self.watched)
            )
