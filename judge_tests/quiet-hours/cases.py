from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def at_the_edges(rng: Random) -> Iterator[Script]:
    """Just before, at and just after the start and the end."""
    for start, end in [(22, 7), (13, 15), (0, 6), (20, 0), (23, 0), (0, 23), (5, 4)]:
        for now in (start - 1, start, start + 1, end - 1, end, end + 1):
            yield run(start, end, now % 24)


@cases("program")
def half_a_day_away(rng: Random) -> Iterator[Script]:
    """Twelve hours forwards is also twelve hours back."""
    for start, end in [(0, 6), (2, 4), (13, 15), (22, 7)]:
        yield run(start, end, (start + 12) % 24)


@cases("program")
def any_hours(rng: Random) -> Iterator[Script]:
    """Any quiet hours, at any time."""
    for _ in range(30):
        yield run(*rng.sample(range(24), 2), rng.randrange(24))


@valid("program")
def is_allowed(script: Script) -> bool:
    start, end, now = map(int, script.stdin)
    return start != end and all(0 <= hour <= 23 for hour in (start, end, now))
