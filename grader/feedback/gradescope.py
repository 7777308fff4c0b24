"""A verdict as the results.json that a Gradescope autograder leaves behind."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from grader.feedback.as_json import Json
from grader.feedback.catalogue import points, word
from grader.feedback.terminal import Report
from grader.judging.verdict import Status, Verdict
from grader.language import Language


def gradescope_json(file: str, verdict: Verdict, language: Language) -> Json:
    """Output is marked as plain text, so that a student's markup is never rendered."""
    assert verdict.score is not None, "a grader error must not become a score"
    report = Report(Console(width=100, color_system=None), language)
    notes = [line for note in verdict.notes for line in report.message(note)]
    tests = []
    for function in verdict.functions:
        status = word(f"status.{function.status}", language)
        counts = report.counts(function, "label.cases")  # as released, since programs read this
        lines = [Text(f"{status}: {counts}"), *report.details(function)]
        tests.append(
            {
                "name": function.written,
                "score": points(function.score),
                "max_score": points(function.max_score),
                "status": "passed" if function.status.earns_points else "failed",
                "output": _plain(notes if verdict.status is Status.SYNTAX_ERROR else lines),
                "output_format": "text",
                "visibility": "visible",
            }
        )
    return {
        "score": points(verdict.score),
        "output": _plain([Text(file), *notes]),
        "output_format": "text",
        "tests": tests,
    }


def _plain(lines: Iterable[Text]) -> str:
    return "\n".join(line.plain.rstrip() for line in lines)
