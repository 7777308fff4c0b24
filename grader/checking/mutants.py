"""Copies of a reference with one small change each. Cases that miss one would miss a student's."""

import ast
import copy
import difflib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from grader.checking.solution import definitions, reachable
from grader.exercises.rules import PROGRAM

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.Div: (ast.FloorDiv,),
    ast.FloorDiv: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
}
_PAIRS = {"min": "max", "any": "all", "startswith": "endswith", "floor": "ceil"}
_OPPOSITES = _PAIRS | {after: before for before, after in _PAIRS.items()}
_FORGOTTEN_FUNCTIONS = ("abs", "sorted", "reversed")
_FORGOTTEN_METHODS = ("lower", "upper", "strip")
# No case can see a change in these.
_UNSEEN_FIELDS = ("annotation", "returns", "decorator_list", "exc", "cause")
# Python 3.11 has no reliable positions inside an f-string; a pattern is no expression.
_UNSEEN_NODES = (ast.Assert, ast.JoinedStr, ast.pattern)

_EXITS = ("sys.exit", "exit", "quit")

Node = ast.expr | ast.stmt


@dataclass(frozen=True)
class Mutant:
    name: str  # by the changed text, so that it holds when lines move
    line: int
    before: str
    after: str
    source: str
    file: str = "reference.py"


def mutants(source: str, functions: Iterable[str], is_program: bool = False) -> list[Mutant]:
    """Of these functions or classes, and of whatever in the file they use. Of a program, of all."""
    tree = ast.parse(source)
    defined = definitions(tree)
    roots = [(owner, defined[owner]) for owner in reachable(defined, functions)]
    if is_program:
        roots = [(getattr(statement, "name", PROGRAM), statement) for statement in tree.body]
    lines = source.encode().splitlines(keepends=True)
    found, names, seen = [], Counter[str](), {source}
    for owner, root in roots:
        for node in _nodes(root):
            for change in _changes(node):
                if (changed := _rewrite(lines, node, change)) in seen:
                    continue
                seen.add(changed)
                before, after = _difference(source, changed)
                name = " ".join(after.split())
                if isinstance(change, ast.Pass):
                    name = "without " + " ".join(before.split())
                names[name := f"{owner}: {name}"] += 1
                name += f" ({names[name]})" if names[name] > 1 else ""
                found.append(Mutant(name, node.lineno, before, after, changed))
    return found


def _nodes(node: ast.AST) -> Iterator[Node]:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if is_docstring or isinstance(node, _UNSEEN_NODES):
        return
    if _is_for_people(node):
        return
    if isinstance(node, Node):
        yield node
    if _decimal_in(node) is not None:
        return  # its text without the last 0 is the same number
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in _UNSEEN_FIELDS:
                yield from _nodes(child)


def _is_for_people(node: ast.AST) -> bool:
    """A prompt or a complaint on standard error, which are mostly not compared."""
    match node:
        case ast.Call(ast.Name("input")):
            return True
        case ast.Expr(ast.Call(ast.Name("print"), _, keywords)):
            return any(ast.unparse(each.value).endswith("stderr") for each in keywords)
        case ast.Call(function, [ast.Constant(str())]):
            return ast.unparse(function) in _EXITS
        case ast.keyword("encoding" | "newline"):
            return True
    return False


def _decimal_in(node: ast.AST) -> Decimal | None:
    match node:
        case ast.Call(
            ast.Name("Decimal") | ast.Attribute(attr="Decimal"), [ast.Constant(str(text))]
        ):
            if re.fullmatch(r"-?\d+(\.\d+)?", text):
                return Decimal(text)
    return None


def _with(node: Node, **fields: Any) -> Node:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _changes(node: Node) -> Iterator[Node]:
    if (amount := _decimal_in(node)) is not None:
        yield from (_with(node, args=[ast.Constant(str(amount + step))]) for step in (1, -1))
    match node:
        case ast.Compare(ops=ops):
            for index, op in enumerate(ops):
                for other in _OPERATORS[type(op)]:
                    yield _with(node, ops=[*ops[:index], other(), *ops[index + 1 :]])
        case ast.BinOp(op=operator) | ast.BoolOp(op=operator) | ast.AugAssign(op=operator):
            yield from (_with(node, op=other()) for other in _OPERATORS.get(type(operator), ()))
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield operand
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield from (ast.Constant(number + 1), ast.Constant(number - 1))
        case ast.Constant(str(text)):
            yield ast.Constant(text[:-1] if text else "?")
        case ast.Call(ast.Name(name), [argument], []) if name in _FORGOTTEN_FUNCTIONS:
            yield argument
        case ast.Call(ast.Attribute(value, name), [], []) if name in _FORGOTTEN_METHODS:
            yield value
        case ast.Call(ast.Name(name) as function) if name in _OPPOSITES:
            yield _with(node, func=_with(function, id=_OPPOSITES[name]))
        case ast.Attribute(attr=name) if name in _OPPOSITES:
            yield _with(node, attr=_OPPOSITES[name])
        case ast.IfExp(body=body, orelse=orelse):
            yield from (body, orelse)
        case ast.Continue():
            yield ast.Break()
        case ast.Expr(ast.Call()) | ast.Raise():
            yield ast.Pass()
        case ast.Return(value) if value and ast.unparse(value) != "None":
            yield ast.Return(ast.Constant(None))


def _rewrite(lines: list[bytes], node: Node, change: Node) -> str:
    """Only the node's own text is replaced, so that a diff shows the change and nothing else."""
    assert node.end_lineno and node.end_col_offset is not None
    head = b"".join([*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]]).decode()
    tail = b"".join([lines[node.end_lineno - 1][node.end_col_offset :], *lines[node.end_lineno :]])
    bare = f"{head}{ast.unparse(change)}{tail.decode()}"
    if isinstance(change, ast.stmt):
        return bare
    safe = f"{head}({ast.unparse(change)}){tail.decode()}"
    try:
        return bare if ast.dump(ast.parse(bare)) == ast.dump(ast.parse(safe)) else safe
    except SyntaxError:
        return safe


def _difference(source: str, changed: str) -> tuple[str, str]:
    diff = list(difflib.unified_diff(source.split("\n"), changed.split("\n"), n=0, lineterm=""))[2:]
    before, after = ("\n".join(line[1:] for line in diff if line[0] == sign) for sign in "-+")
    return before, after
