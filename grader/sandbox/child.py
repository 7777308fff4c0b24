"""The parent's handle on one confined child: sends it batches, and watches it work."""

import contextlib
import marshal
import os
import select
import signal
import socket
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple, NoReturn, Self

from grader.sandbox import protocol
from grader.sandbox.journal import Activity, Cause, Events, Run, Stop, read_run
from grader.sandbox.locating import locate
from grader.sandbox.meter import Budget, Meter
from grader.sandbox.scripts import Playing
from grader.sandbox.values import (
    MAX_CHARS,
    MalformedError,
    Raised,
    decode,
    encode,
    is_plain,
    is_too_large,
)

MAX_STATEMENTS = 2**18
_MAX_LINE_BYTES = 2**20
_START_SECONDS = 60
_NICENESS = 10
_DEFAULT_PLAYING = Playing()
_OUT_OF_MEMORY = '["x","MemoryError"'

# Takes a stand-in's name and encoded arguments. Gives the encoded answer, or None if too many.
Oracle = Callable[[str, str], str | None]


class SandboxError(Exception):
    """The sandbox itself failed. Never the fault of the code inside it."""


class StandIn(NamedTuple):
    name: str
    aliases: tuple[str, ...]  # the global names that it takes over
    parameters: tuple[str, ...]
    table: bytes  # from `pack_table`
    keywords: tuple[str, ...] = ()  # the parameters that can only be given by name


def pack(arguments: tuple[Any, ...] | dict[str, Any]) -> bytes:
    """A call's arguments or a script, on its way in. Raises `ValueError` unless it is plain."""
    try:
        return marshal.dumps(arguments, 2)  # this version shares no object between two places
    except ValueError:  # a date, say, which only our own and slower form can carry
        if not is_plain(text := encode(arguments)):
            raise
        return marshal.dumps(text, 2)


def pack_table(answers: dict[int, str]) -> bytes:
    """A stand-in's `Table`, from the encoded answers under their keys."""

    @cache
    def entry(answer: str) -> bytes | str:
        try:
            return marshal.dumps(decode(answer), 2)
        except ValueError:  # an exception, not plain, or with effects
            return answer

    return marshal.dumps({key: entry(answer) for key, answer in answers.items()})


class Child:
    """Made by `Sandbox.spawn`. After a batch that ends in a `Stop`, it is closed."""

    def __init__(
        self,
        pid: int,
        channel: socket.socket,
        journal: int,
        end: Callable[[bytes], int],
        exact: bool,
    ) -> None:
        self.pid = pid
        self.closed = False
        self._channel = channel
        self._journal = journal
        self._end = end
        self._exact = exact
        self._oracle: Oracle | None = None
        self._poller = select.poll()
        self._poller.register(channel, select.POLLIN)
        self._unsent = memoryview(b"")
        self._unread = b""

    def await_ready(self) -> None:
        """Until this returns the child has seen nothing untrusted, so a failure is our own."""
        ready = self._poller.poll(_START_SECONDS * 1000)
        if not ready or self._channel.recv(64) != protocol.READY + b"\n":
            code = self._finish(protocol.EXAMINE)
            raise SandboxError(f"a child could not confine itself (exit code {code})")
        self._channel.setblocking(False)

    def give_way(self) -> None:
        """Other processes get the cores first. Its limits are in CPU time, so they stay."""
        with contextlib.suppress(OSError):  # if it is gone, its first request will say so
            os.setpriority(os.PRIO_PROCESS, self.pid, os.nice(0) + _NICENESS)

    def install(self, modules: Sequence[tuple[str, str]], budget: Budget) -> Run:
        """Run our own `(name, source)` modules. Later calls go to the last of them."""
        return self._run(("install", 0, list(modules)), budget, 0)

    def load(
        self,
        source: str,
        budget: Budget,
        *,
        output_limit: int = 1000,
        skip: Sequence[int] = (),
        only_definitions: bool = False,
        stand_ins: Sequence[StandIn] = (),
        oracle: Oracle | None = None,
        forbidden: tuple[str, ...] = (),
        cells: Sequence[int] = (),
        jupyter: bool = False,
        data: Mapping[str, bytes] | None = None,
        only_compile: bool = False,
        layout: protocol.Layout | None = None,
    ) -> Run:
        """Compile `source` (step 0), run each statement not in `skip`, and outline the result.

        `data` are the files that it can open. Give it, even if empty, where scripts will be played:
        what the file keeps while it loads, such as its folder or `sys.stdin`, then works in those.
        A program is only compiled here: each case runs it.
        """
        self._oracle = oracle
        tables = [tuple(stand_in) for stand_in in stand_ins]
        files = None if data is None else dict(data)
        request = ("load", output_limit, source, list(skip), only_definitions, tables, forbidden)
        options = (list(cells), jupyter, files, only_compile, tuple(layout or ()))
        return self._run((*request, *options), budget, MAX_STATEMENTS)

    def call(
        self,
        function: str,
        cases: Sequence[bytes],
        budget: Budget,
        *,
        output_limit: int = 1000,
        answer_limit: int = MAX_CHARS,
        watched: tuple[str, ...] = (),
        draws: int = 1,
        playing: Playing = _DEFAULT_PLAYING,
    ) -> Run:
        """Call `function` with each of the packed `cases`, noting which of `watched` it calls.

        An answer that exceeds a given `answer_limit` is the last: more would only take long.
        """
        request = ("call", output_limit, function, list(cases), answer_limit, watched, draws)
        run = self._run(
            (*request, () if playing == _DEFAULT_PLAYING else tuple(playing)), budget, len(cases)
        )
        if run.answers and run.answers[-1].startswith(_OUT_OF_MEMORY):
            deep = run.events.get(len(run.answers) - 1, Events()).deep
            line = _error_line(run.answers[-1])
            stop = Stop(Cause.MEMORY, line, Activity.RECURSING if deep else None)
        elif (len(run.answers) == len(cases)) == (run.stop is None) or _ends_too_large(run):
            return run
        else:  # it skipped cases, or was stopped just after its last answer
            stop = run.stop or Stop(Cause.CRASH)
        self.close()
        finished = min(len(run.answers) - (stop.cause is Cause.MEMORY), len(cases) - 1)
        return Run(run.answers[: max(0, finished)], run.events, run.called, stop, run.cpu)

    def meter(self, budget: Budget) -> Meter:
        with self._or_lost():
            return Meter(self.pid, budget, self._exact)

    def exchange(
        self, message: Any, meter: Meter, limit: int = _MAX_LINE_BYTES, step: int = 0
    ) -> bytes | Stop:
        """For a child that converses: sends a message, and gives the one line that it answers."""
        with self._or_lost():
            self._send(message)
            answer = self._await_line(meter, limit, step)
        return self._examine(answer) if isinstance(answer, Stop) else answer

    def _await_line(self, meter: Meter, limit: int, step: int) -> bytes | Stop:
        line = bytearray()
        meter.note_exchange()
        while True:
            # First, so that a child which always answers in time still meets its total.
            if meter.due() and (cause := meter.check(step)):
                return locate(cause, self.pid, meter, self._listen)
            if not self._poller.poll(meter.budget.tick * 1000):
                continue
            if self._unsent:
                self._flush()
            if (data := self._receive()) is None:
                continue
            line += data
            if len(line) > limit:
                return Stop(Cause.MEMORY)
            if not data or b"\n" in data[:-1]:
                return Stop(Cause.CRASH)
            if data.endswith(b"\n"):
                return Stop(Cause.CRASH) if self._unsent else bytes(line[:-1])

    @contextlib.contextmanager
    def _or_lost(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._lose(error)

    def _lose(self, error: OSError) -> NoReturn:
        self.close()
        raise SandboxError(f"a sandboxed process was lost: {error}") from error

    def _run(self, request: tuple[Any, ...], budget: Budget, max_steps: int) -> Run:
        try:
            os.pwrite(self._journal, bytes(protocol.HEADER.size), 0)
            meter = Meter(self.pid, budget, self._exact)
            self._send(request)
            stop, end = self._watch(meter, budget)
            cpu = meter.spent()
            size = min(max(end, protocol.HEADER.size), protocol.JOURNAL_BYTES)
            data = os.pread(self._journal, size - protocol.HEADER.size, protocol.HEADER.size)
        except OSError as error:
            self._lose(error)
        stop = stop and self._examine(stop)
        try:
            return read_run(data, max_steps, stop, cpu)
        except MalformedError:
            self.close()
            return Run([], stop=stop or Stop(Cause.CRASH))

    def _header(self) -> tuple[int, int]:
        return protocol.HEADER.unpack(os.pread(self._journal, protocol.HEADER.size, 0))

    def _send(self, message: Any) -> None:
        data = marshal.dumps(message, 2)
        self._unsent = memoryview(protocol.NUMBER.pack(len(data)) + data)
        self._flush()

    def _flush(self) -> None:
        """Never blocks, since a child that refuses to read must still be watched."""
        try:
            self._unsent = self._unsent[self._channel.send(self._unsent) :]
        except BlockingIOError:
            pass
        except ConnectionError:
            self._unsent = memoryview(b"")
        self._poller.modify(self._channel, select.POLLIN | (select.POLLOUT if self._unsent else 0))

    def _receive(self) -> bytes | None:
        """What has arrived: None if nothing yet, and empty if the connection is broken."""
        try:
            return self._channel.recv(2**16)
        except BlockingIOError:
            return None
        except ConnectionError:
            return b""

    def _lines(self) -> Iterator[bytes]:
        """The complete lines that have arrived. An empty one stands for a broken connection."""
        if (data := self._receive()) is None:
            return
        *lines, self._unread = (self._unread + data).split(b"\n")
        yield from lines
        if not data or len(self._unread) > _MAX_LINE_BYTES:
            yield b""

    def _watch(self, meter: Meter, budget: Budget) -> tuple[Stop | None, int]:
        """Wait for the batch's end. Also gives the journal's end as it was at that moment."""
        while True:
            if self._poller.poll(budget.tick * 1000):
                meter.note_exchange()
                if self._unsent:
                    self._flush()
                for line in self._lines():
                    if line == protocol.DONE:
                        return None, self._header()[0]
                    if not (line.startswith(protocol.ASK) and self._oracle):
                        return Stop(Cause.CRASH), self._header()[0]
                    name, _, arguments = line[1:].decode(errors="replace").partition(" ")
                    if (answer := self._oracle(name, arguments)) is None:
                        return Stop(Cause.TOTAL), self._header()[0]
                    self._send(answer)
            if meter.due():
                end, step = self._header()
                if cause := meter.check(step):
                    return locate(cause, self.pid, meter, self._listen), end

    def _listen(self) -> bytes | None:
        return self._receive() if self._poller.poll(2) else None

    def _examine(self, stop: Stop) -> Stop:
        """End the child, and tell its own death from one that came from outside."""
        code = self._finish(protocol.EXAMINE)
        if code == -signal.SIGKILL:  # which no child can send
            raise SandboxError("something outside killed a sandboxed process")
        return Stop(Cause.MEMORY) if code == protocol.MEMORY_EXIT else stop

    def _finish(self, order: bytes) -> int:
        self.closed = True
        try:
            return self._end(order)
        finally:
            self._channel.close()
            os.close(self._journal)

    def close(self) -> None:
        if not self.closed:
            with contextlib.suppress(SandboxError):  # with the template gone, so is the child
                self._finish(protocol.END)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _ends_too_large(run: Run) -> bool:
    return not run.stop and bool(run.answers) and is_too_large(run.answers[-1])


def _error_line(answer: str) -> int:
    with contextlib.suppress(MalformedError):
        if isinstance(error := decode(answer), Raised) and error.frames:
            return error.frames[-1].line
    return 0
