from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid


@cases("needed")
def near_a_multiple(rng: Random) -> Iterator[object]:
    """An exact fit, one less and one more."""
    for each in (1, 2, 7, 30, 100):
        for total in (each - 1, each, each + 1, 5 * each - 1, 5 * each, 5 * each + 1):
            yield total, each
    yield 1_000_000, 1


@cases("boxes")
def floors(rng: Random) -> Iterator[object]:
    """Floors that the tiles fit exactly, or nearly."""
    for _ in range(40):
        tile = rng.choice([10, 25, 30, 100])
        length, width = (tile * rng.randint(1, 9) + rng.choice([-1, 0, 1]) for _ in range(2))
        yield length, width, tile, rng.randint(1, 12)
    yield 1, 1, 100, 100
    yield 1000, 1000, 1, 1


@valid("needed")
def is_amount(total: int, each: int) -> bool:
    return 0 <= total <= 1_000_000 and 1 <= each <= 100


@valid("boxes")
def is_floor(length: int, width: int, tile: int, per_box: int) -> bool:
    return all(1 <= n <= 1000 for n in (length, width)) and all(
        1 <= n <= 100 for n in (tile, per_box)
    )
