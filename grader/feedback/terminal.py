"""A verdict as lines for a terminal.

Everything is built as `Text` and nothing as markup, so a student's brackets stay brackets. Prose
is wrapped here; calls and code never are, so that they can be pasted.
"""

from collections.abc import Iterator

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from grader.feedback.catalogue import (
    around_difference,
    example_rows,
    place,
    points,
    spans,
    with_decimal_sign,
    word,
)
from grader.feedback.diagnosis import explanation, where_messages
from grader.feedback.dialogue import dialogue_lines, dialogues, has_typed_lines
from grader.feedback.repeats import failing_alike
from grader.feedback.text_picture import draw_text
from grader.judging.verdict import Counterexample, FunctionVerdict, Line, Message, Status, Verdict
from grader.language import Language

_WIDEST = 100
_CONTEXT = 24
_CODE = "cyan"
_LOOKS = {
    "correct": ("✓", "green"),
    "follow_through": ("~", "yellow"),
    "queued": ("…", "dim"),
    "grader_error": ("!", "magenta"),
}


def look(status: str) -> tuple[str, str]:
    """A status's symbol and style."""
    return _LOOKS.get(status, ("✗", "red"))


def out_of(score: float | None, max_score: float, language: Language = Language.EN) -> str:
    earned = "–" if score is None else points(score)
    return with_decimal_sign(f"{earned}/{points(max_score)}", language)


class Report:
    def __init__(self, console: Console, language: Language) -> None:
        self._console = console
        self._language = language
        self._coloured = console.color_system is not None and not console.no_color

    def lines(self, title: str, verdict: Verdict) -> Iterator[Text]:
        status = word(f"status.{verdict.status}", self._language)
        score = out_of(verdict.score, verdict.max_score, self._language)
        yield Text.assemble((f"{title}  {score}  ", "bold"), (status, look(verdict.status)[1]))
        if verdict.status in (Status.SYNTAX_ERROR, Status.GRADER_ERROR):
            if verdict.status is Status.SYNTAX_ERROR and verdict.python:
                graded_with = word("label.graded_with", self._language, version=verdict.python)
                yield Text(f"  {graded_with}", "dim")
            for note in verdict.notes:
                yield from self.message(note)
            return
        yield from self._overview(verdict)
        for group in failing_alike(verdict.functions):
            if details := list(self.details(group[0])):
                symbol, style = look(group[0].status)
                names = ", ".join(function.written for function in group)
                yield from (Text(), Text(f"{symbol} {names}", f"bold {style}"))
                yield from details
        for note in verdict.notes:
            yield Text()
            yield from self.message(note, "note")

    def _overview(self, verdict: Verdict) -> Iterator[Text]:
        rows = [
            (
                f.written,
                out_of(f.score, f.max_score, self._language),
                word(f"status.{f.status}", self._language),
            )
            for f in verdict.functions
        ]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for function, row in zip(verdict.functions, rows, strict=True):
            name, score, status = (
                t + " " * (w - cell_len(t)) for t, w in zip(row, widths, strict=True)
            )
            symbol, style = look(function.status)
            counts = (self.counts(function), "dim")
            yield Text.assemble(
                (f"  {symbol} ", style), f"{name}  {score}  ", (status, style), "  ", counts
            )

    def counts(self, function: FunctionVerdict, label: str = "label.cases_passed") -> str:
        text = word(label, self._language, passed=function.passed, total=function.total)
        if function.not_run:
            text += f", {word('label.not_run', self._language, count=function.not_run)}"
        if function.hidden_total:
            hidden = {"passed": function.hidden_passed, "total": function.hidden_total}
            text += f" ({word('label.hidden', self._language, **hidden)})"
        return text

    def details(self, function: FunctionVerdict) -> Iterator[Text]:
        """What happened, on which call, and what to try."""
        example = function.counterexample
        if function.problem:
            yield from self.message(function.problem, with_line=not example)
        if example:
            yield Text()
            yield from self._counterexample(example)
            own = function.problem and function.problem.line
            if places := example.trace or ((own,) if own else ()):
                yield Text()
                yield from (text for line in places for text in self._line(line))
            if example.picture:
                yield Text()
                yield from (Text("  ") + t for t in draw_text(example.picture, self._language))
            if function.hint or function.notes or function.diagnosis or example.near:
                yield Text()
        if function.hint:
            yield from self.message(function.hint, "hint")
        for said in explanation(function, self._language):
            yield from self.message(said)
        for index, said in enumerate(where_messages(function.diagnosis)):
            yield from self.message(said, "" if index else "where")
        for note in function.notes:
            yield from self.message(note, "note")

    def _counterexample(self, example: Counterexample) -> Iterator[Text]:
        rows = example_rows(example, self._language)
        language, blocks = self._language, []
        for name, content in example.files.items():
            lines = (
                content.removesuffix("\n").split("\n")
                if content
                else [word("label.empty", language)]
            )
            blocks.append((word("label.given_file", language, name=name), [Text(x) for x in lines]))
        for key, text in rows.items():
            style = {"expected": "green", "got": "red"}.get(key, _CODE)
            blocks.append(
                (word(f"label.{key}", language), [Text(x, style) for x in text.split("\n")])
            )
        for key, dialogue in dialogues(example).items():
            blocks.append(
                (word(f"label.{key}", language), list(dialogue_lines(dialogue, language)))
            )
        width = max(cell_len(label) for label, _ in blocks)
        for label, texts in blocks:
            for index, line in enumerate(texts):
                yield Text.assemble((f"    {'' if index else label:<{width}}  ", "dim"), line)
        if has_typed_lines(example):
            yield Text(f"    {word('label.typed', language)}", "dim")
        if example.difference:
            yield from self._difference(example)

    def _difference(self, example: Counterexample) -> Iterator[Text]:
        """Long values wrap, so the place is shown again on lines that are short enough not to."""
        labels = {key: word(f"label.{key}", self._language) for key in ("expected", "got")}
        width = max(map(len, labels.values()))
        yield Text()
        for key, label in labels.items():
            before, marked, after = around_difference(example, key)
            lead = before if len(before) <= _CONTEXT else f"…{before[1 - _CONTEXT :]}"
            rest = after if len(after) <= _CONTEXT else f"{after[: _CONTEXT - 1]}…"
            lead = " " * (_CONTEXT - cell_len(lead)) + lead
            yield Text.assemble((f"    {label:<{width}}  ", "dim"), lead, (marked, "reverse"), rest)
        indent = " " * (4 + width + 2 + _CONTEXT)
        yield Text.assemble(indent, (f"^ {word('label.difference', self._language)}", "bold red"))

    def message(self, message: Message, label: str = "", with_line: bool = True) -> Iterator[Text]:
        text = Text()
        if label:
            style = "bold yellow" if label == "hint" else "bold"
            text.append(f"{word(f'label.{label}', self._language)}: ", style)
        for part, is_code in spans(message, self._language):
            text.append(
                f"`{part}`" if is_code and not self._coloured else part, _CODE if is_code else ""
            )
        for line in text.wrap(self._console, max(20, min(self._console.width, _WIDEST) - 2)):
            line.rstrip()
            yield Text("  ") + line
        if message.line and with_line:
            yield from self._line(message.line)

    def _line(self, line: Line) -> Iterator[Text]:
        margin = f"    {place(line, self._language)} │ "
        yield Text.assemble((margin, "dim"), line.code)
        if 0 < line.column <= len(line.code) + 1:
            indent = len(margin) + cell_len(line.code[: line.column - 1])
            yield Text.assemble(" " * indent, ("^", "bold red"))
