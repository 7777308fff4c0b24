from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid


@cases("driest")
def short_forecasts(rng: Random) -> Iterator[object]:
    """Up to eight days, with many ties."""
    for _ in range(60):
        rain = rng.choices(range(4), k=rng.randint(1, 8))
        yield rain, rng.randint(1, len(rain))


@cases("driest")
def whole_summer(rng: Random) -> Iterator[object]:
    """120 days, with holidays from one day to all of them."""
    for days in (1, 40, 60, 120):
        yield rng.choices([*range(10), 50], k=120), days


@valid("driest")
def holiday_fits(rain: list[int], days: int) -> bool:
    return 1 <= days <= len(rain) <= 120 and all(0 <= each <= 50 for each in rain)
