from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid


@cases("program")
def all_weather(rng: Random) -> Iterator[Script]:
    """Every temperature, with and without rain."""
    for degrees in range(-10, 41):
        yield run(degrees, "yes")
        yield run(degrees, "no")


@valid("program")
def is_allowed(script: Script) -> bool:
    degrees, rain = script.stdin
    return -10 <= int(degrees) <= 40 and rain in ("yes", "no")
