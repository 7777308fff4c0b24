"""Many verdicts at a glance: a row for each, and a line of totals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from grader.feedback.catalogue import points, with_decimal_sign, word
from grader.feedback.terminal import look, out_of
from grader.judging.verdict import Status, Verdict
from grader.language import Language


class Row(NamedTuple):
    name: str
    status: str
    score: float | None
    max_score: float
    marks: dict[str, str]  # each function's status
    remark: str


def row_of(name: str, verdict: Verdict) -> Row:
    """Keeps only what the table needs, so that a batch of any size fits in memory."""
    ran = verdict.status is not Status.SYNTAX_ERROR
    marks = {function.name: function.status.value for function in verdict.functions if ran}
    hints = [f.hint for f in verdict.functions if f.hint] if ran else list(verdict.notes)
    remark = ", ".join(dict.fromkeys(hint.id for hint in hints))
    return Row(name, verdict.status.value, verdict.score, verdict.max_score, marks, remark)


def summary(rows: Sequence[Row], of: str, language: Language) -> Iterator[Text]:
    """`of` is "file" or "student". No cell is ever cut or wrapped: names are for copying."""
    functions = list(dict.fromkeys(name for row in rows for name in row.marks))
    labels = [word(f"label.{key}", language) for key in (of, "score", "status", "hints")]
    table = [[(text, "bold") for text in (*labels[:3], *functions, labels[3])]]
    for row in rows:
        marks = [look(row.marks[f]) if f in row.marks else ("", "") for f in functions]
        status = (word(f"status.{row.status}", language), look(row.status)[1])
        score = (out_of(row.score, row.max_score, language), "")
        table.append([(row.name, ""), score, status, *marks, (row.remark, "dim")])
    yield from aligned(table)

    counts = Counter(row.status for row in rows).most_common()
    totals = [f"{count} {word(f'status.{status}', language)}" for status, count in counts]
    if scores := [row.score for row in rows if row.score is not None]:
        mean = with_decimal_sign(points(round(fmean(scores), 2)), language)
        totals.append(word("label.mean", language, score=mean))
    yield from (Text(), Text(", ".join(totals), "bold"))
    if any("follow_through" in row.marks.values() for row in rows):
        yield Text(f"{look('follow_through')[0]} {word('status.follow_through', language)}", "dim")


def aligned(table: Sequence[Sequence[tuple[str, str]]]) -> Iterator[Text]:
    """Each cell is a text and its style."""
    widths = [max(cell_len(text) for text, _ in column) for column in zip(*table, strict=True)]
    for cells in table:
        line = Text()
        for (text, style), width in zip(cells, widths, strict=True):
            line.append(text, style).append(" " * (width + 2 - cell_len(text)))
        yield line
