"""Undoes what happens to a CSV that is joined to another, or saved again from one column."""

import re

SEPARATORS = ",;\t|"
_QUOTED_ROW = re.compile(r'"(?:[^"]++|"")*+"')
_LINE_END = re.compile(r"(\r\n?|\n)")
_MARK = "\ufeff"
_SAMPLE_LINES = 30


def restored(text: str) -> str:
    return _with_rows_unquoted(_without_inner_marks(text))


def _without_inner_marks(text: str) -> str:
    """Each joined file brings its byte order mark, and the one before may lack its last newline."""
    if _MARK not in text:
        return text
    if headings := _LINE_END.split(text, maxsplit=1)[0][:200]:
        text = re.sub(rf"(?<=[^\r\n]){_MARK}(?={re.escape(headings)})", "\r\n", text)
    return text.replace(_MARK, "")


def _with_rows_unquoted(text: str) -> str:
    """Excel takes a row with another separator than its own for one cell, and may quote it."""
    pieces = _LINE_END.split(text)
    top = pieces[: 2 * _SAMPLE_LINES : 2]
    plain = [line for line in top if not _QUOTED_ROW.fullmatch(line)]
    widths = {each: max((_width(line, each) for line in plain), default=1) for each in SEPARATORS}
    separator = max(widths, key=widths.__getitem__)
    if widths[separator] > 1:
        return "".join(_as_row(line, separator, widths[separator]) for line in pieces)
    if any(_could_be_headings(_unquoted(line)) for line in top):
        return "".join(map(_unquoted, pieces))
    return text


def _unquoted(line: str) -> str:
    return line[1:-1].replace('""', '"') if _QUOTED_ROW.fullmatch(line) else line


def _as_row(line: str, separator: str, width: int) -> str:
    """Among plain rows, Excel quotes only one that holds a quote or its own separator."""
    inner = _unquoted(line)
    needed_quotes = any(sign in inner for sign in '",;' if sign != separator)
    return inner if inner != line and needed_quotes and _width(inner, separator) == width else line


def _could_be_headings(line: str) -> bool:
    """Unlike the cells of a true single column, such as 1,001 or "Doe, Jo <jo@example.org>"."""
    is_parted = any(_width(line, separator) > 1 for separator in SEPARATORS)
    return is_parted and "@" not in line and any(map(str.isalpha, line))


def _width(line: str, separator: str) -> int:
    return 1 + sum(outside.count(separator) for outside in line.split('"')[::2])
