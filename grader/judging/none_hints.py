"""The hint for a function that returned None where that is never the answer."""

from functools import cache
from importlib.resources import files

from grader.judging.function_run import Subject
from grader.judging.marking import read_answer
from grader.judging.verdict import Message
from grader.sandbox.child import pack
from grader.text import printable


@cache
def _inspector() -> list[tuple[str, str]]:
    source = (files("grader.judging") / "inside/returns.py").read_text("utf-8")
    return [("grader.judging.inside.returns", source)]


def none_hint(subject: Subject) -> Message:
    source, budget = subject.program.source, subject.task.budget
    question = pack((source.text, subject.program.outline.functions[subject.written].line))
    answers = []
    with subject.fresh_child() as child:
        if child and not child.install(_inspector(), budget).stop:
            answers = child.call("why_none", [question], budget).answers
    match read_answer(answers[0]) if answers else None:
        case ("loop", int(line), _):
            return Message("return_in_loop", line=source.line(line))
        case ("in place", int(line), str(method)):
            return Message("returns_in_place", {"method": printable(method, 80)}, source.line(line))
    return Message("no_return")
