"""The type of a parameter without an annotation, as far as the solution's own code shows it."""

import ast
import contextlib
import re
from collections.abc import Iterator

from grader.scaffolding.generators import type_like
from grader.scaffolding.solution import last_name, literal

_TEXT_METHODS = r"lower|upper|title|split|[lr]?strip|is[a-z]+|startswith|endswith|replace"
_TEXTS = re.compile(
    r"(\w*_)?(s|name|owner|title|author|word|text|sentence|string|message|line|label)\d?"
)
_SIGN = r"([<>]=?|[=!]=|[-+]=?|//?|%|\*\*)"


def type_by_use(tree: ast.Module, function: ast.FunctionDef, name: str) -> str:
    """As an annotation."""
    if given := list(_given_in_calls(tree, function, name)):
        return type_like(given)
    code = ast.unparse(function)
    if kind := _plain_type(code, name):
        return kind
    if re.search(rf"\bsum\({name}\)", code):
        return "list[int]"
    for item in re.findall(rf"\bfor (\w+) in {name}\b(?![.\[])", code):
        if re.search(rf"\b{item}(\.is[a-z]+\(|(\.lower\(\))? (not )?in '| [=!]= '.')", code):
            return "str"
        if kind := _plain_type(code, item):
            return f"list[{kind}]"
    return _by_name(code, name)


def _by_name(code: str, name: str) -> str:
    """The last resort. The instructor sees the guess, and the cases that it leads to."""
    if re.search(rf"\b{name}\.(items|keys|values|get)\(", code):
        return "dict[str, int]"
    if _TEXTS.fullmatch(name):
        return "str"
    as_sequence = (
        rf"\b(len|sorted|set|list|enumerate|reversed|m(ax|in))\({name}\)|\b{name}\[|in {name}\b"
    )
    if re.search(as_sequence, code):
        return "list[str]" if _TEXTS.fullmatch(name.removesuffix("s")) else "list[int]"
    return "int"


def _plain_type(code: str, name: str) -> str:
    own = rf"(?<![\w.]){name}\b"
    if re.search(rf"{own}(\.({_TEXT_METHODS})\(| [=!]= ')", code):
        return "str"
    as_number = rf"{own} ({_SIGN} -?\d|[-/] |//|\*\*)|\d {_SIGN} {own}(?![.\[])|range\([^()]*{own}"
    return "int" if re.search(as_number, code) else ""


def _given_in_calls(tree: ast.Module, function: ast.FunctionDef, name: str) -> Iterator[object]:
    """Where the author tries it out, such as below `if __name__ == "__main__"`."""
    names = [each.arg for each in function.args.args if each.arg != "self"]
    owners = (n for n in tree.body if isinstance(n, ast.ClassDef) and function in n.body)
    called = next((own.name for own in owners if function.name == "__init__"), function.name)
    inside = set(ast.walk(function))
    assignments = (n for n in ast.walk(tree) if isinstance(n, ast.Assign) and n not in inside)
    variables = {ast.unparse(each.targets[0]): each.value for each in assignments}
    for call in ast.walk(tree):
        if isinstance(call, ast.Call) and last_name(call.func) == called and call not in inside:
            given = dict(zip(names, call.args, strict=False))
            given |= {each.arg: each.value for each in call.keywords if each.arg}
            with contextlib.suppress(KeyError, ValueError):
                value = literal(variables.get(ast.unparse(given[name]), given[name]))
                yield from [] if value is None else [value]
