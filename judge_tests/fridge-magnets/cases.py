import re
from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid


@cases("missing")
def few_letters(rng: Random) -> Iterator[object]:
    """Short messages, with just enough magnets or just too few."""
    for _ in range(70):
        message = "".join(rng.choices("aAbBzZ ", k=rng.randint(0, 8)))
        yield (
            message,
            {letter: rng.randint(0, 3) for letter in rng.sample("ABEZ", rng.randint(0, 4))},
        )


@cases("missing")
def long_message(rng: Random) -> Iterator[object]:
    """The longest message, and the largest stock."""
    yield "No more milk " * 4 + "Buy some", {"M": 9, "O": 8, "K": 1}


@valid("missing")
def is_allowed(message: str, magnets: dict[str, int]) -> bool:
    return bool(re.fullmatch(r"[A-Za-z ]{0,60}", message)) and all(
        re.fullmatch(r"[A-Z]", letter) and 0 <= count <= 9 for letter, count in magnets.items()
    )
