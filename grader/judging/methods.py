"""What one method's failure has to do with the others'.

No stand-in can keep a student's private state up to date, so a method gets no follow-through.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from grader.exercises.rules import Kind, MethodRules
from grader.judging.counterexample import Failure
from grader.judging.task import Task
from grader.judging.verdict import FunctionVerdict, Message
from grader.sandbox.scripts import OPERATORS


def method_notes(task: Task, failure: Failure) -> Iterator[Message]:
    method = task.name.partition(".")[2]
    if task.rules.kind is not Kind.METHOD or not failure.script:
        return
    if (
        not any(step.member == method for step in failure.script.steps[: failure.step + 1])
        and method != "__init__"
    ):
        yield Message("fails_before_method", {"name": method})


def with_needs_named(task: Task, judged: Mapping[str, FunctionVerdict]) -> FunctionVerdict:
    """Names the methods in its counterexample that fail their own cases without its help."""
    verdict, (owner, _, method) = judged[task.name], task.name.partition(".")
    if not (isinstance(task.rules, MethodRules) and verdict.counterexample):
        return verdict
    failing = [
        needed
        for needed in task.rules.needs
        if (other := judged.get(f"{owner}.{needed}"))
        and other.counterexample
        and _shows(verdict.counterexample.call, needed)
        and not _shows(other.counterexample.call, method)
    ]
    note = Message("methods_first", {"helpers": ", ".join(failing)})
    others = (each for each in verdict.notes if each.id != "fails_before_method")
    return replace(verdict, notes=(*others, note)) if failing else verdict


def _shows(lines: str, method: str) -> bool:
    template = OPERATORS.get(method, f"{{0}}.{method}")
    pattern = re.sub(r"\\{\d\\}", ".+", re.escape(template))
    return bool(re.search(rf"{pattern}(?!\w)", lines))
