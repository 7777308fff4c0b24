"""Finds the shape that sample inputs, or the lines of sample files, have in common."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from grader.scaffolding.input_reading import floor_before, reads_input, sentinel
from grader.scaffolding.likeness import Clues, Draw, number_like
from grader.scaffolding.shapes import Field, LineShape, Shape, fixed_line
from grader.scaffolding.solution import names_in
from grader.scaffolding.texts import among, text_like

Sample = Sequence[str]  # its lines
_WHOLE, _NUMBER = r"0|-?[1-9]\d{0,17}", r"-?(0|[1-9]\d{0,17})(\.\d+)?"
_MOST_HEAD, _MOST_GROUP, _MOST_TAIL = 3, 3, 2
_ORDER_WORDS = r"\b(higher|greater|larger|bigger|more|lower|smaller|less) than the\b"
_MOMENTS = (r"\d\d?:\d\d", r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Sampler:
    clues: Clues
    floor: int
    docstring: str = ""

    def shape(self, samples: Sequence[Sample], may_repeat: bool) -> Shape | None:
        """`may_repeat`: the code can read a varying number of lines."""
        # In a sample that ends as the code's loop does, a number may be a count by chance.
        is_closed = all(list(sample[-1:]) == [sentinel(self.clues.nodes)] for sample in samples)
        readings = (
            (self._open_ended, self._counted) if is_closed else (self._counted, self._open_ended)
        )
        for reading in readings if may_repeat else ():
            if found := reading(samples):
                return found
        if len(set(map(len, samples))) > 1:
            return None
        shape = Shape()
        self._add_head(shape, samples, len(samples[0]))
        shape.rising = self._rising(samples) or self._rising_numbers(samples)
        return shape

    def _rising(self, samples: Sequence[Sample]) -> tuple[int, ...]:
        """Such as a start and an end, where the solution takes their order for granted."""
        if self.clues.orderings or {"abs", "min", "max", "sorted"} & names_in(self.clues.nodes):
            return ()
        for pattern in _MOMENTS:
            columns = enumerate(zip(*samples, strict=True))
            rows = [row for row, own in columns if all(re.fullmatch(pattern, t) for t in own)]
            moments = ([sample[row].zfill(5) for row in rows] for sample in samples)
            if rows[1:] and all(a < b for each in moments for a, b in pairwise(each)):
                return tuple(rows)
        return ()

    def _rising_numbers(self, samples: Sequence[Sample]) -> tuple[int, ...]:
        """Where the docstring says that one is above another, all keep the samples' order."""
        if not re.search(_ORDER_WORDS, " ".join(self.docstring.split())):
            return ()
        columns = enumerate(zip(*samples, strict=True))
        rows = [row for row, own in columns if all(re.fullmatch(r"\d+(\.\d+)?", t) for t in own)]
        rows.sort(key=lambda row: float(samples[0][row]))
        numbers = ([float(sample[row]) for row in rows] for sample in samples)
        is_kept = all(a < b for each in numbers for a, b in pairwise(each))
        return tuple(rows) if is_kept and 1 < len(rows) <= _MOST_HEAD else ()

    def _counted(self, samples: Sequence[Sample]) -> Shape | None:
        for head, group, tail in _layouts():
            repeats = [(len(sample) - head - tail) / group for sample in samples]
            shape = Shape(fewest=min(1, int(min(repeats))))
            if not head or min(repeats) < 0 or not max(repeats):
                continue
            counts = self._add_head(shape, samples, head)
            if times := next((each for each in counts if counts[each] == repeats), None):
                shape.times = shape.as_count(times)
                self._add_repeats(shape, samples, group, tail, counts)
                for row in range(-tail, 0):
                    shape.tail.append(self._line([[s[row]] for s in samples], shape, counts))
                return shape
        return None

    def _open_ended(self, samples: Sequence[Sample]) -> Shape | None:
        """Lines up to a closing one, or to the end of the input."""
        end, last = sentinel(self.clues.nodes), {sample[-1] for sample in samples if sample}
        is_closed = len(last) == 1 and (
            {end} == last or last <= set(map(str, self.clues.constants)) or end in ("0", "-1")
        )
        is_unbounded = {"stdin", "EOFError", "open"} & names_in(self.clues.nodes)
        if not (is_closed or is_unbounded):
            return None
        tail, end = (1, min(last)) if is_closed else (0, None)
        inner = Sampler(replace(self.clues, end=end), floor_before(end, self.floor))
        for head, group, _ in _layouts():
            middles = [sample[head : len(sample) - tail] for sample in samples]
            if any(len(s) < head + tail for s in samples) or any(len(m) % group for m in middles):
                continue
            columns = [[text for m in middles for text in m[n::group]] for n in range(group)]
            if all(column and self._are_alike(column) for column in columns):
                shape = Shape(fewest=min(1, *map(len, middles)))
                inner._add_repeats(
                    shape, samples, group, tail, self._add_head(shape, samples, head)
                )
                shape.tail += [] if end is None else [fixed_line(end)]
                return shape
        return None

    def _are_alike(self, texts: list[str]) -> bool:
        """Where a command's arguments come on lines of their own, the order matters."""
        kinds = {tuple(dict.fromkeys(map(_is_number, text.split()))) for text in texts}
        return len(kinds) == 1 or self._are_commands(texts)

    def _are_commands(self, texts: list[str]) -> bool:
        known = [each for each in self.clues.constants if isinstance(each, str)]
        return all(text.partition(" ")[0] in known for text in texts)

    def _add_head(
        self, shape: Shape, samples: Sequence[Sample], size: int
    ) -> dict[Field, list[int]]:
        """Gives the fields that may be counts, with their value in each sample."""
        counts: dict[Field, list[int]] = {}
        for row in range(size):
            line = self._line([[sample[row]] for sample in samples], shape, counts)
            shape.head.append(line)
            columns = zip(*(sample[row].split() for sample in samples), strict=False)
            for field, column in zip(line.fields, columns, strict=False):
                if not (line.is_list or line.others) and all(
                    re.fullmatch(_WHOLE, c) for c in column
                ):
                    counts[field] = [int(each) for each in column]
        return counts

    def _add_repeats(
        self,
        shape: Shape,
        samples: Sequence[Sample],
        group: int,
        tail: int,
        counts: dict[Field, list[int]],
    ) -> None:
        for start in range(len(shape.head), len(shape.head) + group):
            texts = [sample[start : len(sample) - tail : group] for sample in samples]
            shape.repeated.append(self._line(texts, shape, counts))

    def _line(
        self, texts: Sequence[Sample], shape: Shape, counts: dict[Field, list[int]]
    ) -> LineShape:
        """`texts` holds, for each sample, what it has in this place."""
        everything = [text for own in texts for text in own]
        line = self.line(everything)
        is_text = len(line.fields) == 1 and "k=" in line.code and " for " not in line.code
        rows = [text.split(line.separator) for text in everything]
        numbers = [item for row in rows for item in row]
        may_be_list = line.is_list or (self._reads_lists and len(rows[0]) > 1)
        # A count of the repeats is only also a width where nothing else is.
        for counter in sorted(counts, key=lambda each: bool(each.count)):
            pairs = [
                (n, text) for n, own in zip(counts[counter], texts, strict=True) for text in own
            ]
            if may_be_list and all(n == len(text.split(line.separator)) for n, text in pairs):
                line = LineShape([Field(self._draw(numbers))], line.separator, True)
            elif not (is_text and all(n == len(text) for n, text in pairs)):
                continue
            line.length = shape.as_count(counter)
            break
        if line.is_list and all(map(_is_number, numbers)):
            is_rising = all(row == sorted(row, key=float) for row in rows)
            line.is_sorted = is_rising and sum(len(row) > 2 for row in rows) > 1
        return line

    @property
    def _reads_lists(self) -> bool:
        """Whether a line is cut into items that are not each given a name."""
        splits = [n for n in self.clues.nodes if isinstance(n, ast.Attribute) and n.attr == "split"]
        assignments = (n for n in self.clues.nodes if isinstance(n, ast.Assign))
        named = [n for a in assignments if isinstance(a.targets[0], ast.Tuple) for n in ast.walk(a)]
        return any(each not in named for each in splits)

    def line(self, texts: Sequence[str]) -> LineShape:
        separator = next((each for each in ";,\t" if all(each in text for text in texts)), " ")
        known = self.clues.constants
        if separator not in known and "csv" not in names_in(self.clues.nodes):
            separator = " "
        rows = [text.split(separator) for text in texts]
        items = [item for row in rows for item in row]
        if self._are_commands(list(texts)) and len(set(map(len, rows))) > 1:
            by_length = dict.fromkeys(map(len, rows))
            first, *others = (
                self.line([t for t, row in zip(texts, rows, strict=True) if len(row) == length])
                for length in by_length
            )
            return replace(first, others=others)
        is_prose = separator == " " and not any(map(_is_number, items)) and not self._unpacks(rows)
        if is_prose and max(map(len, rows)) > 1:
            return LineShape([Field(self._draw(texts))])
        is_numeric = all(map(_is_number, items))
        is_long = is_numeric and len(rows[0]) > 1 and self._reads_lists and not self._unpacks(rows)
        if len(set(map(len, rows))) == 1 and not (is_long and len(rows) == 1):
            columns = zip(*rows, strict=True)
            return LineShape([Field(self._draw(column)) for column in columns], separator)
        numbers = [item for row in rows for item in row[1:]]
        if all(row[1:] and not _is_number(row[0]) for row in rows) and all(
            map(_is_number, numbers)
        ):
            label = self._draw([row[0] for row in rows])
            some = LineShape([Field(self._draw(numbers))], separator, is_list=True)
            return LineShape([Field(label), Field(some.as_draw)], separator)
        if is_numeric or separator != " ":
            return LineShape([Field(self._draw(items))], separator, is_list=True)
        return LineShape([Field(among(texts))])

    def _unpacks(self, rows: list[list[str]]) -> bool:
        """Whether the code gives a name or a number to each of this many items."""
        targets = (n.targets[0] for n in self.clues.nodes if isinstance(n, ast.Assign))
        sizes = {len(target.elts) for target in targets if isinstance(target, ast.Tuple)}
        return all(len(row) in sizes for row in rows) or self._are_commands(
            [row[0] for row in rows]
        )

    def _draw(self, texts: Sequence[str]) -> Draw:
        if all(map(_is_number, texts)):
            name = min(self._variables, key=self.clues.least, default="?")
            has_fraction = any("." in text for text in texts)
            return number_like(list(map(float, texts)), self.clues, self.floor, name, has_fraction)
        if any(map(_is_number, texts)) and len(set(texts)) < 5:
            return among(texts)
        names = sorted(names_in(self.clues.nodes))
        name = next((each for each in names if set(self.clues.options(each)) & set(texts)), "")
        if not name and set(texts) <= set(map(str, self.clues.constants)):
            return among(texts)
        if not name and len(self._variables) == 1:
            name = self._variables[0]
        return text_like(texts, self.clues, name)

    @property
    def _variables(self) -> list[str]:
        """Those that are given what was read."""
        assignments = (n for n in self.clues.nodes if isinstance(n, ast.Assign))
        reading = (each.targets[0] for each in assignments if reads_input(ast.walk(each)))
        return sorted(names_in(node for target in reading for node in ast.walk(target)))


def _layouts() -> Iterator[tuple[int, int, int]]:
    """How many lines come first, repeat together, and come last. The simplest is first."""
    heads, groups, tails = range(_MOST_HEAD + 1), range(1, _MOST_GROUP + 1), range(_MOST_TAIL + 1)
    layouts = ((head, group, tail) for head in heads for group in groups for tail in tails)
    return iter(sorted(layouts, key=lambda each: (each[2], sum(each))))


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(_NUMBER, text, re.ASCII))
