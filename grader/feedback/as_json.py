"""A verdict as `--json` prints it. Programs rely on this: fields may be added, and never change."""

from typing import Any

from grader.feedback.catalogue import points, sentence
from grader.feedback.dialogue import dialogues
from grader.feedback.svg_picture import draw_svg
from grader.judging.verdict import Counterexample, FunctionVerdict, Line, Message, Verdict
from grader.language import Language

Json = dict[str, Any]


def verdict_json(verdict: Verdict, language: Language) -> Json:
    return {
        "status": verdict.status.value,
        "score": None if verdict.score is None else points(verdict.score),
        "max_score": points(verdict.max_score),
        "notes": [_message(note, language) for note in verdict.notes],
        "functions": [_function(function, language) for function in verdict.functions],
        "python": verdict.python or None,
    }


def _function(function: FunctionVerdict, language: Language) -> Json:
    example = function.counterexample
    return {
        "name": function.name,
        "kind": function.kind.value,
        "status": function.status.value,
        "score": points(function.score),
        "max_score": points(function.max_score),
        "passed": function.passed,
        "total": function.total,
        "hidden_passed": function.hidden_passed,
        "hidden_total": function.hidden_total,
        "not_run": function.not_run,
        "problem": function.problem and _message(function.problem, language),
        "counterexample": example and counterexample_json(example, language),
        "hint": function.hint and _message(function.hint, language),
        "notes": [_message(note, language) for note in function.notes],
    }


def counterexample_json(example: Counterexample, language: Language, drawn: bool = True) -> Json:
    extras = {
        "after": example.after,
        "printed": example.printed,
        "files": example.files,
        "written_file": example.written_file,
        "step": example.step,
        "difference": example.difference and list(example.difference),
        "trace": [_line(line) | {"function": line.function} for line in example.trace],
        "svg": drawn and example.picture and draw_svg(example.picture, language),
    }
    data: Json = {"call": example.call, "expected": example.expected, "got": example.got}
    if example.expected_printed is not None:
        data["expected_printed"] = example.expected_printed
    if example.stdin is not None:
        data["stdin"] = example.stdin
    for key, dialogue in dialogues(example).items():
        data[key] = [[{"kind": p.kind.value, "text": p.text} for p in line] for line in dialogue]
    return data | {name: value for name, value in extras.items() if value}


def _message(message: Message, language: Language) -> Json:
    data: Json = {"id": message.id, "text": sentence(message, language)}
    return data | (_line(message.line) if message.line else {})


def _line(line: Line) -> Json:
    extras = {"column": line.column, "cell": line.cell, "file": line.file}
    data = {"line": line.file_line or line.cell_line or line.number, "code": line.code}
    return data | {name: value for name, value in extras.items() if value}
