"""`from_review.toml`: what staff have added to an exercise while they reviewed a class.

It holds hashes, and so nothing of a student's code or answers.
"""

import hashlib
import json
import tomllib
from typing import Self

from pydantic import Field, ValidationError

from grader.errors import ExerciseError
from grader.exercises.literals import quoted
from grader.exercises.rules import Table

FILE = "from_review.toml"


def digest(*texts: str) -> str:
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]


class KeptHint(Table):
    function: str
    text: str = Field(min_length=1)
    behaviours: tuple[str, ...]  # each stands for all the wrong answers of one mistake


class FromReview(Table):
    left_out: dict[str, tuple[str, ...]] = Field({})  # by function, the digests of cases
    hints: tuple[KeptHint, ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            return cls.model_validate(tomllib.loads(text))
        except (tomllib.TOMLDecodeError, RecursionError, ValidationError):
            raise ExerciseError(f"{FILE} is damaged: take it from `grader pull` again") from None

    def as_text(self) -> str:
        lines = [
            "# Added on the Review and Overview pages. You can reword a hint, or delete any entry."
        ]
        if self.left_out:
            lines += ["", "[left_out]"]
            lines += [f"{quoted(name)} = {quoted(cases)}" for name, cases in self.left_out.items()]
        for hint in self.hints:
            lines += ["", "[[hints]]", *(f"{key} = {quoted(value)}" for key, value in hint)]
        return "\n".join([*lines, ""])
