"""A file as the hashes of its stretches: every few tokens in a row, in two lengths.

Short stretches survive an edit nearby, and long ones tell apart solutions made of the same idioms.
No stretch crosses into another function, so the order of functions does not matter.

A name that the student chose is hashed as the distance back to its last use within the stretch.
So `a = a + b` equals `x = x + y`, whatever came before, and differs from `x = y + y`.
"""

import builtins
import itertools
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass

from grader.similarity.spelling import is_name, respelt
from grader.similarity.statements import CodeStatement, CodeToken, read_statements

SHORT = 6
LONG = 14

# Whether `site` has added its names depends on how Python was started, and must not matter.
_FROM_SITE = frozenset({"copyright", "credits", "exit", "help", "license", "quit"})
_BUILTINS = _FROM_SITE | {name for name in vars(builtins) if not name.startswith("_")}


@dataclass(frozen=True)
class Passage:
    """A function, or the code between two. Stretch `n` of either length starts at token `n`."""

    lines: Sequence[int]  # of each token
    short: Sequence[int]
    long: Sequence[int]


@dataclass(frozen=True)
class StarterCode:
    statements: frozenset[tuple[str, ...]] = frozenset()
    fingerprints: frozenset[int] = frozenset()


def read_starters(texts: Iterable[str]) -> StarterCode:
    statements: set[tuple[str, ...]] = set()
    fingerprints: set[int] = set()
    for text in texts:
        statements.update(_words(respelt(found.tokens)) for found in read_statements(text))
        fingerprints.update(fingerprints_of(read_passages(text, StarterCode())))
    return StarterCode(frozenset(statements), frozenset(fingerprints))


def read_passages(text: str, starter: StarterCode) -> list[Passage]:
    """Without the statements that come from the starter code, renamed or not."""
    statements = list(read_statements(text))
    defined = _defined_names(statements)
    passages = []
    for group in _by_function(statements):
        spelt = [tokens for statement in group if (tokens := respelt(statement.tokens))]
        if starter.statements:
            spelt = list(_without_starter(spelt, starter, defined))
        if spelt:
            passages.append(_passage(spelt, defined))
    return passages


def fingerprints_of(passages: Iterable[Passage]) -> set[int]:
    return {found for passage in passages for found in (*passage.short, *passage.long)}


def covered(stretches: Sequence[int], length: int, wanted: Set[int]) -> set[int]:
    """The places of the tokens that lie in a wanted stretch."""
    places: set[int] = set()
    for start, fingerprint in enumerate(stretches):
        if fingerprint in wanted:
            places.update(range(start, start + length))
    return places


def _words(tokens: list[CodeToken]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def _defined_names(statements: list[CodeStatement]) -> set[str]:
    """Functions, classes and attributes that the file defines, and whose names are thus its own."""
    names = set()
    for statement in statements:
        match _words(statement.tokens[:4]):
            case ("def" | "class", name, *_) | ("self", ".", name, "="):
                names.add(name)
    return names


def _by_function(statements: list[CodeStatement]) -> Iterator[list[CodeStatement]]:
    group: list[CodeStatement] = []
    enclosing: list[int] = []  # the indentation of each definition that is still open
    for statement in statements:
        defines = any(token.text in ("def", "class") for token in statement.tokens[:2])
        if defines or (enclosing and statement.indent <= enclosing[-1]):
            yield group
            group = []
        while enclosing and statement.indent <= enclosing[-1]:
            enclosing.pop()
        if defines:
            enclosing.append(statement.indent)
        group.append(statement)
    yield group


def _without_starter(
    statements: list[list[CodeToken]], starter: StarterCode, defined: set[str]
) -> Iterator[list[CodeToken]]:
    given = covered(_passage(statements, defined).long, LONG, starter.fingerprints)
    start = 0
    for tokens in statements:
        is_renamed_starter = given.issuperset(range(start, start + len(tokens)))
        if not is_renamed_starter and _words(tokens) not in starter.statements:
            yield tokens
        start += len(tokens) + 1  # for the token that ends a statement


def _passage(statements: list[list[CodeToken]], defined: set[str]) -> Passage:
    tokens: list[CodeToken] = []
    for statement in statements:
        tokens += [*statement, CodeToken(";", statement[-1].line)]
    codes = list(_codes(_words(tokens), defined))
    return Passage(
        lines=array("i", (token.line for token in tokens)),
        short=array("q", _stretches(codes, SHORT)),
        long=array("q", _stretches(codes, LONG)),
    )


def _codes(words: Sequence[str], defined: set[str]) -> Iterator[int]:
    """For a chosen name, how far back it was last used, or 0. For all else, a negative number."""
    last_use: dict[str, int] = {}
    for place, (word, following) in enumerate(itertools.pairwise([*words, ""])):
        is_attribute = place > 0 and words[place - 1] == "."
        # A `max` or a `list` that is not called is most often a student's variable.
        is_builtin = following == "(" and word in _BUILTINS
        is_fixed = (is_attribute or is_builtin) and word not in defined
        if is_name(word) and not is_fixed:
            yield place - last_use.get(word, place)
            last_use[word] = place
        else:
            yield -1 - zlib.crc32(word.encode(errors="surrogatepass"))


def _stretches(codes: list[int], length: int) -> Iterator[int]:
    """A passage that is shorter than `length` is one stretch."""
    for start in range(max(len(codes) - length, 0) + 1):
        stretch = enumerate(codes[start : start + length])
        # Unlike that of a string, the hash of integers is the same in every process.
        yield hash(tuple([code if code <= offset else 0 for offset, code in stretch]))
