"""What a solution's text shows: its definitions, examples, constants and exceptions."""

import ast
import contextlib
import doctest
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.checking.solution import definitions, reachable, running_nodes
from grader.sandbox.library_values import TYPES

_LIBRARY_TYPES = {kind.__name__: kind for kind in TYPES}
_HOLDERS = (ast.Module, ast.ClassDef, ast.FunctionDef)
Example = dict[str, Any]  # the arguments of one call, by parameter


class ArrayLiteral(list[Any]):
    """An example's `np.array([…])`. Others are drawn as lists are."""


@dataclass(frozen=True)
class Solution:
    source: str
    tree: ast.Module
    samples: Mapping[str, str] = field(default_factory=dict)  # inputs, by the name of their file
    path: Path | None = None  # data files lie beside it
    guesses_types: bool = False  # of parameters that no annotation or example tells of

    @cached_property
    def defined(self) -> dict[str, ast.stmt]:
        return definitions(self.tree)

    @cached_property
    def classes(self) -> dict[str, ast.ClassDef]:
        return {n: node for n, node in self.defined.items() if isinstance(node, ast.ClassDef)}

    @cached_property
    def examples(self) -> list[doctest.Example]:
        holders = (node for node in ast.walk(self.tree) if isinstance(node, _HOLDERS))
        return [each for holder in holders for each in examples_in(holder)]

    @cached_property
    def example_nodes(self) -> list[ast.AST]:
        """In the order in which they are written."""
        found: list[ast.AST] = []
        for example in self.examples:
            with contextlib.suppress(SyntaxError):  # `check` reports a broken one
                found += ast.walk(ast.parse(example.source))
        return found

    @property
    def example_texts(self) -> list[str]:
        constants = (node for node in self.example_nodes if isinstance(node, ast.Constant))
        return [each.value for each in constants if isinstance(each.value, str)]

    def nodes(self, *roots: ast.AST) -> list[ast.AST]:
        """All of these, and of what they use in the file."""
        own = [node for root in roots for node in running_nodes(root)]
        local = {node.arg for node in own if isinstance(node, ast.arg)}
        names = {node.id for node in own if isinstance(node, ast.Name)} - local
        used = (self.defined[name] for name in reachable(self.defined, names))
        return list(dict.fromkeys([*own, *(node for each in used for node in running_nodes(each))]))

    def calls(self, name: str, parameters: list[str], is_method: bool = False) -> list[Example]:
        """The arguments in the examples, as far as they are written out."""
        found, variables = [], dict[str, ast.expr]()
        for node in self.example_nodes:
            match node:
                case ast.Assign([ast.Name(variable)], value):
                    variables[variable] = value
                case ast.Call(function, arguments, keywords) if last_name(function) == name:
                    if isinstance(function, ast.Attribute) != is_method:
                        continue
                    given = dict(zip(parameters, arguments, strict=False))
                    given |= {each.arg: each.value for each in keywords if each.arg}
                    example = {}
                    for parameter, value in given.items():
                        with contextlib.suppress(ValueError):
                            example[parameter] = literal(variables.get(ast.unparse(value), value))
                    found.append(example)
        return found

    def raises(self, *roots: ast.AST, by_itself: bool = False) -> list[str]:
        """Those that it raises on purpose, and those that its docstrings speak of."""
        nodes = [n for root in roots for n in ast.walk(root)] if by_itself else self.nodes(*roots)
        raised = (n.exc for n in nodes if isinstance(n, ast.Raise) and n.exc)
        names = {last_name(getattr(each, "func", each)) for each in raised}
        names |= set(re.findall(r"\b[A-Z]\w+Error\b", docstrings(*roots)))
        return sorted(name for name in names - {"NotImplementedError"} if name[:1].isupper())


def examples_in(holder: ast.Module | ast.ClassDef | ast.FunctionDef) -> list[doctest.Example]:
    try:
        return doctest.DocTestParser().get_examples(ast.get_docstring(holder) or "")
    except ValueError:  # `check` reports a broken one
        return []


def docstrings(*roots: ast.AST) -> str:
    holders = (node for root in roots for node in ast.walk(root) if isinstance(node, _HOLDERS))
    return "\n\n".join(filter(None, map(ast.get_docstring, holders)))


def literal(node: ast.expr) -> Any:
    """Raises `ValueError` for anything but a value that is written out."""
    try:
        if isinstance(node, ast.Call) and (kind := _LIBRARY_TYPES.get(last_name(node.func))):
            keywords = {str(each.arg): literal(each.value) for each in node.keywords}
            return kind(*map(literal, node.args), **keywords)
        if isinstance(node, ast.Call) and last_name(node.func) == "array" and node.args:
            return ArrayLiteral(literal(node.args[0]))
        return ast.literal_eval(node)
    except (TypeError, ArithmeticError) as error:
        raise ValueError("no literal") from error


def last_name(node: ast.AST | None) -> str:
    """`sqrt`, for both `sqrt` and `math.sqrt`."""
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
    return ""


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    """Of variables, functions and methods alike."""
    return set(map(last_name, nodes)) - {""}


def constants_in(nodes: list[ast.AST]) -> list[object]:
    """Without docstrings, messages and answers, which say nothing about the arguments."""
    idle: set[ast.AST | None] = set()
    for node in nodes:
        match node:
            case ast.Expr(value) | ast.Return(value):
                idle.update(_outcomes(value))
            case ast.Raise() | ast.keyword("encoding" | "newline" | "end" | "sep"):
                idle.update(ast.walk(node))
            case ast.Call(ast.Name("print" | "input" | "open"), parts) | ast.JoinedStr(parts):
                idle.update(each for part in parts for each in _outcomes(part))
            case ast.Call(ast.Attribute(attr="maketrans" | "replace"), [_, new, *_]):
                # A space that is put in still shows that the text is cut into words.
                idle.update([new] if ast.unparse(new) != "' '" else [])
            case ast.Compare(ast.Name("__name__")) | ast.Call(ast.Attribute(attr="exit")):
                idle.update(ast.walk(node))
            case (
                ast.arg(annotation=ast.expr() as hint) | ast.FunctionDef(returns=ast.expr() as hint)
            ):
                idle.update(ast.walk(hint))
    negated = {
        n.operand for n in nodes if isinstance(n, ast.UnaryOp) and isinstance(n.op, ast.USub)
    }
    return [
        -node.value if node in negated and isinstance(node.value, int | float) else node.value
        for node in nodes
        if isinstance(node, ast.Constant) and node not in idle
    ]


def _outcomes(node: ast.AST | None) -> Iterator[ast.AST | None]:
    yield node
    if isinstance(node, ast.IfExp):
        yield from (*_outcomes(node.body), *_outcomes(node.orelse))
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        yield from (each for each in (node.left, node.right) if _is_text(each))


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def own_nodes(function: ast.AST) -> Iterator[ast.AST]:
    """Without those of the functions inside it."""
    for child in ast.iter_child_nodes(function):
        yield child
        if not isinstance(child, ast.FunctionDef | ast.Lambda):
            yield from own_nodes(child)


def results_of(function: ast.FunctionDef) -> list[ast.expr]:
    returned = (node.value for node in own_nodes(function) if isinstance(node, ast.Return))
    return [value for value in returned if value and ast.unparse(value) != "None"]
