"""Help as JSON and as lines for a terminal. Programs rely on the JSON: fields never change."""

from collections.abc import Iterator

from rich.text import Text

from grader.diagnosis.results import Help, Moment, Recording
from grader.feedback.as_json import Json, function_json, line_json, message_json, where_json
from grader.feedback.catalogue import place, word
from grader.feedback.dialogue import dialogue_lines
from grader.feedback.terminal import Report, look
from grader.judging.verdict import Diagnosis
from grader.language import Language
from grader.text import one_line


def help_json(found: Help, language: Language) -> Json:
    run = found.run and {
        "output": "".join(
            "".join(piece.text for piece in line) + "\n" for line in found.run.dialogue
        ),
        "problems": [message_json(each, language) for each in found.run.problems],
    }
    has_mended = bool(found.where and found.where.mended)
    return {
        "where": where_json(Diagnosis(where=found.where), language, has_mended),
        "recording": found.recording and _recording_json(found.recording, language),
        "run": run,
        "examples": [function_json(each, language) for each in found.examples],
        "notes": [message_json(each, language) for each in found.notes],
    }


def _recording_json(recording: Recording, language: Language) -> Json:
    ends = [0]
    for piece in recording.output:
        ends.append(ends[-1] + len(piece.text))

    def step(moment: Moment) -> Json:
        return line_json(moment.line) | {
            "function": moment.line.function,
            "variables": moment.variables,
            "returned": moment.returned,
            "output_length": ends[min(moment.said, len(ends) - 1)],
        }

    return {
        "call": recording.call,
        "steps": list(map(step, recording.moments)),
        "output": "".join(piece.text for piece in recording.output),
        "ending": message_json(recording.ending, language),
    }


def help_lines(found: Help, report: Report, language: Language) -> Iterator[Text]:
    if found.run:
        if found.run.dialogue or not found.run.problems:
            yield from dialogue_lines(found.run.dialogue, language)
        yield from (text for problem in found.run.problems for text in report.message(problem))
    if found.recording:
        yield from _recording_lines(found.recording, language)
        yield from report.message(found.recording.ending)
    for function in found.examples:
        symbol, style = look(function.status)
        counts = word("label.examples", language, passed=function.passed, total=function.total)
        yield Text.assemble((f"{symbol} {function.written}", f"bold {style}"), f"  {counts}")
        yield from report.details(function)
    yield from (text for note in found.notes for text in report.message(note))


def _recording_lines(recording: Recording, language: Language) -> Iterator[Text]:
    """Each line as it is reached, below the variables that have changed since the last."""
    yield from (Text(f"  {line}", "cyan") for line in recording.call.split("\n"))
    before: dict[str, str] = {}
    said = 0
    for moment in recording.moments:
        changed = [f"{n} = {v}" for n, v in moment.variables.items() if before.get(n) != v]
        printed = "".join(piece.text for piece in recording.output[said : moment.said])
        before, said = moment.variables, moment.said
        yield from (Text(f"      » {line}", "green") for line in printed.splitlines())
        if changed:
            yield Text(f"      {one_line('; '.join(changed), 2000)}", "yellow")
        if moment.returned is None:
            yield Text.assemble((f"    {place(moment.line, language)} │ ", "dim"), moment.line.code)
        else:
            values = {"function": moment.line.function, "value": moment.returned}
            yield Text(f"      {word('label.returns', language, **values)}", "yellow")
    rest = "".join(piece.text for piece in recording.output[said:])
    yield from (Text(f"      » {line}", "green") for line in rest.splitlines())
