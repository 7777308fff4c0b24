"""The child's side of the socket and the journal."""

import contextlib
import io
import mmap
from collections.abc import Iterator
from json.encoder import encode_basestring_ascii as quote
from marshal import loads
from os import read, write
from sys import _getframe
from typing import Any

from grader.sandbox.protocol import HEADER, NUMBER, PRINTED, is_untrusted_file
from grader.sandbox.values import Frame, Raised, encode

_MAX_FRAMES = 6


class Channel:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor

    def receive(self) -> Any:
        (size,) = NUMBER.unpack(self._read(NUMBER.size))
        return loads(self._read(size))

    def _read(self, size: int) -> bytes:
        parts = []
        while size:
            if not (part := read(self.descriptor, size)):
                raise EOFError
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

    def send(self, line: bytes) -> None:
        line += b"\n"
        while line:
            line = line[write(self.descriptor, line) :]


class Output(io.TextIOBase):
    """What code expects of `sys.stdout` besides `write`.

    It has no `fileno`, since text that went to a descriptor would be lost without a word.
    """

    encoding = "utf-8"

    @property
    def buffer(self) -> "_Bytes":
        return _Bytes(self)

    def detach(self) -> Any:
        return self.buffer

    def writable(self) -> bool:
        return True

    def reconfigure(self, **_: object) -> None:
        """Students on Windows set an encoding this way; there is nothing to set."""


class Journal(Output):
    """Takes each step's events and answer. It is also the child's standard output."""

    # Python reads these several times as fast as the other attributes of a stream.
    __slots__ = ("_header", "_memory", "_printing", "_room", "output_limit", "step")

    def __init__(self, memory: mmap.mmap) -> None:
        self.use(memory)
        self.step = 0  # counts through all requests
        self.start(0)

    def use(self, memory: mmap.mmap) -> None:
        self._memory = memory
        self._header = memoryview(memory)[: HEADER.size].cast("Q")

    def start(self, output_limit: int) -> None:
        self._memory.seek(HEADER.size)
        self.output_limit = self._room = output_limit
        self._printing = False

    @contextlib.contextmanager
    def unrecorded(self) -> Iterator[None]:
        """What is printed or reported inside this is taken back. It counts as a step of its own."""
        position = self._memory.tell()
        try:
            yield
        finally:
            self._memory.seek(position)
            self._header[0], self._room, self._printing = position, self.output_limit, False
            self.step += 1

    def _append(self, text: str) -> None:
        try:
            self._memory.write(text.encode())
        except ValueError:
            raise MemoryError from None
        self._header[0] = self._memory.tell()

    def event(self, text: str) -> None:
        self._append("\n" + text)
        self._printing = False

    def answer(self, text: str) -> None:
        memory, header = self._memory, self._header
        try:  # as `_append` does, whose call would cost a small case a twentieth of its time
            memory.write(f"\n{text}".encode())
        except ValueError:
            raise MemoryError from None
        header[0] = memory.tell()
        header[1] += 1
        self.step += 1
        self._room = self.output_limit
        self._printing = False

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if text and self._room >= 0:
            if not self._printing:
                self.event(f"{PRINTED}{untrusted_line()} ")
                self._printing = True
            kept = text if len(text) <= self._room else text[: self._room] + "…"
            self._room -= len(text)
            self._append(quote(kept)[1:-1])
        return len(text)


class _Bytes(io.RawIOBase):
    """`sys.stdout.buffer`, to write to or to wrap in a new `sys.stdout`."""

    def __init__(self, output: Output) -> None:
        self._output = output

    def write(self, data: Any) -> int:
        self._output.write(str(data, "utf-8", "replace"))
        return len(data)

    def writable(self) -> bool:
        return True


def untrusted_line() -> int:
    """The line of untrusted code that is running now, or 0."""
    frame = _getframe().f_back
    while frame and not is_untrusted_file(frame.f_code.co_filename):
        frame = frame.f_back
    return (frame.f_lineno or 0) if frame else 0


def encode_error(error: BaseException) -> str:
    frames: dict[Frame, None] = {}  # in order, without the repeats of a recursion
    trace, previous = error.__traceback__, None
    while trace:
        code = trace.tb_frame.f_code
        place = id(code), trace.tb_lasti  # quicker to compare, a thousand levels deep
        if place != previous and is_untrusted_file(code.co_filename):
            frame = Frame(code.co_filename, trace.tb_lineno or 0, code.co_name)
            frames.pop(frame, None)
            frames[frame] = None
        trace, previous = trace.tb_next, place
    try:
        message = str(error)[:1000]
    except BaseException:  # __str__ is untrusted too
        message = ""
    kind, *bases = (base.__name__ for base in type(error).__mro__[:-1])
    return encode(Raised(kind, message, tuple(bases), tuple(frames)[-_MAX_FRAMES:]))
