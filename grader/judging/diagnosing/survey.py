"""What is worked out once about a function's visible cases, for all its failures to come."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from grader.exercises.suite import Batch, Case
from grader.judging.diagnosing.inputs import Input, inputs_of
from grader.judging.diagnosing.traits import Trait, traits_of
from grader.sandbox.values import decode

_MAX_CHARS = 4 * 2**20  # of all cases together. Beyond that, no student should wait for a survey.


class Survey:
    """A mask has a bit for each distinct case, since a suite repeats some."""

    def __init__(self, visible: Batch, parameters: Sequence[str], solution: str) -> None:
        self._parameters, self._solution = parameters, solution
        self.cases = list(dict.fromkeys(visible.cases))
        places = {case: place for place, case in enumerate(self.cases)}
        self._places = [places[case] for case in visible.cases]
        self.everything = (1 << len(self.cases)) - 1
        self._answers: dict[str, Any] = {}

    def mask_of(self, indices: Iterable[int]) -> int:
        bits = bytearray(b"0" * len(self.cases))
        for index in indices:
            bits[-1 - self._places[index]] = ord("1")
        return int(bits, 2)

    @cached_property
    def inputs(self) -> list[Input]:
        is_modest = sum(len(case.arguments) for case in self.cases) <= _MAX_CHARS
        return inputs_of(self.cases, self._parameters) if is_modest else []

    def place_of(self, index: int) -> int:
        """Of a visible case, among the values of an input."""
        return self._places[index]

    def expected(self, case: Case) -> Any:
        if case.expected not in self._answers:
            self._answers[case.expected] = decode(case.expected)
        return self._answers[case.expected]

    @cached_property
    def traits(self) -> list[Trait]:
        """A limit that the solution tests is one that a student may get wrong."""
        written = re.findall(r"[<>=%] *(-?[0-9]{1,18})\b(?!\.)", self._solution)
        numbers = list(dict.fromkeys(map(int, written)))
        return traits_of(self.inputs, numbers, self._lone_limits)

    @property
    def _lone_limits(self) -> list[int]:
        """Where numbers are taken apart, a slip at one value comes back at many, such as 100."""
        if re.search(r"%|divmod|//=|\b(str|bin)\(", self._solution):
            return []
        compared = r"(?:[<>]|[<>=!]=|^[A-Z_]+ *=) *(-?[0-9]{1,18})\b(?!\.)"
        return list(map(int, re.findall(compared, self._solution, re.MULTILINE)))
