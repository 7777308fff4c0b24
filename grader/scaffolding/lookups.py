"""Draws an argument from the keys of another, where the solution looks the one up in the other."""

import ast
import re
from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

from grader.scaffolding.parameters import Argument
from grader.scaffolding.parts import GAP
from grader.scaffolding.preconditions import Evidence

_TABLE = r"(?:typing\.)?(?:[dD]ict|Mapping)\[(\w+), .*\]"


class _Holder(NamedTuple):
    """A type that holds keys. In its code, `{own}` is the argument and `{key}` draws a key."""

    kind: str  # a pattern, in which KEY is the type of the keys
    redrawn: str
    keys: str


_HOLDERS = (
    _Holder(r"KEY", "{key}", "[{own}]"),
    _Holder(r"(list|sequence|iterable)\[KEY\]", "[{key} for _ in {own}]", "{own}"),
    _Holder(r"set\[KEY\]", "{{{key} for _ in {own}}}", "{own}"),
    _Holder(r"(dict|mapping)\[KEY, .*\]", "{{{key}: each for each in {own}.values()}}", "{own}"),
    _Holder(
        r"(list|sequence|iterable)\[tuple\[KEY, .*\]\]",
        "[({key}, *each[1:]) for each in {own}]",
        "[each[0] for each in {own}]",
    ),
)


def draw_keys_together(arguments: list[Argument], evidence: Evidence) -> list[str]:
    """Gives the lines that follow the draws. Apart, two arguments hardly ever share their keys."""
    lines, redrawn = [], set[str]()
    plain = [each for each in arguments if each.code != GAP and not each.parameter.default]
    for argument, table in permutations(plain, 2):
        holder = _holder(argument, table)
        if holder and not redrawn & {argument.variable, table.variable}:
            names = argument.parameter.name, table.parameter.name
            if uses := set(_lookups(evidence, *names)):
                is_sure = uses == {ast.Subscript} and not _may_lack(evidence, *names)
                lines += _redraw(argument, table, holder, is_sure)
                redrawn.add(argument.variable)
    return lines


def _holder(argument: Argument, table: Argument) -> _Holder | None:
    if not (found := re.fullmatch(_TABLE, table.kind)):
        return None
    kind = argument.kind.replace("typing.", "")
    fitting = (h for h in _HOLDERS if re.fullmatch(h.kind.replace("KEY", found[1]), kind, re.I))
    return next(fitting, None)


def _lookups(evidence: Evidence, name: str, table: str) -> Iterator[type]:
    """The kind of node of each place where the argument, or a key from it, is looked up."""
    keys = {name}
    for node in evidence.clues.nodes:
        if isinstance(node, ast.For | ast.comprehension) and re.fullmatch(
            rf"(sorted\()?{name}(\.items\(\)|\.keys\(\))?\)?", ast.unparse(node.iter)
        ):
            keys.add(ast.unparse(getattr(node.target, "elts", [node.target])[0]))
    for node in evidence.clues.nodes:
        match node:
            case ast.Subscript(ast.Name(owner), ast.Name(key), ast.Load()) | ast.AugAssign(
                ast.Subscript(ast.Name(owner), ast.Name(key))
            ) if owner == table and key in keys:
                yield ast.Subscript
            case ast.Compare(ast.Name(key), [ast.In() | ast.NotIn()], [ast.Name(owner)]) | ast.Call(
                ast.Attribute(ast.Name(owner), "get" | "pop"), [ast.Name(key), *_]
            ) if owner == table and key in keys:
                yield type(node)


def _may_lack(evidence: Evidence, name: str, table: str) -> bool:
    """Whether the solution or an example provides for a key that is not there."""
    if evidence.says("KeyError") or any(isinstance(n, ast.Try) for n in evidence.clues.nodes):
        return True
    for given, known in evidence.pairs(name, table):
        items = given if isinstance(given, list | set | dict) else [given]
        keys = (each[0] if isinstance(each, tuple) and each else each for each in items)
        if isinstance(known, dict) and any(key not in list(known) for key in keys):
            return True
    return False


def _redraw(argument: Argument, table: Argument, holder: _Holder, is_sure: bool) -> list[str]:
    own, known = argument.variable, table.variable
    if argument.is_lone:
        argument.conditions = [f"({own} in {known} or {each})" for each in argument.conditions]
    else:
        argument.conditions = [
            each.replace("all(re.fullmatch(", f"all(text in {known} or re.fullmatch(")
            for each in argument.conditions
        ]
        # Other keys may undo an order, or bring repeats.
        argument.required += [each for each in argument.conditions if "re.fullmatch(" not in each]
    words = f"{'' if is_sure else 'mostly '}drawn from the keys of `{table.parameter.name}`"
    argument.guesses.append(words)
    if is_sure:
        test = f"set({holder.keys.format(own=own)}) <= set({known})"
        argument.conditions.append(test)
        argument.required.append(test)
    code = holder.redrawn.format(own=own, key=f"rng.choice(list({known}))")
    if "sorted" in argument.guesses:
        code = f"sorted({code})"
    return [f"if {known}{'' if is_sure else ' and rng.random() < 0.7'}:", f"    {own} = {code}"]
