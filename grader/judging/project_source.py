"""From what a student sent for a project to one source, or to the reason that there is none."""

from collections.abc import Sequence

from grader import projects
from grader.archives import TooLargeError, is_zip
from grader.errors import InputError
from grader.exercises.manifest import MAX_SOURCE_KIB
from grader.judging.source import (
    MAX_FILE_BYTES,
    SourceCode,
    UnreadableError,
    is_word_document,
    read_source,
)
from grader.judging.verdict import Message
from grader.text import printable

_TOO_MANY = Message("project_too_large", {"files": str(projects.MAX_FILES)})


def read_submission(data: bytes, limit_kib: int, listed: Sequence[str]) -> SourceCode:
    """`listed` are the files that the exercise asks for, if it takes a project."""
    if not listed:
        return read_source(data, limit_kib)
    try:
        if is_zip(data) and not is_word_document(data) and len(data) <= MAX_FILE_BYTES:
            files = _of_zip(data, limit_kib, listed)
        else:
            files = _of_text(data, limit_kib, listed)
    except projects.AmbiguousError as error:
        one, other = printable(error.one, 200), printable(error.other, 200)
        if one == other:
            raise UnreadableError(Message("file_twice", {"file": one})) from None
        raise UnreadableError(Message("two_candidates", {"one": one, "other": other})) from None
    if not any(projects.asked_as(name, listed) for name in files):
        raise UnreadableError(Message("no_listed_file", {"files": ", ".join(listed)}))
    text, headings = projects.join(files)
    return SourceCode(text, files=headings)


def source_for(content: bytes, listed: Sequence[str]) -> SourceCode | None:
    """What the judge runs, whatever the exercise's limit. None for a file that is no code."""
    try:
        return read_submission(content, MAX_SOURCE_KIB, listed)
    except UnreadableError:
        return None


def _arranged(paths: Sequence[str], listed: Sequence[str]) -> dict[str, str]:
    if len(arranged := projects.arrange(paths, listed)) > projects.MAX_FILES:
        raise UnreadableError(_TOO_MANY)
    return arranged


def _of_text(data: bytes, limit_kib: int, listed: Sequence[str]) -> dict[str, str]:
    source = read_source(data, limit_kib)
    if source.cells:
        return {listed[0]: source.text}
    typed = projects.split(source.text, listed[0])
    return {name: typed[path] for name, path in _arranged(list(typed), listed).items()}


def _of_zip(data: bytes, limit_kib: int, listed: Sequence[str]) -> dict[str, str]:
    try:
        contents = projects.code_in(data)
    except InputError as error:
        message = _TOO_MANY if isinstance(error, TooLargeError) else Message("broken_zip")
        raise UnreadableError(message) from None
    files, room = {}, limit_kib << 10
    for name, path in _arranged(list(contents), listed).items():
        try:
            files[name] = read_source(contents[path], limit_kib).text
        except UnreadableError as error:
            if error.message.id == "too_large":
                raise
            if projects.asked_as(name, listed):
                values = {"file": printable(name, 200)}
                raise UnreadableError(Message("unreadable_file", values)) from None
        if (room := room - len(files.get(name, "").encode(errors="replace"))) < 0:
            raise UnreadableError(Message("too_large", {"limit": str(limit_kib)}))
    return files
