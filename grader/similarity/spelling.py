"""One spelling for the statements that a small edit turns into each other.

`x += 1` becomes `x = x + 1`, `a > b` becomes `b < a`, and the sides of `==` and `!=` are put in an
order that does not depend on names. Grouping parentheses and trailing commas go. The result need
not mean what the statement meant: it is only compared.
"""

import keyword
from collections.abc import Iterator

from grader.similarity.statements import CLOSING, OPENING, CodeToken

# Brackets nested deeper are read as plain tokens, which bounds both the stack and the copying.
MAX_DEPTH = 20

_AUGMENTED = frozenset(
    {"+=", "-=", "*=", "/=", "//=", "%=", "**=", "&=", "|=", "^=", "<<=", ">>=", "@="}
)
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
_KEYWORDS = frozenset(keyword.kwlist)
_CONSTANTS = frozenset({"True", "False", "None"})
# What binds more loosely than a comparison, and so ends one.
_LOOSER = (_KEYWORDS - _CONSTANTS) | {",", ":", "=", ":="}


def is_name(text: str) -> bool:
    return text.isidentifier() and text not in _KEYWORDS


def respelt(statement: list[CodeToken]) -> list[CodeToken]:
    return _bracketed(iter(_without_augmenting(statement)), depth=0)


def _without_augmenting(statement: list[CodeToken]) -> list[CodeToken]:
    for place, (text, line) in enumerate(statement):
        if text in _AUGMENTED:
            target, value = statement[:place], statement[place + 1 :]
            return [*target, CodeToken("=", line), *target, CodeToken(text[:-1], line), *value]
    return statement


def _bracketed(tokens: Iterator[CodeToken], depth: int) -> list[CodeToken]:
    """Consumes the tokens up to the closing bracket, which the result leaves out."""
    done: list[CodeToken] = []
    operands: list[list[CodeToken]] = [[]]
    operators: list[CodeToken] = []
    for token in tokens:
        if token.text in CLOSING and depth > 0:
            break
        if token.text in OPENING and depth < MAX_DEPTH:
            inner = _bracketed(tokens, depth + 1)
            only_groups = token.text == "(" and not _can_be_called(operands[-1])
            last_line = inner[-1].line if inner else token.line
            operands[-1] += inner if only_groups else [token, *inner, CodeToken(")", last_line)]
        elif token.text in _MIRRORED:
            operators.append(token)
            operands.append([])
        elif token.text in _LOOSER:
            done += [*_comparison(operands, operators), token]
            operands, operators = [[]], []
        else:
            operands[-1].append(token)
    done += _comparison(operands, operators)
    return done[:-1] if done and done[-1].text == "," else done


def _can_be_called(operand: list[CodeToken]) -> bool:
    return bool(operand) and (is_name(operand[-1].text) or operand[-1].text == ")")


def _comparison(operands: list[list[CodeToken]], operators: list[CodeToken]) -> list[CodeToken]:
    if operators and _is_backwards(operands, operators[0].text):
        operands = operands[::-1]
        operators = [CodeToken(_MIRRORED[text], line) for text, line in reversed(operators)]
    tokens = list(operands[0])
    for operator, operand in zip(operators, operands[1:], strict=True):
        tokens += [operator, *operand]
    return tokens


def _is_backwards(operands: list[list[CodeToken]], operator: str) -> bool:
    if operator in ("==", "!="):
        return _shape(operands[0]) > _shape(operands[-1])
    return operator in (">", ">=")


def _shape(operand: list[CodeToken]) -> list[str]:
    return ["" if is_name(token.text) else token.text for token in operand]
