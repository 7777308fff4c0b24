"""Keeps each number of a program's input within the bounds that its prompt or docstring states."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from grader.scaffolding.likeness import Clues, NumberSpan, number_within
from grader.scaffolding.shapes import Asking, Field, LineShape, Shape
from grader.scaffolding.solution import Solution, docstrings, last_name
from grader.scaffolding.stated_bounds import RANGES, StatedBounds, without_examples

_Ends = tuple[float | None, float | None]
_UNSTATED = (None, None)
# These say nothing of which value a prompt asks for.
_IDLE_WORDS = re.compile(
    r"an?|and|are|at|between|enter|for|from|give|how|in|is|least|many|most|much|number|of|or|out"
    r"|please|than|the|to|type|up|value|what|which|your?"
)
# From a word for reading up to one for writing: "print a mark from 1 to 5" bounds no input.
_ABOUT_INPUT = re.compile(
    r"\b(?:read|ask|enter|typed?\b|input|given|line)(?:(?!\b(?:print|show|output|write)|\. ).)*",
    re.IGNORECASE,
)
# In a prompt, "1-10" is no subtraction, with or without brackets. But "2024-01-30" is a date.
_DASHED_RANGE = re.compile(r"[(\[]?(?<![\w.-])(-?[\d.]*\d) ?- ?(\d+(?:\.\d+)?)(?![\d-])[)\]]?")
_AFTER_A_COUNT = re.compile(r"\b(?:then|each|followed by|that many)\b.*", re.IGNORECASE)
_MORE_COUNTS = 5  # than the least
_LARGEST_COUNT = 50


def keep_within_bounds(shape: Shape, as_read: Shape, solution: Solution, clues: Clues) -> None:
    """`as_read` is the shape that the code shows, which knows each field's variable and prompt."""
    _copy_asking(as_read, shape)
    lines = [line for line in (*shape.head, *shape.repeated, *shape.tail) if not line.others]
    finder = _BoundsFinder(solution, clues, lines)
    for line in lines:
        for field in line.fields:
            if not (span := field.draw.span):
                continue
            ends = finder.ends(line, field, span)
            if field.count:
                if ends != _UNSTATED:
                    _bound_count(shape, field, span, ends, clues)
                _stretch_count(shape, field, ends[1], clues)
            if field.count or ends == _UNSTATED:
                continue
            low, high = _short_of(clues.end, *ends) if line in shape.repeated else ends
            if low is None or high is None or low <= high:
                draw = number_within(span, low, high, clues)
                field.draw = draw._replace(words=f"{draw.words} (as stated)")


def _bound_count(shape: Shape, field: Field, span: NumberSpan, ends: _Ends, clues: Clues) -> None:
    """However many are allowed, most cases have a few lines, which are easier to read."""
    (fewest, most), (low, high) = shape.count_range(field), ends
    fewest = max(fewest, int(low or 0))
    most = max(most, fewest + _MORE_COUNTS if low else 0)
    if high is None or fewest <= high:
        field.counts_between = fewest, most if high is None else min(most, int(high))
        words = f"from {fewest}{'' if high is None else f' to {high}'} (as stated)"
        test = number_within(span, fewest, high, clues).test
        field.draw = field.draw._replace(words=words, test=test)


def _stretch_count(shape: Shape, field: Field, high: float | None, clues: Clues) -> None:
    """A few cases go up to its stated end, or past the solution's own limit on it."""
    limits = [each + 1 for each in clues.limits_on(*field.asking.variables)]
    wanted = max(limits, default=0) if high is None else int(high)
    usual = shape.count_range(field)[1]
    largest = usual if clues.is_modest else max(usual, min(wanted, _LARGEST_COUNT))
    if largest > usual:
        field.largest_count = largest
    if largest < wanted:
        field.draw = field.draw._replace(words=f"{field.draw.words} drawn up to {largest}".strip())


def _short_of(end: str | None, low: float | None, high: float | None) -> _Ends:
    """The number that closes the input is no value to draw."""
    if end is None or not re.fullmatch(r"-?\d+", end):
        return low, high
    closing = int(end)
    if (low is not None and closing < low) or (high is not None and closing > high):
        return low, high
    if closing <= 0 or closing == low:
        return closing + 1, high
    return low, high if high is None else closing - 1


def _copy_asking(as_read: Shape, shape: Shape) -> None:
    """Samples may divide the lines otherwise, and then only the first are known to agree."""
    pairs = list(zip(as_read.head, shape.head, strict=False))
    if (len(as_read.head), len(as_read.repeated)) == (len(shape.head), len(shape.repeated)):
        pairs += zip([*as_read.repeated, *as_read.tail], shape.repeated + shape.tail, strict=False)
    for read, line in pairs:
        fields = read.fields * len(line.fields) if read.is_list else read.fields
        if len(fields) == len(line.fields):
            for own, field in zip(fields, line.fields, strict=True):
                field.asking = own.asking


@dataclass(frozen=True)
class _BoundsFinder:
    solution: Solution
    clues: Clues
    lines: list[LineShape]

    def ends(self, line: LineShape, field: Field, span: NumberSpan) -> _Ends:
        """A prompt is nearest to the value, so it comes first."""
        names = self._names(field.asking, with_prompt=not line.fields[1:])
        own = StatedBounds(names, span.samples, self._own_clues, "", is_whole=not span.has_fraction)
        found = (
            self._in_prompt(own, line, field),
            replace(own, prose=self._prose).ends(is_alone=False),
            self._unnamed(own, field),
        )
        low, high = next((each for each in found if each != _UNSTATED), _UNSTATED)
        return _UNSTATED if low is not None and high is not None and low > high else (low, high)

    def _in_prompt(self, own: StatedBounds, line: LineShape, field: Field) -> _Ends:
        prompt = _DASHED_RANGE.sub(r"(\1-\2)", field.asking.prompt)
        own = replace(own, prose=prompt)
        others = [self._names(each.asking) for each in line.fields if each is not field]
        is_taken = any(replace(own, names=names, seen=()).range_beside() for names in others)
        if not others:  # whichever word a bound follows, it is about this value
            own = replace(own, names=[*own.names, *re.findall(r"\w+(?= ?[(,]| at )", prompt)])
        return own.ends(is_alone=not is_taken and _ranges_in(prompt) == 1)

    def _unnamed(self, own: StatedBounds, field: Field) -> _Ends:
        """The only range in what the docstring says of the input is for the only value in it."""
        numbers = [each for line in self.lines for each in line.fields if each.draw.span]
        if [each for each in numbers if not each.count] != [field]:
            return _UNSTATED
        prose = ". ".join(_ABOUT_INPUT.findall(self._prose))
        if numbers[1:]:
            prose = "".join(_AFTER_A_COUNT.findall(prose))
        return (_ranges_in(prose) == 1 and replace(own, prose=prose).any_range()) or _UNSTATED

    @cached_property
    def _prose(self) -> str:
        return without_examples(docstrings(self.solution.tree))

    @cached_property
    def _own_clues(self) -> Clues:
        """A test that ends the input gives no answer for what lies beyond a bound."""
        branches = (node for node in self.clues.nodes if isinstance(node, ast.If))
        closing = {each.test for each in branches if isinstance(each.body[-1], ast.Break)}
        nodes = [n for n in self.clues.nodes if self.clues.end is None or n not in closing]
        return replace(self.clues, nodes=nodes)

    def _names(self, asking: Asking, with_prompt: bool = False) -> list[str]:
        names = [each for each in asking.variables if each.isidentifier()]
        for _ in range(2):  # as from a text to its number, and from there to a parameter
            names += [alias for name in names for alias in self._aliases(name)]
        words = [name.replace("_", " ") for name in names]
        asked = re.findall(r"[^\W\d]+", asking.prompt.lower()) if with_prompt else []
        words += [each for each in asked if each[1:] and not _IDLE_WORDS.fullmatch(each)]
        forms = (w.removesuffix("s") if w.endswith("s") else f"{w}s" for w in words if w[2:])
        return list(dict.fromkeys([*names, *words, *forms]))

    def _aliases(self, name: str) -> Iterator[str]:
        for node in self.clues.nodes:
            match node:
                case (
                    ast.Assign(
                        [ast.Name(alias)], ast.Call(ast.Name("int" | "float"), [ast.Name(given)])
                    )
                    | ast.For(ast.Name(alias), ast.Name(given))
                    | ast.comprehension(ast.Name(alias), ast.Name(given))
                ) if given == name:
                    yield alias
                case ast.Call(ast.Name(called), arguments) if isinstance(
                    function := self.solution.defined.get(called), ast.FunctionDef
                ):
                    pairs = zip(function.args.args, arguments, strict=False)
                    yield from (own.arg for own, given in pairs if last_name(given) == name)


def _ranges_in(prose: str) -> int:
    return len(re.findall("|".join(RANGES), prose, re.IGNORECASE))
