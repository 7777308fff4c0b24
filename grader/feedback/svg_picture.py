"""Draws a picture as SVG. Each mark has a shape and a symbol of its own, besides its colour."""

import textwrap
from collections.abc import Callable
from xml.etree.ElementTree import Element, SubElement, tostring

from grader.exercises.picture import Cell, Picture
from grader.feedback import drawing
from grader.feedback.catalogue import word
from grader.language import Language

_SIDE = 48
_HEXAGON_PITCH = 42
_LABEL_CHARS = 5
_MARGIN = 28
_LEGEND_LINE = 22
_LEGEND_CHARACTER = 7
_INK = "#1c1c1c"
_DARK = "#555555"
_FAINT = "#666666"
# Colour, dashes, and the corner that holds the symbol, so that marks on one cell all show.
_LOOKS = {
    "asked": ("#1c3f94", "2 3", (-1, -1)),
    "expected": ("#0b6b2e", "none", (1, -1)),
    "got": ("#b3131b", "7 4", (1, 1)),
}


def draw_svg(picture: Picture, language: Language) -> str:
    rows, columns = drawing.extent(picture)
    colours, marks = drawing.rainbow(picture), drawing.marks(picture, language)
    legend = [
        (_LOOKS[m.kind][0], f"{drawing.SYMBOLS[m.kind]} {m.legend}") for m in marks if m.legend
    ]
    if chain := drawing.chain_legend(picture, language):
        legend.append((_INK, f"─ {chain}"))

    def centre(cell: Cell) -> tuple[int, int]:
        offset = _MARGIN + _SIDE // 2
        x = offset + _SIDE * (cell[1] - columns.start) + _SIDE // 2 * picture.shift(cell[0])
        return x, offset + pitch * (cell[0] - rows.start)

    pitch, outline = (_HEXAGON_PITCH, _hexagon) if picture.shifts else (_SIDE, _square)
    bottom = _MARGIN + _SIDE + pitch * (len(rows) - 1) + 8
    longest = max((len(text) for _, text in legend), default=0)
    width = (
        _MARGIN
        + max(
            _SIDE * len(columns) + _SIDE // 2 * max(picture.shifts, default=0),
            _LEGEND_CHARACTER * longest,
        )
        + 10
    )
    height = bottom + _LEGEND_LINE * len(legend) + 6
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    _set(svg, viewBox=f"0 0 {width} {height}", width=width, height=height, font_size=14)
    _set(svg, font_family="sans-serif", text_anchor="middle")
    _add(svg, "title", word("picture.title", language))
    _add(svg, "desc", "; ".join(text for _, text in legend))
    _add(svg, "rect", width=width, height=height, fill="white")
    for c in columns:
        _add(svg, "text", str(c), x=centre((0, c))[0], y=_MARGIN - 10, fill=_FAINT)
    for r in rows:
        _add(svg, "text", str(r), x=_MARGIN // 2 - 2, y=centre((r, 0))[1] + 5, fill=_FAINT)
    cells = [(r, c) for r in rows for c in columns if picture.holds((r, c))]
    for cell in cells:
        fill = _DARK if cell in picture.dark else colours.get(cell, "white")
        outline(svg, centre(cell), _SIDE, fill=fill, stroke="#b5b5b5")
    for r, c in cells if picture.block else ():
        if r % picture.block == c % picture.block == 0:
            corner = (middle + _SIDE * (picture.block - 1) // 2 for middle in centre((r, c)))
            _square(
                svg, (next(corner), next(corner)), _SIDE * picture.block, fill="none", stroke=_INK
            )
    if len(colours) > 1:
        points = " ".join("{},{}".format(*centre(cell)) for cell in colours)
        _add(svg, "polyline", points=points, fill="none", stroke=_FAINT, stroke_width=2)
    for cell in cells:
        x, y = centre(cell)
        if cell in colours:  # keeps the chain's line off the label
            _add(svg, "circle", cx=x, cy=y, r=14, fill=colours[cell])
        _label(svg, drawing.label(picture, cell), x, y, "white" if cell in picture.dark else _INK)
    for index, mark in enumerate(marks):
        if mark.cell[0] in rows and mark.cell[1] in columns:
            inset = 6 * sum(other.cell == mark.cell for other in marks[:index])
            _mark(svg, outline, mark.kind, centre(mark.cell), _SIDE - 4 - inset)
    for index, (colour, text) in enumerate(legend, 1):
        y = bottom + _LEGEND_LINE * index - 4
        _add(svg, "text", text, x=_MARGIN, y=y, fill=colour, text_anchor="start")
    return tostring(svg, encoding="unicode")


def _label(svg: Element, text: str, x: int, y: int, colour: str) -> None:
    """A long one, such as a cell's candidates, goes on small lines."""
    if len(text) <= _LABEL_CHARS:
        _add(svg, "text", text, x=x, y=y + 5, fill=colour)
        return
    lines = textwrap.wrap(text, 8)
    for index, line in enumerate(lines):
        _add(
            svg,
            "text",
            line,
            x=x,
            y=y + 9 + 11 * index - 11 * len(lines) // 2,
            fill=colour,
            font_size=9,
        )


def _mark(
    svg: Element, outline: Callable[..., None], kind: str, centre: tuple[int, int], side: int
) -> None:
    colour, dashes, (right, down) = _LOOKS[kind]
    outline(svg, centre, side, fill="none", stroke=colour, stroke_width=3, stroke_dasharray=dashes)
    x, y = centre[0] + right * 18, centre[1] + down * 18
    _add(svg, "circle", cx=x, cy=y, r=8, fill=colour)
    _add(svg, "text", drawing.SYMBOLS[kind], x=x, y=y + 4, fill="white", font_size=12)


def _square(svg: Element, centre: tuple[int, int], side: int, **look: object) -> None:
    x, y = (middle - side // 2 for middle in centre)
    _add(svg, "rect", None, x=x, y=y, width=side, height=side, **look)


def _hexagon(svg: Element, centre: tuple[int, int], side: int, **look: object) -> None:
    """`side` is its width, and it stands on a point."""
    corners = ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))
    rise = side * _HEXAGON_PITCH / _SIDE / 3
    points = (
        f"{centre[0] + right * side / 2:g},{centre[1] + down * rise:g}" for right, down in corners
    )
    _add(svg, "polygon", None, points=" ".join(points), **look)


def _add(svg: Element, tag: str, text: str | None = None, /, **attributes: object) -> None:
    element = SubElement(svg, tag)
    element.text = text
    _set(element, **attributes)


def _set(element: Element, /, **attributes: object) -> None:
    element.attrib |= {name.replace("_", "-"): str(value) for name, value in attributes.items()}
