from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, new, script, valid


@cases("Hourglass")
def two_glasses(rng: Random) -> Iterator[Script]:
    """Two hourglasses, with a look after each flip or wait."""
    for _ in range(50):
        a, b, steps = new(rng.randint(1, 5)), new(rng.randint(1, 10)), []
        for glass in rng.choices([a, b], k=7):
            minutes = rng.choice([0, 1, 2, 3, 5, 20])
            steps.append(rng.choice([glass.do("flip"), glass.do("wait", minutes)]))
            steps.append(rng.choice([glass.read("top"), glass.read("bottom"), glass.do("__str__")]))
        yield script(a, b, *steps)


@valid("Hourglass")
def is_allowed(case: Script) -> bool:
    return all(
        0 <= minutes <= 20 if step.member == "wait" else 1 <= minutes <= 10
        for step in case.steps
        for minutes in step.arguments
    )
