"""What no run can show, and an instructor should hear before students get an exercise."""

import re
from collections.abc import Iterator

from grader.checking.solution import uses_random
from grader.checking.stock_phrases import StockPhrase
from grader.exercises.exercise import Exercise

_STOCK_PHRASES = "|".join(map(re.escape, StockPhrase))
# Fenced blocks, headings, and the sentences that a scaffold writes by itself.
_NO_EXPLANATION = re.compile(rf"(?ms)^(`{{3,}}).*?^\1|^(#|{_STOCK_PHRASES})[^\n]*")


def doubts_about(exercise: Exercise) -> Iterator[str]:
    if not _NO_EXPLANATION.sub("", exercise.statement("en") or "").strip():
        yield "The statement does not say what to do. Write that in statement.en.md."
    is_provided_for = exercise.manifest.tests or any(
        "@checker" in text for text in exercise.texts.values()
    )
    if uses_random(exercise.files["reference.py"]) and not is_provided_for:
        yield (
            "Your solution uses random. Only code that draws the same numbers in the same order "
            "will pass, unless you write a @checker that says which answers are right."
        )
