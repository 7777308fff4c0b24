"""A verdict as `--json` prints it. Programs rely on this: fields may be added, and never change."""

from dataclasses import asdict
from typing import Any

from grader.feedback.catalogue import place, points, sentence
from grader.feedback.diagnosis import when_message, where_messages
from grader.feedback.dialogue import dialogues
from grader.feedback.svg_picture import draw_svg
from grader.judging.verdict import (
    Counterexample,
    Diagnosis,
    FunctionVerdict,
    Line,
    Message,
    Verdict,
)
from grader.language import Language

Json = dict[str, Any]


def verdict_json(verdict: Verdict, language: Language) -> Json:
    return {
        "status": verdict.status.value,
        "score": None if verdict.score is None else points(verdict.score),
        "max_score": points(verdict.max_score),
        "notes": [message_json(note, language) for note in verdict.notes],
        "functions": [function_json(function, language) for function in verdict.functions],
        "python": verdict.python or None,
    }


def function_json(function: FunctionVerdict, language: Language) -> Json:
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
        "problem": function.problem and message_json(function.problem, language),
        "counterexample": example and counterexample_json(example, language),
        "hint": function.hint and message_json(function.hint, language),
        "notes": [message_json(note, language) for note in function.notes],
        "diagnosis": None if function.status.earns_points else _diagnosis(function, language),
    }


def _diagnosis(function: FunctionVerdict, language: Language) -> Json:
    found = function.diagnosis or Diagnosis()
    data: Json = {"when": None, "how": None, "where": where_json(found, language, True)}
    if found.when:
        text = sentence(when_message(found.when, language), language)
        data["when"] = {"text": text, "test": found.when.test, "exactly": found.when.exactly}
    if said := [each for each in (found.how, found.values) if each]:
        sentences = (sentence(each, language) for each in (found.place, *said) if each)
        data["how"] = {"id": said[0].id, "text": " ".join(sentences)}
    return data


def where_json(diagnosis: Diagnosis, language: Language, with_mended: bool) -> Json | None:
    if not (where := diagnosis.where):
        return None
    data: Json = {
        "text": " ".join(_placed(each, language) for each in where_messages(diagnosis)),
        "lines": [line_json(each.line)["line"] for each in where.changes if each.line],
        "changes": [message_json(each, language) for each in where.changes],
    }
    return data | {"mended": where.mended} if with_mended else data


def _placed(message: Message, language: Language) -> str:
    text = sentence(message, language)
    return f"{text.removesuffix('.')} ({place(message.line, language)})." if message.line else text


def counterexample_json(example: Counterexample, language: Language, drawn: bool = True) -> Json:
    extras = {
        "after": example.after,
        "printed": example.printed,
        "files": example.files,
        "written_file": example.written_file,
        "step": example.step,
        "near": example.near and {key: text for key, text in asdict(example.near).items() if text},
        "difference": example.difference and list(example.difference),
        "trace": [line_json(line) | {"function": line.function} for line in example.trace],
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


def message_json(message: Message, language: Language) -> Json:
    data: Json = {"id": message.id, "text": sentence(message, language)}
    return data | (line_json(message.line) if message.line else {})


def line_json(line: Line) -> Json:
    extras = {"column": line.column, "cell": line.cell, "file": line.file}
    data = {"line": line.file_line or line.cell_line or line.number, "code": line.code}
    return data | {name: value for name, value in extras.items() if value}
