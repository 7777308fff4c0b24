from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid


@cases("matches")
def numbers(rng: Random) -> Iterator[object]:
    """Every digit, and numbers of up to six digits."""
    for number in [*range(21), 100, 808, 999_999, *rng.sample(range(100_000), 15)]:
        yield (number,)


@cases("count_to")
def stocks(rng: Random) -> Iterator[object]:
    """Every small stock, and some large ones."""
    for stock in [*range(32), *rng.sample(range(32, 1000), 10), 1000]:
        yield (stock,)


@valid("matches")
def is_number(number: int) -> bool:
    return 0 <= number <= 999_999


@valid("count_to")
def is_stock(stock: int) -> bool:
    return 0 <= stock <= 1000
