"""`grader accept` and `grader add-case`."""

from collections.abc import Mapping
from pathlib import Path

from grader.checking.remedies import with_case_added, with_mutant_accepted
from grader.checking.survivors import every_mutant, mutant_findings
from grader.cli import machine
from grader.cli.output import out
from grader.errors import InputError
from grader.exercises.cache import cached_suite
from grader.exercises.exercise import Exercise, load_exercise, locate
from grader.exercises.manifest import FILE
from grader.sandbox.launcher import Sandbox
from grader.settings import read_settings
from grader.text import count, one_line


def accept(name: str, mutant: str, reason: str) -> None:
    folder, exercise = _open(name, mutant)
    files = _own_files(folder, exercise)
    _write(folder, files, with_mutant_accepted(files, mutant, reason))
    out.print(one_line(f'{folder / FILE} lists "{mutant}" as equivalent.'))


def add_cases(name: str, mutant: str, jobs: int | None, no_sandbox: bool) -> None:
    """Without a `mutant`, for all that survive."""
    (folder, exercise), settings = _open(name, mutant), read_settings()
    with Sandbox(machine.tier(settings, no_sandbox)) as sandbox:
        suite = cached_suite(sandbox, exercise, settings.cache_dir)
        findings = mutant_findings(exercise, suite, sandbox, jobs or machine.cores(), only=mutant)
        cases = dict.fromkeys(each.case for each in findings if each.case)
    if not cases:
        raise InputError("there is no case to add: `grader check` shows what is left to do")
    files = amended = _own_files(folder, exercise)
    for case in cases:
        amended = with_case_added(amended, case)
    written = ", ".join(map(str, _write(folder, files, amended)))
    out.print(one_line(f"Added {count(len(cases), 'case')} to {written}."))


def _open(name: str, mutant: str) -> tuple[Path, Exercise]:
    if (folder := locate(name)) not in (Path(name), Path(name).parent):
        raise InputError(f"{name} is built in, and is left as it is: name a folder of your own")
    exercise = load_exercise(folder)
    try:
        names = {each.name for each in every_mutant(exercise)}
    except SyntaxError as error:
        raise InputError(f"the solution does not compile: {error.msg}") from None
    if mutant and mutant not in names:
        raise InputError(f'the reference has no mutant "{mutant}": copy it from `grader check`')
    return folder, exercise


def _own_files(folder: Path, exercise: Exercise) -> dict[str, str]:
    return {name: text for name, text in exercise.texts.items() if (folder / name).is_file()}


def _write(folder: Path, before: Mapping[str, str], after: Mapping[str, str]) -> list[Path]:
    changed = [folder / name for name, text in after.items() if before.get(name) != text]
    for path in changed:
        line_end = "\r\n" if path.exists() and b"\r\n" in path.read_bytes() else "\n"
        path.write_text(after[path.name], encoding="utf-8", newline=line_end)
    return changed
