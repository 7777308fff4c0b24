"""Looks in a function's code for why it returned None. Source is only ever parsed in a child."""

import ast
from collections.abc import Iterator

_IN_PLACE = {"sort", "reverse", "append", "extend", "insert", "remove", "update", "add", "shuffle"}
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def why_none(source: str, line: int) -> tuple[str, int, str] | None:
    """For the function at `line`: "loop" or "in place", the line at fault, and a method's name."""
    every = list(ast.walk(ast.parse(source)))
    definitions = [node for node in every if isinstance(node, ast.FunctionDef)]
    imported = {node.asname or node.name for node in every if isinstance(node, ast.alias)}
    function = next((each for each in definitions if each.lineno == line), None)
    if function is None:
        return None
    nodes = list(_own_nodes(function))
    in_place = _IN_PLACE - {each.name for each in definitions}
    for value in _returned_values(nodes):
        match value:
            case ast.Call(func=ast.Attribute(ast.Name(owner))) if owner in imported - {"random"}:
                continue  # such as `operator.add`
            case ast.Call(func=ast.Attribute(attr=method)) if method in in_place:
                return "in place", value.lineno, method
    match function.body[-1]:
        case ast.For(body=body, orelse=[]) | ast.While(body=body, orelse=[]):
            has_way_round = any(isinstance(node, ast.Continue | ast.Break) for node in nodes)
            if not has_way_round and (leaving := _certain_return(body)):
                return "loop", leaving.lineno, ""
    return None


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, _SCOPES):
            yield child
            yield from _own_nodes(child)


def _returned_values(nodes: list[ast.AST]) -> Iterator[ast.expr]:
    """What is returned directly, and what is assigned to a variable that is returned."""
    values = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    yield from values
    names = {value.id for value in values if isinstance(value, ast.Name)}
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name in names:
                yield value


def _certain_return(body: list[ast.stmt]) -> ast.Return | None:
    """The last `return` of a block that cannot be left without one."""
    match body:
        case [*_, ast.Return() as last]:
            return last
        case [*_, ast.If(body=then, orelse=otherwise)] if _certain_return(then):
            return _certain_return(otherwise)
    return None
