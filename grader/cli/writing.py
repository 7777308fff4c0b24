"""`grader new`, `grader check`, `grader show` and `grader exercises`."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.text import Text

from grader.checking.check import check_exercise
from grader.checking.findings import Finding, Outcome
from grader.cli import machine
from grader.cli.authors_files import content_of_file, from_paths
from grader.cli.options import ALL_WELL, NOT_ALL
from grader.cli.output import out, show_lines
from grader.errors import InputError
from grader.exercises.exercise import built_in, load_exercise, locate
from grader.feedback.summary import aligned
from grader.feedback.terminal import Report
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
    right = {str(path): content_of_file(path) for path in also}
    for finding in check_exercise(folder, tier, jobs or machine.cores(), right):
        show_lines(_lines(finding))
        failures += finding.outcome is Outcome.FAILED
    ending = f"is not ready: {count(failures, 'problem')}" if failures else "passes"
    out.print(f"\n{one_line(name)} {ending}.", style="bold")
    return NOT_ALL if failures else ALL_WELL


def _lines(finding: Finding) -> Iterator[Text]:
    yield Text.assemble(_MARKS[finding.outcome], " ", printable(finding.text).replace("\n", "\n  "))
    for line in finding.diff:
        yield Text(f"    {one_line(line.expandtabs(4))}", "red" if line[0] == "-" else "green")
    yield from (Text(f"    {one_line(line)}", "cyan") for line in finding.paste)
    if finding.verdict:
        for text in Report(out, Language.EN).lines("Its feedback:", finding.verdict):
            yield Text("    ") + text


def new(
    folder: Path,
    solution: Path,
    no_sandbox: bool,
    inputs: Sequence[Path] = (),
    tests: Sequence[Path] = (),
    others: Sequence[Path] = (),
) -> None:
    """`others` are the rest of a project's files."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already, and is left as it is: choose another name")
    if inputs and tests:
        raise InputError("with --tests no cases are drawn, so --input would not be used")
    words = one_line(folder.resolve().name).replace("_", " ").replace("-", " ")
    with Sandbox(machine.tier(read_settings(), no_sandbox)) as sandbox:
        title = words[:1].upper() + words[1:]
        made, samples = from_paths(sandbox, title, [solution, *others], inputs, tests)
    contents = {name: text.encode() for name, text in made.files.items()} | made.data
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    out.print(one_line(f"Created {folder} for {', '.join(made.functions)}: {', '.join(contents)}"))
    _show_list("Samples", samples)
    _show_list("Not carried over" if solution.is_dir() else "Not graded", made.left_out)
    _show_list("Guessed", made.guesses)
    out.print()
    for gap in made.gaps:
        show_lines(_lines(Finding(Outcome.FAILED, gap)))
    if not made.gaps:
        check(str(folder), None, no_sandbox)
    if tests or solution.is_dir():
        out.print("\nWhat you gave alone grades, until you add generated cases in cases.py.")
        return
    out.print(
        "\nRead cases.py: its values are a guess, and `check` cannot tell what your statement\n"
        "allows. Students are graded on every value drawn there, so take out what is not allowed,\n"
        "and add what is hard. A second right solution shows whether the cases ask too much:\n"
        f"grader check {shlex.quote(one_line(str(folder)))} --also other_solution.py"
    )


def _show_list(heading: str, items: Sequence[str]) -> None:
    if items:
        out.print(f"\n{heading}:", style="bold")
        show_lines(Text(f"- {one_line(item)}") for item in items)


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
