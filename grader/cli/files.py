"""From the paths on a command line to the files that they mean."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.archives import ARCHIVE_ENDINGS, is_clutter
from grader.cli.output import complain, tell
from grader.errors import InputError
from grader.exercises.exercise import Exercise
from grader.judging.source import MAX_FILE_BYTES
from grader.projects import CODE, NamedFile, as_one, checksums, is_one_project
from grader.text import count

if TYPE_CHECKING:
    from grader.courses.importing import Work
    from grader.exchange.class_archives import ClassArchive
    from grader.exchange.refiling import Refiler

_NAMED = 5

FolderReader = Callable[[Path, list[Path]], "ClassArchive | None"]


class Files:
    """Says what is wrong with a path and goes on, so that one bad file never stops a batch."""

    def __init__(
        self,
        paths: list[str],
        read_folder: FolderReader | None = None,
        zip_encoding: str = "",
        listed: Sequence[str] = (),
    ) -> None:
        """`read_folder` is given each folder and its files, and may take it for an archive.

        With `listed`, the files that an exercise asks for, a project counts as one file.
        """
        self.troubled = False
        self.folder_names: dict[str, str] = {}  # where a class is laid out as ann/main.py
        self.students: dict[str, str] = {}  # for what came out of an archive
        self._read_folder, self._zip_encoding = read_folder, zip_encoding
        self._unpacked_folders: dict[str, ClassArchive] = {}
        self._works: dict[str, Work] = {}
        self._projects: dict[str, NamedFile] = {}
        if listed:
            paths = self._with_projects(paths, listed)
        named = dict.fromkeys(file for path in paths for file in self._expand(path))
        self.archives = [
            path
            for path in named
            if path not in self._projects
            and (path.lower().endswith(ARCHIVE_ENDINGS) or path in self._unpacked_folders)
        ]
        self.paths = [path for path in named if path not in self.archives]

    def refuse(self, path: object, reason: object) -> None:
        self.troubled = True
        complain(f"{path}: {reason}")

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        """At most one byte beyond the limit, which is enough to refuse it."""
        if path in self._projects:
            return self._projects[path][1]
        if path in self._works:
            return self._works[path].content
        try:
            with Path(path).open("rb") as file:
                return file.read(limit + 1)
        except OSError as error:
            self.refuse(path, f"this file cannot be read ({error.strerror})")
            return None

    def name_of(self, path: str) -> str:
        return self._projects[path][0] if path in self._projects else Path(path).name

    def _with_projects(self, paths: list[str], listed: Sequence[str]) -> list[str]:
        """A folder or a zip with one project in it is one, and so are files of one folder."""
        loose: defaultdict[Path, list[str]] = defaultdict(list)
        for path in dict.fromkeys(paths):
            if Path(path).is_dir():
                code = [file for file in self._walk(path) if file.lower().endswith(CODE)]
                self._take_project(path, Path(path), code, listed)
            elif path.lower().endswith(CODE) and Path(path).is_file():
                loose[Path(path).parent].append(path)
            elif path.lower().endswith(".zip") and Path(path).is_file():
                content = self.read(path) or b""
                with contextlib.suppress(InputError):  # which reading it as an archive will report
                    if is_one_project(list(map(str, checksums(content))), listed):
                        self._projects[path] = Path(path).name, content
        for folder, own in loose.items():
            if self._take_project(own[0], folder, own, listed):
                paths = [path for path in paths if path not in own[1:]]
        return paths

    def _take_project(self, path: str, top: Path, code: list[str], listed: Sequence[str]) -> bool:
        names = {Path(file).relative_to(top).as_posix(): file for file in code}
        if not is_one_project(names, listed):
            return False
        files = [(name, self.read(file) or b"") for name, file in names.items()]
        self._projects[path] = as_one(files, listed, top.resolve().name)
        return True

    def archive(
        self,
        path: str,
        exercise: Exercise,
        assignment_id: int = 0,
        student: str | None = None,
        refile: "Refiler | None" = None,
    ) -> "ClassArchive | None":
        from grader.exchange.class_archives import read_archive
        from grader.exchange.unpacking import MAX_ARCHIVE_BYTES

        if path in self._unpacked_folders:
            return self._unpacked_folders[path]
        if (data := self.read(path, MAX_ARCHIVE_BYTES)) is None:
            return None
        try:
            return read_archive(data, exercise, assignment_id, student, self._zip_encoding, refile)
        except InputError as error:
            self.refuse(path, f"nothing was taken from it: {error}")
            return None

    def open_archives(self, exercise: Exercise) -> None:
        """Adds their attempts to `paths`."""
        for path in self.archives:
            if found := self.archive(path, exercise):
                for line in found.report():
                    tell(line)
                for bundle in found.bundles:
                    for work in bundle.attempts:
                        self._works[f"{path}/{work.path}"] = work
                        self.students[f"{path}/{work.path}"] = bundle.label
        self.paths += self._works

    def _expand(self, path: str) -> list[str]:
        if not os.path.lexists(path):
            self.refuse(path, "there is no such file or folder")
            return []
        if path in self._projects or not Path(path).is_dir():
            return [path]
        inside = list(self._walk(path))
        try:
            found = self._read_folder and self._read_folder(Path(path), list(map(Path, inside)))
        except InputError as error:
            self.refuse(path, f"nothing was taken from it: {error}")
            return []
        if found:
            self._unpacked_folders[str(Path(path))] = found
            return [str(Path(path))]
        return self._code_in(path, inside)

    def _code_in(self, path: str, inside: list[str]) -> list[str]:
        wanted = [file for file in inside if file.lower().endswith(CODE)]
        if not wanted:
            self.refuse(path, "this folder holds no .py or .ipynb file")
        elif others := sorted(set(inside) - set(wanted)):
            names = ", ".join(others[:_NAMED]) + (", …" if len(others) > _NAMED else "")
            tell(f"Left out {count(len(others), 'file')}, being neither .py nor .ipynb: {names}")
        tops = [Path(file).relative_to(path).parts[:-1][:1] for file in wanted]
        has_folder_each = all(tops) and len(set(tops)) == len(tops)
        if has_folder_each and len(tops) > 1:
            self.folder_names |= {file: top[0] for file, top in zip(wanted, tops, strict=True)}
        return wanted

    def _walk(self, top: str) -> Iterator[str]:
        def unreadable(error: OSError) -> None:
            self.refuse(error.filename, f"this folder cannot be read ({error.strerror})")

        for folder, folders, names in os.walk(top, onerror=unreadable):
            folders[:] = sorted(name for name in folders if not is_clutter(name))
            for name in sorted(name for name in names if not is_clutter(name)):
                file = Path(folder, name)
                if file.is_symlink():  # from an unpacked archive, it could point at anything
                    self.refuse(file, "a link inside a folder is not followed: name it yourself")
                elif file.is_file():
                    yield str(file)
