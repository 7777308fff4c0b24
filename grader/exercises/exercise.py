"""An exercise as its author wrote it: a folder of text files."""

import base64
import contextlib
import fnmatch
import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from grader.errors import ExerciseError, InputError
from grader.exercises import from_review, manifest
from grader.exercises.from_review import FromReview
from grader.exercises.images import MAX_IMAGE_BYTES, image_uses
from grader.text import read_text

MAX_FILES = 200
MAX_BYTES = 8 * 2**20
_SUFFIXES = (".py", ".toml", ".md")
_DATA = "data:/"  # starts the key of a data file in `Exercise.files`, whose text is in base64
_PRIVATE = "private:/"  # and that of one which only the tests can open
_IMAGE = "image:/"  # and that of an image which a statement shows
_REQUIRED = (manifest.FILE, "reference.py")


@dataclass(frozen=True)
class Exercise:
    files: dict[str, str]

    @cached_property
    def version(self) -> str:
        """A hash of the text, so that another encoding or line end is the same exercise."""
        return hashlib.sha256(json.dumps(self.files, sort_keys=True).encode()).hexdigest()

    @cached_property
    def data(self) -> dict[str, bytes]:
        """The files that its code and a student's can open, byte for byte."""
        return {name: base64.b64decode(self.files[_DATA + name]) for name in self.data_names}

    @property
    def data_names(self) -> list[str]:
        return [name.removeprefix(_DATA) for name in self.files if name.startswith(_DATA)]

    @cached_property
    def private_data(self) -> dict[str, bytes]:
        own = (item for item in self.files.items() if item[0].startswith(_PRIVATE))
        return {key.removeprefix(_PRIVATE): base64.b64decode(text) for key, text in own}

    @property
    def images(self) -> dict[str, bytes]:
        return {name: base64.b64decode(self.files[_IMAGE + name]) for name in self.image_names}

    @property
    def image_names(self) -> list[str]:
        return [name.removeprefix(_IMAGE) for name in self.files if name.startswith(_IMAGE)]

    def image_base64(self, name: str) -> str | None:
        return self.files.get(_IMAGE + name)

    @property
    def texts(self) -> dict[str, str]:
        binary = (_DATA, _PRIVATE, _IMAGE)
        return {name: text for name, text in self.files.items() if not name.startswith(binary)}

    @cached_property
    def manifest(self) -> manifest.Manifest:
        return manifest.parse_manifest(self.files[manifest.FILE])

    @cached_property
    def from_review(self) -> FromReview:
        return FromReview.parse(self.files.get(from_review.FILE, ""))

    @property
    def solution_files(self) -> dict[str, str]:
        """From each file that students write to the exercise's file that solves it."""
        first, *others = self.manifest.submission or ("reference.py",)
        return {first: "reference.py"} | {name: name for name in others}

    @property
    def solution(self) -> dict[str, str]:
        return {name: self.files[own] for name, own in self.solution_files.items()}

    @property
    def supplied(self) -> dict[str, str]:
        return {name: self.files[name] for name in self.manifest.modules}

    @property
    def handed_out(self) -> dict[str, bytes]:
        """What students need beside their own code, to run it."""
        return {name: text.encode() for name, text in self.supplied.items()} | self.data

    @property
    def handed_out_names(self) -> list[str]:
        return [*self.manifest.modules, *self.data_names]

    def title(self, language: str = "en") -> str:
        title = self.manifest.title
        if isinstance(title, str):
            return title
        return title.get(language) or title.get("en") or next(iter(title.values()))

    def statement(self, language: str) -> str | None:
        return self._translated("statement", language, "md")

    def starter(self, language: str) -> str | None:
        return self._translated("starter", language, "py")

    def _translated(self, stem: str, language: str, suffix: str) -> str | None:
        preferred = [f"{stem}{tag}.{suffix}" for tag in (f".{language}", "", ".en")]
        others = fnmatch.filter(self.files, f"{stem}.*.{suffix}")
        return next((self.files[name] for name in preferred + others if name in self.files), None)


def built_in() -> dict[str, Path]:
    return dict(_built_in_folders())


@cache
def _built_in_folders() -> dict[str, Path]:
    package = Path(__file__).parent.parent
    # A wheel carries the exercises inside the package; in a checkout they lie beside it.
    root = package / "judge_tests"
    root = root if root.is_dir() else package.parent / "judge_tests"
    return {path.parent.name: path.parent for path in sorted(root.glob(f"*/{manifest.FILE}"))}


def locate(name: str) -> Path:
    """The folder that a person means: one of their own, or else a built-in exercise's."""
    path = Path(name)
    if path.name == manifest.FILE and path.is_file():
        return path.parent
    if (path / manifest.FILE).is_file():
        return path
    known = built_in()
    if name.lower() in known:
        return known[name.lower()]
    if path.is_dir():
        raise InputError(f"the folder {name} is not an exercise: it has no {manifest.FILE}")
    raise InputError(f"there is no exercise {name}: name a folder, or one of {', '.join(known)}")


def is_part(name: str) -> bool:
    return name.endswith(_SUFFIXES) and not name.startswith(".")


def _require_small(sizes: Sequence[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise ExerciseError(f"an exercise holds at most {MAX_FILES} files, {MAX_BYTES >> 20} MiB")


def load_exercise(folder: Path) -> Exercise:
    """Read the files at the top of `folder`. Of subfolders, only data and images are part of it."""
    is_built_in = _built_in_folders().get(folder.name) == folder
    return _read_once(folder) if is_built_in else _read(folder)


@cache
def _read_once(folder: Path) -> Exercise:
    """Some pages list every built-in exercise, and those change only with the program itself."""
    return _read(folder)


def _read(folder: Path) -> Exercise:
    paths = [path for path in folder.iterdir() if is_part(path.name) and path.is_file()]
    _require_small([path.stat().st_size for path in paths])

    def read_data(name: str) -> bytes | None:
        if not (folder / name).is_file():
            return None
        _require_small([(folder / name).stat().st_size])
        return (folder / name).read_bytes()

    parts = {path.name: path.read_bytes() for path in paths}
    return exercise_from(parts, folder.resolve().parent, read_data)


def _included(path: str, beside: Path | None) -> bytes:
    other, name = path.split("/")
    for folder in filter(None, (beside and beside / other, built_in().get(other))):
        if (folder / name).is_file():
            _require_small([(folder / name).stat().st_size])
            return (folder / name).read_bytes()
    raise ExerciseError(
        f"{manifest.FILE}: it includes {path}, which is neither beside it nor built in"
    )


def exercise_from(
    parts: Mapping[str, bytes],
    beside: Path | None = None,
    read_data: Callable[[str], bytes | None] = lambda _: None,
) -> Exercise:
    """What it includes becomes part of it, so that a stored version never changes with another."""
    if text := read_text(parts.get(manifest.FILE, b"")):
        wanted = {path.split("/")[1]: path for path in manifest.parse_manifest(text).include}
        parts = {n: _included(path, beside) for n, path in wanted.items() if n not in parts} | dict(
            parts
        )
    _require_small([len(content) for content in parts.values()])
    files = {}
    for name in sorted(parts):
        if (text := read_text(parts[name])) is None:
            raise ExerciseError(f"{name}: this is not a text file")
        files[name] = text
    for name in _REQUIRED:
        if name not in files:
            raise ExerciseError(f"{name} is missing from the exercise's folder")
    sizes = [len(content) for content in parts.values()]
    settings = manifest.parse_manifest(files[manifest.FILE])
    for name in (*settings.submission[1:], *settings.modules):
        if name not in files:
            raise ExerciseError(f"{manifest.FILE}: it names {name}, which is not in the folder")
    if settings.submission and (first := settings.submission[0]) in files:
        raise ExerciseError(f"{first}: the solution for this file is reference.py, so take it out")
    private = settings.tests.data if settings.tests else ()
    if both := set(private) & set(settings.data):
        raise ExerciseError(f"{manifest.FILE}: {min(both)} is both for students and for the tests")
    for name in (*settings.data, *private):
        if (content := read_data(name)) is None:
            raise ExerciseError(f"{manifest.FILE}: `data` names {name}, which is not in the folder")
        _require_small(sizes := [*sizes, len(content)])
        files[(_PRIVATE if name in private else _DATA) + name] = base64.b64encode(content).decode()
    return Exercise(files | _images(files, read_data, sizes))


def _images(
    files: Mapping[str, str], read_data: Callable[[str], bytes | None], sizes: Sequence[int]
) -> dict[str, str]:
    """One that is missing or too large is for `check` to name: grading does not need it."""
    addresses = (use.address for use in image_uses(files))
    found = {}
    for name in sorted({each.path for each in addresses if each.is_in_folder and each.media_type}):
        with contextlib.suppress(ExerciseError, OSError):
            if (content := read_data(name)) and len(content) <= MAX_IMAGE_BYTES:
                _require_small([*sizes, len(content)])
                sizes = [*sizes, len(content)]
                found[_IMAGE + name] = base64.b64encode(content).decode()
    return found
