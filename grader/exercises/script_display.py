"""A script as the lines that a student can paste into Python, or type into a terminal."""

import shlex
from collections.abc import Sequence
from typing import Any

from grader.exercises.display import MAX_CALL_CHARS, imports_for, show, show_call
from grader.sandbox.protocol import PROGRAM_FILE
from grader.sandbox.scripts import GRADED, OPERATORS, Script, Seen, Step, object_name
from grader.sandbox.values import Raised, Ref
from grader.text import printable


def show_case(written: str, case: Any) -> str:
    """In brief, for an author or as an earlier call."""
    if isinstance(case, tuple):
        return show_call(written, case)
    script = Script.from_data(case)
    if script.is_program and script.stdin:
        return f"{command_of(script)} with the input {show(script.text)}"
    return (
        command_of(script)
        if script.is_program
        else "; ".join(Listing(written, script.steps).lines())
    )


def command_of(script: Script) -> str:
    return printable(shlex.join(["python", PROGRAM_FILE, *script.argv]), MAX_CALL_CHARS)


class Listing:
    """The objects are named a, b, c as they come, whatever shrinking has left of their names."""

    def __init__(self, written: str, steps: Sequence[Step]) -> None:
        self._written, self._steps = written, steps
        bound = dict.fromkeys(step.bind for step in steps if step.bind)
        self._names = {name: object_name(number) for number, name in enumerate(bound)}

    def lines(self, earlier: Sequence[Seen] = ()) -> list[str]:
        """`earlier` is what all steps but the last gave, some of which rightly raised."""
        lines = imports_for([(step.arguments, step.keywords) for step in self._steps])
        for index, step in enumerate(self._steps):
            outcome = earlier[index].outcome if index < len(earlier) else None
            if isinstance(outcome, Raised):
                lines += [f"try: {self.line(step)}", f"except {printable(outcome.type)}: pass"]
            else:
                lines.append(self.line(step))
        return lines

    def line(self, step: Step) -> str:
        arguments = [self._code(each) for each in step.arguments]
        keywords = [f"{name}={self._code(value)}" for name, value in step.keywords.items()]
        owner = self._names.get(step.owner, "")
        target = f"{owner}.{step.member}" if owner else step.target.replace(GRADED, self._written)
        if step.is_attribute:
            code = " = ".join([target, *arguments])
        elif step.member in OPERATORS:
            template = OPERATORS[step.member]
            if not arguments or not arguments[0].startswith("-"):
                template = template.replace("({1}) ", "{1} ") if template[0] == "(" else template
            code = template.format(owner, *arguments)
        else:
            code = f"{target}({', '.join(arguments + keywords)})"
        return f"{self._names[step.bind]} = {code}" if step.bind else code

    def _code(self, value: Any) -> str:
        return show(self.renamed(value), MAX_CALL_CHARS)

    def renamed(self, value: Any) -> Any:
        if isinstance(value, Ref):
            return Ref(self._names.get(value.name, value.name))
        if isinstance(value, dict):
            return dict(map(self.renamed, value.items()))
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(map(self.renamed, value))
        return value
