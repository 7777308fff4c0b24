from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid


@cases("squares")
def small_trays(rng: Random) -> Iterator[object]:
    """Every tray up to 6 by 6, also those with nothing left."""
    for length in range(7):
        for width in range(7):
            yield length, width


@cases("squares")
def large_trays(rng: Random) -> Iterator[object]:
    """Long, thin and nearly square trays."""
    yield from [(60, 1), (1, 60), (60, 60), (59, 60), (55, 34), (24, 42)]


@valid("squares")
def is_tray(length: int, width: int) -> bool:
    return 0 <= length <= 60 and 0 <= width <= 60
