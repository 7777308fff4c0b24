from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid


@cases("repair")
def around_freezing(rng: Random) -> Iterator[object]:
    """Up to seven readings around 0, with many gaps."""
    for _ in range(70):
        yield (rng.choices([None, None, None, -2, 0, 1, 3], k=rng.randint(0, 7)),)


@cases("repair")
def whole_day(rng: Random) -> Iterator[object]:
    """A reading for each hour, with the lowest and the highest."""
    yield ([-40, None, 40, *rng.choices([None, 5, 18], k=21)],)


@valid("repair")
def are_readings(readings: list[int | None]) -> bool:
    return len(readings) <= 24 and all(each is None or -40 <= each <= 40 for each in readings)
