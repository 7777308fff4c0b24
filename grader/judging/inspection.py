"""Questions about how a student's code is written, to explain what it was seen to do."""

from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from grader.judging.marking import read_answer
from grader.judging.program import StudentFile
from grader.judging.verdict import Message
from grader.sandbox.child import pack
from grader.sandbox.meter import Budget
from grader.text import printable

_BUDGET = Budget(5, 5)


class Binding(NamedTuple):
    """A place where a global name gets a value."""

    line: int
    statement: int  # the first line of the top-level statement or the function that it is in
    in_main_block: bool
    function: str  # if a function sets it, by `global`


def bindings(program: StudentFile, name: str, near: int = 0) -> list[Binding]:
    """In a project, only those in the file that holds the line `near`."""
    found = _ask(program, "bindings", "bindings", name, near)
    return [Binding(*each) for each in found] if isinstance(found, list) else []


def member_slips(program: StudentFile, owner: str, member: str) -> dict[str, int]:
    """What could explain that a class's member cannot be used, each with its line."""
    near = program.outline.classes[owner].line if owner in program.outline.classes else 0
    found = _ask(program, "members", "slips", f"{owner}.{member}", near)
    return found if isinstance(found, dict) else {}


def none_hint(program: StudentFile, function: str) -> Message:
    """For a function that returned None where that is never the answer."""
    source, start = program.source, program.outline.functions[function].line
    match _ask(program, "returns", "why_none", start, start):
        case ("loop", int(line), _):
            return Message("return_in_loop", line=source.line(line))
        case ("in place", int(line), str(method)):
            return Message("returns_in_place", {"method": printable(method, 80)}, source.line(line))
    return Message("no_return")


@cache
def _inspector(module: str) -> list[tuple[str, str]]:
    source = (files("grader.judging") / f"inside/{module}.py").read_text("utf-8")
    return [(f"grader.judging.inside.{module}", source)]


def _ask(program: StudentFile, module: str, function: str, subject: str | int, near: int) -> Any:
    """The file is read in a child of its own, where none of it runs."""
    skipped = [cause.line.cell for cause in program.skipped if cause.line]
    question = pack((program.source.only_file_at(near).without_cells(skipped).text, subject))
    with program.empty_child() as child:
        if child.install(_inspector(module), _BUDGET).stop:
            return None
        answers = child.call(function, [question], _BUDGET).answers
    return read_answer(answers[0]) if answers else None
