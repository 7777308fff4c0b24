"""Why a function or a name that is in a student's file did not come to exist here."""

import re
from collections.abc import Sequence

from grader.judging.program import StudentFile
from grader.judging.source import SourceCode
from grader.judging.standard_library import explain_library_error
from grader.judging.verdict import Message

_LIBRARY_NOTES = ("not_in_this_python", "no_system_library", "no_time_zones")
_MAX_INSPECTED = 300  # characters of a line
_JUPYTER_NAMES = ("display", "get_ipython")


def explain_missing_function(program: StudentFile, aliases: Sequence[str]) -> Message | None:
    for alias in aliases:
        if cause := _unread_definition(program, alias):
            return cause
    return None


def explain_error(program: StudentFile, error: str) -> Message | None:
    """`error` is what a call raised, as `Type: message`."""
    undefined = re.match(r"NameError: name '(\w+)' is not defined", error)
    if not undefined:
        return explain_library_error(error)
    name = undefined[1]
    for note in program.failures:
        if note.id in _LIBRARY_NOTES and note.line and name in re.findall(r"\w+", note.line.code):
            return note
    if name in _JUPYTER_NAMES and not program.source.jupyter and name not in program.outline.defs:
        return Message("only_in_jupyter", {"name": name})
    if name not in program.outline.defs and (number := _line_in_main_block(program.source, name)):
        return Message("only_in_main", {"name": name}, program.source.line(number))
    return _unread_definition(program, name)


def _unread_definition(program: StudentFile, name: str) -> Message | None:
    source = program.source
    if name in program.outline.defs:  # Python did read one, so the cause lies elsewhere
        return None
    for cause in reversed(program.skipped):
        if cause.line and source.cell_defines(cause.line.cell, name):
            if cause.id != "syntax_error":
                return cause
            return Message("in_skipped_cell", cause.values | {"name": name}, cause.line)
    if number := _line_below_cell_command(source, name):
        return Message("below_cell_command", {"name": name}, source.line(number))
    return None


def _line_in_main_block(source: SourceCode, name: str) -> int:
    """Where `name` is assigned or imported under `if __name__ == "__main__":`."""
    binding = rf"\s+(?:(?:\w+, *)*{name}(?:, *\w+)* *=[^=]|(?:from \S+ )?import .*\b{name}\b)"
    is_inside = False
    for number, line in enumerate(source.lines, 1):
        if re.match(r"[^\s#]", line):
            is_inside = bool(re.match(r"if\W+__name__ *== *.__main__", line))
        elif is_inside and re.match(binding, line[:_MAX_INSPECTED]):
            return number
    return 0


def _line_below_cell_command(source: SourceCode, name: str) -> int:
    """Colab exports a cell that starts with `%%time` as comments, and nbconvert as a string."""
    is_below = False
    for number, line in enumerate(source.lines, 1):
        if not line.startswith("#"):
            is_below = line.startswith("get_ipython().run_cell_magic(")
        elif re.match(r"# %%[a-z]", line):
            is_below = True
        if is_below and re.search(rf"def +{re.escape(name)} *\(", line):
            return number
    return 0
