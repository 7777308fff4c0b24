"""What no run can show, and an instructor should hear before students get an exercise."""

import re
from collections.abc import Iterator

from grader.exercises.exercise import Exercise

# Fenced blocks, headings, and the sentences that a scaffold writes by itself.
_NO_EXPLANATION = re.compile(
    r"(?ms)^(`{3,}).*?^\1|^(#|An input may look like|It can raise|Attributes:"
    r"|With this input:|[Ii]t prints:|The last line gives)[^\n]*"
)


def doubts_about(exercise: Exercise) -> Iterator[str]:
    if not _NO_EXPLANATION.sub("", exercise.statement("en") or "").strip():
        yield "The statement does not say what to do. Write that in statement.en.md."
    is_random = re.search(r"(?m)^\s*(import|from) random\b", exercise.files["reference.py"])
    is_provided_for = exercise.manifest.tests or any(
        "@checker" in text for text in exercise.texts.values()
    )
    if is_random and not is_provided_for:
        yield (
            "Your solution uses random. Only code that draws the same numbers in the same order "
            "will pass, unless you write a @checker that says which answers are right."
        )
