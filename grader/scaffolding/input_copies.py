"""Follows what a program reads into the variables that hold it unchanged.

After `n = int(text)` and `sign(n)`, a test of that function's parameter is a test of the input.
After `n -= 5` it is not. Scopes are not told apart: a name counts only if all its uses agree.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from grader.scaffolding.solution import last_name

_TYPED, _COMPUTED = "input()", "?"  # beside the names of variables, where a value may come from
_CONVERSIONS = ("int", "float", "list", "tuple", "sorted")
_TIDYING = ("strip", "rstrip", "lower", "upper", "split")


class Copies:
    def __init__(self, nodes: Sequence[ast.AST]) -> None:
        self._origins: defaultdict[str, set[str]] = defaultdict(set)
        self._through_items: set[str] = set()  # a loop's variable, or a list that is appended to
        followed = set()
        for target, value in self._bindings(nodes):
            for each in getattr(target, "elts", [target]):
                followed.add(each)
                if not (isinstance(value, ast.List) and not value.elts):
                    self._origins[_name_of(each)].add(_origin(value))
        for node in nodes:
            is_set = isinstance(node, ast.Name | ast.Subscript) and isinstance(node.ctx, ast.Store)
            if is_set and node not in followed:
                self._origins[_name_of(node)].add(_COMPUTED)

    def _bindings(self, nodes: Sequence[ast.AST]) -> Iterator[tuple[ast.AST, ast.expr]]:
        functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
        for node in nodes:
            match node:
                case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                    yield from zip(targets, values, strict=False)
                case (
                    ast.Assign([target], value)
                    | ast.AnnAssign(target, _, ast.expr() as value)
                    | ast.NamedExpr(target, value)
                ):
                    yield target, value
                case (
                    ast.For(target, value)
                    | ast.comprehension(target, value)
                    | ast.Call(ast.Attribute(target, "append"), [value])
                ):
                    self._through_items.add(_name_of(target))
                    yield target, value
                case ast.Call(ast.Name(name), given) if name in functions:
                    yield from zip(functions[name].args.args, given, strict=False)

    def of(self, variables: Iterable[str], with_items: bool = False) -> set[str]:
        """Those of the variables that hold what was read, and all their copies."""
        barred = set() if with_items else self._through_items
        origins = {name: own - {name} for name, own in self._origins.items() if name not in barred}
        typed = {_TYPED}
        while more := {name for name, own in origins.items() if own and own <= typed} - typed:
            typed |= more
        held = typed.intersection(variables)
        while more := {name for name, own in origins.items() if own and own <= held} - held:
            held |= more
        return held


def _name_of(target: ast.AST) -> str:
    if isinstance(target, ast.Subscript):
        return _name_of(target.value)
    return target.arg if isinstance(target, ast.arg) else last_name(target)


def _origin(value: ast.expr) -> str:
    match value:
        case ast.Name(name):
            return name
        case ast.Call(function) if last_name(function) in ("input", "readline"):
            return _TYPED
        case ast.Call(ast.Name(name), [inner]) if name in _CONVERSIONS:
            return _origin(inner)
        case ast.Call(ast.Name("map"), [ast.Name(name), inner]) if name in _CONVERSIONS:
            return _origin(inner)
        case ast.Call(ast.Attribute(inner, method)) if method in _TIDYING:
            return _origin(inner)
        case ast.ListComp(item, [ast.comprehension(ast.Name(name), items, [])]):
            return _origin(items if _origin(item) == name else item)
    return _COMPUTED
