"""Decides which cases of a run failed, and in what way."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any

from grader.authoring import STOPPED
from grader.exercises.host import ExerciseStoppedError, Host
from grader.exercises.manifest import FunctionRules
from grader.exercises.suite import Batch, FunctionSuite
from grader.judging.comparing import same, same_output
from grader.sandbox.journal import Activity, Events, Run
from grader.sandbox.values import MalformedError, Opaque, Raised, decode, encode
from grader.text import printable

_NO_EVENTS = Events()
_NOT_PLAIN = ('["o",', '["x",')


class Fault(Enum):
    ANSWER = auto()  # a wrong value, or an exception
    STOPPED = auto()
    OUTPUT = auto()  # not what should have been printed
    PRINTED = auto()  # these three only where the exercise forbids them
    CHANGED = auto()
    FORBIDDEN = auto()


def read_answer(text: str) -> Any:
    try:
        return decode(text)
    except MalformedError:
        return Opaque("object")


@dataclass(frozen=True)
class Marks:
    """A run of a batch, with its failures in the batch's order, which is simplest first."""

    batch: Batch
    run: Run
    faults: dict[int, Fault] = field(default_factory=dict)
    # For partial credit: cases that the run did not reach, and whether they passed in a later one.
    resumed: dict[int, bool] = field(default_factory=dict)

    @property
    def ran(self) -> int:
        """Cases after a stop are not run: they neither pass nor show a fault."""
        return len(self.run.answers) + (self.run.stop is not None)

    @property
    def is_complete(self) -> bool:
        return len(self.run.answers) == len(self.batch)

    @property
    def ran_out(self) -> bool:
        """Whether a call was stopped that, given more time or room, might have ended well."""
        stop = self.run.stop
        return stop is not None and stop.activity is not Activity.REPEATING

    @property
    def is_surely_wrong(self) -> bool:
        return len(self.faults) > (1 if self.ran_out else 0)

    @property
    def not_run(self) -> int:
        return len(self.batch) - self.ran - sum(index >= self.ran for index in self.resumed)

    @property
    def passed(self) -> int:
        return self.ran - len(self.faults) + sum(self.resumed.values())

    def passes(self, index: int) -> bool:
        return self.resumed.get(index, index < self.ran and index not in self.faults)

    def answer(self, index: int) -> str:
        return self.run.answers[index] if index < len(self.run.answers) else encode(STOPPED)

    def events(self, index: int) -> Events:
        return self.run.events.get(index, _NO_EVENTS)


class Marker:
    """Marks runs of one function of one exercise."""

    def __init__(self, name: str, rules: FunctionRules, suite: FunctionSuite, host: Host) -> None:
        self._name = name
        self._rules = rules
        self._suite = suite
        self._host = host

    def mark(self, batch: Batch, run: Run) -> Marks:
        faults = {}
        if run.answers != batch.expected:
            pairs = enumerate(zip(run.answers, batch.expected, strict=False))
            differing = {index: got for index, (got, expected) in pairs if got != expected}
            faults = dict.fromkeys(self._wrong(batch, differing), Fault.ANSWER)
        compared = self._rules.printing == "compared"
        for index in range(len(run.answers)) if compared else run.events:
            if index < len(run.answers) and index not in faults:
                events = run.events.get(index, _NO_EVENTS)
                if fault := self._misbehaviour(events, batch.cases[index].printed):
                    faults[index] = fault
        if run.stop:
            faults[len(run.answers)] = Fault.STOPPED
        return Marks(batch, run, dict(sorted(faults.items())))

    def _wrong(self, batch: Batch, answers: dict[int, str]) -> list[int]:
        """Which of these answers are wrong. None of them is, as text, the reference's."""
        wrong, doubtful = [], []
        known: dict[tuple[str, str], bool] = {}  # a wrong function repeats itself
        for index, got in answers.items():
            expected = batch.expected[index]
            if (expected, got) not in known:
                known[expected, got] = same(
                    decode(expected), read_answer(got), self._rules.tolerance
                )
            if known[expected, got]:
                continue
            if "checker" in self._suite.hooks and _is_plain(expected) and _is_plain(got):
                doubtful.append(index)
            else:
                wrong.append(index)
        if doubtful:
            questions = [(batch.cases[index].arguments, answers[index]) for index in doubtful]
            try:
                accepted = dict(
                    zip(doubtful, self._host.check(self._name, questions, False), strict=False)
                )
            except ExerciseStoppedError:  # it managed all of the reference's answers
                accepted = {}
            wrong += [index for index in doubtful if not accepted.get(index)]
        return wrong

    def _misbehaviour(self, events: Events, expected_output: str) -> Fault | None:
        rules = self._rules
        if rules.printing == "compared":
            printed = printable(events.printed, len(events.printed))
            if not same_output(expected_output, printed):
                return Fault.OUTPUT
        if events.forbidden:
            return Fault.FORBIDDEN
        if events.printed and rules.printing == "forbidden":
            return Fault.PRINTED
        if events.changed and rules.changing_arguments == "forbidden":
            return Fault.CHANGED
        return None

    @cached_property
    def mistakes(self) -> dict[str, dict[int, str]]:
        """For each known mistake, its wrong answers."""
        return {
            mistake.id: {
                n: mistake.answers[n] for n in self._wrong(self._suite.visible, mistake.answers)
            }
            for mistake in self._suite.mistakes
        }


def _is_plain(answer: str) -> bool:
    """A tag cannot be mistaken for part of a string, where its quotes would be escaped."""
    value = read_answer(answer)
    return not isinstance(value, Opaque | Raised) and not any(
        tag in encode(value) for tag in _NOT_PLAIN
    )
