"""Any text as Python statements, without comments, docstrings, layout or style of quoting.

Python's own tokenizer and parser give up at a syntax error, and the parser can exhaust the stack.
This reader refuses nothing, so a copy with a typing mistake still looks like its original.
"""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

# About 2,000 lines of code. The rest of a file is not compared.
MAX_TOKENS = 20_000

OPENING = frozenset("([{")
CLOSING = frozenset(")]}")

_DEFINITIONS = frozenset({"async", "class", "def"})
_BRANCHES = frozenset({"elif", "else", "except", "finally", "if", "try"})
_HEADERS = _DEFINITIONS | _BRANCHES | {"for", "while", "with"}
# These cannot stand inside brackets, so they show that a bracket was left open.
_NEVER_BRACKETED = frozenset({"class", "def", "elif", "import", "return", "try", "while", "with"})

# An unfinished string is still a match, so that no text is scanned twice.
_TOKEN = re.compile(
    r"""
      (?P<end>[\r\n]\s*+)
    | (?P<nothing>[^\S\r\n]++ | \#[^\r\n]*+ | \\\r?\n | \ufeff)
    | (?P<prefix>[rRbBuUfF]{0,2}) (?P<string>
          (?P<triple>"{3}|'{3}) (?:\\.|(?!(?P=triple)).)*+ (?P=triple)?
        | (?P<quote>["']) (?:\\\r\n|\\.|(?!(?P=quote))[^\r\n])*+ (?P=quote)?
      )
    | \w++ | (?:\*\*|//|<<|>>|[-+*/%&|^@<>=!:])= | \*\* | // | << | >> | -> | .
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTING = re.compile(r"""["'\\\r]""")
_PLACEHOLDER = re.compile(r"\{[^{}]*+\}")


class CodeToken(NamedTuple):
    text: str  # a string's is a double quote and then its content
    line: int


@dataclass(frozen=True)
class CodeStatement:
    """A simple statement, or the header of a compound one without its colon."""

    tokens: list[CodeToken]
    indent: int


def read_statements(text: str) -> Iterator[CodeStatement]:
    for statement in _split(text):
        if not all(_does_nothing(token) for token in statement.tokens):
            yield statement


def _does_nothing(token: CodeToken) -> bool:
    return token.text.startswith('"') or token.text in ("pass", ".", "(", ")")


def _split(text: str) -> Iterator[CodeStatement]:
    tokens: list[CodeToken] = []
    depth = indent = 0
    for token, line_indent, starts_line in itertools.islice(_tokens(text), MAX_TOKENS):
        if token.text in _NEVER_BRACKETED:
            depth = 0
        ends_header = token.text == ":" and bool(tokens) and tokens[0].text in _HEADERS
        separates = depth == 0 and (ends_header or token.text == ";")
        if separates or (depth == 0 and starts_line):
            yield CodeStatement(tokens, indent)
            tokens = []
        if starts_line and not tokens:
            indent = line_indent
        if separates:
            # A body on its header's line is as deep as if it had a line of its own.
            indent += 1 if ends_header else 0
            continue
        tokens.append(token)
        if token.text in OPENING:
            depth += 1
        elif token.text in CLOSING:
            depth = max(depth - 1, 0)
    yield CodeStatement(tokens, indent)


def _tokens(text: str) -> Iterator[tuple[CodeToken, int, bool]]:
    """Each token, the indentation of its line, and whether it is the first there."""
    line, indent, starts_line = 1, 0, True
    for match in _TOKEN.finditer(text):
        found = match[0]
        if match["end"]:
            indent = len(found) - max(found.rfind("\n"), found.rfind("\r")) - 1
            starts_line = True
        elif not match["nothing"]:
            spelt = _string(match["prefix"], match["string"]) if match["string"] else found
            yield CodeToken(spelt, line), indent, starts_line
            starts_line = False
        line += found.count("\n")


def _string(prefix: str, literal: str) -> str:
    if "f" in prefix.lower():
        # Placeholders hold names, which a copy may have changed.
        literal = _PLACEHOLDER.sub("{}", literal)
    return '"' + _QUOTING.sub("", literal)
