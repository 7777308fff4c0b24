from collections.abc import Iterator
from random import Random

from reference import month_length

from grader.authoring import cases, valid


@cases("is_long")
def years(rng: Random) -> Iterator[object]:
    """The first 31 years, and some later ones."""
    for year in [*range(1, 32), 33, 60, 99, 100]:
        yield (year,)


@cases("month_length")
def months(rng: Random) -> Iterator[object]:
    """Every month of ordinary and long years."""
    for year in (1, 3, 10, 30, 99, 100):
        for month in range(1, 6):
            yield year, month


@cases("day_number")
def first_and_last_days(rng: Random) -> Iterator[object]:
    """The first and the last day of a month."""
    for year in (1, 3, 4, 31, 100):
        for month in (1, 2, 3, 5):
            yield year, month, 1
            yield year, month, month_length(year, month)


@valid("is_long", "month_length", "day_number")
def is_date(year: int, month: int = 1, day: int = 1) -> bool:
    return 1 <= year <= 100 and 1 <= month <= 5 and 1 <= day <= month_length(year, month)
