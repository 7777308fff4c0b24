"""Judges submissions to one exercise. The rules are set out in docs/judging.md."""

import contextlib
from dataclasses import replace
from typing import Self

from grader.bridge.relay import student_sandbox
from grader.exercises.exercise import Exercise
from grader.exercises.host import Host
from grader.exercises.layouts import layout_of
from grader.exercises.rules import Kind
from grader.exercises.suite import Suite
from grader.judging.absence import explain_error, explain_missing_function
from grader.judging.by_tests import TestsJudge, together
from grader.judging.counterexample import Failure
from grader.judging.function import FunctionJudge, is_defined, unjudged
from grader.judging.function_run import Subject
from grader.judging.methods import with_needs_named
from grader.judging.program import StudentFile
from grader.judging.project_hints import explain_across_files, missing_files
from grader.judging.project_source import read_submission
from grader.judging.source import SourceCode, UnreadableError
from grader.judging.standard_library import explain_library_error
from grader.judging.task import Task
from grader.judging.verdict import (
    PYTHON_VERSION,
    FunctionStatus,
    FunctionVerdict,
    Message,
    Status,
    Verdict,
)
from grader.sandbox.child import SandboxError
from grader.sandbox.launcher import Sandbox


class Judge:
    """Only the student's failures become a verdict.

    The author's raise `ExerciseError`, and the machine's raise `SandboxError`.
    """

    def __init__(
        self, sandbox: Sandbox, exercise: Exercise, suite: Suite, strict: bool = False
    ) -> None:
        self.sandbox, self.suite = sandbox, suite
        self._exercise = exercise
        self.manifest = manifest = exercise.manifest
        sandbox = sandbox.with_packages(manifest.packages)
        self._strict = strict
        self._host = Host(sandbox, exercise)
        self._tests = TestsJudge(sandbox, exercise, suite) if manifest.tests else None
        # The student's children then need the bridge's end.
        self._students_sandbox = student_sandbox(sandbox) if manifest.tests else sandbox
        self.tasks = {
            name: Task(name, manifest, suite, self._host) for name in manifest.helpers_first()
        }
        has_scripts = any(task.suite.has_scripts for task in self.tasks.values())
        self._data = exercise.data if exercise.data or has_scripts or self._tests else None

    def judge(
        self, data: bytes, urgent: bool = True, shown: dict[str, Failure] | None = None
    ) -> Verdict:
        """What is not `urgent` leaves the cores to whatever else wants them.

        Each counterexample's failure is put into `shown`, by its function.
        """
        shown = {} if shown is None else shown
        try:
            return self._judge(data, urgent, shown)
        except SandboxError:
            # A template that was killed while idle is only found out here. The next one is new.
            self._host.close()
            return self._judge(data, urgent, shown)

    def passes(self, data: bytes) -> bool:
        """Whether every function, under its own name, passes every case. Quicker than a verdict."""
        try:
            program = self.load(self.read(data))
        except UnreadableError:
            return False
        with contextlib.closing(program):
            subjects = [
                Subject(task, program, self.manifest.target(name))
                for name, task in self.tasks.items()
                if task.suite.has_cases
            ]
            # Most wrong code fails one of the simplest cases, and those take no time.
            return (
                all(is_defined(each.task, program, each.written) for each in subjects)
                and all(each.passes(each.first_cases) for each in subjects)
                and all(each.passes(each.task.opening) for each in subjects)
                and all(each.passes(each.task.suite.visible) for each in subjects)
                and all(each.passes(each.task.suite.hidden, hidden=True) for each in subjects)
                and (not self._tests or self._tests.passes(program))
            )

    def read(self, data: bytes) -> SourceCode:
        """Raises `UnreadableError`, as `load` does."""
        return read_submission(data, self.manifest.limits.source_kib, self.manifest.submission)

    def load(self, source: SourceCode, urgent: bool = True) -> StudentFile:
        limits, first = self.manifest.limits, next(iter(self.tasks.values()))
        return StudentFile(
            self._students_sandbox,
            source,
            limits,
            first.forbidden,
            urgent,
            self._data,
            self.manifest.is_only_program,
            layout_of(self._exercise, source.files),
        )

    def _judge(self, data: bytes, urgent: bool, shown: dict[str, Failure]) -> Verdict:
        manifest = self.manifest
        try:
            program = self.load(self.read(data), urgent)
        except UnreadableError as error:
            return self._unreadable(error.message)
        if cause := self._fatal_cell(program):
            program.close()
            skipped = (note for note in program.notes if note.id == "cell_skipped")
            return self._unreadable(cause, *(note for note in skipped if note.line != cause.line))
        judged: dict[str, FunctionVerdict] = {}
        with contextlib.closing(program):
            tested = self._tests.judge(program, self.tasks, urgent) if self._tests else {}
            for name, task in self.tasks.items():
                if name in tested and not task.suite.has_cases:
                    judged[name] = tested[name][0]
                else:
                    own = FunctionJudge(task, program, judged, self._strict)
                    # One and the same function must pass both the cases and the tests.
                    by_name = {each.written: each for each in tested.get(name, ())}
                    judged[name] = own.judge(among=list(by_name))
                    if failure := own.shown.get(judged[name].written):
                        shown[name] = failure
                    if name in tested:
                        judged[name] = together(judged[name], by_name[judged[name].written])
                if (
                    judged[name].status is FunctionStatus.MISSING
                    and task.rules.kind is Kind.FUNCTION
                ):
                    judged[name] = replace(judged[name], written=self._likely_name(name, program))
                if not program.is_loaded:
                    judged[name] = replace(judged[name], problem=Message("never_loaded"))
                if hint := self._loading_hint(judged[name], program):
                    judged[name] = replace(judged[name], hint=hint)
        functions = tuple(with_needs_named(self.tasks[n], judged) for n in manifest.functions)
        correct = all(function.status is FunctionStatus.CORRECT for function in functions)
        score = round(sum(function.score for function in functions), 6)
        status = Status.CORRECT if correct else Status.WRONG
        # A program's own statements are no stray code: its cases run them.
        notes = tuple(
            n for n in program.notes if not (manifest.program and n.id.startswith("top_level"))
        )
        notes = (*missing_files(program), *notes)
        return Verdict(status, score, manifest.max_score, functions, notes, PYTHON_VERSION)

    def _unreadable(self, *notes: Message) -> Verdict:
        manifest = self.manifest
        functions = tuple(unjudged(self.tasks[name]) for name in manifest.functions)
        return Verdict(Status.SYNTAX_ERROR, 0, manifest.max_score, functions, notes, PYTHON_VERSION)

    def _fatal_cell(self, program: StudentFile) -> Message | None:
        """Where skipping leaves nothing to grade, a notebook is a file with a syntax error."""
        if not program.skipped:
            return None
        if self.manifest.program:  # which is all of its cells together
            return program.skipped[0]
        aliases = [alias for name in self.tasks for alias in self.manifest.aliases(name)]
        if any(alias in program.outline.functions for alias in aliases):
            return None
        for name in (*aliases, ""):
            for cause in reversed(program.skipped):
                if cause.line and program.source.cell_defines(cause.line.cell, name):
                    return cause
        return None

    def _loading_hint(self, function: FunctionVerdict, program: StudentFile) -> Message | None:
        """A cause that lies in how the file was loaded says more than a general hint."""
        aliases = self.manifest.aliases(function.name)
        if function.hint and (function.hint.authored or function.hint.id == "state_kept"):
            return None
        if cause := explain_across_files(program, function, aliases):
            return cause
        if function.status is FunctionStatus.MISSING:
            return explain_missing_function(program, aliases)
        if function.status is FunctionStatus.ERROR and function.counterexample:
            if function.kind is Kind.PROGRAM:  # which is not loaded statement by statement
                files = [each.path for each in program.source.files]
                return explain_library_error(function.counterexample.got, files)
            trace = function.counterexample.trace
            return explain_error(
                program, function.counterexample.got, trace[-1].number if trace else 0
            )
        return None

    def _likely_name(self, function: str, program: StudentFile) -> str:
        """A missing function's name in the language of the student's other functions."""
        for name, rules in self.manifest.functions.items():
            for language, alias in rules.names.items():
                if alias != name and alias in program.outline.functions:
                    return self.manifest.functions[function].names.get(language, function)
        return function

    def close(self) -> None:
        self._host.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
