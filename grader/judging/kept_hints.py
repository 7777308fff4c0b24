"""Hints that staff have kept. One is given only for exactly the answers that it was written for."""

import re

from grader.exercises.building import without_detail
from grader.exercises.from_review import digest
from grader.judging.marking import Marks
from grader.judging.task import Task
from grader.judging.verdict import Message
from grader.text import printable

_WORDS_IN_AN_ID = 8


def behaviour_of(marks: Marks) -> str | None:
    """None for a run that was cut short, since that has not shown all that the code does."""
    if not marks.faults or not marks.is_complete:
        return None
    failures = set()
    for index, fault in marks.faults.items():
        case = marks.batch.cases[index]
        printed = marks.events(index).printed if case.printed else ""
        failures.add(
            digest(case.arguments, fault.name, without_detail(marks.answer(index)), printed)
        )
    return digest(*sorted(failures))


def kept_hint(task: Task, *runs: Marks) -> Message | None:
    if not (own := [each for each in task.host.from_review.hints if each.function == task.name]):
        return None
    shown = set(map(behaviour_of, runs))
    if not (found := next((each for each in reversed(own) if shown & {*each.behaviours}), None)):
        return None
    start = "_".join(re.findall(r"\w+", found.text.lower())[:_WORDS_IN_AN_ID])
    return Message(printable(f"kept_hint:_{start}", 80), authored={"en": printable(found.text)})
