"""What the terminal's and the web's pictures share: the marks, the colours and the legend."""

import colorsys
from typing import NamedTuple

from grader.exercises.picture import Cell, Picture
from grader.feedback.catalogue import word
from grader.language import Language

SYMBOLS = {"asked": "?", "expected": "✓", "got": "✗"}
_VIOLET = 0.78
_LISTED = 3


class Mark(NamedTuple):
    kind: str  # a key of SYMBOLS
    cell: Cell
    legend: str  # empty if an earlier mark speaks for this one too


def marks(picture: Picture, language: Language) -> list[Mark]:
    found = []
    for kind in SYMBOLS:
        if cell := getattr(picture, kind):
            key = "outside" if kind == "got" and not picture.holds(cell) else kind
            found.append(Mark(kind, cell, word(f"picture.{key}", language, cell=cell)))
    wrong = [cell for cell in picture.wrong if picture.holds(cell)]
    listed = ", ".join(map(str, wrong[:_LISTED]))
    if len(wrong) > _LISTED:
        listed += ", …"
    legend = word("picture.wrong", language, cells=listed)
    return found + [Mark("got", cell, "" if n else legend) for n, cell in enumerate(wrong)]


def extent(picture: Picture) -> tuple[range, range]:
    """The rows and columns to draw. An answer just beyond an edge is shown where it points."""
    height, width = len(picture.rows), max(map(len, picture.rows), default=0)
    r, c = picture.got or (0, 0)
    if not (-1 <= r <= height and -1 <= c <= width):
        r, c = 0, 0
    return range(min(r, 0), max(r + 1, height)), range(min(c, 0), max(c + 1, width))


def label(picture: Picture, cell: Cell) -> str:
    return picture.rows[cell[0]][cell[1]] if picture.holds(cell) else ""


def rainbow(picture: Picture) -> dict[Cell, str]:
    """The chain's cells in order, from red to violet, all pale enough to carry black text."""
    chain = [cell for cell in picture.chain if picture.holds(cell)]
    hues = (_VIOLET * index / max(1, len(chain) - 1) for index in range(len(chain)))
    colours = (colorsys.hls_to_rgb(hue, 0.8, 0.9) for hue in hues)
    return {
        cell: "#" + bytes(round(255 * part) for part in colour).hex()
        for cell, colour in zip(chain, colours, strict=True)
    }


def chain_legend(picture: Picture, language: Language) -> str:
    chain, filled = list(rainbow(picture)), sum(bool(text) for row in picture.rows for text in row)
    filled -= len(picture.dark)
    if not chain or filled == 1:
        return ""
    whole = len(chain) >= filled
    start, end = label(picture, chain[0]), label(picture, chain[-1])
    return word(f"picture.{'whole' if whole else 'broken'}_chain", language, start=start, end=end)
