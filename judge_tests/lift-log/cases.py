from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def short_days(rng: Random) -> Iterator[Script]:
    """Up to five stops, near the ground floor."""
    for _ in range(50):
        stops = rng.choices(range(-3, 4), k=rng.randint(0, 5))
        yield run(len(stops), *stops)


@cases("program")
def busy_day(rng: Random) -> Iterator[Script]:
    """Twenty stops, with the lowest and the highest floor."""
    yield run(20, -3, 30, *rng.choices(range(-3, 31), k=18))


@valid("program")
def is_allowed(script: Script) -> bool:
    count, *stops = map(int, script.stdin)
    return count == len(stops) <= 20 and all(-3 <= stop <= 30 for stop in stops)
