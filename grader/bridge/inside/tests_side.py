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
from grader.bridge.protocol import WHOLE_FILE, parted

# `configure_mock` follows any dotted name that it is given.
_OF_A_MOCK = {*dir(NonCallableMock), "method_calls"}
_WAYS_IN = (CodeType, FrameType, ModuleType, TracebackType, TestCase)
_SHOWN_OUTPUT = 2000
_READABLE = ("__name__", "__qualname__", "__doc__")  # for `functools.wraps`
_PATCHERS = ("unittest.mock", "_pytest.monkeypatch")
# What these do to an object is no step of the test's: they word its failure, or set up a patch.
_ONLOOKERS = (
    *("unittest.util", "pprint", "reprlib", "_pytest._io", "_pytest.assertion", "_pytest.compat"),
    *("asyncio", "inspect", "pkgutil", "grader.bridge.inside.failures", *_PATCHERS),
)


def _asking_module() -> str:
    """The one whose code has used the mirror that called `ask`."""
    caller = sys._getframe(2).f_back
    return str(caller.f_globals.get("__name__", "")) if caller else ""


class _GuardedWire(Wire):
    hides_classes = True

    def is_withheld(self, value: Any) -> bool:
        return isinstance(value, _WAYS_IN) or value is str.format or value is str.format_map


class TestsSide(Peer):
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
        self.patched: dict[str, None] = {}  # the names, in order
        self.typed = ""
        self._own_error: tuple[type, Any] | None = None  # the last that a callback raised
        self.missing = ""  # a name that the test has used, and the student's file lacks

    def trusts(self, method: str) -> bool:
        """Where the reference gave a number, an object may not say that it is close to any."""
        self.asked.add(method)
        return self._trusted is None or method in self._trusted

    def ask(self, action: str, target: Any, *arguments: Any) -> Any:
        asking = _asking_module()
        if action == "set" and asking in _PATCHERS:
            self.patched[parted(arguments[0])[1]] = None
        # A callback's own steps are not the test's either.
        if self._depth or (asking.startswith(_ONLOOKERS) and action != "call"):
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
            self.transcript.after(action, target, arguments, code, result)
            return result
        finally:
            self._depth -= 1

    def names_in(self, holder: Any) -> dict[str, Any]:
        return {} if self.is_reading else dict(super().ask("namespace", holder))

    def top_level_names(self, module: str) -> dict[str, Any]:
        found = {} if self.is_reading else dict(super().ask("namespace", None, module))
        for name, value in found.items():
            self.transcript.note_name(name, value)
        return found

    def run_file(self, name: str, module: str) -> None:
        self.transcript.add(
            f"runpy.run_module({module!r})" if name == "__main__" else f"import {name}"
        )
        self.transcript.note_use(WHOLE_FILE)
        self.ask("run", None, name)

    def do(self, action: str, target: Any, *arguments: Any) -> Any:
        match action, arguments:
            case "read", ("read" | "readline" as method, int(size)):
                return self._note_typed(getattr(sys.stdin, method)(size))
            case "get" | "set" | "delete", (str(name), *_):
                is_of_mock = isinstance(target, NonCallableMock) and name in _OF_A_MOCK
                if is_of_mock or (
                    name.startswith("_") and (action != "get" or name not in _READABLE)
                ):
                    raise AttributeError(f"{name} is private to the tests")
        # Else a text would do, whose `format` reads any attribute of its arguments.
        if not self.wire.was_given(target) or is_mirror(target):
            self.give_up()
        result = super().do(action, target, *arguments)
        if action == "call" and target is vars(sys.modules["builtins"]).get("input"):
            self._note_typed(f"{result}\n")
        return result

    def _note_typed(self, text: Any) -> Any:
        self.typed = f"{self.typed}{text}"[:_SHOWN_OUTPUT]
        return text

    def details_of(self, error: BaseException) -> str:
        self._own_error = type(error), error.args
        return ""

    def note_raised(self, error: BaseException, details: str) -> None:
        is_ours = type(error) is AssertionError and self._own_error == (AssertionError, error.args)
        self.raised = {} if is_ours else {id(error): (error, details)}

    def news(self) -> tuple[Any, ...]:
        news = self._patches.news()
        self.patched |= {
            item[2]: None for item in news if item[0] == "patch" and item[2] != "input"
        }
        return news

    def take_news(self, news: Any) -> None:
        for stream, text in news if type(news) is tuple else (None,):
            if stream not in ("stdout", "stderr") or type(text) is not str:
                raise ValueError("no output")
            getattr(sys, stream).write(text.encode(errors="backslashreplace").decode())
            if stream == "stdout":
                self.transcript.printed = (self.transcript.printed + text)[:_SHOWN_OUTPUT]

    def give_up(self) -> NoReturn:
        self._give_up()
