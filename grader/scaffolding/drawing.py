"""Writes how each of a function's arguments is drawn, and the conditions that it then meets."""

import ast
import contextlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from grader.scaffolding.generators import (
    USUAL_LENGTH,
    Generators,
    LowerBounds,
    UnknownTypeError,
    type_like,
)
from grader.scaffolding.likeness import (
    DATE_WORDS,
    Clues,
    Draw,
    one_of,
    raw,
)
from grader.scaffolding.number_rules import restrict_number
from grader.scaffolding.parameters import DATE_TYPES, LIST_TYPE, Argument, Parameter
from grader.scaffolding.parts import GAP
from grader.scaffolding.preconditions import Evidence, is_number, leaves
from grader.scaffolding.records import records_like
from grader.scaffolding.relations import fit_day_to_month, relate
from grader.scaffolding.solution import ArrayLiteral, Solution, literal
from grader.scaffolding.texts import few_texts, text_like
from grader.scaffolding.types_by_use import type_by_use

# Annotations that say less than an example does.
_VAGUE = r"(?:[lL]ist\[)*(?:[lL]ist|[dD]ict|tuple|set)\]*|Any|object"
_INTS = r"(?:[lL]ist\[)+int\]+"
_NUMBERS = ("int", "float", "Decimal", "Fraction")
_LONGEST = 40


@dataclass(frozen=True)
class Drawing:
    solution: Solution
    evidence: Evidence
    floor: LowerBounds
    objects: Mapping[str, str] = field(default_factory=dict)
    is_narrow: bool = False

    def arguments(self, parameters: list[Parameter]) -> list[Argument]:
        """Each may depend on those before it."""
        found: list[Argument] = []
        for parameter in parameters:
            argument = self.argument(parameter)
            # An example that contradicts its annotation has no length or order to compare.
            with contextlib.suppress(TypeError):
                for earlier in found if argument.code != GAP else ():
                    relate(argument, earlier, self.evidence)
            found.append(argument)
        if not self.is_narrow:
            fit_day_to_month(found, self.evidence)
        return found

    def argument(self, parameter: Parameter) -> Argument:
        name, annotation = parameter.name, parameter.annotation
        values = self.evidence.values(name)
        defaults = []
        with contextlib.suppress(ValueError):
            defaults = [literal(parameter.default)] if parameter.default else []
        shown = [each for each in [*values, *defaults] if each is not None]
        kind = ast.unparse(annotation).strip("'") if annotation else ""
        kind = re.sub(r"\b(datetime|decimal|fractions)\.", "", kind)
        is_array = any(isinstance(each, ArrayLiteral) for each in values)
        if is_array:
            values = shown = [list(each) for each in values if isinstance(each, list)]
        if shown and (is_array or not kind or re.fullmatch(_VAGUE, kind)):
            kind = type_like(shown)
        is_guessed = not kind and not parameter.default and self.solution.guesses_types
        kind = type_by_use(self.solution.tree, self.evidence.function, name) if is_guessed else kind
        argument = Argument(parameter, kind, GAP, is_array=is_array)
        generators = self._generators(argument, defaults)
        shortest = generators.floor.length
        if records := records_like(values, self.evidence.clues, argument.variable, shortest):
            argument.code = records.code
            argument.guess(records.words, records.condition)
            return argument
        with contextlib.suppress(UnknownTypeError, RecursionError, SyntaxError):
            argument.code = generators.expression(ast.Constant(kind))
            with contextlib.suppress(TypeError):  # as in `arguments`
                self._restrict(argument, generators, values)
        argument.guesses[:0] = [f"of type {kind} by its use or name"] if is_guessed and kind else []
        return argument

    def _generators(self, argument: Argument, defaults: list[Any]) -> Generators:
        evidence, name = self.evidence, argument.parameter.name
        clues, values = evidence.clues, evidence.values(name)
        seen = list(leaves(values))
        numbers = [each for each in [*seen, *defaults] if is_number(each)]
        least = max(self.floor.number, evidence.least(name, argument.is_lone))
        least = min([least, *(int(each) for each in numbers if each >= 0)])
        shortest = max(self.floor.length, 0 if evidence.may_be_empty(name) else 1)
        text = self._text(argument, values, shortest).code
        floor = LowerBounds(least, shortest)
        # A limit that one method tests is reached through the arguments of another.
        scope = self._all_clues if self.is_narrow else clues
        limits = [*scope.constants, *scope.limits_on(name)]
        lengths = [each + 2 for each in clues.limits_on(f"len({name})") if each < _LONGEST]
        generators = Generators(self.solution.defined, limits, floor, True, clues.divides)
        return replace(
            generators,
            text=text,
            seen=numbers,
            longest=max([USUAL_LENGTH, *lengths]),
            objects=self.objects,
            is_narrow=self.is_narrow,
            item_range=evidence.item_range(name) if re.fullmatch(_INTS, argument.kind) else None,
        )

    @cached_property
    def _all_clues(self) -> Clues:
        return Clues(self.solution.nodes(self.solution.tree))

    def _text(self, argument: Argument, values: list[Any], shortest: int) -> Draw:
        """For the argument itself, or for the texts inside it."""
        name, clues = argument.parameter.name, self.evidence.clues
        texts = [each for each in leaves(values) if isinstance(each, str)]
        if (self.is_narrow or not argument.is_lone) and not clues.options(name):
            shared = self.solution.example_texts if self.is_narrow else []
            return few_texts(texts or shared, clues, self.is_narrow)
        return text_like(texts, clues, name, shortest if argument.is_lone else 1)

    def _restrict(self, argument: Argument, generators: Generators, values: list[Any]) -> None:
        variable, shortest = argument.variable, generators.floor.length
        if argument.kind in _NUMBERS:
            restrict_number(argument, generators, self.evidence, self._all_clues)
        elif argument.kind in DATE_TYPES:
            argument.guesses.append(f"a date {DATE_WORDS}")
        elif argument.kind == "str":
            draw = self._text(argument, values, shortest)
            argument.guess(draw.words, f"re.fullmatch({raw(draw.pattern)}, {variable})")
        elif argument.kind.startswith("Literal["):
            argument.conditions.append(f"{variable} in {argument.kind.removeprefix('Literal')}")
        elif re.match(
            r"(?i)(typing\.)?(list|sequence|iterable|dict|set|tuple\[.*\.\.\.)", argument.kind
        ):
            if shortest:
                argument.guess("not empty", f"len({variable}) > 0")
            self._restrict_length(argument)
            self._restrict_items(argument, generators, values)
            if row := re.fullmatch(LIST_TYPE, argument.item_kind):
                self._restrict_grid(argument, row[1], generators, values)
            elif argument.item_kind:
                self._restrict_order(argument)
        elif re.match(r"(?i)(typing\.)?tuple\[", argument.kind):
            self._restrict_items(argument, generators, values)

    def _restrict_length(self, argument: Argument) -> None:
        fewest, must_differ = self.evidence.fewest_items(argument.parameter.name)
        if fewest and argument.item_kind in (*_NUMBERS, "str") and not self.is_narrow:
            items = f"set({argument.variable})" if must_differ else argument.variable
            words = f"at least {fewest} {'different ' if must_differ else ''}items long"
            argument.guess(words, f"len({items}) >= {fewest}")
            argument.required.append(f"len({items}) >= {fewest}")

    def _restrict_items(
        self, argument: Argument, generators: Generators, values: list[Any]
    ) -> None:
        """Shrinking would otherwise show a student a 0 or a "" that no case has."""
        variable, kind, least = argument.variable, argument.kind, generators.floor.number
        if "Literal[" in kind:
            return
        kinds = [each for each in ("int", "float", "Decimal") if re.search(rf"\b{each}\b", kind)]
        is_flat = argument.item_kind in kinds
        items = variable if is_flat else f"inside({variable}, {', '.join(kinds)})"
        if "[" not in kind:
            argument.guesses.append("filled with whole numbers, as nothing shows its items")
        elif generators.item_range:
            low, high = generators.item_range
            condition = f"all({low} <= item <= {high} for item in {items})"
            argument.guess(f"filled with numbers from {low} to {high}", condition)
        elif kinds and least < 0:
            argument.guesses.append("filled with numbers of either sign")
        elif kinds:
            argument.guess(
                f"without numbers below {least}", f"all(item >= {least} for item in {items})"
            )
        if re.search(r"\bstr\b", kind):
            text = self._text(argument, values, 1)
            argument.guesses.append(f"filled with texts ({text.words})")
            if "" not in leaves(values):
                test = f"re.fullmatch({raw(text.pattern)}, text)"
                argument.conditions.append(f"all({test} for text in inside({variable}, str))")

    def _restrict_order(self, argument: Argument) -> None:
        name, variable = argument.parameter.name, argument.variable
        is_sorted = self.evidence.is_sorted(name)
        if self.evidence.is_distinct(name) and "list" not in argument.item_kind.lower():
            argument.code = f"{'set' if is_sorted else 'dict.fromkeys'}({argument.code})"
            argument.code = argument.code if is_sorted else f"list({argument.code})"
            argument.guess("without repeats", f"len(set({variable})) == len({variable})")
        if is_sorted:
            argument.code = f"sorted({argument.code})"
            argument.guess("sorted", f"list({variable}) == sorted({variable})")

    def _restrict_grid(
        self, argument: Argument, cell_kind: str, generators: Generators, values: list[Any]
    ) -> None:
        name, variable = argument.parameter.name, argument.variable
        if self.is_narrow or not self.evidence.is_rectangular(name):
            return
        cell = generators.expression(ast.Constant(cell_kind), 2)
        cells = list(leaves(values))
        if len(cells) > 3 and len(set(cells)) <= 3 and len(set(cells)) * 2 <= len(cells):
            options = sorted(set(cells), key=repr)
            cell = one_of(map(repr, options))
            condition = f"all(cell in {options} for row in {variable} for cell in row)"
            argument.guess(f"filled with {str(options)[1:-1]}", condition)
        size, is_square = f"{name}_width", self.evidence.is_square(name)
        argument.setup.append(f"{size} = rng.randint(1, 4)")
        height = size if is_square else "rng.randint(1, 4)"
        argument.code = f"[[{cell} for _ in range({size})] for _ in range({height})]"
        width = f"len({variable})" if is_square else f"len({variable}[0]) > 0"
        condition = f"all(len(row) == {width} for row in {variable})"
        argument.guess("square" if is_square else "rectangular", condition)
