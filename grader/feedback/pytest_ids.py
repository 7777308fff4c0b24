"""The name of an instructor's test as words, for a student who has never seen pytest."""

import re

from grader.judging.verdict import Message

_PREFIX = re.compile(r"^[Tt]ests?(?:_+|(?=[A-Z]))")
_BETWEEN_WORDS = re.compile(r"_+|(?<=[a-z])(?=[A-Z])")
# pytest makes up ids from the values and their places, as in `4-coins1`. An author's own are words.
_WORDED = re.compile(r"[^\W\d]+(?: \w+)*")


def pytest_id_in(message: Message) -> str | None:
    return message.values.get("test") if message.id.startswith("test_") else None


def in_words(pytest_id: str) -> str:
    """`TestCoins.test_too_few[no coins]` is "coins: too few (no coins)"."""
    path, _, parameters = pytest_id.removesuffix("]").partition("[")
    names = (_BETWEEN_WORDS.sub(" ", _PREFIX.sub("", name)).strip() for name in path.split("."))
    words = ": ".join(filter(None, names)).lower()
    if not words:
        return pytest_id
    return f"{words} ({parameters})" if _WORDED.fullmatch(parameters) else words
