from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def first_pages(rng: Random) -> Iterator[Script]:
    """Every place on the first three pages."""
    for photo in range(1, 37):
        yield run(photo)


@cases("program")
def later_pages(rng: Random) -> Iterator[Script]:
    """Further on, up to the last photo."""
    for photo in [*rng.sample(range(37, 600), 10), 600]:
        yield run(photo)


@valid("program")
def is_allowed(script: Script) -> bool:
    (photo,) = map(int, script.stdin)
    return 1 <= photo <= 600
