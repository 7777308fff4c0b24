"""Finds where a file gives a global name its value. Source is only ever parsed in a child."""

import ast
from collections.abc import Iterator

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef, ast.Lambda)


def bindings(source: str, name: str) -> list[tuple[int, int, bool, str]]:
    """Each as the fields of a `Binding`: first those outside functions, from top to bottom."""
    tree = ast.parse(source)
    found = [
        (line, statement.lineno, _is_main_block(statement), "")
        for statement in tree.body
        for line in _binding_lines(statement, name)
    ]
    for function in ast.walk(tree):
        if isinstance(function, _FUNCTIONS) and _declares_global(function.body, name):
            lines = (line for each in function.body for line in _binding_lines(each, name))
            found += [(line, function.lineno, False, function.name) for line in lines]
    return found


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    match node:
        case ast.AugAssign() | ast.AnnAssign(value=None):  # neither gives a name its first value
            return
    if not isinstance(node, _SCOPES):
        for child in ast.iter_child_nodes(node):
            yield from _in_scope(child)


def _binding_lines(statement: ast.stmt, name: str) -> Iterator[int]:
    for node in _in_scope(statement):
        match node:
            case ast.Name(ctx=ast.Store()) if node.id == name:
                yield node.lineno
            case ast.alias() if (node.asname or node.name.partition(".")[0]) == name:
                yield node.lineno
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if node.name == name:
                yield node.lineno


def _declares_global(body: list[ast.stmt], name: str) -> bool:
    nodes = (node for statement in body for node in _in_scope(statement))
    return any(isinstance(node, ast.Global) and name in node.names for node in nodes)


def _is_main_block(statement: ast.stmt) -> bool:
    tests = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(statement, ast.If) and ast.unparse(statement.test) in tests
