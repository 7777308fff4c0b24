"""`grader new`, `grader check`, `grader show` and `grader exercises`."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.text import Text

from grader.checking.check import check_exercise
from grader.checking.findings import Finding, Outcome
from grader.checking.scaffold import scaffold
from grader.cli import machine
from grader.cli.options import ALL_WELL, NOT_ALL
from grader.cli.output import out, show_lines
from grader.errors import InputError
from grader.exercises.exercise import MAX_BYTES, built_in, load_exercise, locate
from grader.exercises.manifest import Limits
from grader.feedback.catalogue import sentence
from grader.feedback.summary import aligned
from grader.feedback.terminal import Report
from grader.judging.source import UnreadableError, read_source
from grader.language import Language
from grader.sandbox.launcher import Sandbox
from grader.settings import read_settings
from grader.text import count, one_line, printable

_MARKS = {
    Outcome.PASSED: ("✓", "green"),
    Outcome.ADVICE: ("!", "yellow"),
    Outcome.FAILED: ("✗", "bold red"),
}


def check(name: str, jobs: int | None, no_sandbox: bool, also: Sequence[Path] = ()) -> int:
    folder, tier, failures = locate(name), machine.tier(read_settings(), no_sandbox), 0
    right = {str(path): _content(path) for path in also}
    for finding in check_exercise(folder, tier, jobs or machine.cores(), right):
        show_lines(_lines(finding))
        failures += finding.outcome is Outcome.FAILED
    ending = f"is not ready: {count(failures, 'problem')}" if failures else "passes"
    out.print(f"\n{one_line(name)} {ending}.", style="bold")
    return NOT_ALL if failures else ALL_WELL


def _content(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def _lines(finding: Finding) -> Iterator[Text]:
    yield Text.assemble(_MARKS[finding.outcome], " ", printable(finding.text).replace("\n", "\n  "))
    for line in finding.diff:
        yield Text(f"    {one_line(line.expandtabs(4))}", "red" if line[0] == "-" else "green")
    yield from (Text(f"    {one_line(line)}", "cyan") for line in finding.paste)
    if finding.verdict:
        for text in Report(out, Language.EN).lines("Its feedback:", finding.verdict):
            yield Text("    ") + text


def new(folder: Path, solution: Path, no_sandbox: bool) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already, and is left as it is: choose another name")
    try:
        source = read_source(_content(solution), Limits().source_kib).text
    except UnreadableError as error:
        raise InputError(f"{solution}: {sentence(error.message, Language.EN)}") from None
    words = one_line(folder.resolve().name).replace("_", " ").replace("-", " ")
    with Sandbox(machine.tier(read_settings(), no_sandbox)) as sandbox:
        made = scaffold(sandbox, words[:1].upper() + words[1:], solution.name, source)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in made.files.items():
        (folder / name).write_text(text, "utf-8")
    out.print(
        one_line(f"Created {folder} for {', '.join(made.functions)}: {', '.join(made.files)}")
        + "\n"
    )
    for gap in made.gaps:
        show_lines(_lines(Finding(Outcome.FAILED, gap)))
    if not made.gaps:
        check(str(folder), None, no_sandbox)
    out.print(
        "\nRead cases.py: its values are a guess from the types, and `check` cannot tell what\n"
        "your statement allows. Students are graded on every value drawn there, so take out what\n"
        "is not allowed (a negative number, an unsorted list), and add what is hard.\n"
        f"Then run: grader check {shlex.quote(one_line(str(folder)))}"
    )


def show(name: str, starter: bool, language: Language) -> None:
    exercise = load_exercise(locate(name))
    text = exercise.starter(language) if starter else exercise.statement(language)
    if text is None:
        raise InputError(f"{name} has no {'starter code' if starter else 'statement'}")
    out.print("\t".join(printable(part, len(part)) for part in text.split("\t")), end="")


def list_exercises(language: Language) -> None:
    rows = [[(heading, "bold") for heading in ("name", "title", "points", "graded")]]
    for name, folder in built_in().items():
        exercise = load_exercise(folder)
        manifest = exercise.manifest
        names = ", ".join(manifest.name_in(language, each) for each in manifest.functions)
        facts = (name, exercise.title(language), f"{exercise.manifest.max_score:g}", names)
        rows.append([(fact, "") for fact in facts])
    show_lines(aligned(rows))
