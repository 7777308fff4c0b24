"""Names the cause of a syntax error where Python's own words would not."""

import re
import sys

from grader.judging.commands import is_command
from grader.judging.source import SourceCode
from grader.judging.verdict import PYTHON_VERSION, Message
from grader.text import printable

_CURLY_QUOTES = "‘’‚“”„´"
_LOOKALIKES = {"–": "-", "—": "-", "−": "-", "×": "*", "≤": "<=", "≥": ">=", "≠": "!="}
# What a later Python accepts, and the first version that does.
_NEWER_SYNTAX = {
    r"^type\s+\w+\s*(\[.*\]\s*)?=[^=]": (3, 12),
    r"^(async\s+)?def\s+\w+\s*\[[^\]]+\]+\s*\(|^class\s+\w+\s*\[[^\]]+\]+\s*[(:]": (3, 12),
    # In an f-string's braces: a whole string in its own quotes.
    r"""(?i)\b(f|rf|fr)(?P<quote>["'])(?:(?!(?P=quote)).)*\{[^{}"']*+"""
    r"""(?P=quote)[^"']*+(?P=quote)[^{}]*+\}.*(?P=quote)""": (3, 12),
    r"""(^|[=(,\s])t(?P<quote>["']).*\{.*(?P=quote)""": (3, 14),
    r"^except\s+[\w.]+(\s*,\s*[\w.]*[A-Z][\w.]+)+\s*:": (3, 14),
}
_MAX_INSPECTED = 300  # characters of a line: some of those patterns backtrack


def explain_syntax_error(
    source: SourceCode, kind: str, words: str, line: int, column: int
) -> Message:
    place = source.line(line, column=column)
    code = source.lines[line - 1].lstrip() if place else ""
    found = re.match(r"invalid (?:non-printable )?character.*U\+([0-9A-F]{4})\b", words)
    character = chr(int(found[1], 16)) if found else ""
    if character and character in _CURLY_QUOTES:
        return Message("curly_quotes", line=place)
    if character in _LOOKALIKES:
        return Message("lookalike", {"found": character, "meant": _LOOKALIKES[character]}, place)
    if character and character in "\xa0\u202f":
        return Message("no_break_space", line=place)
    if found and not character.isprintable():
        return Message("invisible_character", {"code": f"U+{found[1]}"}, place)
    if kind == "TabError" or (kind == "IndentationError" and _mixes_tabs(source, line)):
        return Message("mixed_tabs", line=place)
    if code.startswith((">>>", "In [")) or re.match(r"Python \d\.\d+\.\d+ ", code):
        return Message("pasted_prompt", line=place)
    if code.startswith("```"):
        return Message("code_fence", line=place)
    if re.match(r"(?i)<!doctype html|<html", code):
        return Message("web_page")
    if is_command(code) and not source.jupyter:
        return Message("jupyter_command", line=place)
    if (needed := _version_needed(code, words)) > sys.version_info[:2]:
        versions = {"needed": ".".join(map(str, needed)), "version": PYTHON_VERSION}
        return Message("newer_syntax", versions, place)
    if kind in ("RecursionError", "MemoryError"):
        return Message("too_complex", line=place if source.cells or source.files else None)
    if source.cells or source.files:  # Python counts through all of them
        words = re.sub(r" on line \d+| \(detected at line \d+\)", "", words)
    return Message("syntax_error", {"error": printable(words, 200)}, place)


def _version_needed(code: str, words: str) -> tuple[int, int]:
    if words == "f-string expression part cannot include a backslash":
        return 3, 12
    for pattern, version in _NEWER_SYNTAX.items():
        if re.search(pattern, code[:_MAX_INSPECTED]):
            return version
    return 3, 0


def _mixes_tabs(source: SourceCode, line: int) -> bool:
    """Whether this line and the code just above it are indented with different characters."""
    nearby = [text for text in source.lines[max(0, line - 20) : line] if text.strip()][-2:]
    indents = "".join(text[: len(text) - len(text.lstrip())] for text in nearby)
    return "\t" in indents and " " in indents
