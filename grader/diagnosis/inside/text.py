"""A file's text beside its tree, so that an edit can replace one node and leave the rest."""

import ast
from itertools import accumulate
from typing import NamedTuple

_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript, ast.List, ast.Dict)
_LOOSE_PLACES = (ast.stmt, ast.keyword, ast.Slice, ast.List, ast.Tuple)
Located = ast.expr | ast.stmt


class Edit(NamedTuple):
    kind: str
    line: int
    start: int  # in bytes
    end: int
    new: bytes


class FileText:
    def __init__(self, source: bytes) -> None:
        self.source, self.tree = source, ast.parse(source.decode())
        self.line_starts = [0, *accumulate(len(line) + 1 for line in source.split(b"\n"))]
        self.parents = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }

    def start(self, node: Located) -> int:
        return self.line_starts[node.lineno - 1] + node.col_offset

    def end(self, node: Located) -> int:
        return self.line_starts[(node.end_lineno or 1) - 1] + (node.end_col_offset or 0)

    def of(self, node: Located) -> str:
        return self.source[self.start(node) : self.end(node)].decode()

    def operand(self, node: ast.expr) -> str:
        return self.of(node) if isinstance(node, _ATOMS) else f"({self.of(node)})"

    def indent(self, statement: ast.stmt) -> str | None:
        """None if something else comes before it on its line, as in `if a: b`."""
        before = self.source[self.line_starts[statement.lineno - 1] : self.start(statement)]
        return None if before.strip() else before.decode()

    def replace(self, kind: str, node: Located, new: str) -> Edit:
        return Edit(kind, node.lineno, self.start(node), self.end(node), new.encode())

    def replace_loosely(self, kind: str, node: ast.expr, new: str) -> Edit:
        """For code that may bind less tightly than what it replaces."""
        parent = self.parents[node]
        is_inside = isinstance(parent, ast.Call) and parent.func is not node
        is_inside |= isinstance(parent, ast.Subscript) and parent.slice is node
        is_safe = is_inside or isinstance(parent, (*_LOOSE_PLACES, ast.Compare))
        return self.replace(kind, node, new if is_safe else f"({new})")

    def between(self, kind: str, left: ast.expr, right: ast.expr, sign: str) -> Edit:
        """Another operator between two operands, whose brackets stay."""
        start, end = self.end(left), self.start(right)
        gap = self.source[start:end].decode()
        new = f"{')' * gap.count(')')} {sign} {'(' * gap.count('(')}"
        return Edit(kind, left.end_lineno or left.lineno, start, end, new.encode())

    def before(self, kind: str, statement: ast.stmt, lines: list[str]) -> Edit:
        added = "".join(f"{line}\n{self.indent(statement)}" for line in lines)
        return self.replace(kind, statement, added + self.of(statement))

    def after(self, kind: str, statement: ast.stmt, line: str, indent: str) -> Edit:
        end = self.line_starts[statement.end_lineno or 1] - 1  # past any comment
        last = self.source[end - 1 : end]
        return Edit(
            kind, statement.end_lineno or 1, end - 1, end, last + f"\n{indent}{line}".encode()
        )

    def reindented(self, first: ast.stmt, last: ast.stmt, indent: str) -> Edit:
        start, old = self.line_starts[first.lineno - 1], self.indent(first) or ""
        lines = self.source[start : self.end(last)].decode().split("\n")
        new = "\n".join(indent + line.removeprefix(old) if line.strip() else line for line in lines)
        return Edit("indentation", first.lineno, start, self.end(last), new.encode())
