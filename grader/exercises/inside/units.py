"""What the exercise's sandbox knows of each graded function, class, method or program."""

from collections.abc import Callable
from typing import Any, NamedTuple

from grader.authoring import REGISTRY

EXAMPLES_TITLE = "Examples"  # of the family that holds a statement's examples
EXAMPLE_PLACE = "an example"  # where other families name a file and a line


class Unit(NamedTuple):
    name: str  # such as "search", "Stack", "Stack.pop" or "program"
    kind: str
    needs: tuple[str, ...]
    needs_scripts: bool  # more is compared than a plain call shows
    draws: int

    @property
    def target(self) -> str:
        """The top-level name that it is, or is a method of."""
        return self.name.partition(".")[0]

    @property
    def method(self) -> str:
        return self.name.partition(".")[2]

    @property
    def is_of_class(self) -> bool:
        return self.kind in ("class", "method")

    def goes_by(self, name: str) -> bool:
        """What an author writes for a class holds for each of its methods."""
        return name in (self.name, self.target)

    def hook(self, role: str) -> Callable[..., Any] | None:
        return REGISTRY.hooks.get((role, self.name)) or REGISTRY.hooks.get((role, self.target))


UNITS: dict[str, Unit] = {}


class AuthorError(Exception):
    """Its message already names the author's file and line."""


def place_of(function: Any) -> str:
    if isinstance(function, type):
        methods = (each for each in vars(function).values() if hasattr(each, "__code__"))
        return place_of(first) if (first := next(methods, None)) else f"{function.__module__}.py"
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}" if code else "cases.py"
