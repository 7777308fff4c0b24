from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def small_ponds(rng: Random) -> Iterator[Script]:
    """Small ponds, where the weed often ends at exactly nothing or everything."""
    for weed in range(1, 9):
        for eaten in range(5):
            yield run(weed + rng.randint(1, 4), weed, eaten)


@cases("program")
def near_the_balance(rng: Random) -> Iterator[Script]:
    """The ducks eat about as much as grows on the first day."""
    for weed in (21, 50, 99, 198):
        for eaten in range(weed // 2 - 1, weed // 2 + 2):
            yield run(rng.choice([200, 1000]), weed, eaten)


@valid("program")
def is_allowed(script: Script) -> bool:
    pond, weed, eaten = map(int, script.stdin)
    return 1 <= weed < pond <= 1000 and 0 <= eaten <= 100
