"""Draws one argument to suit another, as a position suits its list."""

import ast
import re

from grader.scaffolding.likeness import (
    DRAW_DAYS,
    Clues,
)
from grader.scaffolding.parameters import DATE_TYPES, Argument
from grader.scaffolding.parts import GAP
from grader.scaffolding.preconditions import Evidence


def relate(argument: Argument, earlier: Argument, evidence: Evidence) -> None:
    name, other = argument.parameter.name, earlier.parameter.name
    own, theirs = argument.variable, earlier.variable
    has_length = bool(earlier.item_kind) or earlier.kind == "str"
    has_size = has_length or not earlier.is_lone
    if earlier.code == GAP:
        return
    if has_length and argument.kind == "int" and evidence.is_index(name, other):
        earlier.never_draw_empty()
        argument.draw_instead(f"rng.randrange(len({theirs}))")
        argument.guess(f"a position in `{other}`", f"0 <= {own} < len({theirs})")
    elif has_size and argument.kind == "int" and evidence.is_within_length(name, other):
        earlier.never_draw_empty()
        argument.draw_instead(f"rng.randint(1, len({theirs}))")
        argument.guess(f"from 1 to the length of `{other}`", f"1 <= {own} <= len({theirs})")
    elif has_length and argument.kind == earlier.kind and evidence.is_as_long(name, other):
        lengths = r"rng\.randint\(\d, \d+\)(?=\)[\])]$|\)\)$)"
        argument.code, changes = re.subn(lengths, f"len({theirs})", argument.code)
        if changes:
            argument.guess(f"as long as `{other}`", f"len({own}) == len({theirs})")
    elif argument.kind == earlier.item_kind and _is_sought(name, evidence.clues):
        argument.draw_instead(f"rng.choice([*{theirs}, {argument.code}])")
    elif argument.kind == earlier.kind and argument.kind in DATE_TYPES:
        _order_dates(argument, earlier, evidence)
    elif argument.kind == earlier.kind and evidence.is_upper_bound(name, other):
        argument.code = f"max({theirs}, {argument.code})"
        argument.guess(f"at least `{other}`", f"{theirs} <= {own}")


def _order_dates(argument: Argument, earlier: Argument, evidence: Evidence) -> None:
    other = earlier.parameter.name
    if not (order := evidence.date_order(argument.parameter.name, other)):
        return
    sign, words, test = ("+", "before", ">=") if order > 0 else ("-", "after", "<=")
    argument.draw_instead(f"{earlier.variable} {sign} {DRAW_DAYS}")
    if argument.kind == "datetime":
        argument.code += f" {sign} timedelta(minutes=rng.randrange(0, 1440, 30))"
    argument.guess(f"not {words} `{other}`", f"{argument.variable} {test} {earlier.variable}")


def _is_sought(name: str, clues: Clues) -> bool:
    """Whether it is compared with items, so that it should often be one of them."""
    for node in clues.nodes:
        match node:
            case ast.Compare(left, _, [right]) if name in map(ast.unparse, (left, right)):
                if isinstance(left, ast.Name | ast.Subscript) and isinstance(
                    right, ast.Name | ast.Subscript
                ):
                    return name not in ("n", "k", "size", "count")
            case ast.Call(ast.Attribute(_, "index" | "count" | "remove"), [ast.Name(sought)]):
                if sought == name:
                    return True
    return False


def fit_day_to_month(arguments: list[Argument], evidence: Evidence) -> None:
    numbers = {each.parameter.name: each for each in arguments if each.kind == "int"}
    month, day = numbers.get("month"), numbers.get("day")
    if not (month and day and "1 <= month <= 12" in month.conditions):
        return
    if evidence.is_of_a_date("day", 31):
        last = f"days_in({'year' if 'year' in numbers else 1}, month)"
        day.draw_instead("rng.choice([1, 28, 29, 30, 31, rng.randint(1, 28)])")
        day.guess("a day of that month", f"1 <= day <= {last}")
        month.required.append(f"day <= {last}")
