"""From the bytes that a student sent to Python source, or to the reason that there is none."""

import codecs
import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from grader.archives import is_zip
from grader.judging.commands import without_commands
from grader.judging.notebook import NotebookTooLargeError, is_export, is_notebook, join_cells
from grader.judging.verdict import Line, Message
from grader.projects import Heading
from grader.text import printable, read_text

# Far above the limit on source, because a notebook also holds its outputs and images.
MAX_FILE_BYTES = 8 * 2**20
_SIGNATURES = {
    b"%PDF": "PDF",
    b"\xd0\xcf\x11\xe0": "Word",
    b"{\\rtf": "RTF",
    b"\x89PNG": "PNG",
    b"\xff\xd8\xff": "JPEG",
}
# Python's own rule: a comment on the first line, or on the second below a comment or a blank.
_CODING_LINE = re.compile(
    rb"(?:[ \t\f]*+(?:#[^\r\n]*+)?(?:\r\n?|\n))??[ \t\f]*+#[^\r\n]*?coding[:=][ \t]*+([-\w.]{1,40})"
)


class UnreadableError(Exception):
    def __init__(self, message: Message) -> None:
        super().__init__(message.id)
        self.message = message


@dataclass(frozen=True)
class SourceCode:
    text: str
    cells: tuple[int, ...] = ()  # in a notebook, the line of each cell's heading
    jupyter: bool = False  # a notebook, or a notebook saved as a `.py` file
    files: tuple[Heading, ...] = ()  # of a project

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def line(self, number: int, function: str = "", column: int = 0) -> Line | None:
        """A line as it may be shown. The numbers come from a child, so they may be anything."""
        if not 1 <= number <= len(self.lines):
            return None
        if number in self.cells[1:]:  # where Python finds that the cell above is unfinished
            number, column = number - 1, 0
        code, cell = self.lines[number - 1], bisect_left(self.cells, number)

        def shown(text: str) -> str:
            return printable(text.expandtabs(4).replace("\xa0", " "), 200)

        column = len(shown(code[: column - 1])) + 1 if column > 0 else 0
        within = number - self.cells[cell - 1] if cell else 0
        line = Line(number, shown(code.rstrip()), printable(function, 80), column, cell, within)
        if file := self.file_at(number):
            return replace(line, file=printable(file.path, 200), file_line=number - file.line)
        return line

    def file_at(self, number: int) -> Heading | None:
        return next((file for file in reversed(self.files) if file.line <= number), None)

    def text_of(self, file: Heading) -> str:
        ends = (each.line - 1 for each in self.files if each.line > file.line)
        return "\n".join(self.lines[file.line : next(ends, len(self.lines))])

    def only_file_at(self, number: int) -> "SourceCode":
        """With a project's other files left blank, so that every line keeps its number."""
        if not (file := self.file_at(number)):
            return self
        return replace(self, text="\n" * file.line + self.text_of(file))

    def cell_defines(self, cell: int, name: str = "") -> bool:
        """Whether the cell seems to define `name`, or without one, any function."""
        if not cell:
            return False
        end = self.cells[cell] if cell < len(self.cells) else len(self.lines)
        word = re.escape(name)
        pattern = rf"\s*(def|class)\s+{word}\b|{word}\s*=" if name else r"\s*def\b"
        return any(re.match(pattern, line) for line in self.lines[self.cells[cell - 1] : end])

    def without_cells(self, cells: Iterable[int]) -> "SourceCode":
        """With these cells left blank, so that every line keeps its number."""
        lines, headings = list(self.lines), (*self.cells, len(self.lines))
        for cell in cells:
            for index in range(headings[cell - 1], headings[cell] - 1):
                lines[index] = ""
        return SourceCode("\n".join(lines), self.cells, self.jupyter)

    def without_scratch(self, cell: int) -> "SourceCode | None":
        """With this cell left blank, unless it defines a function. Kept for released programs."""
        blanked = self.without_cells([cell])
        return None if blanked == self or self.cell_defines(cell) else blanked


def is_word_document(zipped: bytes) -> bool:
    return b"word/document" in zipped


def read_source(data: bytes, limit_kib: int) -> SourceCode:
    # No exception yet: one that is kept here would hold this frame, and the file, in a cycle.
    too_large = Message("too_large", {"limit": str(limit_kib)})
    for signature, kind in _SIGNATURES.items():
        if data.startswith(signature):
            raise UnreadableError(Message("document", {"kind": kind}))
    if is_zip(data):
        kind = "Word" if is_word_document(data) else "zip"
        raise UnreadableError(Message("document", {"kind": kind}))
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableError(too_large)
    if (text := text_of_file(data)) is None:
        raise UnreadableError(Message("binary"))
    limit = limit_kib * 1024
    if is_notebook(text):
        try:
            source = SourceCode(*join_cells(text, limit), jupyter=True)
        except NotebookTooLargeError:
            raise UnreadableError(too_large) from None
        except ValueError:
            raise UnreadableError(Message("broken_notebook")) from None
    elif len(text) <= limit and is_export(text):
        source = SourceCode(without_commands(text, is_export=True), jupyter=True)
    else:
        source = SourceCode(text)
    if len(source.text.encode(errors="replace")) > limit:
        raise UnreadableError(too_large)
    return source


def text_of_file(data: bytes) -> str | None:
    """With plain line ends, or None if it is not text."""
    return read_text(_as_declared(data))


def file_of(text: str) -> bytes:
    """Typed or pasted code as a file. A byte order mark overrules a coding line that came along."""
    data = text.encode(errors="replace")
    return data if _as_declared(data) == data else codecs.BOM_UTF8 + data


def _as_declared(data: bytes) -> bytes:
    """In UTF-8, if the file has a coding line that fits it."""
    declared = _CODING_LINE.match(data)
    if not declared:
        return data
    encoding = declared[1].decode()
    try:
        # An encoding in which the line could not have been written, such as UTF-16, is a slip.
        if b"# coding".decode(encoding) != "# coding":
            return data
        return data.decode(encoding).encode()
    except (LookupError, ValueError):
        return data
