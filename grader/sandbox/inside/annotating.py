"""An annotation that fails takes no definition with it.

It may name a package that only the student has, and from 3.14 on Python does not evaluate it.
"""

import ast
from collections.abc import Iterator
from itertools import islice

from grader.sandbox.protocol import SUBMISSION_FILE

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


def quote_inner_annotations(node: ast.AST, in_function: bool = False) -> None:
    """Those of a function within a function would only fail in a call, too late to try again."""
    if isinstance(node, ast.FunctionDef) and in_function:
        node.returns = _quoted(node.returns)
        for parameter in ast.iter_child_nodes(node.args):
            if isinstance(parameter, ast.arg):
                parameter.annotation = _quoted(parameter.annotation)
    for child in inner_statements(node):
        quote_inner_annotations(child, in_function or isinstance(node, ast.FunctionDef))


def _quoted(annotation: ast.expr | None) -> ast.expr | None:
    if annotation is None or isinstance(annotation, ast.Constant):
        return annotation
    return ast.copy_location(ast.Constant(ast.unparse(annotation)), annotation)
