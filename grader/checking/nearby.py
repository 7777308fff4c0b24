"""Inputs that differ from a case in one value, by which a missed boundary is found."""

import ast
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Any

from grader.exercises.inside.shrinking import by_turns
from grader.sandbox.scripts import Script

_NUMBER = re.compile(r"(?<![\w.-])-?\d{1,18}(\.\d{1,18})?(?![\w.])")
_MAX_ITEMS, _MAX_WORD, _MAX_LENGTH = 12, 20, 100


class Nearby:
    """A value keeps its type, since few validity tests ask for that."""

    def __init__(self, sources: Iterable[str]) -> None:
        """The constants in `sources` are where the solution's behaviour changes."""
        nodes = (node for source in sources for node in ast.walk(ast.parse(source)))
        constants = [node.value for node in nodes if isinstance(node, ast.Constant)]
        numbers = [c for c in constants if isinstance(c, int | float) and abs(c) < 2**63]
        near = (number + step for number in [*numbers, 0] for step in (0, 1, -1))
        self._numbers = list(dict.fromkeys(near))
        words = (c for c in constants if isinstance(c, str) and 0 < len(c) <= _MAX_WORD)
        self._words = list(dict.fromkeys(words))

    def cases(self, case: Any) -> Iterator[Any]:
        if isinstance(case, tuple):
            return self._with_one_changed(case)
        return (each.to_data() for each in by_turns(self._scripts(Script.from_data(case))))

    def _scripts(self, script: Script) -> list[Iterator[Script]]:
        def of_step(index: int) -> Iterator[Script]:
            step = script.steps[index]
            vary = self._lines if script.is_program else self._with_one_changed
            changed = by_turns(
                [
                    (step._replace(arguments=each) for each in vary(step.arguments)),
                    (step._replace(keywords=each) for each in self._values(dict(step.keywords))),
                ]
            )
            return (replace(script, steps=_with(script.steps, index, each)) for each in changed)

        def of_file(name: str, text: str) -> Iterator[Script]:
            for lines in self._lines(tuple(text.split("\n"))):
                yield replace(script, files={**script.files, name: "\n".join(lines)})

        return [
            (replace(script, stdin=lines) for lines in self._lines(script.stdin)),
            *map(of_step, range(len(script.steps))),
            *(of_file(name, text) for name, text in script.files.items() if isinstance(text, str)),
        ]

    def _lines(self, lines: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        def of_line(index: int) -> Iterator[tuple[str, ...]]:
            line = lines[index]
            for found in (numbers := list(_NUMBER.finditer(line))[:_MAX_ITEMS]):
                for number in self._values(float(found[0]) if found[1] else int(found[0])):
                    changed = f"{line[: found.start()]}{number}{line[found.end() :]}"
                    yield _with(lines, index, changed)
            for text in self._texts(line) if not numbers else ():
                yield _with(lines, index, text)

        return by_turns([of_line(index) for index in range(len(lines))[:_MAX_ITEMS]])

    def _with_one_changed(self, items: Any) -> Iterator[Any]:
        def of_item(index: int) -> Iterator[Any]:
            return (_with(items, index, each) for each in self._values(items[index]))

        return by_turns([of_item(index) for index in range(len(items))[:_MAX_ITEMS]])

    def _values(self, value: Any) -> Iterator[Any]:
        match value:
            case bool():
                yield not value
            case int():
                yield from (int(number) for number in self._numbers if number == int(number))
                yield from (value + 1, value - 1, -value)
            case float() | Decimal() if math.isfinite(value):
                yield from (type(value)(str(number + 0)) for number in self._numbers)
                yield from (type(value)(str(number + 0.5)) for number in self._numbers)
                yield from (value + 1, value - 1, -value)
            case str():
                yield from self._texts(value)
            case list():
                yield from by_turns([self._with_one_changed(value), self._other_lists(value)])
            case tuple():
                yield from self._with_one_changed(value)
            case dict():
                for values in self._with_one_changed(list(value.values())):
                    yield dict(zip(value, values, strict=True))

    def _texts(self, text: str) -> Iterator[str]:
        yield from (text.upper(), text.lower(), f" {text} ", text[:-1], text[::-1], text * 2, "")
        for word in self._words:
            yield from (word, text + word, word + text, text + word[-1])
        yield from self._of_other_lengths(text)

    def _other_lists(self, items: list[Any]) -> Iterator[list[Any]]:
        yield from (items[:-1], items[::-1], items + items[-1:], items[:1] + items)
        yield from self._of_other_lengths(items)

    def _of_other_lengths(self, items: Any) -> Iterator[Any]:
        for length in self._numbers:
            if isinstance(length, int) and 0 <= length <= _MAX_LENGTH:
                yield (items * length)[:length]


def _with(items: Any, index: int, item: Any) -> Any:
    return type(items)([*items[:index], item, *items[index + 1 :]])
