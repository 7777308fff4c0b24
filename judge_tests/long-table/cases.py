from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def every_number(rng: Random) -> Iterator[Script]:
    """From 1 to 50 tables."""
    for tables in range(1, 51):
        yield run(tables)


@valid("program")
def is_allowed(script: Script) -> bool:
    (tables,) = map(int, script.stdin)
    return 1 <= tables <= 50
