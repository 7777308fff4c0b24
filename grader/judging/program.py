"""A submission's source, loaded into as many fresh children as judging it takes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from grader.exercises.display import show
from grader.exercises.manifest import Limits
from grader.judging.marking import read_answer
from grader.judging.source import SourceCode, UnreadableError
from grader.judging.standard_library import explain_library_error
from grader.judging.syntax import explain_syntax_error
from grader.judging.verdict import PYTHON_VERSION, Message
from grader.sandbox.child import Child, Oracle, StandIn
from grader.sandbox.journal import Cause, Events, Run
from grader.sandbox.launcher import Sandbox
from grader.sandbox.meter import Budget
from grader.sandbox.protocol import Layout
from grader.sandbox.values import Raised
from grader.text import printable

# Each statement that never ends costs a time limit. After this many, only definitions are run.
_MAX_SKIPPED = 12
_MAX_NOTES = 5
_MAX_SKIPPED_CELLS = 200
_COMPILE_SECONDS = 10


class Definition(NamedTuple):
    line: int
    detail: str


@dataclass
class Outline:
    """What a file defined. The detail is a function's parameters, a value's type, or the
    function, class or "if" that encloses a `def` or a `class`."""

    functions: dict[str, Definition] = field(default_factory=dict)  # all that can be called
    values: dict[str, Definition] = field(default_factory=dict)
    defs: dict[str, Definition] = field(default_factory=dict)
    classes: dict[str, Definition] = field(default_factory=dict)
    top_level_defs: dict[str, list[int]] = field(default_factory=dict)  # the lines of each name's


def without_addresses(text: str) -> str:
    """Memory addresses differ from run to run, and a verdict must not."""
    return re.sub(r" at 0x[0-9a-f]+", "", text)


def missing_module(error: object) -> str:
    """The module that an exception says could not be imported, if any."""
    if isinstance(error, Raised) and error.is_a("ModuleNotFoundError"):
        found = re.match(r"No module named '([\w.]+)'", error.message)
        return found[1] if found else ""
    return ""


def asked_for_input(error: object) -> bool:
    """Not every `EOFError` comes from `input`."""
    return (
        isinstance(error, Raised) and error.is_a("EOFError") and "reading a line" in error.message
    )


def _compiled(run: Run) -> bool:
    """The first answer is nothing, or the list of a notebook's cells that were left out."""
    if not run.answers:
        return False
    return run.answers[0] == "null" or isinstance(read_answer(run.answers[0]), list)


class StudentFile:
    def __init__(
        self,
        sandbox: Sandbox,
        source: SourceCode,
        limits: Limits,
        forbidden: tuple[str, ...],
        urgent: bool,
        data: Mapping[str, bytes] | None = None,
        only_compile: bool = False,
        layout: Layout | None = None,
    ) -> None:
        """Loads the file once. Raises `UnreadableError` if it does not compile."""
        self.data, self._only_compile = data, only_compile
        self.source, self.layout = source, layout
        self.outline = Outline()
        self.failures: list[Message] = []  # one for each top-level statement that failed
        self.notes: list[Message] = []
        self.skipped: list[Message] = []  # the syntax error of each cell that was left out
        self._remarks: dict[str, Message] = {}  # the first of each kind
        self._sandbox = sandbox
        self._limits = limits
        self._urgent = urgent
        self._forbidden = forbidden
        self._skip: list[int] = []
        self._stuck: list[Message] = []
        self._only_definitions = False
        # Functions share this child for as long as all goes well, which saves a fork for each.
        self._shared, run = self._load((), None, forbidden, first=True)
        self._shared_is_used = False
        self.is_loaded, self.loading_cpu = not run.stop, run.cpu
        self._read(run)

    def shared(self, forbidden: tuple[str, ...]) -> tuple[Child | None, bool]:
        """A child to run a function in, and whether another function has run there."""
        if not self._shared or self._shared.closed or forbidden != self._forbidden:
            self.close()
            self._shared, self._shared_is_used = self.fresh(forbidden), False
            self._forbidden = forbidden
        used, self._shared_is_used = self._shared_is_used, True
        return self._shared, used

    def fresh(
        self,
        forbidden: tuple[str, ...],
        stand_ins: Sequence[StandIn] = (),
        oracle: Oracle | None = None,
    ) -> Child | None:
        """A child in which nothing has been called, or None if the file will not load at all."""
        return self._load(stand_ins, oracle, forbidden, first=False)[0]

    def empty_child(self) -> Child:
        child = self._sandbox.spawn(self._limits.memory_mib << 20)
        if not self._urgent:
            child.give_way()
        return child

    def close(self) -> None:
        if self._shared:
            self._shared.close()

    def _load(
        self,
        stand_ins: Sequence[StandIn],
        oracle: Oracle | None,
        forbidden: tuple[str, ...],
        first: bool,
    ) -> tuple[Child | None, Run]:
        # What stand-ins make loop is no reason to skip a statement in the file as written.
        skip = list(self._skip) if stand_ins else self._skip
        only_definitions = self._only_definitions
        step = max(1.0, self._limits.call_seconds)
        budget = Budget(step, max(3 * step, self._limits.function_seconds), _COMPILE_SECONDS)
        while True:
            child = self.empty_child()
            run = child.load(
                self.source.text,
                budget,
                skip=skip,
                only_definitions=only_definitions,
                stand_ins=stand_ins,
                oracle=oracle,
                forbidden=forbidden,
                cells=self.source.cells,
                jupyter=self.source.jupyter,
                data=self.data,
                only_compile=self._only_compile,
                layout=self.layout,
            )
            if not run.stop:
                if first and not _compiled(run):
                    child.close()
                    problem = read_answer(run.answers[0]) if run.answers else None
                    raise UnreadableError(self._syntax_error(problem))
                return child, run
            stuck = len(run.answers)
            if first and not stuck and not run.events and run.stop.cause is not Cause.CRASH:
                raise UnreadableError(Message("too_complex"))
            if first:
                self._stuck.append(self._stuck_note(run))
            if stuck in skip or len(skip) >= _MAX_SKIPPED or run.stop.cause is Cause.TOTAL:
                if only_definitions:
                    return None, run
                only_definitions = True
                self._only_definitions |= not stand_ins
            skip.append(stuck)

    def _syntax_error(self, problem: object) -> Message:
        match problem:
            case (str(kind), str(words), int(line), int(column)):
                return explain_syntax_error(self.source, kind, words, line, column)
        return Message("too_complex")

    def _stuck_note(self, run: Run) -> Message:
        assert run.stop
        events = run.events.get(len(run.answers), Events())
        ids = {Cause.MEMORY: "top_level_memory", Cause.CRASH: "top_level_exit"}
        id_ = ids.get(run.stop.cause, "top_level_loop")
        return Message(id_, line=self.source.line(events.statement_line))

    def _read(self, run: Run) -> None:
        failures = list(self._stuck)
        for step, events in run.events.items():
            has_answer = step < len(run.answers) and run.answers[step] != "null"
            match read_answer(run.answers[step]) if has_answer else None:
                case Raised() as error:
                    failures.append(self._failure_note(error, events.statement_line))
                case (int(number), str(kind)):
                    self._remark_on_annotation(kind, number)
                case _ if events.printed:
                    self._remark("top_level_printed", events.statement_line)
        self.failures = sorted(failures, key=lambda note: note.line.number if note.line else 0)
        if run.answers and isinstance(problems := read_answer(run.answers[0]), list):
            self.skipped = [self._syntax_error(each) for each in problems[:_MAX_SKIPPED_CELLS]]
        if not run.stop:
            self._read_outline(read_answer(run.answers[-1]))
        self.notes = [Message("cell_skipped", line=cause.line) for cause in self.skipped]
        self.notes += [cause for cause in self.skipped if cause.id == "newer_syntax"][:1]
        self.notes += self.failures[:_MAX_NOTES]
        self.notes += self._remarks.values()

    def _remark(self, id_: str, number: int, values: dict[str, str] | None = None) -> None:
        if id_ not in self._remarks:
            self._remarks[id_] = Message(id_, values or {}, self.source.line(number))

    def _remark_on_annotation(self, error: str, number: int) -> None:
        values = {"error": printable(error, 80), "version": PYTHON_VERSION}
        self._remark("annotation_failed", number, values)

    def _failure_note(self, error: Raised, number: int) -> Message:
        line = self.source.line(number)
        if error.is_a("SystemExit"):
            return Message("top_level_exit", line=line)
        if asked_for_input(error):
            return Message("top_level_input", line=line)
        if module := missing_module(error):
            return Message("top_level_module", {"module": module}, line)
        words = printable(f"{error.type}: {error.message}", 300)
        if cause := explain_library_error(words, [each.path for each in self.source.files]):
            return replace(cause, line=line)
        return Message("top_level_error", {"error": without_addresses(show(error))}, line)

    def _read_outline(self, entries: Any) -> None:
        tables = {
            "function": self.outline.functions,
            "value": self.outline.values,
            "def": self.outline.defs,
            "class": self.outline.classes,
        }
        for entry in entries if isinstance(entries, list) else ():
            match entry:
                case (str(name), str(kind), int(line), str(detail)) if kind in tables:
                    tables[kind][printable(name, 200)] = Definition(line, printable(detail, 200))
                    if kind == "def" and not detail:
                        self.outline.top_level_defs.setdefault(name, []).append(line)
                case ("is", "identity", int(line), _):
                    self._remark("is_with_literal", line)
                case (str(error), "annotation", int(line), _):
                    self._remark_on_annotation(error, line)
