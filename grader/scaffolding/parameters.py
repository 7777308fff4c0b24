"""Writes how each of a function's arguments is drawn, and the conditions that it then meets."""

import ast
import contextlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from grader.scaffolding.generators import (
    USUAL_LENGTH,
    Generators,
    LowerBounds,
    UnknownTypeError,
    type_like,
)
from grader.scaffolding.likeness import (
    DATE_WORDS,
    DRAW_DAYS,
    Clues,
    Draw,
    NumberSpan,
    number_within,
    one_of,
    raw,
    whole_between,
)
from grader.scaffolding.parts import GAP, RESERVED
from grader.scaffolding.preconditions import Evidence, is_number, leaves
from grader.scaffolding.records import records_like
from grader.scaffolding.solution import ArrayLiteral, Solution, literal, names_in
from grader.scaffolding.texts import few_texts, text_like
from grader.scaffolding.types_by_use import type_by_use

# Annotations that say less than an example does.
_VAGUE = r"(?:[lL]ist\[)*(?:[lL]ist|[dD]ict|tuple|set)\]*|Any|object"
_LIST = r"(?:typing\.)?(?:[lL]ist|Sequence|Iterable)\[(.*)\]"
_INTS = r"(?:[lL]ist\[)+int\]+"
_NUMBERS = ("int", "float", "Decimal", "Fraction")
_SHARES = {
    "float": "rng.randint(1, 99) / 100",
    "Decimal": "Decimal(rng.randint(1, 99)) / 100",
    "Fraction": "Fraction(rng.randint(1, 11), 12)",
}
_LONGEST = 40
_DATES = ("date", "datetime")


class Parameter(NamedTuple):
    name: str
    annotation: ast.expr | None
    default: ast.expr | None = None
    is_keyword: bool = False  # and never given by position


@dataclass
class Argument:
    parameter: Parameter
    kind: str  # its type, as an annotation
    code: str
    setup: list[str] = field(default_factory=list)  # lines that come before it
    conditions: list[str] = field(default_factory=list)
    required: list[str] = field(default_factory=list)  # a drawn case that fails these is left out
    guesses: list[str] = field(default_factory=list)
    is_array: bool = False  # it is drawn as a list, and given as numpy's array

    @property
    def variable(self) -> str:
        name = self.parameter.name
        return f"some_{name}" if name in RESERVED else name

    @property
    def item_kind(self) -> str:
        """Empty if it is no list."""
        return found[1] if (found := re.fullmatch(_LIST, self.kind)) else ""

    @property
    def is_lone(self) -> bool:
        """Whether it is no container."""
        return not re.search(r"\[|list|tuple|set|dict", self.kind.replace("Optional[", ""))

    def guess(self, words: str, condition: str) -> None:
        self.guesses.append(words)
        self.conditions.append(condition)

    def draw_instead(self, code: str) -> None:
        """What was guessed before then no longer holds."""
        self.code, self.conditions, self.guesses = code, [], []

    def never_draw_empty(self) -> None:
        self.code = re.sub(r"(range\(|k=)rng\.randint\(0, ", r"\1rng.randint(1, ", self.code)


def parameters_of(function: ast.FunctionDef) -> list[Parameter]:
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults]
    pairs = zip(positional, defaults, strict=True)
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)
    return [
        *(Parameter(each.arg, each.annotation, default) for each, default in pairs),
        *(Parameter(each.arg, each.annotation, default, True) for each, default in keywords),
    ]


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
                    self._relate(argument, earlier)
            found.append(argument)
        self._fit_day({each.parameter.name: each for each in found if each.kind == "int"})
        return found

    def _fit_day(self, numbers: dict[str, Argument]) -> None:
        month, day = numbers.get("month"), numbers.get("day")
        if not (month and day and "1 <= month <= 12" in month.conditions) or self.is_narrow:
            return
        if self.evidence.is_of_a_date("day", 31):
            last = f"days_in({'year' if 'year' in numbers else 1}, month)"
            day.draw_instead("rng.choice([1, 28, 29, 30, 31, rng.randint(1, 28)])")
            day.guess("a day of that month", f"1 <= day <= {last}")
            month.required.append(f"day <= {last}")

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

    @property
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
            self._restrict_number(argument, generators)
        elif argument.kind in _DATES:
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
            if row := re.fullmatch(_LIST, argument.item_kind):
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

    def _restrict_number(self, argument: Argument, generators: Generators) -> None:
        variable, least = argument.variable, generators.floor.number
        low, high = self._stated_bounds(argument, least)
        name = argument.parameter.name
        if (name, argument.kind) == ("month", "int") and self.evidence.is_of_a_date(name, 12):
            argument.code = "rng.randint(1, 12)"
            argument.guess("from 1 to 12", "1 <= month <= 12")
        elif period := self._period(argument):
            last = period - 1  # often, so that several counters go round in one step
            argument.code = f"rng.choice([rng.randint(0, {last}), {last - 1}, {last}, {last}])"
            argument.guess(f"from 0 to {last}", f"0 <= {variable} <= {last}")
        elif low is not None and high is not None:
            argument.code = whole_between(low, high, self.evidence.clues)
            argument.guess(f"from {low} to {high}", f"{low} <= {variable} <= {high}")
        elif low is not None:
            raised = replace(generators, floor=generators.floor._replace(number=low))
            argument.code = f"max({low}, {raised.expression(ast.Name('int'))})"
            argument.guess(f"at least {low}", f"{variable} >= {low}")
        elif argument.kind in _SHARES and self.evidence.is_share(argument.parameter.name):
            argument.code = _SHARES[argument.kind]
            argument.guess("above 0 and below 1", f"0 < {variable} < 1")
        elif argument.kind == "float" and (ends := self.evidence.float_range(name)):
            span = NumberSpan((), has_fraction=True, low=least, high=least)
            argument.code = f"float({number_within(span, *ends, self.evidence.clues).code})"
            argument.guess(f"from {ends[0]} to {ends[1]}", f"{ends[0]} <= {variable} <= {ends[1]}")
        elif argument.kind == "Fraction" and least > 0:
            argument.guess("above 0", f"{variable} > 0")
        elif least >= 0:
            argument.guess(f"at least {least}", f"{variable} >= {least}")
        else:
            argument.guesses.append("of either sign")

    def _period(self, argument: Argument) -> int:
        """For a value that is stored unseen in a counter that goes round, as a clock's minutes."""
        name = argument.parameter.name
        clues = self.evidence.clues
        assignments = (ast.unparse(each) for each in clues.nodes if isinstance(each, ast.Assign))
        is_stored = any(re.fullmatch(rf"self\._*{name} = {name}", each) for each in assignments)
        is_tested = any(name in names_in(ast.walk(each)) for each in clues.tests)
        if argument.kind != "int" or not is_stored or is_tested:
            return 0
        period = self._all_clues.period(name)
        is_kept = all(0 <= each < period for each in self.evidence.values(name))
        return period if period > 1 and is_kept else 0

    def _stated_bounds(self, argument: Argument, least: int) -> tuple[int | None, int | None]:
        """Where only the upper one is stated, `least` serves as the lower."""
        if argument.kind != "int":
            return None, None
        low, high = self.evidence.bounds(argument.parameter.name)
        if high is None:
            return low, None
        return min(least if low is None else low, high), high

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

    def _relate(self, argument: Argument, earlier: Argument) -> None:
        name, other = argument.parameter.name, earlier.parameter.name
        own, theirs = argument.variable, earlier.variable
        has_length = bool(earlier.item_kind) or earlier.kind == "str"
        has_size = has_length or not earlier.is_lone
        if earlier.code == GAP:
            return
        if has_length and argument.kind == "int" and self.evidence.is_index(name, other):
            earlier.never_draw_empty()
            argument.draw_instead(f"rng.randrange(len({theirs}))")
            argument.guess(f"a position in `{other}`", f"0 <= {own} < len({theirs})")
        elif has_size and argument.kind == "int" and self.evidence.is_within_length(name, other):
            earlier.never_draw_empty()
            argument.draw_instead(f"rng.randint(1, len({theirs}))")
            argument.guess(f"from 1 to the length of `{other}`", f"1 <= {own} <= len({theirs})")
        elif has_length and argument.kind == earlier.kind and self.evidence.is_as_long(name, other):
            lengths = r"rng\.randint\(\d, \d+\)(?=\)[\])]$|\)\)$)"
            argument.code, changes = re.subn(lengths, f"len({theirs})", argument.code)
            if changes:
                argument.guess(f"as long as `{other}`", f"len({own}) == len({theirs})")
        elif argument.kind == earlier.item_kind and self._is_sought(name):
            argument.draw_instead(f"rng.choice([*{theirs}, {argument.code}])")
        elif argument.kind == earlier.kind and argument.kind in _DATES:
            self._order_dates(argument, earlier)
        elif argument.kind == earlier.kind and self.evidence.is_upper_bound(name, other):
            argument.code = f"max({theirs}, {argument.code})"
            argument.guess(f"at least `{other}`", f"{theirs} <= {own}")

    def _order_dates(self, argument: Argument, earlier: Argument) -> None:
        other = earlier.parameter.name
        if not (order := self.evidence.date_order(argument.parameter.name, other)):
            return
        sign, words, test = ("+", "before", ">=") if order > 0 else ("-", "after", "<=")
        argument.draw_instead(f"{earlier.variable} {sign} {DRAW_DAYS}")
        if argument.kind == "datetime":
            argument.code += f" {sign} timedelta(minutes=rng.randrange(0, 1440, 30))"
        argument.guess(f"not {words} `{other}`", f"{argument.variable} {test} {earlier.variable}")

    def _is_sought(self, name: str) -> bool:
        """Whether it is compared with items, so that it should often be one of them."""
        for node in self.evidence.clues.nodes:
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
