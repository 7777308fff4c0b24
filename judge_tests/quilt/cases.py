from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def small_quilts(rng: Random) -> Iterator[Script]:
    """Every size up to 6 by 6."""
    for height in range(1, 7):
        for width in range(1, 7):
            yield run(height, width)


@cases("program")
def large_quilts(rng: Random) -> Iterator[Script]:
    """Wide, tall and square quilts with many rings."""
    for height, width in [(1, 20), (20, 1), (9, 14), (15, 10), (20, 20)]:
        yield run(height, width)


@valid("program")
def is_allowed(script: Script) -> bool:
    height, width = map(int, script.stdin)
    return 1 <= height <= 20 and 1 <= width <= 20
