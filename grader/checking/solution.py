"""Reads a solution's structure without running it."""

import ast
from collections.abc import Iterable, Iterator


def definitions(tree: ast.Module) -> dict[str, ast.stmt]:
    """The top-level statement that gives each name its meaning."""
    found: dict[str, ast.stmt] = {}
    for statement in tree.body:
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                found[name] = statement
            case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)):
                found[name] = statement
    return found


def reachable(
    defined: dict[str, ast.stmt], roots: Iterable[str], stop: Iterable[str] = ()
) -> list[str]:
    """`roots` and all that they refer to, in the file's order, without looking inside `stop`."""
    pending = [name for name in roots if name in defined]
    seen, closed = set(pending), set(stop)
    while pending:
        for name in (_globals_read(defined[pending.pop()]) & defined.keys()) - seen:
            seen.add(name)
            if name not in closed:
                pending.append(name)
    return [name for name in defined if name in seen]


def _globals_read(statement: ast.stmt) -> set[str]:
    nodes = list(running_nodes(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names} - local


def running_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Without annotations: a fault in one of those costs a student nothing."""
    yield node
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns"):
                yield from running_nodes(child)


def uses_random(source: str) -> bool:
    """Python's or numpy's. False for a draft that cannot be parsed, which its check reports."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    for node in ast.walk(tree):
        match node:
            case ast.alias("random") | ast.ImportFrom("random") | ast.Attribute(attr="random"):
                return True
    return False


def line_of(source: str, name: str) -> int:
    """Of a function, a class or a method such as `Stack.pop`."""
    owner, _, method = name.partition(".")
    statement = definitions(ast.parse(source)).get(owner)
    if method and isinstance(statement, ast.ClassDef):
        statement = definitions(ast.Module(statement.body, [])).get(method, statement)
    return statement.lineno if statement else 1
