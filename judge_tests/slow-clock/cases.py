from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def around_midnight(rng: Random) -> Iterator[Script]:
    """The clock is a whole or half day behind, or nearly."""
    for loss, days in [
        (60, 12),
        (2, 360),
        (7, 103),
        (13, 55),
        (60, 24),
        (60, 36),
        (0, 9),
        (9, 0),
        (60, 365),
    ]:
        yield run(loss, days)


@cases("program")
def within_a_year(rng: Random) -> Iterator[Script]:
    """Any loss, for up to a year."""
    for _ in range(40):
        yield run(rng.randint(1, 60), rng.randint(1, rng.choice([10, 365])))


@valid("program")
def is_allowed(script: Script) -> bool:
    loss, days = map(int, script.stdin)
    return 0 <= loss <= 60 and 0 <= days <= 365
