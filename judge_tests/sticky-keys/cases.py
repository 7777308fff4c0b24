import re
from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def runs(rng: Random) -> Iterator[Script]:
    """Letters, digits and marks that come up to five times in a row."""
    for _ in range(60):
        characters = rng.choices("aabAz0!.", k=rng.randint(1, 4))
        yield run("".join(character * rng.randint(1, 5) for character in characters))


@cases("program")
def sentences(rng: Random) -> Iterator[Script]:
    """Spaces, letters that return later, and the shortest and longest lines."""
    for line in ["a", "banana", "seee   eeels", "aa aa", "oooOOOooo", "m" * 80]:
        yield run(line)


@valid("program")
def is_allowed(script: Script) -> bool:
    (line,) = script.stdin
    return bool(re.fullmatch(r"[A-Za-z0-9 .!?]{1,80}", line)) and line == line.strip()
