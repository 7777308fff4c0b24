from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid


@cases("creases")
def every_strip(rng: Random) -> Iterator[object]:
    """From no folds to ten."""
    for folds in range(11):
        yield (folds,)


@cases("crease")
def short_strips(rng: Random) -> Iterator[object]:
    """Every crease, after up to four folds."""
    for folds in range(1, 5):
        for number in range(1, 2**folds):
            yield folds, number


@cases("crease")
def long_strips(rng: Random) -> Iterator[object]:
    """Long strips, at odd numbers, which take the most steps."""
    for folds in (10, 12, 50):
        for number in (1, 2**folds - 1, *rng.sample(range(1, 2**folds, 2), 3)):
            yield folds, number


@valid("creases")
def is_short(folds: int) -> bool:
    return 0 <= folds <= 10


@valid("crease")
def is_crease(folds: int, number: int) -> bool:
    return 1 <= folds <= 50 and 1 <= number < 1 << folds
