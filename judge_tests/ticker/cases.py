import re
from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def short_messages(rng: Random) -> Iterator[Script]:
    """Messages that are shorter than the sign, as long, and longer."""
    for length in range(1, 7):
        for width in range(1, 7):
            yield run("".join(rng.sample("ABCDEFGH123", length)), width)


@cases("program")
def extremes(rng: Random) -> Iterator[Script]:
    """The widest sign and the longest message."""
    for message in ("Z", "PLATFORM9CLOSEDTODAY"):
        for width in (1, 10):
            yield run(message, width)


@valid("program")
def is_allowed(script: Script) -> bool:
    message, width = script.stdin
    return bool(re.fullmatch(r"[A-Z0-9]{1,20}", message)) and 1 <= int(width) <= 10
