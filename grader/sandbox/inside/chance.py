"""Seeds each source of chance, so that a verdict can be repeated."""

import random
from collections.abc import Callable

OTHER_SEEDERS: list[Callable[[int], object]] = []  # those of an exercise's packages


def seed(value: int | bytes | str) -> None:
    random.seed(value)
    for seed_other in OTHER_SEEDERS:
        seed_other(random.Random(value).getrandbits(32))
