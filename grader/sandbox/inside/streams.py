"""A child's standard streams: input is empty, output goes to the journal, and errors go nowhere.

While a script plays, all three are redirected to that script's own.
"""

import contextlib
import io
import sys
from collections.abc import Callable
from typing import Any

from grader.sandbox.inside.reporting import Journal, Output

_Earlier = tuple[tuple[Any, Any], list[Any]]  # the streams in `sys`, and those behind the relays


class _Discard(Output):
    listener: Callable[[str], None] | None = None

    def write(self, text: str) -> int:
        if self.listener and type(text) is str:
            self.listener(text)
        return len(text)


class _InputRelay(io.IOBase):
    encoding = "utf-8"

    def __init__(self, source: Callable[[], Any]) -> None:
        self._source = source

    @property
    def buffer(self) -> "_InputRelay":
        return _InputRelay(lambda: self._source().buffer)

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1) -> Any:
        return self._source().read(size)

    def readline(self, size: int | None = -1) -> Any:
        return self._source().readline(-1 if size is None else size)

    def fileno(self) -> int:
        return 0

    def reconfigure(self, **_: object) -> None:
        """There is nothing to set."""


class _OutputRelay(Output):
    def write(self, text: str) -> int:
        written: int = _behind_relays[1].write(text)
        return written


# Made once in the template: making them would cost each child some fifty copied pages.
_EMPTY, _ERRORS = io.TextIOWrapper(io.BytesIO(), "utf-8"), _Discard()
_behind_relays: list[Any] = []  # the input and the output of this moment


def connect(journal: Journal) -> None:
    _swap(_EMPTY, journal)
    vars(sys).update(stderr=_ERRORS, __stderr__=_ERRORS)


def relay(journal: Journal) -> None:
    """A stream that is kept from now on, as `from sys import stdin` does, follows each script."""
    _behind_relays[:] = _EMPTY, journal
    _swap(_InputRelay(lambda: _behind_relays[0]), _OutputRelay())


def redirect(stdin: Any, stdout: Any, on_error: Callable[[str], None]) -> _Earlier:
    """Pass the result to `restore`. A context manager would cost a short program a twentieth."""
    earlier = _swap(stdin, stdout), _behind_relays[:]
    _behind_relays[:], _ERRORS.listener = (stdin, stdout), on_error
    return earlier


def restore(earlier: _Earlier) -> None:
    in_sys, behind_relays = earlier
    _swap(*in_sys)
    _behind_relays[:], _ERRORS.listener = behind_relays, None


def _swap(stdin: Any, stdout: Any) -> tuple[Any, Any]:
    """Gives the streams that these take the place of.

    Code that has caught its own output puts `sys.__stdout__` back afterwards.
    """
    earlier, names = (sys.stdin, sys.stdout), vars(sys)
    names["stdin"] = names["__stdin__"] = stdin
    names["stdout"] = names["__stdout__"] = stdout
    return earlier


def flush(journal: Output) -> None:
    """A `sys.stdout` of the student's own holds text back, which belongs to the step that ends."""
    stdout = getattr(sys, "stdout", journal)
    if stdout is not journal and type(stdout) is not _OutputRelay:
        with contextlib.suppress(Exception):
            sys.stdout.flush()
