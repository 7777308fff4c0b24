"""An exercise's suite: plain data, built once, so that every worker judges alike.

Arguments and answers are kept as `grader.sandbox.values` encodes them.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from pydantic import TypeAdapter

from grader.exercises.inside.units import EXAMPLES_TITLE
from grader.sandbox.child import pack
from grader.sandbox.values import decode


@dataclass(frozen=True)
class Case:
    arguments: str
    expected: str
    printed: str = ""  # only where printed output is compared
    work: int = 0  # the most steps of work that are allowed, where those are counted

    @property
    def is_script(self) -> bool:
        """If so, `arguments` holds a script, and `expected` its trace."""
        return self.arguments.startswith('["d"')


@dataclass(frozen=True)
class Batch:
    """Cases that run together, and the forms in which they are used."""

    cases: tuple[Case, ...] = ()

    def __len__(self) -> int:
        return len(self.cases)

    def arguments(self, index: int) -> tuple[Any, ...]:
        return tuple(decode(self.cases[index].arguments))

    def pick(self, *indices: int) -> Self:
        return type(self)(tuple(self.cases[index] for index in indices))

    @cached_property
    def packed(self) -> list[bytes]:
        return [pack(decode(case.arguments)) for case in self.cases]

    @cached_property
    def expected(self) -> list[str]:
        return [case.expected for case in self.cases]


@dataclass(frozen=True)
class BuiltFamily:
    name: str
    hidden: bool
    weight: float
    members: tuple[int, ...]  # indices into the visible or the hidden batch
    constant: bool  # one answer passes all its cases, so it earns no partial credit

    @property
    def is_examples(self) -> bool:
        return self.name == EXAMPLES_TITLE and not self.hidden


@dataclass(frozen=True)
class BuiltMistake:
    id: str
    hint: dict[str, str]  # by language
    answers: dict[int, str]  # to the visible cases, where they differ from the reference's
    has_symptom: bool


@dataclass(frozen=True)
class BuiltTest:
    """One of the instructor's own tests, with what was seen of it on the reference."""

    id: str
    weight: float = 1
    hidden: bool = False
    asked: tuple[str, ...] = ()  # what it let an object answer about a plain value
    steps: int = 0


@dataclass(frozen=True)
class FunctionSuite:
    parameters: tuple[str, ...]
    visible: Batch  # each simplest first, and then some of those again
    hidden: Batch
    families: tuple[BuiltFamily, ...]
    mistakes: tuple[BuiltMistake, ...]
    hooks: tuple[str, ...]  # which of valid, shrinker, checker and picture the author wrote
    # What `times_reference` comes to. These hold where they exceed the exercise's own limits.
    call_seconds: float = 0
    function_seconds: float = 0
    keywords: tuple[str, ...] = ()  # the parameters that can only be given by name
    skipped: int = 0  # cases that `skip_crashes` took out
    tied: int = 0  # and those that `skip_ties` did
    tests: tuple[BuiltTest, ...] = ()

    @property
    def has_cases(self) -> bool:
        return bool(self.visible or self.hidden)

    @cached_property
    def has_scripts(self) -> bool:
        return any(case.is_script for case in (*self.visible.cases, *self.hidden.cases))

    @cached_property
    def longest_answer(self) -> int:
        return max(map(len, self.visible.expected + self.hidden.expected))


@dataclass(frozen=True)
class Suite:
    functions: dict[str, FunctionSuite]
    names: tuple[str, ...] = ()  # that the reference defines, for the tests' `import *`
    skipped_tests: tuple[str, ...] = ()
    built_with: dict[str, str] = field(default_factory=dict)  # versions, of Python and packages

    def to_json(self) -> bytes:
        return _ADAPTER.dump_json(self, exclude_defaults=True)

    @staticmethod
    def from_json(data: bytes) -> "Suite":
        return _ADAPTER.validate_json(data)


_ADAPTER = TypeAdapter(Suite)
