"""The bridge's end in the tests' child, and what it keeps from the student's code.

That code may call what a test gives it, and use its public attributes. It gets no further: every
way from an object to the tests' text leads through a private name, a frame or a module.
"""

import sys
from collections.abc import Callable
from types import CodeType, FrameType, ModuleType, TracebackType
from typing import Any, NoReturn
from unittest import TestCase
from unittest.mock import NonCallableMock

from grader.bridge.inside.mirrors import is_mirror
from grader.bridge.inside.patches import Patches
from grader.bridge.inside.peer import Peer
from grader.bridge.inside.transcript import Transcript
from grader.bridge.inside.wire import Wire
from grader.bridge.protocol import WHOLE_FILE

# `configure_mock` follows any dotted name that it is given.
_OF_A_MOCK = {*dir(NonCallableMock), "method_calls"}
_WAYS_IN = (CodeType, FrameType, ModuleType, TracebackType, TestCase)
_SHOWN_OUTPUT = 2000
_WRITERS_OF_MESSAGES = (
    *("unittest.util", "pprint", "reprlib", "_pytest._io", "_pytest.assertion", "_pytest.compat"),
    "grader.bridge.inside.failures",
)


def _is_for_a_message() -> bool:
    """Whether pytest or unittest is only looking at an object, to say that an assertion failed."""
    caller = sys._getframe(2).f_back
    module = caller.f_globals.get("__name__", "") if caller else ""
    return str(module).startswith(_WRITERS_OF_MESSAGES)


class _GuardedWire(Wire):
    def is_withheld(self, value: Any) -> bool:
        return isinstance(value, _WAYS_IN) or value is str.format or value is str.format_map


class TestsSide(Peer):
    __test__ = False
    may_bind = False  # an object that a test keeps in its class would be handed the test itself

    def __init__(self, exchange: Callable[[bytes], bytes], give_up: Callable[[], NoReturn]) -> None:
        super().__init__(exchange)
        self.wire = _GuardedWire(self, first_key=1)
        self.transcript, self._patches, self._give_up = Transcript(), Patches(), give_up
        self._depth = 0
        self.start(None)

    def start(self, trusted: list[str] | None) -> None:
        """`trusted` is what this test asked of the reference's objects. None trusts all."""
        self.transcript.start()
        self._trusted = trusted
        self.asked: set[str] = set()
        self.raised: dict[int, tuple[BaseException, str]] = {}  # by `id`, with the details
        self.missing = ""  # a name that the test has used, and the student's file lacks

    def trusts(self, method: str) -> bool:
        """Where the reference gave a number, an object may not say that it is close to any."""
        self.asked.add(method)
        return self._trusted is None or method in self._trusted

    def ask(self, action: str, target: Any, *arguments: Any) -> Any:
        # A callback's own steps are not the test's.
        if self._depth or _is_for_a_message():
            return super().ask(action, target, *arguments)
        self._depth += 1
        try:
            code = self.transcript.before(action, target, arguments)
            try:
                result = super().ask(action, target, *arguments)
            except AttributeError:
                if action == "get" and target is not None:
                    self.transcript.add(code)
                raise
            self.transcript.after(action, target, code, result)
            return result
        finally:
            self._depth -= 1

    def run_file(self, name: str, module: str) -> None:
        self.transcript.add(
            f"runpy.run_module({module!r})" if name == "__main__" else f"import {name}"
        )
        self.transcript.note_use(WHOLE_FILE)
        self.ask("run", None, name)

    def do(self, action: str, target: Any, *arguments: Any) -> Any:
        match action, arguments:
            case "read", ("read" | "readline" as method, int(size)):
                return getattr(sys.stdin, method)(size)
            case "get" | "set" | "delete", (str(name), *_):
                is_of_mock = isinstance(target, NonCallableMock) and name in _OF_A_MOCK
                if is_of_mock or (name.startswith("_") and (action, name) != ("get", "__name__")):
                    raise AttributeError(f"{name} is private to the tests")
        # Else a text would do, whose `format` reads any attribute of its arguments.
        if not self.wire.was_given(target) or is_mirror(target):
            self.give_up()
        return super().do(action, target, *arguments)

    def details_of(self, error: BaseException) -> str:
        return ""

    def note_raised(self, error: BaseException, details: str) -> None:
        self.raised = {id(error): (error, details)}

    def news(self) -> tuple[Any, ...]:
        return self._patches.news()

    def take_news(self, news: Any) -> None:
        for stream, text in news if type(news) is tuple else (None,):
            if stream not in ("stdout", "stderr") or type(text) is not str:
                raise ValueError("no output")
            getattr(sys, stream).write(text.encode(errors="backslashreplace").decode())
            if stream == "stdout":
                self.transcript.printed = (self.transcript.printed + text)[:_SHOWN_OUTPUT]

    def give_up(self) -> NoReturn:
        self._give_up()
