from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid

NAMES = ["Ada", "Bo", "Cem", "Dee"]


@cases("balances")
def small_bills(rng: Random) -> Iterator[object]:
    """Up to four small bills, which often leave a few cents over."""
    for _ in range(60):
        yield (
            [
                (rng.choice(NAMES), rng.randint(1, 20), rng.sample(NAMES, rng.randint(1, 4)))
                for _ in range(rng.randint(0, 4))
            ],
        )


@cases("balances")
def long_trip(rng: Random) -> Iterator[object]:
    """Ten bills of the largest amount."""
    yield ([(rng.choice(NAMES), 100_000, rng.sample(NAMES, 3)) for _ in range(10)],)


@valid("balances")
def are_bills(bills: list[tuple[str, int, list[str]]]) -> bool:
    return len(bills) <= 10 and all(
        1 <= cents <= 100_000 and 1 <= len(sharers) == len(set(sharers)) and all([payer, *sharers])
        for payer, cents, sharers in bills
    )
