"""A notebook's code cells as one file, each read as Jupyter would read it."""

import re
from typing import Any

from pydantic import BaseModel

# A line that may be one of Jupyter's commands. Strings and comments are matched to get past them.
_TOKEN = re.compile(
    r"""(?mx)
    ^(?P<indent>[ \t]*+) (?= (?:\w++[ ]*+=[ ]*+)? (?:%%?|!)[a-z] | [\w.]++\?\??[ \t]*$ | \?\??\w
                           | from[ ]__future__[ ]import[ ][\w ,]++$ )
    | (?P<open>[(\[{]) | (?P<close>[)\]}]) | \\\n[ \t]*+. | \#.*
    | (?P<long>"{3}|'{3}) (?: \\[\s\S] | (?!(?P=long))[\s\S] )*+ (?P=long)?
    | (?P<short>["']) (?: \\[\s\S] | (?!(?P=short)). )*+ (?P=short)?
    """
)
_TIMING = re.compile(r"\s*%%(time|timeit|capture|prun|writefile|file)\b")
_FUTURE = "from __future__ import annotations"


class _Cell(BaseModel, defer_build=True):
    cell_type: str
    source: str | list[str] = ""


class _Notebook(BaseModel, defer_build=True):
    cells: list[_Cell]
    nbformat: Any


def is_notebook(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"(cells|metadata|nbformat\w*)"', text))


def join_cells(text: str) -> tuple[str, tuple[int, ...]]:
    """The code, and the line of each cell's heading. Raises `ValidationError`.

    A heading is a statement, so that no cell's unfinished block runs on into the next.
    """
    cells = _Notebook.model_validate_json(text).cells
    codes = ["".join(c.source).replace("\r\n", "\n") for c in cells if c.cell_type == "code"]
    lines, headings = [_FUTURE] if any(_FUTURE in code for code in codes) else [], []
    for number, code in enumerate(codes, 1):
        lines.append(f'"--- code cell {number} ---"')
        headings.append(len(lines))
        if not code.lstrip().startswith("%%") or _TIMING.match(code):  # else another language
            lines += _without_commands(_unindented(code)).rstrip("\n").split("\n")
    return "\n".join(lines) + "\n", tuple(headings)


def _unindented(code: str) -> str:
    """Jupyter takes the first line's indentation off every line."""
    first = re.search(r"(?m)^([ \t]*+)\S", code)
    return re.sub(f"(?m)^{first[1]}", "", code) if first and first[1] else code


def _without_commands(code: str) -> str:
    """Turn Jupyter's own commands into comments. Inside brackets, `%len(x)` is Python."""
    parts, copied, position, depth = [], 0, 0, 0
    while token := _TOKEN.search(code, position):
        position = token.end()
        depth += bool(token["open"]) - bool(token["close"])
        if token["indent"] is not None and depth > 0:
            position += 1
        elif token["indent"] is not None:
            parts += [code[copied:position], "pass  # "]
            copied, position = position, code.find("\n", position) + 1 or len(code)
    return "".join(parts) + code[copied:]
