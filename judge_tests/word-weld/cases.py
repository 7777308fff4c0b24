import re
from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def two_letters(rng: Random) -> Iterator[Script]:
    """Words of two different letters, which often overlap in several ways."""
    for _ in range(60):
        yield run(*("".join(rng.choices("ab", k=rng.randint(1, 5))) for _ in range(2)))


@cases("program")
def whole_words(rng: Random) -> Iterator[Script]:
    """One word is part of the other, or equal to it, or they share nothing."""
    for first, second in [("rain", "rainbow"), ("teapot", "pot"), ("stone", "ton"), ("a", "z")]:
        yield run(first, second)
    yield run("ab" * 10, "ab" * 10)


@valid("program")
def is_allowed(script: Script) -> bool:
    return len(script.stdin) == 2 and all(
        re.fullmatch(r"[a-z]{1,20}", word) for word in script.stdin
    )
