"""What the judge found. It holds message ids and values; the language is chosen on display.

Verdicts are stored as JSON, so a new field needs a default and an old one keeps its meaning.
All text in one has been through `grader.text.printable`.
"""

import sys
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from grader.exercises.picture import Picture
from grader.exercises.rules import Kind

# Raise this with any change that could move a score.
JUDGE_VERSION = 2
# The sandbox runs the interpreter that runs the service.
PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


class Status(StrEnum):
    CORRECT = "correct"
    WRONG = "wrong"
    SYNTAX_ERROR = "syntax_error"
    GRADER_ERROR = "grader_error"


class FunctionStatus(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow_through"
    WRONG = "wrong"
    ERROR = "error"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    MISSING = "missing"

    @property
    def earns_points(self) -> bool:
        return self in (FunctionStatus.CORRECT, FunctionStatus.FOLLOW_THROUGH)


@dataclass(frozen=True)
class Line:
    """A line of the submission. Numbers count from 1; a column of 0 is none."""

    number: int
    code: str
    function: str = ""
    column: int = 0
    cell: int = 0  # in a notebook: which code cell, and which line of that
    cell_line: int = 0
    file: str = ""  # in a project: which file, and which line of that
    file_line: int = 0


@dataclass(frozen=True)
class Message:
    id: str
    values: dict[str, str] = field(default_factory=dict)
    line: Line | None = None
    # For a known mistake's hint: the author's own words, by language, in place of the catalogue's.
    authored: dict[str, str] = field(default_factory=dict)


class PieceKind(StrEnum):
    OUTPUT = "output"
    PROMPT = "prompt"  # which is not compared
    TYPED = "typed"
    DIFFERENCE = "difference"  # the first word or sign that differs; empty for the end of a line
    END = "end"  # the other output goes on here, and this one does not


@dataclass(frozen=True)
class Piece:
    kind: PieceKind
    text: str

    @property
    def is_mark(self) -> bool:
        return self.kind in (PieceKind.DIFFERENCE, PieceKind.END)


Dialogue = tuple[tuple[Piece, ...], ...]  # by line


@dataclass(frozen=True)
class NearCase:
    """One that passes. It has a call or, for a program, an input."""

    call: str
    answer: str
    stdin: str = ""


@dataclass(frozen=True)
class When:
    clauses: tuple[Message, ...]  # with ids under [trait]
    test: str  # a Python expression that is true for each failing case
    exactly: bool  # and for no other
    either: bool = False  # the clauses are joined by "or"
    as_seen: bool = False  # not `exactly`, only as it also holds for input that no case is like


@dataclass(frozen=True)
class Where:
    changes: tuple[Message, ...]  # the kind of each, with its line
    mended: str  # the whole file. No student may see it.
    helpers: tuple[str, ...] = ()  # those that had to be mended first


@dataclass(frozen=True)
class Diagnosis:
    when: When | None = None
    how: Message | None = None
    values: Message | None = None  # of the variables, where an exception was raised
    where: Where | None = None  # only when it is asked for, and so never in a stored verdict
    place: Message | None = None  # which number of the output `how` is about


@dataclass(frozen=True)
class Counterexample:
    call: str  # the lines to paste, or a program's command
    expected: str
    got: str  # empty if the call was stopped
    printed: str = ""
    expected_printed: str | None = None  # only where printed output is compared
    after: str = ""  # an earlier call without which this one passes
    trace: tuple[Line, ...] = ()  # outermost first
    picture: Picture | None = None
    # Where long values first differ: an offset into `expected`, and one into `got`.
    difference: tuple[int, int] | None = None
    stdin: str | None = None
    files: dict[str, str] = field(default_factory=dict)  # those that it is given
    written_file: str = ""  # the file whose content `expected` and `got` are, if any
    step: int = 0  # of several: the one that goes wrong, which is the last that is shown
    dialogue: Dialogue | None = None
    expected_dialogue: Dialogue | None = None
    near: NearCase | None = None


@dataclass(frozen=True)
class Share:
    """Partial credit, by weight. It is kept so that other points need no new run."""

    earned: float
    whole: float
    decimals: int

    def of(self, points: float) -> float:
        return min(points, round(points * self.earned / self.whole, self.decimals))


@dataclass(frozen=True)
class FunctionVerdict:
    name: str
    written: str  # the name under which the student wrote it
    status: FunctionStatus
    score: float
    max_score: float
    passed: int
    total: int
    hidden_passed: int = 0  # these two are included in `passed` and `total`
    hidden_total: int = 0
    problem: Message | None = None  # what happened
    counterexample: Counterexample | None = None
    hint: Message | None = None  # what to try
    notes: tuple[Message, ...] = ()
    not_run: int = 0  # cases that were left after a call had to be stopped; included in `total`
    kind: Kind = Kind.FUNCTION
    diagnosis: Diagnosis | None = None
    examples: tuple[int, int] | None = (
        None  # if it fails: how many of the statement's pass, of how many
    )
    shares: tuple[Share, ...] = ()  # if it fails: by its cases, and by its tests. The least counts.

    def score_out_of(self, points: float) -> float:
        if self.status.earns_points:
            return points
        return min((share.of(points) for share in self.shares), default=0)


@dataclass(frozen=True)
class Verdict:
    status: Status
    score: float | None
    max_score: float
    functions: tuple[FunctionVerdict, ...] = ()
    notes: tuple[Message, ...] = ()
    python: str = ""  # the version that ran the file, such as "3.11"; the first judge kept none

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = _adapter().dump_python(self, mode="json", exclude_defaults=True)
        return data

    @staticmethod
    def from_data(data: object) -> "Verdict":
        return _adapter().validate_python(data)

    @staticmethod
    def from_json(text: str) -> "Verdict":
        return _adapter().validate_json(text)


@cache
def _adapter() -> TypeAdapter[Verdict]:
    """Made when first needed, which `grader grade` never does."""
    return TypeAdapter(Verdict)


def grader_error(max_score: float) -> Verdict:
    """What a student sees when the exercise or the service failed: no score, never a zero."""
    return Verdict(Status.GRADER_ERROR, None, max_score, notes=(Message("grader_error"),))
