"""The range in which to draw an argument that is one number."""

import ast
import re
from dataclasses import replace

from grader.scaffolding.generators import (
    Generators,
)
from grader.scaffolding.likeness import (
    Clues,
    NumberSpan,
    number_within,
    whole_between,
)
from grader.scaffolding.parameters import Argument
from grader.scaffolding.preconditions import Evidence
from grader.scaffolding.solution import names_in

_SHARES = {
    "float": "rng.randint(1, 99) / 100",
    "Decimal": "Decimal(rng.randint(1, 99)) / 100",
    "Fraction": "Fraction(rng.randint(1, 11), 12)",
}


def restrict_number(
    argument: Argument, generators: Generators, evidence: Evidence, all_clues: Clues
) -> None:
    """The first rule that fits decides. `all_clues` are those of the whole solution."""
    variable, least = argument.variable, generators.floor.number
    low, high = _stated_bounds(argument, least, evidence)
    name = argument.parameter.name
    if (name, argument.kind) == ("month", "int") and evidence.is_of_a_date(name, 12):
        argument.code = "rng.randint(1, 12)"
        argument.guess("from 1 to 12", "1 <= month <= 12")
    elif period := _period(argument, evidence, all_clues):
        last = period - 1  # often, so that several counters go round in one step
        argument.code = f"rng.choice([rng.randint(0, {last}), {last - 1}, {last}, {last}])"
        argument.guess(f"from 0 to {last}", f"0 <= {variable} <= {last}")
    elif low is not None and high is not None:
        argument.code = whole_between(low, high, evidence.clues)
        argument.guess(f"from {low} to {high}", f"{low} <= {variable} <= {high}")
    elif low is not None:
        raised = replace(generators, floor=generators.floor._replace(number=low))
        argument.code = f"max({low}, {raised.expression(ast.Name('int'))})"
        argument.guess(f"at least {low}", f"{variable} >= {low}")
    elif argument.kind in _SHARES and evidence.is_share(argument.parameter.name):
        argument.code = _SHARES[argument.kind]
        argument.guess("above 0 and below 1", f"0 < {variable} < 1")
    elif argument.kind == "float" and (ends := evidence.float_range(name)):
        span = NumberSpan((), has_fraction=True, low=least, high=least)
        argument.code = f"float({number_within(span, *ends, evidence.clues).code})"
        argument.guess(f"from {ends[0]} to {ends[1]}", f"{ends[0]} <= {variable} <= {ends[1]}")
    elif argument.kind == "Fraction" and least > 0:
        argument.guess("above 0", f"{variable} > 0")
    elif least >= 0:
        argument.guess(f"at least {least}", f"{variable} >= {least}")
    else:
        argument.guesses.append("of either sign")


def _period(argument: Argument, evidence: Evidence, all_clues: Clues) -> int:
    """For a value that is stored unseen in a counter that goes round, as a clock's minutes."""
    name = argument.parameter.name
    clues = evidence.clues
    assignments = (ast.unparse(each) for each in clues.nodes if isinstance(each, ast.Assign))
    is_stored = any(re.fullmatch(rf"self\._*{name} = {name}", each) for each in assignments)
    is_tested = any(name in names_in(ast.walk(each)) for each in clues.tests)
    if argument.kind != "int" or not is_stored or is_tested:
        return 0
    period = all_clues.period(name)
    is_kept = all(0 <= each < period for each in evidence.values(name))
    return period if period > 1 and is_kept else 0


def _stated_bounds(
    argument: Argument, least: int, evidence: Evidence
) -> tuple[int | None, int | None]:
    """Where only the upper one is stated, `least` serves as the lower."""
    if argument.kind != "int":
        return None, None
    low, high = evidence.bounds(argument.parameter.name)
    if high is None:
        return low, None
    return min(least if low is None else low, high), high
