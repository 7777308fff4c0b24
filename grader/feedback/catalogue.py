"""Looks up the words for a message, and fills in its values."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from grader.judging.verdict import Counterexample, Line, Message, PieceKind
from grader.language import Language

_FILES = (
    "arrays.toml",
    "diagnosis.toml",
    "loading.toml",
    "messages.toml",
    "pages.toml",
    "scripts.toml",
    "tests.toml",
    "traits.toml",
)
_TOKEN = re.compile(r"-?\w{1,8}\b|.")
_FIELD = re.compile(r"\{(\w+)(?::(and|or))?\}")
_DECIMAL_FIELDS = ("seconds",)
_DECIMAL_SIGNS = {Language.EN: ".", Language.NL: ","}


class Span(NamedTuple):
    text: str
    is_code: bool


@cache
def entries() -> dict[str, Any]:
    texts = ((files(__package__) / name).read_text("utf-8") for name in _FILES)
    return {key: entry for text in texts for key, entry in tomllib.loads(text).items()}


def spans(message: Message, language: Language) -> list[Span]:
    texts = message.authored or entries()[message.id]
    template = texts.get(language) or texts.get(Language.EN) or next(iter(texts.values()))
    # Split first, so that a backtick or a brace in a student's value stays what it is.
    return [
        span
        for index, part in enumerate(template.split("`"))
        for span in _fill(part, bool(index % 2), message.values, language)
    ]


def _fill(
    part: str, is_code: bool, values: Mapping[str, str], language: Language
) -> Iterator[Span]:
    text, position = "", 0
    for field in _FIELD.finditer(part):
        if field[1] not in values:  # an author's hint may well show a set, such as {x}
            continue
        text += part[position : field.start()]
        position = field.end()
        if not field[2]:
            value = values[field[1]]
            text += with_decimal_sign(value, language) if field[1] in _DECIMAL_FIELDS else value
            continue
        names = values[field[1]].split(", ")
        for index, name in enumerate(names):
            if index:
                text = f" {word(f'label.{field[2]}', language)} " if name is names[-1] else ", "
            yield from (Span(text, is_code), Span(name, True))
        text = ""
    yield Span(text + part[position:], is_code)


def sentence(message: Message, language: Language) -> str:
    """The message as plain text, with its code in backticks."""
    return "".join(f"`{text}`" if is_code else text for text, is_code in spans(message, language))


def word(key: str, language: Language, **values: object) -> str:
    """A label such as `status.correct`."""
    table, _, name = key.partition(".")
    template: str = entries()[table][name][language]
    return template.format(**values)


def is_program(example: Counterexample) -> bool:
    return example.call.startswith("python ") and example.stdin is not None


def shows_command(example: Counterexample) -> bool:
    """A program's command is worth showing only if it has arguments."""
    return example.call.count(" ") > 1


def example_rows(example: Counterexample, language: Language) -> dict[str, str]:
    """What is worth showing of a counterexample, by the key of its label."""
    rows = {"after": example.after}
    if is_program(example):
        rows["command"] = example.call if shows_command(example) else ""
    else:
        rows["steps" if "\n" in example.call else "call"] = example.call
    # A dialogue shows only as much of the input as was read.
    if example.stdin and (example.dialogue is None or example.stdin.count("\n") > _typed(example)):
        rows["stdin"] = example.stdin
    if is_program(example) and example.trace:
        rows["got"] = example.got
    # Where they are the same, the fault lies elsewhere.
    differ = example.expected != example.got or example.expected.endswith("…")
    if differ and (not is_program(example) or example.written_file):
        rows |= {"expected": example.expected, "got": example.got}
    if example.expected_printed is None:
        rows["printed"] = example.printed if example.dialogue is None else ""
    else:
        nothing = word("label.nothing", language)
        rows["expected_printed"] = example.expected_printed or nothing
        rows["printed"] = example.printed or nothing
    return {key: text.removesuffix("\n") for key, text in rows.items() if text}


def _typed(example: Counterexample) -> int:
    lines = example.expected_dialogue or ()
    return sum(piece.kind is PieceKind.TYPED for line in lines for piece in line)


def around_difference(example: Counterexample, key: str) -> tuple[str, str, str]:
    """The `expected` or `got` text before its difference, the word or sign there, and the rest."""
    assert example.difference
    in_expected, in_got = example.difference
    text, offset = (example.got, in_got) if key == "got" else (example.expected, in_expected)
    found = _TOKEN.match(text, offset)
    end = found.end() if found else offset
    return text[:offset], text[offset:end], text[end:]


def place(line: Line, language: Language) -> str:
    if line.file:
        return word("label.file_line", language, file=line.file, number=line.file_line)
    if line.cell:
        return word("label.cell", language, cell=line.cell, number=line.cell_line)
    return word("label.line", language, number=line.number)


def with_decimal_sign(number: object, language: Language) -> str:
    return str(number).replace(".", _DECIMAL_SIGNS[language])


def points(score: float) -> int | float:
    """6, not 6.0."""
    return int(score) if score == int(score) else score
