"""The parent's handle on the child that tries edits. Nothing that it says is believed or shown."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from grader.diagnosis.inside.edits import KINDS
from grader.diagnosis.inside.text import Edit
from grader.exercises.rules import Kind
from grader.exercises.suite import Batch
from grader.judging.marking import read_answer
from grader.judging.program import StudentFile
from grader.judging.task import Task
from grader.judging.traces import read_trace
from grader.sandbox.child import Child, pack
from grader.sandbox.meter import Budget
from grader.sandbox.values import decode

_MODULES = ("text", "expression_edits", "statement_edits", "edits", "probing")
_SETTING_UP, _TRYING = Budget(2, 5), Budget(0.1, 5)
_MAX_TEXTS = 6

Outcome = tuple[str, str]
_OUTCOMES = TypeAdapter(list[Outcome])
_ATTEMPT = TypeAdapter(tuple[Edit, list[Outcome]])


class LostError(Exception):
    """The child was stopped, or gave an answer that makes no sense."""


class Tried(NamedTuple):
    number: int
    edit: Edit | None  # None if the child had to be stopped
    outcomes: list[Outcome]


@cache
def _modules() -> list[tuple[str, str]]:
    folder = files("grader.diagnosis.inside")
    return [
        (f"grader.diagnosis.inside.{name}", (folder / f"{name}.py").read_text("utf-8"))
        for name in _MODULES
    ]


def _usual_texts(task: Task) -> list[str]:
    """Short answers that the visible cases give again and again, such as Yes and No."""
    answers = {case.expected: case for case in task.suite.visible.cases}
    texts = []
    for case in answers.values() if len(answers) <= _MAX_TEXTS else ():
        value = decode(case.expected)
        texts.append(read_trace(value)[0].printed.strip() if case.is_script else value)
    return [text for text in texts if isinstance(text, str) and len(text) < 80]


class Prober:
    def __init__(self, task: Task, program: StudentFile, written: str) -> None:
        self._task, self._program = task, program
        self._target = "" if task.rules.kind is Kind.PROGRAM else written
        self._child: Child | None = None
        self._source, self._probes = b"", Batch()

    def take(self, source: bytes) -> int:
        """Gives the number of edits that there are to try on it."""
        self._source = source
        count = self._ask("take", source)
        if not isinstance(count, int):
            raise LostError
        return count

    def baseline(self, probes: Batch) -> list[Outcome]:
        self._probes = probes
        try:
            outcomes = _OUTCOMES.validate_python(self._ask("baseline", probes.packed))
        except ValidationError:
            raise LostError from None
        if len(outcomes) != len(probes):
            raise LostError
        return outcomes

    def attempts(self, numbers: Sequence[int], passing: int) -> Iterator[Tried]:
        """Those that could be an improvement. The first `passing` probes must stay as they are."""
        if not self._child or self._child.closed:
            self.take(self._source)
            self.baseline(self._probes)
        assert self._child
        run = self._child.call("attempt", [pack((n, passing)) for n in numbers], _TRYING)
        for number, answer in zip(numbers, run.answers, strict=False):
            if answer != "null" and (tried := self._checked(number, read_answer(answer))):
                yield tried
        if run.stop:
            yield Tried(numbers[len(run.answers)], None, [])

    def lines_run(self) -> int:
        count = self._ask("lines_run") if self._child and not self._child.closed else 0
        return min(max(0, count), 2**40) if isinstance(count, int) else 0

    def _checked(self, number: int, answer: object) -> Tried | None:
        try:
            edit, outcomes = _ATTEMPT.validate_python(answer)
        except ValidationError:
            return None
        is_inside = 0 <= edit.start <= edit.end <= len(self._source) and len(edit.new) < 2**14
        is_sound = is_inside and edit.kind in KINDS and len(outcomes) == len(self._probes)
        return Tried(number, edit, outcomes) if is_sound else None

    def _ask(self, request: str, *arguments: Any) -> Any:
        if not self._child or self._child.closed:
            self._child = self._started()
        run = self._child.call(request, [pack(arguments)], _SETTING_UP)
        if run.stop:
            raise LostError
        return read_answer(run.answers[0])

    def _started(self) -> Child:
        task, program = self._task, self._program
        child = program.empty_child()
        playing = tuple(task.manifest.playing(task.name))
        supplied = program.layout.supplied if program.layout else {}
        fields = (
            self._target,
            playing,
            task.rules.draws,
            _usual_texts(task),
            program.data,
            supplied,
        )
        if (
            child.install(_modules(), _SETTING_UP).stop
            or child.call("start", [pack(fields)], _SETTING_UP).stop
        ):
            raise LostError
        return child

    def close(self) -> None:
        if self._child:
            self._child.close()
