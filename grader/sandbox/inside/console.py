"""The keyboard and the screen of one script. Input comes a line at a time, as from a terminal."""

import io
import sys
from json.encoder import encode_basestring_ascii as quote
from typing import Any

from grader.sandbox.inside.reporting import Journal, Output
from grader.sandbox.protocol import COMPLAINED, ERROR_CHARS, SAID, Said


class Screen(Output):
    """With a journal, it also reports the dialogue as it goes, which survives a stopped program."""

    def __init__(self, limit: int, shows_prompts: bool, journal: Journal | None) -> None:
        self._limit = self._room = self._room_in_journal = limit
        self._shows_prompts = shows_prompts
        self._journal, self.is_reported = journal, journal is not None
        self._parts: list[str] = []
        self._room_for_errors = ERROR_CHARS

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self._room >= 0:
            kept = text if len(text) <= self._room else text[: self._room] + "…"
            self._room -= len(text)
            self._parts.append(kept)
            if self._journal:
                self.report(Said.OUTPUT, kept)
        return len(text)

    def fileno(self) -> int:
        """While a script plays, `open` and `os.write` bring what goes to this number here."""
        return 1

    def prompt(self, text: str) -> None:
        if self._shows_prompts:
            self.write(text)
        elif self._journal:
            self.report(Said.PROMPT, text)

    def report(self, kind: Said, text: str) -> None:
        if not self._journal or (not text and kind is not Said.END):
            return
        if kind is not Said.OUTPUT:  # which has a limit of its own
            if self._room_in_journal < 0:
                return
            text = text[: self._limit]
            self._room_in_journal -= len(text) + 1
        self._journal.event(f"{SAID}{kind} {quote(text)[1:-1]}")

    def report_error(self, text: str) -> None:
        if self._journal and (kept := text[: self._room_for_errors]):
            self._room_for_errors -= len(kept)
            self._journal.event(f"{COMPLAINED}{quote(kept)[1:-1]}")

    def take(self) -> str:
        """What has been printed since the last time."""
        text, self._parts, self._room = "".join(self._parts), [], self._limit
        return text


class Keyboard(io.RawIOBase):
    def __init__(self, text: str, screen: Screen) -> None:
        self.is_used_as_file = False
        self.type(text, screen)

    def type(self, text: str, screen: Screen) -> None:
        self._data, self._position, self._screen = text.encode(), 0, screen

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def close(self) -> None:
        """Several files may be open on it, and one that is dropped must not close the others."""
        self.is_used_as_file = True

    def next_line(self, most: int | None = None) -> bytes:
        end = self._data.find(b"\n", self._position) + 1 or len(self._data)
        if most is not None:
            end = min(end, self._position + most)
        line = self._data[self._position : end]
        self._position += len(line)
        if self._screen.is_reported:
            self._screen.report(Said.TYPED if line else Said.END, line.decode(errors="replace"))
        return line

    def rest(self, most: int) -> bytes:
        """For `os.read`, which from a pipe gives all that there is."""
        data = self.next_line(most)
        while len(data) < most and self._position < len(self._data):
            data += self.next_line(most - len(data))
        return data

    def readinto(self, buffer: Any) -> int:
        self.is_used_as_file = True
        line = self.next_line(len(buffer))
        buffer[: len(line)] = line
        return len(line)


class Console:
    def __init__(self, text: str, screen: Screen, earlier: "Console | None" = None) -> None:
        """Making `stdin` is slow, so that of an `earlier` script serves again if it is as new."""
        self.screen = screen
        self.keyboard: Keyboard
        self.stdin: io.TextIOWrapper
        if earlier and earlier._is_stdin_unused():
            self.keyboard, self.stdin = earlier.keyboard, earlier.stdin
            self.keyboard.type(text, screen)
        else:
            self.keyboard = Keyboard(text, screen)
            self.stdin = self.open_input()
        self._needs_no_decoding = text.isascii() and "\r" not in text

    def open_input(self, is_binary: bool = False) -> Any:
        reader = io.BufferedReader(self.keyboard)
        return reader if is_binary else io.TextIOWrapper(reader, "utf-8")

    def input(self, prompt: object = "", /) -> str:
        if prompt != "":
            sys.stdout.flush()
            self.screen.prompt(str(prompt))
        if not (line := self._read_line()):
            raise EOFError("EOF when reading a line")
        return line.removesuffix("\n")

    def _read_line(self) -> str:
        """While `sys.stdin` can hold nothing back, going past its layers halves the cost."""
        if sys.stdin is self.stdin and self._needs_no_decoding and self._is_stdin_unused():
            return self.keyboard.next_line().decode()
        line: str = sys.stdin.readline()
        return line

    def _is_stdin_unused(self) -> bool:
        try:
            return not (self.keyboard.is_used_as_file or self.stdin.closed)
        except ValueError:  # it has been detached
            return False
