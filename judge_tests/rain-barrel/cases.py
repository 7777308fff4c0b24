from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def small_barrels(rng: Random) -> Iterator[Script]:
    """A small barrel, which is often full or empty."""
    for _ in range(50):
        changes = rng.choices([-5, -2, -1, 1, 2, 3, 6], k=rng.randint(0, 6))
        yield run(rng.randint(1, 6), *changes, 0)


@cases("program")
def large_barrel(rng: Random) -> Iterator[Script]:
    """The largest barrel, with the largest amounts."""
    yield run(500, *[100] * 6, *[-100] * 6, 40, 0)


@valid("program")
def is_allowed(script: Script) -> bool:
    size, *changes, end = map(int, script.stdin)
    return 1 <= size <= 500 and end == 0 and all(1 <= abs(change) <= 100 for change in changes)
