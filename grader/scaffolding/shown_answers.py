"""Examples for a statement, where students must match a text that only the solution shows."""

import re
from collections.abc import Collection, Iterator

from grader.checking.stock_phrases import StockPhrase
from grader.exercises.exercise import Exercise
from grader.exercises.script_display import Listing
from grader.exercises.suite import Suite
from grader.sandbox.scripts import Script, Seen
from grader.sandbox.values import decode
from grader.scaffolding.handouts import input_block

_MOST_RUNS, _MOST_CHARS = 4, 400
Played = tuple[Script, list[Seen]]  # with what the solution gave at each step


def has_texts_to_show(exercise: Exercise) -> bool:
    """Only a program's output and an object's text are shown."""
    return bool(exercise.manifest.program or exercise.manifest.classes)


def shown_answers(suite: Suite, samples: Collection[str]) -> Iterator[str]:
    """As paragraphs of Markdown. The author's `samples` of input make the best examples."""
    for name, own in suite.functions.items():
        played = [
            (Script.from_data(decode(case.arguments)), [Seen(*s) for s in decode(case.expected)])
            for case in own.visible.cases
            if case.is_script
        ]
        # The simplest cases are often too bare to show a format.
        played = played[len(played) // 4 :] + played[: len(played) // 4]
        played.sort(key=lambda each: each[0].text not in samples)
        yield from _runs(played)
        yield from _text_of_an_object(name, played)


def _runs(played: list[Played]) -> Iterator[str]:
    """One for each wording of the output."""
    by_wording: dict[frozenset[str], tuple[str, str]] = {}
    for script, trace in played:
        printed = trace[-1].printed
        is_plain = script.is_program and not (script.argv or script.files)
        if is_plain and 0 < len(printed) < _MOST_CHARS and "```" not in printed:
            words = frozenset(re.findall(r"[^\W\d]{2,}", printed)) - {*script.text.split()}
            by_wording.setdefault(words, (script.text, printed))
    for typed, printed in list(by_wording.values())[:_MOST_RUNS]:
        if typed:
            yield from (StockPhrase.WITH_INPUT, input_block(typed), StockPhrase.THEN_PRINTS)
        else:
            yield StockPhrase.PRINTS
        yield f"```text\n{printed.rstrip()}\n```"


def _text_of_an_object(name: str, played: list[Played]) -> Iterator[str]:
    for script, trace in played:
        for number, (step, seen) in enumerate(zip(script.steps[:4], trace, strict=False)):
            if step.member == "__str__" and isinstance(text := seen.outcome, str):
                lines = Listing(name, script.steps[: number + 1]).lines()
                yield "\n".join(["```text", *lines, "```"])
                yield f"{StockPhrase.TEXT_OF_OBJECT}\n\n```text\n{text}\n```"
                return
