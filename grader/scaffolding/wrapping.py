"""Breaks a long line of generated code at its brackets, as a person would."""

import re

WIDTH = 100
_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][(){},]| for | #.*""")


def wrapped(line: str) -> list[str]:
    if len(line) <= WIDTH or not (pairs := _brackets(line)):
        return [line]
    start, end, breaks = max(pairs, key=lambda pair: pair[1] - pair[0])
    indent = line[: len(line) - len(line.lstrip())]
    inner = line[start:end]
    if end - start < 20:
        return [line]
    if inner[0] == "[" and _brackets(inner)[0][:2] == (1, len(inner) - 1):  # rng.choice([…])
        _, _, breaks = _brackets(inner)[0]
        start, end, breaks = start + 1, end - 1, [start + each for each in breaks]
    if len(indent) + 4 + end - start <= WIDTH:
        breaks = []
    pieces = (line[a:b].strip() for a, b in zip([start, *breaks], [*breaks, end], strict=True))
    middle = [each for piece in pieces for each in wrapped(f"{indent}    {piece}")]
    return [line[:start], *middle, indent + line[end:]]


def _brackets(line: str) -> list[tuple[int, int, list[int]]]:
    """What lies in each outermost pair, and the places in it where a new line may start."""
    pairs, depth, start, breaks = [], 0, 0, list[int]()
    for token in _TOKEN.finditer(line):
        if token[0] in "([{":
            depth += 1
            if depth == 1:
                start, breaks = token.end(), []
        elif token[0] in ")]}":
            depth -= 1
            if depth == 0:
                pairs.append((start, token.start(), breaks))
        elif depth == 1 and token[0] in (",", " for "):
            breaks.append(token.start() + 1)
    return pairs
