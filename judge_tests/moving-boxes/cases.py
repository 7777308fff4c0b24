from collections.abc import Iterator
from random import Random
from typing import Any

from grader.authoring import cases, valid

THINGS = ["key", "keyboard", "mug", "sock"]


def packed(rng: Random, depth: int) -> list[Any]:
    return [
        packed(rng, depth - 1) if depth and rng.random() < 0.5 else rng.choice(THINGS)
        for _ in range(rng.randint(0, 3))
    ]


def fits(item: object, depth: int) -> bool:
    if isinstance(item, list):
        return depth > 0 and all(fits(each, depth - 1) for each in item)
    return isinstance(item, str) and item != ""


@cases("find")
def small_boxes(rng: Random) -> Iterator[object]:
    """A thing that is there once, several times or not at all."""
    for _ in range(80):
        yield packed(rng, 3), rng.choice(THINGS)


@cases("find")
def deep_boxes(rng: Random) -> Iterator[object]:
    """A key that is up to ten boxes deep, with another on top after it."""
    box: list[Any] = ["key"]
    for _ in range(9):
        box = [*rng.sample(["mug", [], ["sock"]], rng.randint(0, 2)), box, "key"]
        yield box, "key"


@valid("find")
def is_box(box: list[Any], thing: str) -> bool:
    return thing != "" and fits(box, 10)
