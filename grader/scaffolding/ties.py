"""Finds where a solution chooses among items that tie. Right answers may choose otherwise."""

import ast
import builtins
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.scaffolding.likeness import is_ordering
from grader.scaffolding.solution import last_name

_RULES = r"(?i)\b(ties?|tied|stable|(first|last) (one|such|of (them|those))|earliest|equally)\b"


class Ties(NamedTuple):
    tests: list[str]  # code that tells from the arguments whether there is a tie
    guesses: list[str]


def ties_in(nodes: list[ast.AST], docstring: str, parameters: frozenset[str] = frozenset()) -> Ties:
    """`parameters` are those that a test may use. A docstring can give a rule for ties."""
    if re.search(_RULES, docstring):
        return Ties([], [])
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    known = (parameters | set(dir(builtins))) - stored
    tests, guesses = [], []
    for node, choice in _choices(nodes):
        if parameters and choice and all(_free_names(part) <= known for part in choice):
            tests.append(f"is_tied({', '.join(map(ast.unparse, choice))})")
            guesses.append(
                f"no items tie on line {node.lineno}, as right answers could then differ"
            )
        else:
            guesses.append(
                f"items that tie on line {node.lineno} must be treated as your solution does: "
                "give that rule in the statement, or write a @checker"
            )
    return Ties(list(dict.fromkeys(tests)), list(dict.fromkeys(guesses)))


def overwrites_entries(nodes: list[ast.AST]) -> bool:
    """Whether it fills a dict with no thought for a key that comes twice."""
    code = "\n".join(ast.unparse(node) for node in nodes if isinstance(node, ast.stmt))
    return any(
        re.search(rf"\b{name}\[.+\] = ", code)
        and not re.search(rf"if .* in {name}\b|\b{name}(\.(get|setdefault)\(|\[.+\] [-+*]=)", code)
        for name in re.findall(r"(\w+)(?:: [^=\n]+)? = (?:\{\}|dict\(\))", code)
    )


def _choices(nodes: list[ast.AST]) -> Iterator[tuple[ast.expr, list[ast.expr]]]:
    """Each with its function, items and key, as far as it has those."""
    for node in nodes:
        match node:
            case ast.Call(function, given, keywords):
                name = last_name(function)
                key = next((each.value for each in keywords if each.arg == "key"), None)
                breaks_ties = isinstance(key, ast.Lambda) and isinstance(key.body, ast.Tuple)
                if key and not breaks_ties and name in ("max", "min", "sorted", "sort"):
                    yield node, [function, given[0], key] if len(given) == 1 else []
                elif name == "most_common":
                    yield node, []
            case ast.DictComp(
                ast.Name(new_key), _, [ast.comprehension(ast.Tuple([_, ast.Name(value)]), source)]
            ) if new_key == value and ast.unparse(source).endswith(".items()"):
                yield node, []  # of the keys with one value, it keeps the last
            case ast.For(body=body):
                records = (n for each in body for n in ast.walk(each) if isinstance(n, ast.If))
                yield from ((each.test, []) for each in records if _keeps_the_best(each))


def _keeps_the_best(branch: ast.If) -> bool:
    """As in `if len(word) > len(best): best = word`, where more is kept than is compared."""
    test = branch.test
    comparisons = [n for n in ast.walk(test) if isinstance(n, ast.Compare) and is_ordering(n)]
    sides = {ast.unparse(side) for each in comparisons for side in (each.left, *each.comparators)}
    assignments = [each for each in branch.body if isinstance(each, ast.Assign)]
    targets = {name for each in assignments for name in _free_names(each.targets[0])}
    values = (value for each in assignments for value in getattr(each.value, "elts", [each.value]))
    keeps_more = any(
        isinstance(value, ast.Name | ast.Subscript) and ast.unparse(value) not in sides
        for value in values
    )
    is_swap = any(isinstance(n, ast.Subscript) for a in assignments for n in ast.walk(a.targets[0]))
    return bool(sides and targets & _free_names(test)) and keeps_more and not is_swap


def _free_names(expression: ast.expr) -> set[str]:
    nodes = list(ast.walk(expression))
    bound = {node.arg for node in nodes if isinstance(node, ast.arg)}
    return {node.id for node in nodes if isinstance(node, ast.Name)} - bound
