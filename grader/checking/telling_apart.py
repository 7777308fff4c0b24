"""Looks for an input on which a mutant fails. Every bound is a count, so that a check repeats."""

import contextlib
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache
from itertools import islice
from typing import NamedTuple, Self

from grader.checking.mutants import Mutant
from grader.checking.nearby import Nearby
from grader.errors import ExerciseError
from grader.exercises.exercise import Exercise
from grader.exercises.host import Generated
from grader.exercises.inside.script_shrinking import case_complexity
from grader.exercises.inside.shrinking import by_turns
from grader.exercises.layouts import solution_as_sent
from grader.exercises.suite import Batch, Case
from grader.judging.function_run import Subject
from grader.judging.judge import Judge
from grader.judging.program import StudentFile
from grader.judging.task import Task
from grader.sandbox.values import decode, encode

_SEEDS = (" first", " second", " third")
_DRAWN, _NEARBY, _STARTS = 600, 600, 12
_BATCH = 150  # a call that is stopped costs the rest of its batch
_CONFIRMED, _SHRINKING_ROUNDS = 3, 20
_MAX_CASE_CHARS = 10_000


class Warrant(Enum):
    """Why the statement can be taken to allow an input."""

    DRAWN = auto()
    DRAWN_HIDDEN = auto()
    VALID = auto()
    NONE = auto()


class TellingInput(NamedTuple):
    task: Task
    arguments: str
    warrant: Warrant


class MutantSearch:
    """The inputs are made when a mutant first needs them, and then serve all."""

    def __init__(self, exercise: Exercise, judge: Judge) -> None:
        self._exercise, self._judge = exercise, judge
        self._tasks = [task for task in judge.tasks.values() if task.suite.has_cases]
        self._nearby = Nearby(exercise.solution.values())
        self._batches = cache(self._answered)
        self._families = cache(self._drawn_again)
        self._reference = self._load(solution_as_sent(exercise))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._reference.close()

    def find(self, mutant: Mutant) -> TellingInput | None:
        source = solution_as_sent(self._exercise, {mutant.file: mutant.source})
        with contextlib.closing(self._load(source)) as program:
            for warrant in Warrant:
                for task in self._tasks:
                    # An author's hook may fail on an input that the author never thought of.
                    with contextlib.suppress(ExerciseError):
                        subject = self._subject(task, program)
                        for batch in self._batches(task, warrant):
                            if case := self._first_failure(subject, batch):
                                return self._shrunk(subject, case, warrant)
        return None

    def _load(self, source: bytes) -> StudentFile:
        return self._judge.load(self._judge.read(source))

    def _subject(self, task: Task, program: StudentFile) -> Subject:
        return Subject(task, program, task.manifest.target(task.name))

    def _first_failure(self, mutant: Subject, batch: Batch) -> Case | None:
        """It has to hold by itself, and the reference has to keep the exercise's rules on it."""
        reference = self._subject(mutant.task, self._reference)
        for index in islice(mutant.run_alone(batch).faults if batch else (), _CONFIRMED):
            alone = batch.pick(index)
            if mutant.run_alone(alone).faults and not reference.run_alone(alone).faults:
                return batch.cases[index]
        return None

    def _shrunk(self, mutant: Subject, case: Case, warrant: Warrant) -> TellingInput:
        task = mutant.task
        if "valid" in task.suite.hooks and warrant is not Warrant.DRAWN_HIDDEN:
            with contextlib.suppress(ExerciseError):
                for _ in range(_SHRINKING_ROUNDS):
                    if not (simpler := self._first_failure(mutant, task.simpler(case))):
                        break
                    case, warrant = simpler, Warrant.VALID
        return TellingInput(task, case.arguments, warrant)

    def _answered(self, task: Task, warrant: Warrant) -> list[Batch]:
        inputs = sorted(self._inputs(task, warrant), key=lambda c: (case_complexity(decode(c)), c))
        batches = (task.answered(inputs[n : n + _BATCH]) for n in range(0, len(inputs), _BATCH))
        return [Batch(tuple(c for c in batch.cases if _fits(task, c))) for batch in batches]

    def _inputs(self, task: Task, warrant: Warrant) -> list[str]:
        if warrant in (Warrant.DRAWN, Warrant.DRAWN_HIDDEN):
            wanted = (task.name, warrant is Warrant.DRAWN_HIDDEN)
            own = [iter(f.arguments) for f in self._families() if (f.function, f.hidden) == wanted]
            return list(islice(_new(task, by_turns(own)), _DRAWN))
        if ("valid" in task.suite.hooks) != (warrant is Warrant.VALID):
            return []
        visible = task.suite.visible.cases
        starts = visible[:: len(visible) // _STARTS + 1]
        nearby = by_turns([self._nearby.cases(decode(case.arguments)) for case in starts])
        tried = _new(task, map(encode, islice(nearby, 10 * _NEARBY)))
        return task.host.admitted(task.name, list(islice(tried, 2 * _NEARBY)))[:_NEARBY]

    def _drawn_again(self) -> list[Generated]:
        families = []
        for seed in _SEEDS:
            with contextlib.suppress(ExerciseError):  # a generator that needs its usual seed
                families += self._tasks[0].host.generate(seed)
        return families


def _new(task: Task, inputs: Iterable[str]) -> Iterator[str]:
    seen = {case.arguments for case in (*task.suite.visible.cases, *task.suite.hidden.cases)}
    for each in inputs:
        if each not in seen and len(each) <= _MAX_CASE_CHARS:
            seen.add(each)
            yield each


def _fits(task: Task, case: Case) -> bool:
    """A suite is refused if one of its scripts prints too much."""
    most = task.manifest.limits.output_chars
    return not case.is_script or all(len(seen[1]) <= most for seen in decode(case.expected))
