"""`grader new`, `grader check`, `grader show` and `grader exercises`."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.text import Text

from grader.archives import is_clutter
from grader.checking.check import check_exercise
from grader.checking.findings import Finding, Outcome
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
from grader.scaffolding.from_pairs import ENDINGS, from_pairs
from grader.scaffolding.from_tests import from_tests
from grader.scaffolding.scaffold import Scaffold, scaffold
from grader.settings import read_settings
from grader.text import count, one_line, printable, read_text

_MAX_SAMPLE_KIB = 64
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


def new(
    folder: Path,
    solution: Path,
    no_sandbox: bool,
    inputs: Sequence[Path] = (),
    tests: Sequence[Path] = (),
) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already, and is left as it is: choose another name")
    if inputs and tests:
        raise InputError("with --tests no cases are drawn, so --input would not be used")
    source, samples = _source(solution), {}
    words = one_line(folder.resolve().name).replace("_", " ").replace("-", " ")
    with Sandbox(machine.tier(read_settings(), no_sandbox)) as sandbox:
        title = words[:1].upper() + words[1:]
        if tests:
            made = _from_given(sandbox, title, solution, source, tests)
        else:
            samples = {str(path): _sample(path) for path in inputs or _inputs_beside(solution)}
            made = scaffold(sandbox, title, solution.name, source, samples, solution)
    contents = {name: text.encode() for name, text in made.files.items()} | made.data
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    out.print(one_line(f"Created {folder} for {', '.join(made.functions)}: {', '.join(contents)}"))
    _show_list("Samples", list(samples))
    _show_list("Not graded", made.left_out)
    _show_list("Guessed", made.guesses)
    out.print()
    for gap in made.gaps:
        show_lines(_lines(Finding(Outcome.FAILED, gap)))
    if not made.gaps:
        check(str(folder), None, no_sandbox)
    if tests:
        out.print("\nWhat you gave alone grades, until you add generated cases in cases.py.")
        return
    out.print(
        "\nRead cases.py: its values are a guess, and `check` cannot tell what your statement\n"
        "allows. Students are graded on every value drawn there, so take out what is not allowed,\n"
        "and add what is hard. A second right solution shows whether the cases ask too much:\n"
        f"grader check {shlex.quote(one_line(str(folder)))} --also other_solution.py"
    )


def _source(path: Path) -> str:
    try:
        return read_source(_content(path), Limits().source_kib).text
    except UnreadableError as error:
        raise InputError(f"{path}: {sentence(error.message, Language.EN)}") from None


def _from_given(
    sandbox: Sandbox, title: str, solution: Path, source: str, given: Sequence[Path]
) -> Scaffold:
    inside = (sorted(path.iterdir()) if path.is_dir() else [path] for path in given)
    paths = dict.fromkeys(path for own in inside for path in own if not is_clutter(path.name))
    folders = [
        f"{path}: folders in a folder are not looked into" for path in paths if path.is_dir()
    ]
    files = [path for path in paths if not path.is_dir() and not path.samefile(solution)]
    names = [path.name for path in files]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two of those files are called {twice[0]}: rename one")
    code = {path.name: _source(path) for path in files if path.suffix == ".py"}
    pairs = [path for path in files if path.suffix.lower() in ENDINGS]
    if pairs and not code:
        texts = {path.name: _sample(path) for path in pairs}
        made = from_pairs(sandbox, title, solution.name, source, texts)
        made.left_out += [
            f"{path}: it is no input or output" for path in files if path not in pairs
        ]
    else:
        data = {path.name: _content(path) for path in files if path.name not in code}
        made = from_tests(sandbox, title, solution.name, source, code, data)
    made.left_out += folders
    return made


def _inputs_beside(solution: Path) -> list[Path]:
    """Those that are named after it, or else those that are numbered."""
    paths = sorted(path for path in solution.parent.glob("*.in") if path.is_file())
    named = rf"{re.escape(solution.stem)}([._-]?\d+)?"
    own = [path for path in paths if re.fullmatch(named, path.stem)]
    return own or [path for path in paths if path.stem.isdigit()]


def _sample(path: Path) -> str:
    content = _content(path)
    if len(content) > _MAX_SAMPLE_KIB << 10 or (text := read_text(content)) is None:
        raise InputError(f"{path}: a sample must be text, of at most {_MAX_SAMPLE_KIB} KiB")
    return text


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
