"""Reads the files that `grader new` is given, and chooses the scaffold that takes them."""

import re
from collections.abc import Sequence
from pathlib import Path

from grader.archives import is_clutter
from grader.errors import InputError
from grader.exercises.exercise import MAX_BYTES
from grader.exercises.manifest import Limits
from grader.feedback.catalogue import sentence
from grader.judging.source import UnreadableError, read_source
from grader.language import Language
from grader.sandbox.launcher import Sandbox
from grader.scaffolding.beside import Beside, imported_by
from grader.scaffolding.dodona.folder import from_dodona
from grader.scaffolding.from_pairs import ENDINGS, from_pairs
from grader.scaffolding.from_tests import from_tests
from grader.scaffolding.scaffold import Scaffold, scaffold
from grader.text import read_text

_MAX_SAMPLE_KIB = 64
_READ_IN_DODONA = ("config.json", "description", "evaluation", "solution", "workdir")


def from_paths(
    sandbox: Sandbox,
    title: str,
    solution: Sequence[Path],
    inputs: Sequence[Path],
    tests: Sequence[Path],
) -> tuple[Scaffold, list[str]]:
    """With the names of the samples that were used."""
    first, *others = solution
    if first.is_dir():
        if not (first / "config.json").is_file():
            raise InputError(
                f"{first} is a folder, and not Dodona's, which has a config.json. For a project, "
                "name each of its files with --from"
            )
        if others or inputs or tests:
            raise InputError("a Dodona folder holds all that is needed, so name nothing else")
        return from_dodona(sandbox, title, _dodona_files(first)), []
    source, beside = _source(first), _beside(solution)
    if tests:
        return _from_given(sandbox, title, first, source, tests, beside), []
    samples = {str(path): _sample(path) for path in inputs or _inputs_beside(first)}
    return scaffold(sandbox, title, first.name, source, samples, first, beside), list(samples)


def content_of_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def _dodona_files(folder: Path) -> dict[str, bytes]:
    """What is only named, as not carried over, is not read."""
    files = {}
    for path in folder.rglob("*"):
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(map(is_clutter, parts)):
            is_read = parts[0] in _READ_IN_DODONA and parts[:2] != ("description", "media")
            files["/".join(parts)] = content_of_file(path) if is_read else b""
    return files


def _beside(solution: Sequence[Path]) -> Beside:
    first, *others = solution
    sources = {path.name: _source(path) for path in solution}
    if len(sources) < len(solution):
        raise InputError("two files of the solution have the same name: rename one")

    def read(name: str) -> str | None:
        return _source(path) if (path := first.parent / name).is_file() else None

    return Beside(first.name, {p.name: sources[p.name] for p in others}, imported_by(sources, read))


def _source(path: Path) -> str:
    try:
        return read_source(content_of_file(path), Limits().source_kib).text
    except UnreadableError as error:
        raise InputError(f"{path}: {sentence(error.message, Language.EN)}") from None


def _from_given(
    sandbox: Sandbox, title: str, solution: Path, source: str, given: Sequence[Path], beside: Beside
) -> Scaffold:
    inside = (sorted(path.iterdir()) if path.is_dir() else [path] for path in given)
    paths = dict.fromkeys(path for own in inside for path in own if not is_clutter(path.name))
    folders = [
        f"{path}: folders in a folder are not looked into" for path in paths if path.is_dir()
    ]
    files = [path for path in paths if not path.is_dir() and not path.samefile(solution)]
    files = [path for path in files if path.name not in beside.files]
    names = [path.name for path in files]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two of those files are called {twice[0]}: rename one")
    code = {path.name: _source(path) for path in files if path.suffix == ".py"}
    pairs = [path for path in files if path.suffix.lower() in ENDINGS]
    if pairs and not code:
        texts = {path.name: _sample(path) for path in pairs}
        made = from_pairs(sandbox, title, solution.name, source, texts, beside)
        made.left_out += [
            f"{path}: it is no input or output" for path in files if path not in pairs
        ]
    else:
        data = {path.name: content_of_file(path) for path in files if path.name not in code}
        made = from_tests(sandbox, title, solution.name, source, code, data, beside)
    made.left_out += folders
    return made


def _inputs_beside(solution: Path) -> list[Path]:
    """Those that are named after it, or else those that are numbered."""
    paths = sorted(path for path in solution.parent.glob("*.in") if path.is_file())
    named = rf"{re.escape(solution.stem)}([._-]?\d+)?"
    own = [path for path in paths if re.fullmatch(named, path.stem)]
    return own or [path for path in paths if path.stem.isdigit()]


def _sample(path: Path) -> str:
    content = content_of_file(path)
    if len(content) > _MAX_SAMPLE_KIB << 10 or (text := read_text(content)) is None:
        raise InputError(f"{path}: a sample must be text, of at most {_MAX_SAMPLE_KIB} KiB")
    return text
