from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, new, script, valid

COATS = ["parka", "cape", "anorak"]


@cases("Cloakroom")
def two_rooms(rng: Random) -> Iterator[Script]:
    """Two small cloakrooms that fill up, with numbers that are right and wrong."""
    for _ in range(25):
        a, b, steps = new(rng.randint(1, 4)), new(rng.randint(1, 2)), []
        for room in rng.choices([a, a, a, b], k=12):
            hang, fetch = room.do("hang", rng.choice(COATS)), room.do("fetch", rng.randint(-1, 4))
            steps += rng.choices([hang, fetch, room.do("free")], [3, 2, 1])
        yield script(a, b, *steps)


@cases("Cloakroom")
def interval(rng: Random) -> Iterator[Script]:
    """A full cloakroom, where two guests leave and three arrive."""
    for hooks in (2, 3, 4, 5, 10):
        room = new(hooks)
        full = [room.do("hang", rng.choice(COATS)) for _ in range(hooks)]
        left = [room.do("fetch", number) for number in rng.sample(range(1, hooks + 1), 2)]
        yield script(room, *full, *left, room.do("free"), *(room.do("hang", c) for c in COATS))


@valid("Cloakroom")
def is_allowed(case: Script) -> bool:
    return all(1 <= step.arguments[0] <= 10 for step in case.steps if not step.member) and all(
        step.arguments[0] for step in case.steps if step.member == "hang"
    )
