"""The shape of an input or a file, and the code that draws and recognises one of that shape.

It has some lines, then perhaps a few that repeat, and then some more. A field in the first lines
may be a count: of the repeats, of the items in a line, or of a line's characters.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from grader.exercises.literals import quoted
from grader.scaffolding.likeness import Draw, one_of, raw
from grader.scaffolding.parts import indented

_COUNTS = ("count", "width", "size", "length")
_MOST = 6


class Asking(NamedTuple):
    """How the code reads a field."""

    variables: tuple[str, ...] = ()
    prompt: str = ""


@dataclass(eq=False)
class Field:
    draw: Draw
    count: str = ""  # its variable, if it is a count
    asking: Asking = field(default_factory=Asking)
    counts_between: tuple[int, int] | None = None  # if it is a count with stated bounds
    largest_count: int = 0  # if it is a count that goes beyond its usual range now and then

    @property
    def code(self) -> str:
        return self.count or self.draw.code

    @property
    def words(self) -> str:
        return f"a `{self.count}` {self.draw.words}".rstrip() if self.count else self.draw.words


@dataclass(eq=False)
class LineShape:
    fields: list[Field]
    separator: str = " "
    is_list: bool = False  # of any number of its one field
    length: Field | None = None  # the count of a list's items, or of a text's characters
    is_sorted: bool = False
    others: list["LineShape"] = field(default_factory=list)  # that may stand in its place
    may_be_empty: bool = False

    @property
    def code(self) -> str:
        code = one_of([self._own_code, *(other.code for other in self.others)])
        return f'("" if rng.random() < 0.1 else {code})' if self.may_be_empty else code

    @property
    def _own_code(self) -> str:
        first, between = self.fields[0].code, f", between={quoted(self.separator)}"
        between = "" if self.separator == " " else between
        if self.is_list:
            length = self.length.count if self.length else f"rng.randint(1, {_MOST})"
            items = f"({first} for _ in range({length}))"
            return f"joined(*{'sorted' if self.is_sorted else ''}{items}{between})"
        if self.length:
            return re.sub(r"k=(rng\.randint\(.*?\)|\d+)", f"k={self.length.count}", first)
        if len(self.fields) == 1:
            return first
        return f"joined({', '.join(each.code for each in self.fields)}{between})"

    @property
    def pattern(self) -> str:
        separator = self.separator if self.separator in " ,;" else re.escape(self.separator)
        own = separator.join(each.draw.pattern for each in self.fields)
        if self.is_list:
            own = f"{own}({separator}{own})*"
        elif self.length:
            own = re.sub(r"\{\d+\}$", "+", own)
        own = f"({own})?" if self.may_be_empty else own
        return (
            f"({'|'.join([own, *(each.pattern for each in self.others)])})" if self.others else own
        )

    @property
    def words(self) -> str:
        fields = [each.words for each in self.fields]
        between = self.separator.replace("\t", "\\t")
        own = between.join(f"<{each}>" for each in fields) if fields[1:] else fields[0]
        if self.is_list:
            many = f"`{self.length.count}`" if self.length else "some"
            own = f"a line of {many} {'sorted ' if self.is_sorted else ''}items, each {own}"
        elif self.length:
            own += f", `{self.length.count}` long"
        own += ", or an empty line" if self.may_be_empty else ""
        return " or ".join([own, *(other.words for other in self.others)])

    @property
    def as_draw(self) -> Draw:
        """To stand as one field of a longer line."""
        return Draw(self.code, self.pattern, self.words.removeprefix("a line of "))


def fixed_line(text: str) -> LineShape:
    words = quoted(text) if text else "an empty line"
    return LineShape([Field(Draw(quoted(text), re.escape(text), words))])


@dataclass
class Shape:
    head: list[LineShape] = field(default_factory=list)
    repeated: list[LineShape] = field(default_factory=list)
    times: Field | None = None
    tail: list[LineShape] = field(default_factory=list)
    fewest: int = 1  # repeats
    is_keyed: bool = False  # no two repeats start with the same field
    rising: tuple[int, ...] = ()  # lines of the head whose values rise in this order

    def as_count(self, counter: Field) -> Field:
        if not counter.count:
            number = len(self._counts)
            counter.count = _COUNTS[number] if number < len(_COUNTS) else f"count{number}"
            counter.draw = Draw("", r"\d+", "", counter.draw.span)
        return counter

    @property
    def _counts(self) -> dict[Field, str]:
        """With the code that reads each from `lines`."""
        return {
            each: f"int(lines[{row}].split()[{column}])"
            if line.fields[1:]
            else f"int(lines[{row}])"
            for row, line in enumerate(self.head)
            for column, each in enumerate(line.fields)
            if each.count
        }

    def count_range(self, counter: Field) -> tuple[int, int]:
        return counter.counts_between or (self.fewest if counter is self.times else 1, _MOST)

    def _count_code(self, counter: Field) -> str:
        (fewest, most), largest = self.count_range(counter), counter.largest_count
        usual = f"rng.randint({fewest}, {most})"
        rare = f"rng.choice([rng.randint({most}, {largest}), {largest}])"
        return f"{usual} if rng.random() < 0.85 else {rare}" if largest else usual

    def code(self, variable: str) -> list[str]:
        """It leaves a list of the lines in this variable."""
        lines = [f"{each.count} = {self._count_code(each)}" for each in self._counts]
        lines += _listed(f"{variable} =", self.head)
        if self.rising:
            lines += [f"if not {self._is_rising(variable)}:", "    continue"]
        if self.repeated:
            times = self.times.count if self.times else f"rng.randint({self.fewest}, {_MOST})"
            lines += [f"for _ in range({times}):", *indented(_added(variable, self.repeated))]
        lines += _added(variable, self.tail) if self.tail else []
        if self.is_keyed:
            lines += [f"if has_repeats({self._keys(variable)}):", "    continue"]
        return lines

    def _is_rising(self, variable: str) -> str:
        return f"is_rising({', '.join(f'{variable}[{row}]' for row in self.rising)})"

    def _keys(self, variable: str) -> str:
        first, step = self.repeated[0], f":{len(self.repeated)}" if self.repeated[1:] else ""
        key = f"line.split({quoted(first.separator)})[0]" if first.fields[1:] else "line"
        return f"{key} for line in {variable}[{len(self.head)}:{-len(self.tail) or ''}{step}]"

    def key_by_first_field(
        self, samples: Iterable[Sequence[str]], is_key: Callable[[str], bool]
    ) -> None:
        """Unless the repeats hold nothing else, or a sample has a key twice."""
        if not self.repeated or any(line.others or line.is_list for line in self.repeated):
            return
        first, group = self.repeated[0], len(self.repeated)
        own = (each[len(self.head) : -len(self.tail) or None : group] for each in samples)
        separator = first.separator if first.fields[1:] else "\n"
        keys = [[line.split(separator)[0] for line in lines] for lines in own]
        has_more = group > 1 or len(first.fields) > 1
        are_keys = all(is_key(key) for each in keys or [[""]] for key in each)
        self.is_keyed = has_more and are_keys and all(len(set(each)) == len(each) for each in keys)

    @property
    def conditions(self) -> list[str]:
        """About `script` and its `lines`."""
        head, repeated, tail = (
            "".join(line.pattern + r"\n" for line in group)
            for group in (self.head, self.repeated, self.tail)
        )
        repeats = f"({repeated}){'+' if self.fewest else '*'}" if repeated else ""
        found = [f"re.fullmatch({raw(head + repeats + tail)}, script.text)"]
        counts, start, group = self._counts, len(self.head), len(self.repeated)
        found += [self._is_rising("lines")] if self.rising else []
        if self.times:
            total = f"{group} * {counts[self.times]}" if group > 1 else counts[self.times]
            found.append(f"len(lines) == {start + len(self.tail)} + {total}")
        places = [*enumerate(self.head), *enumerate(self.tail, -len(self.tail))]
        for row, line in places:
            found += self._conditions(line, f"lines[{row}]")
        for row, line in enumerate(self.repeated, start):
            own = f"lines[{row}:{-len(self.tail) or ''}{f':{group}' if group > 1 else ''}]"
            found += [f"all({each} for line in {own})" for each in self._conditions(line, "line")]
        return found + ([f"not has_repeats({self._keys('lines')})"] if self.is_keyed else [])

    def _conditions(self, line: LineShape, text: str) -> list[str]:
        separator = "" if line.separator == " " else quoted(line.separator)
        items = f"{text}.split({separator})" if line.is_list else text
        found = [f"len({items}) == {self._counts[line.length]}"] if line.length else []
        for column, each in enumerate(line.fields):
            if not (test := each.draw.test):
                continue
            if line.is_list:
                found.append(f"all({test.format('item')} for item in {items})")
            else:
                own = f"{text}.split({separator})[{column}]" if line.fields[1:] else text
                found.append(test.format(own))
        return found + ([f"{items} == sorted({items}, key=float)"] if line.is_sorted else [])

    @property
    def words(self) -> str:
        parts = [line.words for line in self.head]
        for lower, higher in pairwise(self.rising):
            parts[higher] += f", beyond that of line {lower + 1}"
        if self.repeated:
            many = f"`{self.times.count}`" if self.times else "some"
            what = "groups of lines" if self.repeated[1:] else "lines"
            each = ", then ".join(line.words for line in self.repeated)
            keyed = ", no two with the same first field" if self.is_keyed else ""
            parts.append(f"{many} {what}, each {each}{keyed}")
        return "; then ".join(parts + [line.words for line in self.tail])


def _added(variable: str, lines: list[LineShape]) -> list[str]:
    return (
        _listed(f"{variable} +=", lines) if lines[1:] else [f"{variable}.append({lines[0].code})"]
    )


def _listed(start: str, lines: list[LineShape]) -> list[str]:
    together = f"{start} [{', '.join(line.code for line in lines)}]"
    if len(together) < 90:
        return [together]
    return [f"{start} [", *indented(f"{line.code}," for line in lines), "]"]
