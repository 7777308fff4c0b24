"""Why a function or a name that is in a student's file did not come to exist here."""

import re
from collections.abc import Sequence
from dataclasses import replace

from grader.judging.inspection import Binding, bindings
from grader.judging.program import StudentFile
from grader.judging.source import SourceCode
from grader.judging.standard_library import explain_library_error, explain_missing_module
from grader.judging.verdict import Message
from grader.text import printable

_LIBRARY_NOTES = (
    "hides_standard_module",
    "not_in_this_python",
    "no_system_library",
    "no_time_zones",
)
UNDEFINED_NAME = r"NameError: name '(\w+)' is not defined"
_JUPYTER_NAMES = ("display", "get_ipython")


def explain_missing_function(program: StudentFile, aliases: Sequence[str]) -> Message | None:
    for alias in aliases:
        if cause := _unread_definition(program, alias):
            return cause
    return None


def explain_error(program: StudentFile, error: str, line: int = 0) -> Message | None:
    """`error` is what a call raised, as `Type: message`, and `line` is where."""
    undefined = re.match(UNDEFINED_NAME, error)
    if not undefined:
        return explain_library_error(error, [each.path for each in program.source.files])
    name, outline = undefined[1], program.outline
    if name in outline.values or name in outline.functions:  # it was there when the call began
        return None
    places = bindings(program, name, line)
    if cause := _failed_statement(program, name, places):
        return cause
    if name in outline.defs and outline.defs[name].detail:  # the hint on indentation says more
        return None
    if name in _JUPYTER_NAMES and not program.source.jupyter and not places:
        return Message("only_in_jupyter", {"name": name})
    return _unread_definition(program, name) or _not_run(program, name, places)


def _failed_statement(program: StudentFile, name: str, places: list[Binding]) -> Message | None:
    failures = {note.line.number: note for note in program.failures if note.line}
    for place in places:
        if place.function or not (note := failures.get(place.statement)):
            continue
        if note.id == "top_level_module":
            return replace(
                explain_missing_module(note.values["module"], bool(program.source.files)),
                line=note.line,
            )
        if note.id in _LIBRARY_NOTES:
            return note
        return Message("never_defined", {"name": name}, program.source.line(place.line))
    return None


def _not_run(program: StudentFile, name: str, places: list[Binding]) -> Message | None:
    if not places:
        return None
    place = places[0]
    line = program.source.line(place.line)
    if place.function:
        values = {"name": name, "function": printable(place.function, 80)}
        return Message("only_in_function", values, line)
    return Message("only_in_main" if place.in_main_block else "never_defined", {"name": name}, line)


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
