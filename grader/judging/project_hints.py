"""What goes wrong between a project's files: one is missing, or a name is in another."""

import re
from collections.abc import Sequence

from grader.judging.absence import UNDEFINED_NAME
from grader.judging.inspection import bindings
from grader.judging.program import StudentFile
from grader.judging.verdict import FunctionStatus, FunctionVerdict, Line, Message


def _unsent(program: StudentFile) -> list[str]:
    sent = {file.path for file in program.source.files}
    listed = program.layout.listed.values() if program.layout else ()
    return [path for path in listed if path not in sent]


def missing_files(program: StudentFile) -> list[Message]:
    return [Message("missing_file", {"file": path}) for path in _unsent(program)]


def explain_across_files(
    program: StudentFile, function: FunctionVerdict, aliases: Sequence[str]
) -> Message | None:
    if not program.layout or not program.source.files:
        return None
    home = program.layout.listed[program.layout.homes[aliases[0]]]
    if function.status is FunctionStatus.MISSING:
        for alias in aliases:
            if (line := _definition(program, alias)) and line.file != home:
                return Message("in_other_file", {"name": alias, "file": home}, line)
        if home in _unsent(program):
            return Message("belongs_in_missing_file", {"name": aliases[0], "file": home})
        return None
    if not (example := function.counterexample):
        return None
    absent = re.match(r"ModuleNotFoundError: No module named '(\w+)'", example.got)
    if absent and f"{absent[1]}.py" in _unsent(program):
        return Message("missing_file", {"file": f"{absent[1]}.py"})
    if example.trace and (undefined := re.match(UNDEFINED_NAME, example.got)):
        return _not_imported(program, undefined[1], example.trace[-1])
    return None


def _not_imported(program: StudentFile, name: str, used: Line) -> Message | None:
    line = _definition(program, name)
    if not line or line.file == used.file or bindings(program, name, used.number):
        return None
    module = line.file.removesuffix(".py").replace("/", ".")
    return Message("not_imported", {"name": name, "file": line.file, "module": module})


def _definition(program: StudentFile, name: str) -> Line | None:
    """Of a function or class at the top level of any file."""
    found = program.outline.defs.get(name) or program.outline.classes.get(name)
    return program.source.line(found.line) if found and not found.detail else None
