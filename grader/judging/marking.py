"""Decides which cases of a run failed, and in what way."""

import contextlib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from typing import Any

from grader.authoring import STOPPED
from grader.exercises.host import ExerciseStoppedError, Host
from grader.exercises.rules import FunctionRules, Kind
from grader.exercises.suite import Batch, Case, FunctionSuite
from grader.judging.comparing import same
from grader.judging.faults import Fault
from grader.judging.outputs import text_difference
from grader.judging.traces import StepFault, first_fault, read_trace
from grader.sandbox.journal import Activity, Events, Run
from grader.sandbox.scripts import Script
from grader.sandbox.values import MalformedError, Opaque, decode, encode, is_plain
from grader.text import printable

_NO_EVENTS = Events()
_WRONG_ANSWER = StepFault(0, Fault.ANSWER)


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
    steps: dict[int, int] = field(default_factory=dict)  # where each wrong script first goes wrong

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
        found: dict[int, StepFault] = {}
        if run.answers != batch.expected:
            pairs = enumerate(zip(run.answers, batch.expected, strict=False))
            differing = {index: got for index, (got, expected) in pairs if got != expected}
            found = self._wrong(batch, differing)
        faults = {index: each.fault for index, each in found.items()}
        compared = self._rules.printing == "compared" and self._rules.kind is Kind.FUNCTION
        for index in range(len(run.answers)) if compared else run.events:
            if index < len(run.answers) and index not in faults:
                events = run.events.get(index, _NO_EVENTS)
                if fault := self._misbehaviour(events, batch.cases[index]):
                    faults[index] = fault
        if run.stop:
            faults[len(run.answers)] = Fault.STOPPED
        steps = {index: each.step for index, each in found.items()}
        return Marks(batch, run, dict(sorted(faults.items())), steps=steps)

    def _wrong(self, batch: Batch, answers: dict[int, str]) -> dict[int, StepFault]:
        """Which of these answers are wrong. None of them is, as text, the reference's."""
        wrong, doubtful = {}, []
        known: dict[tuple[str, str], bool] = {}  # a wrong function repeats itself
        has_checker = "checker" in self._suite.hooks
        for index, got in answers.items():
            case = batch.cases[index]
            if case.is_script:
                if not (fault := self.trace_fault(case, case.expected, got)):
                    continue
                beyond = self.trace_fault(case, case.expected, got, True) if has_checker else fault
                wrong[index] = beyond or fault
                doubtful += [] if beyond else [index]
                continue
            if (case.expected, got) not in known:
                is_same = same(decode(case.expected), read_answer(got), self._rules.tolerance)
                known[case.expected, got] = is_same
            if not known[case.expected, got]:
                wrong[index] = _WRONG_ANSWER
                if has_checker and _is_plain(case.expected) and _is_plain(got):
                    doubtful.append(index)
        if doubtful:
            questions = [(batch.cases[index].arguments, answers[index]) for index in doubtful]
            with contextlib.suppress(ExerciseStoppedError):  # it managed the reference's answers
                accepted = self._host.check(self._name, questions, False)
                for index in compress(doubtful, accepted):
                    del wrong[index]
        return wrong

    def trace_fault(
        self, case: Case, expected: str, got: str, checked: bool = False
    ) -> StepFault | None:
        script = Script.from_data(decode(case.arguments))
        wanted, seen = read_trace(decode(expected)), read_trace(read_answer(got))
        return first_fault(script, wanted, seen, self._rules, checked)

    def _misbehaviour(self, events: Events, case: Case) -> Fault | None:
        rules = self._rules
        if rules.printing == "compared" and not case.is_script:
            printed = printable(events.printed, len(events.printed))
            if text_difference(case.printed, printed, rules):
                return Fault.OUTPUT
        if events.forbidden:
            return Fault.FORBIDDEN
        if events.printed and rules.printing == "forbidden":
            return Fault.PRINTED
        if events.changed and rules.changing_arguments == "forbidden":
            return Fault.CHANGED
        if case.work and events.work > case.work:
            return Fault.WORK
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
    return is_plain(encode(read_answer(answer)))
