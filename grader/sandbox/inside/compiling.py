"""Compiles a file's statements apart, so that they behave as they do when it is compiled whole."""

import __future__

import ast
import re
from collections.abc import Iterator
from marshal import dumps
from types import CodeType
from typing import Any

from grader.sandbox.protocol import SUBMISSION_FILE

LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
# These spare most files a walk through their tree. To match too much only costs time.
_ANY_IDENTITY = re.compile(
    r"is(?<![a-z]is)(?:_|\b(?! (?:not )?(?:None|True|False)\b))|id(?<!\wid)\b"
)
_LITERAL_IDENTITY = re.compile(r"""is\s*+(?:not\s*+)?(?:[-(\[{\d]|[bfr]?["'])""")
_LITERALS = (ast.Tuple, ast.List, ast.Dict, ast.Set, ast.JoinedStr)


class Compiler:
    """Python keeps one copy of each constant in a file, so `x is (None, None)` can hold for a
    tuple that another function returned. Jupyter compiles each statement apart, and there it fails.
    """

    def __init__(self, source: str, is_notebook: bool) -> None:
        self.flags = 0
        self._shares_constants = not is_notebook and bool(_ANY_IDENTITY.search(source))
        self._constants: dict[bytes, Any] = {}

    def check(self, statements: list[ast.stmt]) -> None:
        """Some errors, and __future__ imports, only show in a file or a cell as a whole."""
        self.flags |= _compile(statements, self.flags).co_flags & LAZY_ANNOTATIONS

    def compile(self, statement: ast.stmt, flags: int = 0) -> CodeType:
        statements = [statement]
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
            # By itself, any string would be taken for the file's docstring.
            statements = [ast.copy_location(ast.Pass(), statement)]
        code = _compile(statements, self.flags | flags)
        return self._shared(code) if self._shares_constants else code

    def _shared(self, constant: Any) -> Any:
        if isinstance(constant, CodeType):
            return constant.replace(co_consts=tuple(map(self._shared, constant.co_consts)))
        if isinstance(constant, tuple):
            constant = tuple(map(self._shared, constant))
        # Not by equality, for which 1, 1.0 and True are one.
        return self._constants.setdefault(dumps(constant, 2), constant)


def _compile(statements: list[ast.stmt], flags: int) -> CodeType:
    module = ast.Module(statements, [])
    code: CodeType = compile(module, SUBMISSION_FILE, "exec", flags, dont_inherit=True)
    return code


def may_test_identity(source: str) -> bool:
    return bool(_LITERAL_IDENTITY.search(source))


def identity_tests(source: str, statements: list[ast.stmt]) -> Iterator[int]:
    """The lines that compare with a literal by `is`, where `==` is meant."""
    if not may_test_identity(source):
        return
    for node in ast.walk(ast.Module(statements, [])):
        if isinstance(node, ast.Compare):
            for operator, operand in zip(node.ops, node.comparators, strict=True):
                if isinstance(operator, ast.Is | ast.IsNot) and _is_literal(operand):
                    yield operand.lineno


def _is_literal(node: ast.expr) -> bool:
    if isinstance(node, ast.UnaryOp):
        node = node.operand
    if isinstance(node, ast.Constant):
        return type(node.value) in (int, float, complex, str, bytes)
    return isinstance(node, _LITERALS)
