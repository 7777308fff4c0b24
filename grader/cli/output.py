"""Where the commands' words go: results to standard output, all else to standard error."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator

from rich.console import Console
from rich.text import Text

from grader.feedback import summary
from grader.feedback.as_json import Json, verdict_json
from grader.feedback.terminal import Report
from grader.judging.verdict import Verdict
from grader.language import Language
from grader.text import one_line

# Users' text stays text: nothing printed is read as markup.
out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def tell(text: str) -> None:
    err.print(one_line(text))


def complain(problem: object) -> None:
    err.print(Text.assemble(("grader: ", "bold red"), one_line(str(problem))))


def show_lines(lines: Iterable[Text]) -> None:
    lines = list(lines)
    for line in lines:
        line.rstrip()
    out.print(Text("\n").join(lines))


def show_json(data: Json) -> None:
    sys.stdout.write(json.dumps(data) + "\n")
    sys.stdout.flush()


class Printer:
    """Prints a batch's verdicts as they come, and its summary at the end."""

    def __init__(self, as_json: bool, language: Language, quiet: bool) -> None:
        self.as_json = as_json
        self._language = language
        self._quiet = quiet
        self._rows: list[summary.Row] = []

    def verdict(self, title: str, verdict: Verdict, fields: Json) -> None:
        if self.as_json:
            show_json(fields | verdict_json(verdict, self._language))
            return
        title = one_line(title)
        if not self._quiet:
            gap = [Text(), Text()] if self._rows else []
            show_lines([*gap, *Report(out, self._language).lines(title, verdict)])
        self._rows.append(summary.row_of(title, verdict))

    def finish(self, of: str) -> None:
        if len(self._rows) > (0 if self._quiet else 1):
            gap = [] if self._quiet else [Text(), Text()]
            show_lines([*gap, *summary.summary(self._rows, of, self._language)])


@contextlib.contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each item. Only a terminal gets a bar."""
    if total < 2 or not err.is_terminal:
        yield lambda: None
        return
    from rich import progress as bars

    columns = (label, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    # On a shared terminal one console must do both, or the bar would overwrite the results.
    console = out if out.is_terminal else err
    with bars.Progress(
        *columns, console=console, transient=True, redirect_stdout=console is out
    ) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.advance(task)
