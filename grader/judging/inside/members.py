"""Looks in a class for why a member cannot be used. Source is only ever parsed in a child."""

import ast
from collections.abc import Iterator


def slips(source: str, path: str) -> dict[str, int]:
    """For `Class.member`: the line of each thing in the file that could explain it."""
    owner, _, member = path.partition(".")
    tree = ast.parse(source)
    classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
    found = {"nowhere": 0} if _is_nowhere(tree, classes, member) else {}
    for function in _functions(tree.body):
        if function.name == member and _first_parameter(function) == "self":
            found["outside"] = function.lineno
    for own in [each for each in classes if each.name == owner][-1:]:
        found |= dict(_within(own, member))
    return found


def _within(owner: ast.ClassDef, member: str) -> Iterator[tuple[str, int]]:
    methods = _functions(owner.body)
    stores = [
        node.lineno
        for method in methods
        for node in ast.walk(method)
        if isinstance(node, ast.Attribute)
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node) == f"{_first_parameter(method)}.{member}"
    ]
    for method in methods:
        if method.name == member and "property" in map(ast.unparse, method.decorator_list):
            yield "property", method.decorator_list[0].lineno
        elif method.name == member and stores:
            yield "hidden", stores[0]
        yield from (("nested", f.lineno) for f in _functions(method.body) if f.name == member)
        if method.name == "__init__" and not stores:
            yield from (("local", line) for line in _assignments(method, member))


def _is_nowhere(tree: ast.Module, classes: list[ast.ClassDef], member: str) -> bool:
    """A decorator or a base from the library may supply what the file never names."""
    own = {"object", *(each.name for each in classes)}
    return member not in ast.unparse(tree) and not any(
        each.decorator_list or each.keywords or set(map(ast.unparse, each.bases)) - own
        for each in classes
    )


def _functions(body: list[ast.stmt]) -> list[ast.FunctionDef]:
    return [each for each in body if isinstance(each, ast.FunctionDef)]


def _first_parameter(function: ast.FunctionDef) -> str:
    return next((each.arg for each in function.args.args), "")


def _assignments(function: ast.FunctionDef, name: str) -> Iterator[int]:
    for node in ast.walk(function):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) and node.id == name:
            yield node.lineno
