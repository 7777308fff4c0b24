"""Small changes to an expression that could mend a beginner's slip. None knows of any exercise."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from grader.diagnosis.inside.text import Edit, FileText

_SIGNS: dict[type, tuple[str, ...]] = {
    ast.Lt: ("<=", ">", ">=", "==", "!="),
    ast.LtE: ("<", ">=", ">", "=="),
    ast.Gt: (">=", "<", "<=", "==", "!="),
    ast.GtE: (">", "<=", "<", "=="),
    ast.Eq: ("!=", "<=", ">=", "<", ">", "in"),
    ast.NotEq: ("==", "<", ">", "not in"),
    ast.In: ("not in", "=="),
    ast.NotIn: ("in", "!="),
    ast.Is: ("==", "is not"),
    ast.IsNot: ("!=", "is"),
    ast.And: ("or",),
    ast.Or: ("and",),
    ast.Add: ("-", "*"),
    ast.Sub: ("+",),
    ast.Mult: ("+", "**", "//", "/"),
    ast.Div: ("//", "*", "%"),
    ast.FloorDiv: ("/", "%", "*"),
    ast.Mod: ("//",),
    ast.Pow: ("*",),
    ast.BitXor: ("**",),
    ast.BitAnd: ("and", "|"),
    ast.BitOr: ("or", "&"),
}
# Functions and methods that are taken for each other.
_CONFUSED = """
    min,max any,all int,float,round,str floor,ceil sum,len sorted,reversed list,set,tuple
    range,enumerate append,extend,add,remove remove,pop index,count,find lower,upper
    strip,lstrip,rstrip
    startswith,endswith keys,values,items find,rfind sort,reverse isdigit,isalpha,isalnum
"""
_FUNCTIONS_AROUND = ("len", "abs", "sorted")
_CONVERSIONS = ("list", "tuple", "int", "float", "str")
_MAX_CHOICES = 24


class Scope(NamedTuple):
    names: Sequence[str]  # the variables of the function, or of the program
    parameters: Sequence[str]
    others: Sequence[str]  # what the file defines at its top level
    numbers: Sequence[int]
    texts: Sequence[str]


def edits_of(file: FileText, node: ast.expr, scope: Scope) -> Iterator[Edit]:
    yield from _of_operators(file, node)
    yield from _of_constants(file, node, scope)
    yield from _of_calls(file, node, scope)
    if getattr(file.parents[node], "test", None) is node:
        yield from _of_a_condition(file, node, scope)
    if isinstance(node, ast.Name) and _may_lack_self(file, node, scope):
        yield file.replace("attribute", node, f"self.{node.id}")
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load) or _is_called(file, node):
        return
    if isinstance(node, ast.Name):
        for name in scope.names[:_MAX_CHOICES]:
            yield file.replace("name", node, name)
    if _is_a_quantity(file, node):
        yield from _of_quantities(file, node, scope)
    yield from _of_values(file, node, scope)


def _may_lack_self(file: FileText, node: ast.Name, scope: Scope) -> bool:
    """Whether a method reads a name that its class has as an attribute or a method."""
    if "self" not in scope.parameters or not isinstance(node.ctx, ast.Load):
        return False
    member = rf"(self\.|[ \t]def ){node.id}\b"
    return node.id not in scope.parameters and bool(re.search(member.encode(), file.source))


def _is_called(file: FileText, node: ast.expr) -> bool:
    return getattr(file.parents[node], "func", None) is node


def _of_operators(file: FileText, node: ast.expr) -> Iterator[Edit]:
    match node:
        case ast.Compare(left, signs, rights):
            for one, sign, other in zip([left, *rights], signs, rights, strict=False):
                yield from (file.between("comparison", one, other, s) for s in _SIGNS[type(sign)])
        case ast.BoolOp(sign, operands):
            for one, other in zip(operands, operands[1:], strict=False):  # noqa: RUF007
                yield file.between("condition", one, other, _SIGNS[type(sign)][0])
                swapped = f"{file.operand(other)} {'and' if type(sign) is ast.And else 'or'} "
                if len(operands) == 2:
                    yield file.replace("condition", node, swapped + file.operand(one))
            for operand in operands:
                yield file.replace("condition", node, file.operand(operand))
            yield from _spelled_out(file, node)
        case ast.BinOp(left, sign, right):
            yield from (
                file.between("operator", left, right, s) for s in _SIGNS.get(type(sign), ())
            )
            own = file.source[file.end(left) : file.start(right)].decode().strip(" ()")
            yield file.replace(
                "operator", node, f"{file.operand(right)} {own} {file.operand(left)}"
            )
            kind = "one_off" if file.of(right) == "1" and own in "+-" else "value"
            yield file.replace(kind, node, file.operand(left))
            yield file.replace("value", node, file.operand(right))
            yield from _regrouped(file, node, own)
        case ast.UnaryOp(_, operand):
            yield file.replace("operator", node, file.operand(operand))


def _spelled_out(file: FileText, node: ast.BoolOp) -> Iterator[Edit]:
    """As `c == "a" or "e"`, which is always true."""
    match node.values:
        case [ast.Compare(left, [ast.Eq() | ast.NotEq() as sign], [first]), *others] if all(
            isinstance(each, ast.Constant) for each in others
        ):
            word = "in" if isinstance(sign, ast.Eq) else "not in"
            options = ", ".join(map(file.of, [first, *others]))
            yield file.replace("each_compared", node, f"{file.of(left)} {word} ({options})")


def _of_a_condition(file: FileText, test: ast.expr, scope: Scope) -> Iterator[Edit]:
    code = f"({file.of(test)})" if isinstance(test, ast.BoolOp | ast.IfExp) else file.of(test)
    yield file.replace("condition", test, f"not {code}")
    for name in scope.parameters:
        for new in (f"not {name}", name):
            yield file.replace("condition", test, new)
        for new in (f"not {name} or {code}", f"{name} and {code}"):
            yield file.replace("bounds" if f"{name}[" in code else "extra_condition", test, new)
        for index in (each for each in scope.names if each != name):
            yield file.replace("extra_condition", test, f"{index} < len({name}) and {code}")
    if bounds := _bounds_of_indices(file, test):
        yield file.replace("bounds", test, " and ".join([*bounds, code]))
    # A case at the edge has been forgotten.
    comparisons = [node for node in ast.walk(test) if isinstance(node, ast.Compare)]
    sides = (side for each in comparisons for side in (each.left, *each.comparators))
    compared = [file.of(side) for side in sides if not isinstance(side, ast.Constant)]
    for value in list(dict.fromkeys([*compared, *scope.names]))[:_MAX_CHOICES]:
        for part in ("and {} >= 0", "and {} > 0", "and {} != 1", "or {} == 0", "or {} == 1"):
            yield file.replace("extra_condition", test, f"{code} {part.format(value)}")
        if value in scope.parameters:
            for part in ("{} < 0", "{} < 1", "len({}) < 2"):
                yield file.replace("extra_condition", test, f"{part.format(value)} or {code}")
        for length in scope.numbers[:3] if value in scope.names else ():
            yield file.replace("extra_condition", test, f"{code} and len({value}) == {length}")
    for each in comparisons:
        if isinstance(each.ops[0], ast.Eq | ast.NotEq) and len(each.ops) == 1:
            left, right = file.of(each.left), file.of(each.comparators[0])
            sign = "in" if isinstance(each.ops[0], ast.Eq) else "not in"
            for number in ("0", "1"):
                yield file.replace("extra_condition", each, f"{left} {sign} ({right}, {number})")


def _bounds_of_indices(file: FileText, test: ast.expr) -> list[str]:
    """From the outside in, as they must be tested."""
    items = [node for node in ast.walk(test) if isinstance(node, ast.Subscript)]
    return list(
        dict.fromkeys(
            f"0 <= {file.of(each.slice)} < len({file.of(each.value)})"
            for each in reversed(items)
            if not isinstance(each.slice, ast.Slice | ast.Constant | ast.UnaryOp)
        )
    )


def _regrouped(file: FileText, node: ast.BinOp, sign: str) -> Iterator[Edit]:
    """As `a + b / 2` for `(a + b) / 2`."""
    if isinstance(right := node.right, ast.BinOp):
        inner = file.source[file.end(right.left) : file.start(right.right)].decode().strip(" ()")
        first = f"({file.operand(node.left)} {sign} {file.operand(right.left)})"
        yield file.replace("operator", node, f"{first} {inner} {file.operand(right.right)}")
    if isinstance(left := node.left, ast.BinOp):
        inner = file.source[file.end(left.left) : file.start(left.right)].decode().strip(" ()")
        second = f"({file.operand(left.right)} {sign} {file.operand(node.right)})"
        yield file.replace("operator", node, f"{file.operand(left.left)} {inner} {second}")


def _of_constants(file: FileText, node: ast.expr, scope: Scope) -> Iterator[Edit]:
    match node:
        case ast.Constant(bool(truth)):
            yield file.replace("value", node, str(not truth))
        case ast.Constant(int(number) | float(number)):
            near = [number + 1, number - 1, 0, 1, -1, -number, 10 * number, *scope.numbers]
            near += [number // 10] if abs(number) >= 100 else []
            for other in dict.fromkeys(near):
                yield file.replace("number", node, repr(other))
            for name in scope.names[:_MAX_CHOICES]:
                yield file.replace("value", node, name)
        case ast.Constant(None):
            yield file.replace("value", node, "(None, None)")
        case ast.Constant(str(text)):
            if "{" in text:
                yield file.replace("f_string", node, f"f{file.of(node)}")
            if text in ("a", "w") and ast.unparse(file.parents[node]).startswith("open("):
                yield file.replace("call", node, "'w'" if text == "a" else "'a'")
            if text in scope.names:
                yield file.replace("quotes", node, text)
            if text in ("True", "False", "None") or text.isdecimal():
                yield file.replace("value", node, text)
            near_texts = [text.lower(), text.upper(), text.capitalize(), text.strip(), f"{text} "]
            for other_text in dict.fromkeys([*scope.texts, *near_texts, "", " "]):
                yield file.replace("text", node, repr(other_text))
        case ast.Tuple(items, ast.Load()) if len(items) != 2:
            yield file.replace("value", node, f"[{', '.join(map(file.of, items))}]")
        case ast.Tuple([one, other]):
            yield file.replace("order", node, f"({file.of(other)}, {file.of(one)})")
        case ast.List([item], ast.Load()):
            yield file.replace("value", node, file.operand(item))
        case ast.List([_, _, *_] as items, ast.Load()):
            yield file.replace("conversion", node, f"({', '.join(map(file.of, items))})")
        case ast.Dict([]):
            yield from (file.replace("value", node, empty) for empty in ("[]", "set()"))


def _of_calls(file: FileText, node: ast.expr, scope: Scope) -> Iterator[Edit]:
    match node:
        case ast.Call(function, arguments, keywords):
            yield from _other_functions(file, function, scope)
            called, texts = file.of(function), list(map(file.of, arguments))
            if len(texts) == 1 and not keywords:
                kind = "print" if called == "print" else "call"
                yield file.replace(kind, node, file.operand(arguments[0]))
                yield file.replace("call", node, f"{called}[{texts[0]}]")
            if len(texts) == 2 and not keywords:
                yield file.replace("order", node, f"{called}({texts[1]}, {texts[0]})")
                yield from (file.replace("call", node, f"{called}({each})") for each in texts)
            if isinstance(function, ast.Attribute) and not texts:
                yield file.replace("call", node, file.of(function.value))
            if called == "round" and len(texts) == 1:
                yield from (file.replace("call", node, f"round({texts[0]}, {n})") for n in (1, 2))
            if called.endswith(".pop") and not texts:
                yield file.replace("call", node, f"{called}(0)")
            if called == "range" and 0 < len(texts) < 3:
                yield from _other_ranges(file, node, ["0", *texts][-2:])
            if called == "sorted" or called.endswith(".sort"):
                given = [*texts, *(f"{k.arg}={file.of(k.value)}" for k in keywords)]
                yield file.replace("call", node, f"{called}({', '.join([*given, 'reverse=True'])})")
        case ast.Attribute(ctx=ast.Load()) if not _is_called(file, node):
            yield file.replace("call", node, f"{file.of(node)}()")
            owner = file.of(node.value)
            names = {
                n.attr
                for n in file.parents
                if isinstance(n, ast.Attribute) and not _is_called(file, n)
            }
            for name in sorted(names)[:_MAX_CHOICES]:
                yield file.replace("name", node, f"{owner}.{name}")
        case ast.Subscript(value, index, ast.Load()):
            if isinstance(value, ast.Attribute) or file.of(value) in vars(builtins):
                yield file.replace("call", node, f"{file.of(value)}({file.of(index)})")
            yield file.replace("value", node, file.operand(value))
            if not isinstance(index, ast.Slice):
                yield file.replace("value", node, file.operand(index))
                absent = f"{file.operand(value)}.get({file.of(index)}, 0)"
                yield file.replace("first_time", node, absent)
                ends = (f":{file.of(index)}", f"{file.of(index)}:", "0", "-1")
                yield from (file.replace("value", index, each) for each in ends)


def _other_functions(file: FileText, function: ast.expr, scope: Scope) -> Iterator[Edit]:
    name = getattr(function, "id", None) or getattr(function, "attr", "")
    groups = (group.split(",") for group in _CONFUSED.split())
    others = [other for group in groups if name in group for other in group]
    if isinstance(function, ast.Name) and name not in (*vars(builtins), *scope.others):
        others += [*scope.others, *get_close_matches(name, list(vars(builtins)))]
    elif isinstance(function, ast.Attribute) and name not in (
        known := {*dir(list), *dir(str), *dir(dict)}
    ):
        others += get_close_matches(name, sorted(known))
    start = file.of(function).removesuffix(name)
    for other in dict.fromkeys(others):
        yield file.replace("call", function, start + other)


def _other_ranges(file: FileText, node: ast.Call, ends: list[str]) -> Iterator[Edit]:
    low, high = ends
    next_one = int(low) + 1 if low.isdecimal() else f"{low} + 1"
    for new in (f"range(1, {high})", f"range({next_one}, {high} + 1)", f"range(len({high}))"):
        yield file.replace("loop", node, new)


def _is_a_quantity(file: FileText, node: ast.expr) -> bool:
    """Whether it stands where a number might, and is the whole of that number."""
    if not isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.Subscript | ast.Attribute):
        return False
    parent = file.parents[node]
    if isinstance(parent, ast.Subscript):
        return parent.slice is node
    places = (ast.Compare, ast.Slice, ast.Return, ast.Assign, ast.AugAssign, ast.Tuple, ast.Call)
    is_measured = isinstance(parent, ast.Call) and file.of(parent.func) in ("len", "map", "list")
    return isinstance(parent, (*places, ast.BinOp)) and not is_measured


def _of_quantities(file: FileText, node: ast.expr, scope: Scope) -> Iterator[Edit]:
    # Where a number is added already, changing that number says the same more plainly.
    for sum_ in (node, file.parents[node]):
        is_sum = isinstance(sum_, ast.BinOp) and isinstance(sum_.op, ast.Add | ast.Sub)
        if is_sum and isinstance(getattr(sum_, "right", None), ast.Constant):
            return
    if "input(" in file.of(node):  # the slip is where that number is used
        return
    for sign in "+-":
        yield file.replace_loosely("one_off", node, f"{file.of(node)} {sign} 1")


def _of_values(file: FileText, node: ast.expr, scope: Scope) -> Iterator[Edit]:
    parent, code = file.parents[node], file.operand(node)
    is_whole = isinstance(parent, ast.Return | ast.Assign | ast.AugAssign)
    is_given = isinstance(parent, ast.Call) and file.of(parent.func).endswith(("print", "append"))
    if is_whole or is_given:
        if isinstance(node, ast.Name | ast.Attribute):
            yield file.replace("copy", node, f"{code}.copy()")
        wrapped = [f"{name}({file.of(node)})" for name in _FUNCTIONS_AROUND]
        yield from (file.replace("conversion", node, f"{n}({file.of(node)})") for n in _CONVERSIONS)
        for new in (f"[{file.of(node)}]", f"{code}[::-1]", f"{code}[:]", *wrapped):
            yield file.replace("value", node, new)
        for new in (f"max(0, {file.of(node)})", f"{code}[0]", f"{code}[:-1]", f"{code}[1:]"):
            yield file.replace("rewrite", node, new)
        for name in scope.parameters:
            yield file.replace("value", node, f"{code}[:{name}]")
        for other in simple_values(scope):
            yield file.replace("rewrite", node, other)
    elif isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Add):
        for new in (f"[{file.of(node)}]", f"str({file.of(node)})", f"int({file.of(node)})"):
            yield file.replace("conversion", node, new)
    elif isinstance(parent, ast.Compare) and isinstance(node, ast.Subscript | ast.Attribute):
        yield from (file.replace("conversion", node, f"{n}({code})") for n in ("int", "float"))
    elif isinstance(parent, ast.Compare | ast.Call) and isinstance(node, ast.Name):
        for new in (f"len({code})", f"int({code})", f"{code}.lower()", f"{code}[0]", f"{code}[-1]"):
            yield file.replace("rewrite", node, new)
        for name in scope.parameters:
            yield file.replace("rewrite", node, f"{name}[{code}]")


def simple_values(scope: Scope) -> list[str]:
    lengths = (f"len({name})" for name in scope.parameters)
    return [*lengths, *scope.names[:_MAX_CHOICES], "0", "[]", "1", "-1", "True", "False", "''"]
