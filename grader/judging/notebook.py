"""A notebook's code cells as one file, each read as Jupyter would read it."""

import json
import re
from typing import Any

from grader.judging.commands import without_commands

# The cell commands below which the cell is Python.
_RUNS_PYTHON = r"\s*%%(time|timeit|capture|prun|debug|memit|writefile|file)\b"
# What Colab, nbconvert, editors with cells, and our own pages write into a `.py` file.
_EXPORT = re.compile(
    r"""\n(?:Automatically[ ]generated[ ]by[ ]Colab | \#[ ]In\[[\d ]*+\]: | \#[ ]?%%\s
           | (?:\#[ ]|")---[ ]code[a-z ]{1,9}\d++[ ]---)""",
    re.VERBOSE,
)
_FUTURE = "from __future__ import annotations"
# A list takes thirty times its size in the file. Each cell has two, and a large plot thousands.
_MAX_LISTS = 500_000


class NotebookTooLargeError(Exception):
    pass


def is_notebook(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*"(cells|metadata|nbformat\w*|worksheets)"\s*:', text))


def is_export(text: str) -> bool:
    """Whether this is a notebook's code, saved as a `.py` file."""
    return bool(_EXPORT.search("\n" + text))


def join_cells(text: str, max_chars: int | None = None) -> tuple[str, tuple[int, ...]]:
    """The code, and the line of each cell's heading. Raises `ValueError` if it is no notebook.

    A heading is a statement, so that no cell's unfinished block runs on into the next.
    """
    codes = _code_cells(text)
    lines = [_FUTURE] if any(_FUTURE in code for code in codes) else []
    headings, size = [], 0
    for number, code in enumerate(codes, 1):
        heading, python = f'"--- code cell {number} ---"', _python_part(code)
        size += len(heading) + len(python)
        if max_chars is not None and size > max_chars:
            raise NotebookTooLargeError
        lines.append(heading)
        headings.append(len(lines))
        lines += without_commands(_without_prompts(python)).rstrip("\n").split("\n")
    return "\n".join(lines) + "\n", tuple(headings)


def _code_cells(text: str) -> list[str]:
    if text.count("[") > _MAX_LISTS:
        raise NotebookTooLargeError
    try:
        # No number is needed, and `bool` makes the same small thing of each.
        notebook = json.loads(text, object_hook=_code_in, parse_int=bool, parse_float=bool)
    except (RecursionError, TypeError) as error:
        raise ValueError("this is not a notebook") from error
    if not isinstance(notebook, tuple):
        raise ValueError("this notebook has no cells")
    return list(notebook)


def _code_in(fields: dict[str, Any]) -> str | tuple[str, ...] | None:
    """Reduces each JSON object to its code as soon as it is read, so that outputs never pile up.

    Format 3 keeps its cells in worksheets, and their code in `input`.
    """
    if fields.get("cell_type") == "code":
        return "".join(fields.get("source") or fields.get("input") or "")
    if isinstance(cells := fields.get("cells"), list):
        return tuple(cell for cell in cells if isinstance(cell, str))
    if isinstance(sheets := fields.get("worksheets"), list):
        return tuple(cell for sheet in sheets for cell in sheet)
    return None


def _python_part(code: str) -> str:
    """What Jupyter hands to Python, but for its prompts and one-line commands."""
    code = code.replace("\r\n", "\n").replace("\r", "\n")
    code = code.encode(errors="replace").decode()  # JSON can hold half a character
    if code.lstrip().startswith("%%") and not re.match(_RUNS_PYTHON, code):
        # Another language. If it seems to define a function, the student is shown where that went.
        return "# " + code.replace("\n", "\n# ") if "\ndef " in code else ""
    return _unindented(code)


def _unindented(code: str) -> str:
    """Jupyter takes the first line's indentation off every line."""
    first = re.search(r"(?m)^([ \t]*+)\S", code)
    indent = first[1] if first else ""
    return code.removeprefix(indent).replace("\n" + indent, "\n")


def _without_prompts(code: str) -> str:
    """Jupyter takes the prompts off a cell that was pasted from an interactive session."""
    if re.match(r"\n*+(?:.*\n)?>>>", code):
        return re.sub(r"(?m)^(?:>>>|\.\.\.)(?: |$)", "", code)
    if re.match(r"\n*+In \[\d+\]: ", code):
        return re.sub(r"(?m)^(?:In \[\d+\]:| *+\.{3,}+:) ?", "", code)
    return code
