from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def close_calls(rng: Random) -> Iterator[Script]:
    """One more card costs about as much as the last tickets."""
    for _ in range(12):
        tens, rest, ticket = rng.randint(0, 9), rng.randint(2, 8), rng.randint(2, 10)
        for difference in (-1, 0, 1):
            yield run(10 * tens + rest, ticket, rest * ticket + difference)


@cases("program")
def round_numbers(rng: Random) -> Iterator[Script]:
    """No visits, or a multiple of ten, or nearly, at low and high prices."""
    for visits in (0, 1, 9, 10, 11, 99, 100):
        for ticket, card in [(1, 1), (5, 38), (10, 99)]:
            yield run(visits, ticket, card)


@valid("program")
def is_allowed(script: Script) -> bool:
    visits, ticket, card = map(int, script.stdin)
    return 0 <= visits <= 100 and 1 <= ticket <= 10 and 1 <= card < 10 * ticket
