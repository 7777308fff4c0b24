"""What a program printed and was given, as the lines that a terminal would show."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from grader.judging.verdict import Dialogue, Piece, PieceKind
from grader.sandbox.protocol import Said
from grader.text import printable

Exchange = Sequence[tuple[Said, str]]

# A right program may meet the end of its input a few times, but one that is stuck on it far more.
READS_WHEN_STUCK = 20

_LINES_SHOWN_WHOLE, _LINES_BEFORE, _LINES_AFTER = 30, 12, 8
_PIECE_CHARS, _MAX_CHARS = 300, 300_000
_MARKED = re.compile(r"\w{1,20}|.", re.DOTALL)
_LINE_END = re.compile(r"(?<=\n)")
_CUT = (Piece(PieceKind.PROMPT, "…"),)


def dialogue_of(exchange: Exchange, difference: int | None) -> Dialogue:
    """`difference` is an offset into all of the output together."""
    lines: list[list[Piece]] = [[]]
    for kind, text in _pieces(_bounded(exchange), difference):
        parts = [text] if kind is PieceKind.END else filter(None, _LINE_END.split(text))
        for part in parts:
            lines[-1].append(Piece(kind, part.removesuffix("\n")))
            if part.endswith("\n"):
                lines.append([])
    shown = [tuple(_joined(line)) for line in (lines if lines[-1] else lines[:-1])]
    if len(shown) <= _LINES_SHOWN_WHOLE:
        return tuple(shown)
    marked = (n for n, line in enumerate(shown) if any(piece.is_mark for piece in line))
    middle = next(marked, len(shown))
    start, end = max(0, middle - _LINES_BEFORE), middle + _LINES_AFTER
    before, after = [_CUT] if start else [], [_CUT] if shown[end:] else []
    return (*before, *shown[start:end], *after)


def _bounded(exchange: Exchange) -> Exchange:
    """A child may report far more than any exercise allows it to print."""
    kept, room = [], _MAX_CHARS
    for kind, text in exchange:
        if room <= 0:
            break
        kept.append((kind, text[:room]))
        room -= len(text) + 1
    return kept


def _joined(line: list[Piece]) -> Iterator[Piece]:
    """Neighbours of one kind become one piece. Only marks and typed lines show when empty."""
    shown = (p for p in line if p.text or p.kind not in (PieceKind.OUTPUT, PieceKind.PROMPT))
    for kind, pieces in groupby(shown, key=lambda piece: piece.kind):
        yield _shortened(Piece(kind, "".join(piece.text for piece in pieces)))


def _shortened(piece: Piece) -> Piece:
    text, half = piece.text, _PIECE_CHARS // 2
    if len(text) > _PIECE_CHARS:
        text = f"{text[:half]}…{text[-half:]}"
    return Piece(piece.kind, printable(text))


def _pieces(exchange: Exchange, difference: int | None) -> Iterator[tuple[PieceKind, str]]:
    output = "".join(text for kind, text in exchange if kind is Said.OUTPUT)
    found = _MARKED.match(output, difference) if difference is not None else None
    start, end = found.span() if found else (len(output), len(output))
    position = 0
    for kind, text in exchange:
        if kind is Said.OUTPUT:
            before, after = max(0, start - position), max(0, end - position)
            yield PieceKind.OUTPUT, text[:before]
            yield PieceKind.DIFFERENCE, text[before:after]
            yield PieceKind.OUTPUT, text[after:]
            position += len(text)
        elif kind is not Said.END:
            yield PieceKind(kind.value), text
    if difference is not None and not found:
        yield PieceKind.END, ""


def lines_typed(exchange: Exchange) -> int:
    return sum(text.count("\n") for kind, text in exchange if kind is Said.TYPED)


def without_questions(exchange: Exchange) -> str:
    """The output, less each last line before something is typed."""
    output, since = "", ""
    for kind, text in exchange:
        if kind is Said.OUTPUT:
            since += text
        elif kind is Said.TYPED:
            output += since[: since.removesuffix("\n").rfind("\n") + 1]
            since = ""
    return output + since
