"""An annotation that fails takes no definition with it.

It may name a package that only the student has, and from 3.14 on Python does not evaluate it.
"""

import ast
import builtins
import sys
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from grader.sandbox.protocol import SUBMISSION_FILE

_GUARD = "__annotation__"
_BLOCKS = ("body", "orelse", "handlers", "finalbody", "cases")


def inner_statements(node: ast.AST) -> Iterator[ast.AST]:
    for block in _BLOCKS:
        yield from getattr(node, block, ())


def failed_annotation(statement: ast.stmt, error: BaseException) -> ast.expr | None:
    """The annotation in `statement` that raised `error`, if it was one."""
    trace, place = error.__traceback__, None
    while trace:
        code = trace.tb_frame.f_code
        if code.co_filename == SUBMISSION_FILE:
            line, _, column, _ = next(islice(code.co_positions(), trace.tb_lasti // 2, None))
            place = (line or 0, column or 0)
        trace = trace.tb_next
    for node in ast.walk(statement):
        found: ast.expr | None = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if found and place:
            start = (found.lineno, found.col_offset)
            end = (found.end_lineno or 0, found.end_col_offset or 0)
            if start <= place < end:
                return found
    return None


class InnerAnnotations:
    """Those of a function within a function fail only in a call, too late to try again.

    So each is evaluated under a guard, and is its own text if it fails.
    """

    def __init__(self) -> None:
        self._guarded: list[tuple[ast.expr, ast.FunctionDef]] = []  # with the outermost function

    def rewrite(self, tree: ast.Module) -> dict[str, Any]:
        """Change `tree` in place, and return the names that it now needs."""
        if sys.version_info < (3, 14):
            self._visit(tree, None)
        return {_GUARD: _value_or_text} if self._guarded else {}

    def _visit(self, node: ast.AST, outer: ast.FunctionDef | None) -> None:
        if isinstance(node, ast.FunctionDef):
            if outer:
                node.returns = self._guard(node.returns, outer)
                for parameter in ast.iter_child_nodes(node.args):
                    if isinstance(parameter, ast.arg):
                        parameter.annotation = self._guard(parameter.annotation, outer)
            outer = outer or node
        for child in inner_statements(node):
            self._visit(child, outer)

    def _guard(self, annotation: ast.expr | None, outer: ast.FunctionDef) -> ast.expr | None:
        if annotation is None or isinstance(annotation, ast.Constant | ast.Starred):
            return annotation
        if isinstance(annotation, ast.Name) and hasattr(builtins, annotation.id):
            return annotation
        self._guarded.append((annotation, outer))
        value = ast.Lambda(ast.arguments([], [], None, [], [], None, []), annotation)
        text = ast.Constant(ast.unparse(annotation))
        call = ast.Call(ast.Name(_GUARD, ast.Load()), [value, text], [])
        return ast.fix_missing_locations(ast.copy_location(call, annotation))

    def unknown_name(self, namespace: dict[str, Any]) -> int:
        """The line of the first name in one of them that the loaded file does not have, or 0."""
        own_names = {outer: _bound_in(outer) for outer in {outer for _, outer in self._guarded}}
        for annotation, outer in self._guarded:
            for node in ast.walk(annotation):
                if not isinstance(node, ast.Name) or hasattr(builtins, node.id):
                    continue
                if node.id not in namespace and node.id not in own_names[outer]:
                    return node.lineno
        return 0


def _value_or_text(value: Callable[[], object], text: str) -> object:
    try:
        return value()
    except (NameError, AttributeError, TypeError):
        return text


def _bound_in(function: ast.FunctionDef) -> set[str]:
    names = set()
    for node in ast.walk(function):
        match node:
            case ast.alias(name=name, asname=alias):
                names.add(alias or name.partition(".")[0])
            case (
                ast.Name(name, ast.Store())
                | ast.arg(name)
                | ast.ClassDef(name)
                | ast.FunctionDef(name)
            ):
                names.add(name)
    return names
