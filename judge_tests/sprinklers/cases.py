from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid


@cases("dry_spots")
def small_lawns(rng: Random) -> Iterator[object]:
    """Up to four rows and columns, with a few sprinklers."""
    for _ in range(50):
        rows, columns = rng.randint(1, 4), rng.randint(1, 4)
        yield ([rng.choices(range(4), [16, 2, 2, 1], k=columns) for _ in range(rows)],)


@cases("dry_spots")
def one_sprinkler(rng: Random) -> Iterator[object]:
    """The largest lawn, with one sprinkler of each strength."""
    for strength in range(1, 5):
        lawn = [[0] * 6 for _ in range(6)]
        lawn[rng.randrange(6)][rng.randrange(6)] = strength
        yield (lawn,)


@valid("dry_spots")
def is_lawn(lawn: list[list[int]]) -> bool:
    return (
        1 <= len(lawn) <= 6
        and all(1 <= len(row) == len(lawn[0]) <= 6 for row in lawn)
        and all(0 <= strength <= 4 for row in lawn for strength in row)
    )
