"""Which files are statements, and their text as doctest needs it. The parent imports this too."""

import re

_STATEMENT = re.compile(r"statement(\.[^/]+)?\.md")
_FENCE = re.compile(r"(?m)^[ \t]*(```|~~~).*")


def is_statement(file: str) -> bool:
    """Whether students can get to see it, as they can `statement.md` and `statement.nl.md`."""
    return bool(_STATEMENT.fullmatch(file))


def is_checked_as_statement(file: str) -> bool:
    """Also one such as `statement_old.md`: an exercise in use may have cases from it."""
    return file.startswith("statement") and file.endswith(".md")


def without_fences(text: str) -> str:
    """A closing fence would be read as the last example's output. Each line keeps its number."""
    return _FENCE.sub("", text)
