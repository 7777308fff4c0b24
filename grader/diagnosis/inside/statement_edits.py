"""Small changes to statements: one that is missing, one too many, or one in the wrong place."""

import ast
import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from grader.diagnosis.inside.expression_edits import Scope, simple_values
from grader.diagnosis.inside.text import Edit, FileText

_LOOPS = (ast.For, ast.While)
_BLOCKS = (*_LOOPS, ast.If)
_JUMPS = (ast.Break, ast.Continue, ast.Pass, ast.Return)
_OTHER_SIGNS = ("=", "+=", "-=", "*=")


def edits_of_function(file: FileText, function: ast.FunctionDef, scope: Scope) -> Iterator[Edit]:
    """What may be missing at its start or its end."""
    has_docstring = ast.get_docstring(function) is not None and len(function.body) > 1
    first, last = function.body[has_docstring], function.body[-1]
    if (indent := file.indent(first)) is None:
        return
    prints_its_answer = isinstance(last, ast.If) and "print(" in file.of(last)
    if not isinstance(last, ast.Return) and not prints_its_answer:
        endings = [*simple_values(scope), *(f"{name} + 1" for name in scope.names), "None, None"]
        yield from (file.after("ending", last, f"return {v}", indent) for v in endings)
    parameters = [name for name in scope.parameters if name != "self"]
    for name in parameters:
        for answer in ("0", "[]", "''", name, "None", "False", "True", "1"):
            yield file.before("guard", first, [f"if not {name}:", f"    return {answer}"])
        yield file.before("copy", first, [f"{name} = {name}.copy()"])
        for copy in (f"list({name})", f"{name}[::-1]", f"{name}.lower()", f"abs({name})"):
            yield file.before("prepare", first, [f"{name} = {copy}"])
    for name in _names_read(function):
        if name not in (*parameters, "self") and (name in scope.names or name in scope.others):
            for start in ("0", "[]", "1", "''"):
                yield file.before("missing_line", first, [f"{name} = {start}"])


def _names_read(function: ast.FunctionDef) -> list[str]:
    called = {node.func for node in ast.walk(function) if isinstance(node, ast.Call)}
    names = (n.id for n in ast.walk(function) if isinstance(n, ast.Name) and n not in called)
    return list(dict.fromkeys(names))


def edits_of_block(file: FileText, block: list[ast.stmt], scope: Scope) -> Iterator[Edit]:
    for statement, following in zip(block, [*block[1:], None], strict=True):
        yield from _of_statement(file, statement, scope)
        if isinstance(statement, _BLOCKS):
            yield from _of_heading(file, statement, scope)
        if (indent := file.indent(statement)) is None:
            continue
        if isinstance(statement, _BLOCKS):
            yield from _moves(file, statement, following, indent)
        if isinstance(statement, _LOOPS):
            yield from _once_more(file, statement, indent)
        if following and file.indent(following) == indent:
            yield from _of_neighbours(file, statement, following, indent)
    yield from _as_one_chain(file, block)


def _as_one_chain(file: FileText, block: list[ast.stmt]) -> Iterator[Edit]:
    """Three or more `if`s in a row, of which all but the first should be `elif`."""
    for are_ifs, group in groupby(block, lambda each: isinstance(each, ast.If)):
        _, *later = group
        if are_ifs and later[1:]:
            starts = list(map(file.start, later))
            new = b"".join(b"el" + file.source[a:b] for a, b in pairwise(starts)) + b"el"
            yield Edit("keyword", later[0].lineno, starts[0], starts[-1], new)


def _of_statement(file: FileText, statement: ast.stmt, scope: Scope) -> Iterator[Edit]:
    code = file.of(statement)
    if not isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
        yield file.replace("remove", statement, "" if code.startswith("elif") else "pass")
    if isinstance(statement, _JUMPS):
        yield from (file.replace("jump", statement, word) for word in ("break", "continue"))
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"), [_, *_] as values)):
            yield file.replace("print", statement, f"return {', '.join(map(file.of, values))}")
            for ending in ("''", "' '"):
                yield file.replace("call", statement, f"{code[:-1]}, end={ending})")
            yield file.replace("call", statement, f"{code[:-1]}, sep='')")
            yield file.replace("call", statement, code.replace("(", "(*", 1))
            yield file.replace("jump", statement, f"{code}; break")
            yield file.replace("jump", statement, f"{code}; exit()")
        case ast.Expr(ast.Constant()):
            pass
        case ast.Expr(value):
            yield file.replace("result_lost", statement, f"return {code}")
            used = (node.id for node in ast.walk(value) if isinstance(node, ast.Name))
            for name in dict.fromkeys(name for name in used if name in scope.names):
                yield file.replace("result_lost", statement, f"{name} = {code}")
            if isinstance(value, ast.Compare) and isinstance(value.ops[0], ast.Eq):
                yield file.between("operator", value.left, value.comparators[0], "=")
            yield file.replace("jump", statement, f"{code}; break")
        case ast.Return(None) | ast.Break() | ast.Pass() | ast.Continue():
            for answer in simple_values(scope):
                yield file.replace("missing_return", statement, f"return {answer}")
        case ast.Return(ast.expr() as value):
            if file.of(value) != "None":  # to print that would only take the `return` away
                yield file.replace("print", statement, f"print({file.of(value)})")
            if re.match(r"\w*(Error|Exception)\b", file.of(value)):
                yield file.replace("raise", statement, f"raise {file.of(value)}")
            if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
                owner = file.of(value.func.value)
                yield file.replace("returns_none", statement, f"{file.of(value)}; return {owner}")
        case ast.Assign([target], value) | ast.AugAssign(target, _, value):
            yield from (file.between("operator", target, value, sign) for sign in _OTHER_SIGNS)
            if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute):
                yield file.replace("returns_none", statement, file.of(value))
            if isinstance(target, ast.Subscript) and isinstance(statement, ast.AugAssign):
                start = f"{file.of(target.value)}.setdefault({file.of(target.slice)}, 0)"
                yield file.replace("first_time", statement, f"{start}; {code}")
            if isinstance(target, ast.Name):
                yield from (file.replace("name", target, name) for name in scope.names)
                yield file.replace("self", target, f"self.{target.id}")
                if isinstance(statement, ast.Assign):
                    yield from _other_starts(file, target.id, value, scope)
                for keep in ("max", "min"):
                    yield file.replace("rewrite", value, f"{keep}({target.id}, {file.of(value)})")
            yield file.replace("jump", statement, f"{code}; break")


def _other_starts(file: FileText, name: str, value: ast.expr, scope: Scope) -> Iterator[Edit]:
    """For the highest or lowest so far, which starts from a number that the items may not beat."""
    if not re.fullmatch(r"-?[\d.]+", file.of(value)):
        return
    uses = (node for node in file.parents if isinstance(node, ast.Name) and node.id == name)
    if any(_is_a_contest(file.parents[each]) for each in uses):
        for new in ("float('-inf')", "float('inf')", *(f"{p}[0]" for p in scope.parameters)):
            yield file.replace("start", value, new)


def _is_a_contest(node: ast.AST) -> bool:
    match node:
        case ast.Compare(_, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
            return True
        case ast.Call(ast.Name("min" | "max")):
            return True
    return False


def _of_heading(
    file: FileText, statement: ast.For | ast.While | ast.If, scope: Scope
) -> Iterator[Edit]:
    if isinstance(statement, ast.For):
        items, code = statement.iter, file.of(statement.iter)
        others = (f"list({code})", f"reversed({code})", f"range({code})", f"range(len({code}))")
        for new in (
            *others,
            f"enumerate({code})",
            f"sorted({code})",
            f"{code}.split()",
            f"{code}.lower()",
            f"{code}[1:]",
            f"{code}[:-1]",
        ):
            yield file.replace("loop", items, new)
        if isinstance(items, ast.Name | ast.Attribute):
            view = "items" if isinstance(statement.target, ast.Tuple) else "values"
            yield file.replace("loop", items, f"{code}.{view}()")
        for name in scope.parameters:
            for new in (name, f"range({name})", f"range(len({name}))"):
                yield file.replace("loop", items, new)
        return
    start = file.start(statement)
    word = next(each for each in ("elif", "if", "while") if file.of(statement).startswith(each))
    for other in {"if": ("elif", "while"), "elif": ("if",), "while": ("if",)}[word]:
        if other == "while" and isinstance(statement.body[-1], ast.Break):
            continue  # it would only take the `break` away from its own loop
        yield Edit("keyword", statement.lineno, start, start + len(word), other.encode())


def _once_more(file: FileText, loop: ast.For | ast.While, indent: str) -> Iterator[Edit]:
    """A loop that closes a group when the next one begins leaves the last group open."""
    tests = (each for each in loop.body if isinstance(each, ast.If))
    for first in (block[0] for each in tests for block in (each.body, each.orelse) if block):
        if isinstance(first, ast.Expr | ast.Assign | ast.AugAssign):
            names = (node.id for node in ast.walk(first) if isinstance(node, ast.Name))
            for condition in dict.fromkeys(["", *(f"if {name}: " for name in names)]):
                edit = file.after("once_more", loop, condition + file.of(first), indent)
                start = file.start(first)  # an edit is told at a line that it covers
                new = file.source[start : edit.start] + edit.new
                yield Edit(edit.kind, first.lineno, start, edit.end, new)


def _moves(
    file: FileText, outer: ast.For | ast.While | ast.If, following: ast.stmt | None, indent: str
) -> Iterator[Edit]:
    """Its last statements move out, also from further in, or the next statement moves in."""
    inner: ast.stmt = outer
    while isinstance(inner, _BLOCKS):
        block = inner.orelse or inner.body
        is_elif = file.of(block[0]).startswith("elif")
        if (own := file.indent(block[-1])) is None:
            return
        if not is_elif:
            for first in block[1:][-2:]:
                yield file.reindented(first, block[-1], indent)
            if following and file.indent(following) == indent:
                yield file.reindented(following, following, own)
        if inner.orelse and not is_elif and inner.body[-1].end_lineno:
            yield from _without_else(file, inner, indent)
        if isinstance(outer, _LOOPS) and inner is not outer and not is_elif:
            yield file.after("jump", block[-1], "break", own)
        inner = block[-1]


def _without_else(
    file: FileText, inner: ast.If | ast.For | ast.While, indent: str
) -> Iterator[Edit]:
    """As for `else: return False` within a loop, which belongs after that loop."""
    first, last = inner.orelse[0], inner.orelse[-1]
    start = file.line_starts[inner.body[-1].end_lineno or 0]
    moved = file.reindented(first, last, indent)
    yield Edit("indentation", first.lineno, start, moved.end, moved.new)
    yield Edit("remove", first.lineno, start, moved.end, b"")


def _of_neighbours(file: FileText, one: ast.stmt, other: ast.stmt, indent: str) -> Iterator[Edit]:
    if isinstance(one, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
        return
    swapped = f"{file.of(other)}\n{indent}{file.of(one)}"
    yield Edit("order", one.lineno, file.start(one), file.end(other), swapped.encode())
    if not isinstance(other, _LOOPS) or (own := file.indent(first := other.body[0])) is None:
        return
    heading = file.source[file.start(other) : file.start(first)].decode()
    if isinstance(one, ast.Assign):  # it should start again in each round
        new = f"{heading}{file.of(one)}\n{own}"
        yield Edit("placement", one.lineno, file.start(one), file.start(first), new.encode())


def hoisted(file: FileText, loop: ast.For | ast.While) -> Iterator[Edit]:
    """An assignment at the top of a loop that belongs before it."""
    first, indent = loop.body[0], file.indent(loop)
    if isinstance(first, ast.Assign) and loop.body[1:] and indent is not None:
        heading = file.source[file.start(loop) : file.start(first)].decode()
        new = f"{file.of(first)}\n{indent}{heading}"
        end = file.start(loop.body[1])
        yield Edit("placement", first.lineno, file.start(loop), end, new.encode())
