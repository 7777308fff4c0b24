"""The parent's part: it passes each step on, and holds both children to their limits."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from pydantic import TypeAdapter

from grader.bridge import protocol
from grader.sandbox.child import Child
from grader.sandbox.journal import Cause, Stop
from grader.sandbox.launcher import Sandbox
from grader.sandbox.meter import Budget

_T = TypeVar("_T")
_SPARE_MEMORY = 512 * 2**20
_LEAST_TEST_SECONDS = 10


@dataclass(frozen=True)
class Side:
    """Of an assertion: a plain value, or else its `repr`."""

    encoded: str = ""
    text: str = ""


@dataclass(frozen=True)
class TestReport:
    """On one test, or on importing one file. Its texts may be of the student's choosing."""

    outcome: Literal["passed", "skipped", "failed", "broken"]
    lines: tuple[str, ...] = ()
    printed: str = ""
    place: str = ""  # in the tests
    raised: str = ""  # an encoded `Raised` of the student's, which ended the test
    missing: str = ""
    typed: str = ""
    patched: tuple[str, ...] = ()
    words: str = ""
    claim: str = ""  # what a failed `assert` came to, if it compared nothing
    sign: str = ""
    left: Side = Side()
    right: Side = Side()
    left_is: Literal["answer", "output", ""] = ""  # of the last step
    # These are kept of the reference's run.
    weight: float | None = None
    is_hidden: bool = False
    used: tuple[str, ...] = ()  # top-level names, the last one last
    asked: tuple[str, ...] = ()  # what it let an object answer about a plain value
    names: tuple[str, ...] = ()  # that the file defines
    # The parent fills these in.
    stop: Stop | None = None
    is_endless: bool = False  # a broken one that is neither had an answer that cannot be read
    steps: int = 0
    cpu: float = 0


class Plan(NamedTuple):
    module: str
    tests: list[str]
    files: Mapping[str, str]
    data: Mapping[str, bytes]
    private: Mapping[str, bytes]  # files that only the tests see
    names: list[str] | None  # the reference's, unless it is the reference that runs
    is_program: bool
    aliases: Mapping[str, tuple[str, ...]]
    memory: int
    other_modules: Sequence[str] = ()  # on the student's side: their own, and those supplied


class Allowance(NamedTuple):
    budget: Budget
    steps: int
    trusted: list[str] | None = None


class Supervisor(Protocol):
    """A name is that of a file, which is being imported, or else a test's id."""

    def allowance(self, name: str) -> Allowance | None:
        """None leaves that test out."""

    def record(self, name: str, report: TestReport) -> None: ...


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def student_sandbox(sandbox: Sandbox) -> Sandbox:
    return sandbox.extended(protocol.STUDENT_SIDE)


def run_tests(
    sandbox: Sandbox,
    student: Child,
    plan: Plan,
    wanted: Collection[str] | None,
    supervisor: Supervisor,
    urgent: bool = True,
) -> list[str]:
    """Until the end, or the first broken report. Gives the ids of all tests that were found."""
    tests_sandbox = sandbox.extended(protocol.TESTS_SIDE, "pytest", "pluggy")
    with student, tests_sandbox.spawn(plan.memory + _SPARE_MEMORY) as tests:
        if not urgent:
            tests.give_way()
        return _Relay(tests, student, supervisor).run(plan, wanted)


class _Relay:
    def __init__(self, tests: Child, student: Child, supervisor: Supervisor) -> None:
        self._tests, self._student, self._supervisor = tests, student, supervisor
        self._name = ""
        self._stop: Stop | None = None  # of the student's child
        self._begin(Allowance(Budget(_LEAST_TEST_SECONDS, _LEAST_TEST_SECONDS), 0))

    def _begin(self, allowance: Allowance) -> None:
        self._most_steps, self._steps = allowance.steps, 0
        if not self._stop:
            self._students_meter = self._student.meter(allowance.budget)
        # What the student answers can keep the tests' child busy too.
        seconds = max(_LEAST_TEST_SECONDS, 2 * allowance.budget.total)
        self._tests_meter = self._tests.meter(Budget(seconds, seconds))

    def run(self, plan: Plan, wanted: Collection[str] | None) -> list[str]:
        self._to_student(("converse", 0, protocol.STUDENT_SIDE, dict(plan.aliases)))
        fields = (plan.module, plan.tests, dict(plan.files), dict(plan.data), dict(plan.private))
        facts = (plan.names, plan.is_program, list(plan.other_modules))
        answer: object = ("converse", 0, protocol.TESTS_SIDE, *fields, *facts)
        found: list[str] = []
        while True:
            line = self._tests.exchange(answer, self._tests_meter, protocol.MAX_MESSAGE_BYTES)
            if isinstance(line, Stop):
                self._record(TestReport("broken", is_endless=line.cause is not Cause.CRASH))
                return found
            kind, content = line[:1], line[1:]
            if kind == protocol.STEP:
                self._steps += 1
                answer = self._to_student(content) if self._steps <= self._most_steps else None
            elif kind == protocol.START:
                answer = self._start(_read(str, content, ""))
            elif kind == protocol.FOUND:
                found = _read(list[str], content, [])
                answer = set(found if wanted is None else wanted)
            elif kind == protocol.REPORT:
                self._record(report := _read(TestReport, content, TestReport("broken")))
                if report.outcome == "broken":
                    return found
                answer = None
            else:
                return found

    def _start(self, name: str) -> tuple[list[str] | None] | None:
        if not (allowance := self._supervisor.allowance(name)):
            return None
        self._name = name
        self._begin(allowance)
        return (allowance.trusted,)

    def _to_student(self, message: object) -> bytes | None:
        if self._stop:
            return None
        limit = protocol.MAX_MESSAGE_BYTES
        answer = self._student.exchange(message, self._students_meter, limit, self._steps)
        if isinstance(answer, Stop):
            self._stop = answer
            return None
        return answer

    def _record(self, report: TestReport) -> None:
        cpu = 0 if self._stop else self._students_meter.spent()
        report = replace(report, stop=None, steps=self._steps, cpu=cpu)
        if report.outcome == "broken":
            is_endless = report.is_endless or self._steps > self._most_steps
            report = replace(report, stop=self._stop, is_endless=is_endless)
        self._supervisor.record(self._name, report)


def _read(shape: type[_T], content: bytes, otherwise: _T) -> _T:
    try:
        checked: _T = _adapter(shape).validate_python(json.loads(content))
    except (ValueError, RecursionError):  # such as a weight that is no number
        return otherwise
    return checked
