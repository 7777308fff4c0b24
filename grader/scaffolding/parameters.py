"""A function's parameters, and what is written for each: its draw and its conditions."""

import ast
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.scaffolding.parts import RESERVED

LIST_TYPE = r"(?:typing\.)?(?:[lL]ist|Sequence|Iterable)\[(.*)\]"
DATE_TYPES = ("date", "datetime")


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
        return found[1] if (found := re.fullmatch(LIST_TYPE, self.kind)) else ""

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
