"""Counts the work that code does, in steps that are the same on any machine, however busy.

A step is a round of a loop, a call of one of the file's functions, or an item that a built-in goes
through. So `x in items` and `items.index(x)` cost as much as the loop that they stand for. Like
`forbidding`, this enforces a teacher's rule, and is no part of the confinement.
"""

import ast
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from grader.sandbox.inside import stand_ins
from grader.sandbox.protocol import is_untrusted_file

_STEP, _CALLING, _SEARCHED = "__step__", "__calling__", "__searched__"
_SEQUENCES = (list, tuple, str, bytes, bytearray, deque)
_SIZED = (*_SEQUENCES, range, dict, set, frozenset)
_VIEWS: tuple[type[Any], ...] = (type({}.keys()), type({}.values()), type({}.items()))
# These take about the same time whatever they are given, or do their work as they are asked for it.
_FREE = """
    len isinstance type id bool print input range iter next reversed enumerate zip map filter islice
    chain super locals globals vars eval exec getattr hasattr append appendleft popleft pop get add
    discard setdefault keys values items startswith endswith write
""".split()  # noqa: SIM905
_HALVING = ("bisect", "heappush", "heappop", "heapreplace")


class WorkCounter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.steps = 0

    def rewrite(self, tree: ast.Module) -> dict[str, Any]:
        """Change `tree` in place, and return the names that it now needs."""
        ast.fix_missing_locations(self.visit(tree))
        return {_STEP: self._step, _CALLING: self._calling, _SEARCHED: self._searched}

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.pattern | ast.arg):
            return node
        self.generic_visit(node)
        match node:
            case ast.For() | ast.While() | ast.FunctionDef():
                has_docstring = isinstance(node, ast.FunctionDef) and ast.get_docstring(node)
                step = ast.copy_location(ast.Expr(_call(_STEP)), node.body[0])
                node.body.insert(1 if has_docstring else 0, step)
            case ast.Lambda():
                node.body = ast.BoolOp(ast.And(), [_call(_STEP), node.body])
            case ast.comprehension():
                node.ifs.insert(0, _call(_STEP))
            case ast.Compare(_, [*_, ast.In() | ast.NotIn()]):
                node.comparators[-1] = _call(_SEARCHED, node.comparators[-1])
            case ast.Starred(value, ast.Load()):
                node.value = _call(_SEARCHED, value)
            case ast.Call(ast.Name(name)) if name.startswith("__"):  # another rewriting's own
                pass
            case ast.Call():
                node.func = _call(_CALLING, node.func)
        return node

    def _step(self) -> bool:
        self.steps += 1
        return True

    def _searched(self, container: Any) -> Any:
        if isinstance(container, (*_SEQUENCES, _VIEWS[1])):
            self.steps += len(container)
        return self._counted(container)

    def _counted(self, value: Any) -> Any:
        is_lazy = isinstance(value, Iterator) and type(value).__module__ in (
            "builtins",
            "itertools",
        )
        return (item for item in value if self._step()) if is_lazy else value

    def _calling(self, function: Any) -> Any:
        name = getattr(function, "__name__", "")
        if name in _FREE or not callable(function) or _is_students(function):
            return function

        def counting(*arguments: Any, **keywords: Any) -> Any:
            self.steps += _cost(function, name, arguments)
            return function(*map(self._counted, arguments), **keywords)

        return counting


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])


def _is_students(function: Any) -> bool:
    """Their own code counts its own steps."""
    if isinstance(function, type):
        return function.__module__ in ("submission", "__main__")
    if getattr(function, "__globals__", None) is vars(stand_ins):  # in the place of their own
        return True
    code = getattr(getattr(function, "__wrapped__", function), "__code__", None)
    return code is not None and is_untrusted_file(code.co_filename)


def _cost(function: Callable[..., Any], name: str, arguments: tuple[Any, ...]) -> int:
    if name in ("min", "max") and len(arguments) > 1:
        return 0
    size = sum(_size(each) for each in arguments if isinstance(each, (*_SIZED, *_VIEWS)))
    owner = getattr(function, "__self__", None)
    if isinstance(owner, _SEQUENCES) and name != "extend":
        size += len(owner)
    if name.startswith(_HALVING):
        return size.bit_length()
    return size * size.bit_length() if name in ("sorted", "sort") else size


def _size(container: Any) -> int:
    try:
        return len(container)
    except OverflowError:  # a range
        return 2**63
