"""What the two sides have in common: asking the other to do something, and doing as it asks."""

import copy
from collections.abc import Callable
from typing import Any, NoReturn

from grader.bridge.inside.classes import SPECIAL_METHODS
from grader.bridge.inside.wire import Wire
from grader.sandbox.inside.disk import DISK
from grader.sandbox.inside.reporting import encode_error
from grader.sandbox.values import MalformedError


class Peer:
    """A message is `(kind, content, files, news)`. What `news` holds depends on who sends it."""

    wire: Wire
    may_bind = True

    def __init__(self, exchange: Callable[[bytes], bytes]) -> None:
        self._exchange = exchange
        self.is_reading = False
        self.hashes: dict[int, int] = {}

    def trusts(self, method: str) -> bool:
        return True

    def names_in(self, holder: Any) -> dict[str, Any]:
        return {}

    def ask(self, action: str, target: Any, *arguments: Any) -> Any:
        if self.is_reading:
            raise MalformedError("a value that cannot be read without running it")
        return self.converse(self._exchange(self._written("ask", (action, target, *arguments))))

    def converse(self, line: bytes) -> Any:
        """Does as it is asked, until the answer to its own question comes."""
        while True:
            match self._read(line):
                case ("value", value):
                    return value
                case (
                    "error",
                    (BaseException() as error, BaseException() | None as cause, str(how)),
                ):
                    self.note_raised(error, how)
                    error.__cause__ = cause
                    raise error
                case ("ask", (str(action), target, *arguments)):
                    line = self._exchange(self._answer(action, target, arguments))
                    del target, arguments
                case _:
                    self.give_up()

    def _answer(self, action: str, target: Any, arguments: list[Any]) -> bytes:
        try:
            value = self.do(action, target, *arguments)
        except BaseException as error:
            return self._written("error", (error, error.__cause__, self.details_of(error)))
        return self._written("value", value)

    def do(self, action: str, target: Any, *arguments: Any) -> Any:
        match action, arguments:
            case "call", (tuple(given), tuple(keywords)):
                return target(*given, **dict(keywords))
            case "get", (str(name),):
                return getattr(target, name)
            case "set", (str(name), value):
                return setattr(target, name, value)
            case "delete", (str(name),):
                return delattr(target, name)
            case "copy", ("copy" | "deepcopy" as how,):
                return getattr(copy, how)(target)
            case "special", (str(name), tuple(given)) if name in SPECIAL_METHODS:
                return _special_method(target, name)(*given)
        raise TypeError(f"{action} is not a step")

    def _written(self, kind: str, content: Any) -> bytes:
        return self.wire.write((kind, content, DISK.news(), self.news()))

    def _read(self, line: bytes) -> tuple[Any, Any]:
        try:
            kind, content, files, news = self.wire.read(line)
            if files is not None:
                DISK.adopt(*files)
            self.take_news(news)
        except (ValueError, TypeError):
            self.give_up()
        return kind, content

    def news(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def take_news(self, news: Any) -> None:
        raise NotImplementedError

    def details_of(self, error: BaseException) -> str:
        return encode_error(error)

    def note_raised(self, error: BaseException, details: str) -> None:
        """`details` is an encoded `Raised`."""

    def give_up(self) -> NoReturn:
        raise NotImplementedError


def _special_method(target: Any, name: str) -> Any:
    """Looked up on its class, as Python does."""
    for kind in type(target).__mro__:
        if name in vars(kind):
            found = vars(kind)[name]
            return found.__get__(target, type(target)) if hasattr(found, "__get__") else found
    raise TypeError(f"{type(target).__name__!r} object has no {name}")
