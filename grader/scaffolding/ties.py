"""Keeps ties out of the cases where nothing says how they are broken."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from grader.exercises.ties import lines_with_halves, lines_with_ties
from grader.scaffolding.parts import Part, Trials
from grader.scaffolding.solution import constants_in, docstrings, names_in

_RULES = (
    r"(?i)\b(ties?|tied|stable|(first|last) (one|such|of (them|those)|\w+est)|earliest|equally"
    r"|then by|comes? (first|last)|(if|when) (there (is|are) )?(several|two|multiple"
    r"|more than one))\b"
)
_TALLIES = {"dict", "set", "Counter", "defaultdict", "groupby", "count"}


def ties_in(nodes: list[ast.AST], docstring: str) -> list[int]:
    """The lines on which items may tie. A docstring can give a rule for ties."""
    return [] if re.search(_RULES, " ".join(docstring.split())) else lines_with_ties(nodes)


def without_ties(part: Part, trials: Trials) -> Part:
    if not part.ties:
        return _without_halves(part, trials)
    place = f"line {', '.join(map(str, part.ties))}"
    skipping = replace(part, settings=part.settings | {"skip_ties": True})
    if part.gaps or not trials.error(skipping):
        guess = (
            f"where items tie on {place}, right answers may differ, so such cases are skipped. If "
            "your statement has a rule for ties, take out `skip_ties`"
        )
        return replace(skipping, guesses=[*part.guesses, guess])
    guess = (
        f"items that tie on {place} must be treated as your solution does: give that rule in the "
        "statement, or write a @checker"
    )
    return replace(part, guesses=[*part.guesses, guess])


def _without_halves(part: Part, trials: Trials) -> Part:
    tree = ast.parse(trials.source)
    is_computed = any(isinstance(node, ast.Div | ast.Mult) for node in ast.walk(tree))
    has_a_rule = re.search(_RULES, docstrings(tree))
    own = next((each for each in tree.body if getattr(each, "name", "") == part.name), tree)
    if has_a_rule or not (is_computed and lines_with_halves(ast.walk(own))):
        return part
    skipping = replace(part, settings=part.settings | {"skip_ties": True})
    if part.gaps or trials.error(skipping):
        return part
    guess = "a case is skipped if it rounds a half, on which right answers may differ"
    return replace(skipping, guesses=[*part.guesses, guess])


def key_test(nodes: list[ast.AST]) -> Callable[[str], bool]:
    """Whether a first field like this one stands for something that is listed only once."""
    if _overwrites_entries(nodes):
        return lambda _: True
    is_tallied = _TALLIES & names_in(nodes) or any(
        isinstance(node, ast.Dict | ast.DictComp | ast.SetComp | ast.In | ast.NotIn)
        for node in nodes
    )
    return lambda text: text.istitle() and text not in constants_in(nodes) and not is_tallied


def _overwrites_entries(nodes: list[ast.AST]) -> bool:
    """Whether it fills a dict with no thought for a key that comes twice."""
    code = "\n".join(ast.unparse(node) for node in nodes if isinstance(node, ast.stmt))
    return any(
        re.search(rf"\b{name}\[.+\] = ", code)
        and not re.search(rf"if .* in {name}\b|\b{name}(\.(get|setdefault)\(|\[.+\] [-+*]=)", code)
        for name in re.findall(r"(\w+)(?:: [^=\n]+)? = (?:\{\}|dict\(\))", code)
    )
