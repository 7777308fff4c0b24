"""What a batch of steps came to, read from a child's journal with no trust in it."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from json.decoder import scanstring  # type: ignore[attr-defined]

from grader.sandbox import protocol
from grader.sandbox.protocol import Said
from grader.sandbox.values import MalformedError

# Generous for honest code, which starts a new record only when another event came between.
_MAX_RECORDS = 2**20
_MAX_SCENE_CHARS = 2**17


class Cause(StrEnum):
    CPU = "cpu"  # one step took too long
    TOTAL = "total"  # the steps together did
    IDLE = "idle"  # it slept or waited
    MEMORY = "memory"
    CRASH = "crash"  # the interpreter ended, or broke the protocol


class Activity(Enum):
    """What a child was seen to be doing when it was stopped."""

    REPEATING = auto()  # a loop came round with nothing changed, so it would never have ended
    RECURSING = auto()  # deeper than Python allows by default
    WAITING = auto()


@dataclass(frozen=True)
class Stop:
    """Why a child did not finish its batch. All but the cause is advisory, and may be unknown."""

    cause: Cause
    line: int = 0
    activity: Activity | None = None


@dataclass(slots=True)
class Events:
    """What one step did, besides answering."""

    printed: str = ""
    printed_line: int = 0
    changed: bool = False
    forbidden: str = ""
    forbidden_line: int = 0
    statement_line: int = 0
    deep: bool = False
    dialogue: list[tuple[Said, str]] = field(default_factory=list)
    work: int = 0
    errors: str = ""  # the start of what went to standard error, where the dialogue is reported
    scene: str = ""  # of an exception, in a batch of one case
    moments: list[tuple[str, int]] = field(default_factory=list)  # with the dialogue's length then


@dataclass(frozen=True)
class Run:
    """The encoded answer of each finished step. If the child was stopped, it was in the next."""

    answers: list[str]
    events: dict[int, Events] = field(default_factory=dict)  # only for steps that had any
    called: frozenset[str] = frozenset()
    stop: Stop | None = None
    cpu: float = field(default=0, compare=False)  # seconds


def read_run(data: bytes, max_steps: int, stop: Stop | None, cpu: float = 0) -> Run:
    """Answers are only split here, not decoded: most are compared as text and need no more."""
    if data.count(b"\n") > _MAX_RECORDS:
        raise MalformedError("too many records")
    try:
        answers, events, called = _split(data.decode("ascii"))
    except ValueError as error:
        raise MalformedError(str(error)) from None
    if len(answers) > max_steps:
        raise MalformedError("more answers than steps")
    return Run(answers, events, frozenset(called), stop, cpu)


def _split(text: str) -> tuple[list[str], dict[int, Events], set[str]]:
    """Cuts at the events, which are few, so that the answers between them need no loop."""
    opening, *stretches = text.split("\n" + protocol.EVENT)
    answers = opening.split("\n")[1:]
    events: defaultdict[int, Events] = defaultdict(Events)
    printed: defaultdict[int, list[str]] = defaultdict(list)
    called = set()
    for stretch in stretches:
        record, *following = stretch.split("\n")
        mark, body, index = protocol.EVENT + record[:1], record[1:], len(answers)
        answers += following
        if mark == protocol.CALLED:
            called.add(_unquoted(body))
            continue
        step = events[index]
        number, _, rest = body.partition(" ")
        if mark == protocol.CHANGED:
            step.changed = True
        elif mark == protocol.DEEP:
            step.deep = True
        elif mark == protocol.PRINTED:
            step.printed_line = step.printed_line or _line(number)
            printed[index].append(rest)
        elif mark == protocol.FORBIDDEN:
            step.forbidden, step.forbidden_line = rest[:80], _line(number)
        elif mark == protocol.SAID:
            step.dialogue.append((Said(number), _unquoted(rest)))
        elif mark == protocol.COMPLAINED:
            step.errors = (step.errors + _unquoted(body))[: protocol.ERROR_CHARS]
        elif mark == protocol.SCENE:
            step.scene = body[:_MAX_SCENE_CHARS]
        elif mark == protocol.MOMENT:
            if len(step.moments) < protocol.MAX_MOMENTS:
                step.moments.append((body[:_MAX_SCENE_CHARS], len(step.dialogue)))
        elif mark == protocol.WORKED:
            step.work = int(number[:30])
        elif mark == protocol.STATEMENT:
            step.statement_line = _line(number)
        else:
            raise ValueError("an unknown event")
    for index, parts in printed.items():
        events[index].printed = _unquoted("".join(parts))
    return answers, dict(events), called


def _unquoted(inside: str) -> str:
    """What a JSON string holds. `json.loads` takes five times as long over a short one."""
    text, end = scanstring(f'{inside}"', 0)
    if end <= len(inside):
        raise ValueError("a bare quote")
    return str(text)


def _line(digits: str) -> int:
    return max(0, int(digits[:7]))
