"""What help comes to. Like a verdict, it is stored as JSON, and worded only when it is shown."""

from dataclasses import dataclass, field
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from grader.judging.verdict import Dialogue, FunctionVerdict, Line, Message, Piece, Verdict, Where


@dataclass(frozen=True)
class Moment:
    """Just before a line runs or, if something is `returned`, as a function ends there."""

    line: Line
    variables: dict[str, str] = field(default_factory=dict)
    returned: str | None = None
    said: int = 0  # how many pieces of the output have come


@dataclass(frozen=True)
class Recording:
    call: str
    moments: tuple[Moment, ...]
    output: tuple[Piece, ...]  # these may hold line ends
    ending: Message


@dataclass(frozen=True)
class OwnRun:
    """Of a student's own call or input."""

    dialogue: Dialogue = ()
    problems: tuple[Message, ...] = ()


@dataclass(frozen=True)
class Help:
    """It has one of these parts. If there is nothing to give, `notes` say why."""

    where: Where | None = None
    recording: Recording | None = None
    run: OwnRun | None = None
    examples: tuple[FunctionVerdict, ...] = ()  # in which the counts are of the examples alone
    notes: tuple[Message, ...] = ()
    verdict: Verdict | None = None

    def to_data(self) -> dict[str, Any]:
        data: dict[str, Any] = _adapter().dump_python(self, mode="json", exclude_defaults=True)
        return data

    @staticmethod
    def from_data(data: object) -> "Help":
        return _adapter().validate_python(data)


@cache
def _adapter() -> TypeAdapter[Help]:
    return TypeAdapter(Help)
