"""The bridge's end in the student's child. Nothing here is trusted, or needs to be."""

import importlib
import io
import os
import random
import sys
from functools import partial
from itertools import groupby
from operator import itemgetter
from types import ModuleType
from typing import Any, NoReturn

from grader.bridge.inside.peer import Peer
from grader.bridge.inside.wire import Wire
from grader.bridge.protocol import MAX_MESSAGE_BYTES, parted
from grader.sandbox.inside import streams
from grader.sandbox.inside.reporting import Channel, Output
from grader.sandbox.inside.stage import Stage
from grader.sandbox.protocol import MEMORY_EXIT

_MAX_PRINTED_CHARS = MAX_MESSAGE_BYTES // 16  # in one step
_ABSENT = object()


def converse(channel: Channel, stage: Stage, aliases: dict[str, tuple[str, ...]]) -> None:
    def exchange(line: bytes) -> bytes:
        channel.send(line)
        answer: bytes = channel.receive()
        return answer

    side = StudentSide(exchange, stage)
    for name, others in aliases.items():
        side.note_other_name(name, others)
    streams.redirect(_Input(side), _Printed(side), partial(side.note_printed, "stderr"))
    side.converse(exchange(b"listening"))


class StudentSide(Peer):
    def __init__(self, exchange: Any, stage: Stage) -> None:
        super().__init__(exchange)
        self.wire, self._stage = Wire(self, first_key=2), stage
        self._printed: list[tuple[str, str]] = []
        self._room = _MAX_PRINTED_CHARS
        self._unpatched: dict[tuple[str, str], Any] = {}
        self._their_names: dict[ModuleType, dict[str, str]] = {}  # by the tests' names

    def note_other_name(self, name: str, aliases: tuple[str, ...]) -> None:
        """Only the tests' steps are translated. The student's code keeps its own names."""
        if aliases != (name,):
            home = self._stage.home_of(name)
            if found := next((each for each in aliases if each in vars(home)), None):
                self._their_names.setdefault(home, {})[name] = found

    def do(self, action: str, target: Any, *arguments: Any) -> Any:
        """A target of None is one of the student's modules, which the first argument tells."""
        match action, arguments:
            case "names", (str(module),):
                names = vars(self._stage.module_named(module)).items()
                return tuple(name for name, value in names if not isinstance(value, ModuleType))
            case "namespace", (str(module),):
                home = self._stage.module_named(module)
                own, written = dict(self.do(action, home)), self._their_names.get(home, {})
                translated = {name: own[alias] for name, alias in written.items() if alias in own}
                return tuple((own | translated).items())
            case "namespace", ():
                if getattr(target, "__module__", "") == "builtins":  # which nobody can patch
                    return ()
                return tuple(item for item in vars(target).items() if not item[0].startswith("__"))
            case "run", (str(name),):
                return self._run(name)
            case "get" | "set" | "delete", (str(name), *value) if target is None:
                module, name = parted(name)
                home = self._stage.module_named(module)
                return super().do(
                    action, home, self._their_names.get(home, {}).get(name, name), *value
                )
        return super().do(action, self._stage.module if target is None else target, *arguments)

    def _run(self, name: str) -> None:
        namespace = {} if name == "__main__" else vars(self._stage.module)
        namespace.update(__name__=name, __builtins__=vars(sys.modules["builtins"]))
        sys.modules.setdefault(name, self._stage.module)
        self._stage.run_main("", namespace)

    def details_of(self, error: BaseException) -> str:
        if isinstance(error, MemoryError):
            os._exit(MEMORY_EXIT)
        return super().details_of(error)

    def note_printed(self, stream: str, text: str) -> None:
        if text and self._room > 0:
            self._printed.append((stream, text[: self._room]))
            self._room -= len(text)

    def news(self) -> tuple[Any, ...]:
        printed, self._printed, self._room = self._printed, [], _MAX_PRINTED_CHARS
        runs = groupby(printed, key=itemgetter(0))
        return tuple((stream, "".join(text for _, text in run)) for stream, run in runs)

    def take_news(self, news: Any) -> None:
        """What the tests have patched, or put back, since the last step."""
        for item in news:
            match item:
                case ("state", state):
                    random.setstate(state)
                case ("numpy", state):
                    sys.modules["numpy.random"].set_state(state)
                case ("patch", module, name, value):
                    names = vars(importlib.import_module(module))
                    self._unpatched.setdefault((module, name), names.get(name, _ABSENT))
                    names[name] = value
                case ("unpatch", module, name):
                    names = vars(sys.modules[module])
                    names[name] = self._unpatched.pop((module, name))
                    if names[name] is _ABSENT:
                        del names[name]

    def give_up(self) -> NoReturn:
        os._exit(1)


class _Printed(Output):
    def __init__(self, side: StudentSide) -> None:
        self._side = side

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._side.note_printed("stdout", str.__str__(text))
        return len(text)


class _Input(io.TextIOBase):
    """Whatever `sys.stdin` is for the tests."""

    def __init__(self, side: StudentSide) -> None:
        self._side = side

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> Any:
        return self._side.ask("read", None, "read", -1 if size is None else size)

    def readline(self, size: int = -1) -> Any:  # type: ignore[override]
        return self._side.ask("read", None, "readline", size)
