from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid

NAMES = ["Ada", "Bo", "Cem", "Dee", "Eli", "Fay", "Gus", "Hal"]


def shuffled(rng: Random, count: int) -> dict[str, str]:
    givers = rng.sample(NAMES, count)
    return dict(zip(givers, rng.sample(givers, count), strict=True))


@cases("circle")
def any_start(rng: Random) -> Iterator[object]:
    """Draws of one to eight people, from any of them."""
    for count in [*range(1, 9)] * 4:
        draw = shuffled(rng, count)
        yield draw, rng.choice(list(draw))


@cases("circle_sizes")
def any_draw(rng: Random) -> Iterator[object]:
    """Draws of up to eight people."""
    for count in [*range(9)] * 5:
        yield (shuffled(rng, count),)


@valid("circle_sizes")
def is_draw(draw: dict[str, str]) -> bool:
    return len(draw) <= 8 and all(draw) and sorted(draw) == sorted(draw.values())


@valid("circle")
def starts_in_draw(draw: dict[str, str], start: str) -> bool:
    return is_draw(draw) and start in draw
