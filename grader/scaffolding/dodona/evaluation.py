"""What a Dodona exercise tests, whichever of its judges it was written for."""

import ast
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.scaffolding.parts import indented

MODULE = "solution"  # by which the tests import a student's file


class ProgramRun(NamedTuple):
    stdin: str
    argv: tuple[str, ...] = ()


class Tab(NamedTuple):
    name: str
    runs: list[ProgramRun]
    output: str | None  # of all its runs together


@dataclass
class Session:
    """Statements that depend on each other. It becomes one test."""

    place: str
    lines: list[str] = field(default_factory=list)
    obstacle: str = ""  # why it cannot be carried over


@dataclass
class Evaluation:
    tabs: list[Tab] = field(default_factory=list)
    sessions: list[Session] = field(default_factory=list)
    settings: dict[str, object] = field(default_factory=dict)  # of the program
    names: dict[str, dict[str, str]] = field(default_factory=dict)  # by name, and then by language
    translated: set[str] = field(default_factory=set)  # languages in which more than names differ
    gaps: list[str] = field(default_factory=list)  # without which right answers could fail
    left_out: list[str] = field(default_factory=list)


def returns(call: str, value: Any, tolerance: float) -> list[str]:
    sign = "is" if value is None or isinstance(value, bool) else "=="
    return [f"assert {_operand(call)} {sign} {_expected(value, tolerance)}"]


def _operand(call: str) -> str:
    is_tight = isinstance(ast.parse(call, mode="eval").body, ast.Call | ast.Name | ast.Attribute)
    return call if is_tight else f"({call})"


def _expected(value: Any, tolerance: float) -> str:
    if isinstance(value, float):
        return f"pytest.approx({value!r}, abs={tolerance:g})"
    if isinstance(value, dict):
        pairs = (f"{key!r}: {_expected(item, tolerance)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if not isinstance(value, list | tuple):
        return repr(value)
    items = ", ".join(_expected(item, tolerance) for item in value)
    return f"[{items}]" if isinstance(value, list) else f"({items}{',' if len(value) == 1 else ''})"


def prints(lines: list[str], text: str) -> list[str]:
    """Spaces at the end of a line do not count."""
    expected = "\n".join(line.rstrip() for line in text.rstrip().split("\n"))
    return [
        "capsys.readouterr()",
        *lines,
        f"assert trimmed(capsys.readouterr().out) == {expected!r}",
    ]


def raises(statement: str, kind: str, message: str) -> list[str]:
    """`kind` is empty where any will do."""
    lines = ["with pytest.raises(Exception) as caught:", *indented(statement.split("\n"))]
    lines += [f"assert type(caught.value).__name__ == {kind!r}"] if kind else []
    return [*lines, f"assert str(caught.value) == {message!r}"]


def tests_file(sessions: dict[str, Session]) -> str:
    """`sessions` are by the name of their test."""
    blocks = [f"from {MODULE} import *\n\nfrom pathlib import Path\n\nimport pytest"]
    if any("trimmed(" in line for each in sessions.values() for line in each.lines):
        body = 'return "\\n".join(line.rstrip() for line in text.rstrip().split("\\n"))'
        blocks.append(f"def trimmed(text):\n    {body}")
    for name, session in sessions.items():
        lines = "\n".join(session.lines).split("\n")
        fixture = "capsys" if "capsys.readouterr()" in lines else ""
        blocks.append("\n".join([f"def {name}({fixture}):", *indented(lines)]))
    return "\n\n\n".join(blocks) + "\n"
