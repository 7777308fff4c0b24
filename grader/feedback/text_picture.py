"""Draws a picture in characters. Lines join the chain, so that it shows without colour too."""

from itertools import pairwise

from rich.cells import cell_len
from rich.text import Text

from grader.exercises.picture import Cell, Picture
from grader.feedback import drawing
from grader.language import Language

_STYLES = {"asked": "bold", "expected": "bold green", "got": "bold red"}


def draw_text(picture: Picture, language: Language) -> list[Text]:
    rows, columns = drawing.extent(picture)
    colours, marks = drawing.rainbow(picture), drawing.marks(picture, language)
    links = {} if picture.shifts else _links(list(colours))
    labels = [text for row in picture.rows for text in row] + [str(c) for c in columns]
    width = max(map(cell_len, labels), default=1)
    room = max((sum(other.cell == mark.cell for other in marks) for mark in marks), default=1)

    width += bool(picture.shifts) and (width + room) % 2  # so that half a place is whole

    def cell(r: int, c: int) -> Text:
        """Each place is as wide: a space, the label, room for marks."""
        label = drawing.label(picture, (r, c))
        style = f"#000000 on {colours[r, c]}" if (r, c) in colours else ""
        style = "reverse" if (r, c) in picture.dark else style
        symbols = "".join(drawing.SYMBOLS[mark.kind] for mark in marks if mark.cell == (r, c))
        text = " " * (1 + width - cell_len(label)) + label + symbols.ljust(room)
        return Text(text, f"bold {style}" if symbols else style)

    def centred(text: str) -> str:
        return text.rjust(1 + width) + " " * room

    def parts(index: int, among: range) -> bool:
        return bool(picture.block) and (index + 1) % picture.block == 0 and index != among[-1]

    margin = " " * 4
    lines = [Text(margin + " ".join(centred(str(c)) for c in columns), "dim")]
    for r in rows:
        line = Text.assemble(
            (f"{r:>3} ", "dim"), " " * ((width + room + 2) // 2 * picture.shift(r))
        )
        for c in columns:
            gap = "│" if parts(c, columns) else " "
            line.append_text(cell(r, c)).append(links.get((2 * r, 2 * c + 1), gap))
        lines.append(line)
        if parts(r, rows):
            lines.append(Text(margin + "─" * ((width + room + 2) * len(columns) - 1), "dim"))
        if links and r != rows[-1]:
            below = (
                centred(links.get((2 * r + 1, 2 * c), "")) + links.get((2 * r + 1, 2 * c + 1), " ")
                for c in columns
            )
            lines.append(Text(margin + "".join(below).rstrip()))
    legend = [
        Text.assemble(margin, (drawing.SYMBOLS[mark.kind], _STYLES[mark.kind]), f" {mark.legend}")
        for mark in marks
        if mark.legend
    ]
    if chain := drawing.chain_legend(picture, language):
        legend.append(Text(f"{margin}─ {chain}"))
    return [*lines, Text(), *legend] if legend else lines


def _links(chain: list[Cell]) -> dict[Cell, str]:
    """A stroke for each step, at its midpoint in doubled coordinates."""
    links: dict[Cell, str] = {}
    for (r, c), (s, d) in pairwise(chain):
        if max(abs(s - r), abs(d - c)) == 1:
            stroke = "─" if r == s else "│" if c == d else "╲" if s - r == d - c else "╱"
            links[r + s, c + d] = "╳" if (r + s, c + d) in links else stroke
    return links
