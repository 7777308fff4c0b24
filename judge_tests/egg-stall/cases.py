import re
from collections.abc import Iterator
from random import Random

from grader.authoring import Script, cases, run, valid

SMUDGED = ["", "6", "six 210", "6 2.10", "6 210 thanks", "2 70 70", "? ?"]


@cases("program")
def notebooks(rng: Random) -> Iterator[Script]:
    """Up to six lines, of which some cannot be read."""
    for _ in range(45):
        counts = rng.choices([0, 1, 6, 30], k=6)
        sales = [f"{eggs} {rng.choice([0, 35 * eggs, 200, 2000])}" for eggs in counts]
        lines = rng.sample([*sales, " 2  75 ", *rng.sample(SMUDGED, 3)], rng.randint(0, 6))
        name = rng.choice(["monday.txt", "friday.txt"])
        yield run(name, files={name: "".join(f"{line}\n" for line in lines)})


@cases("program")
def wrong_name(rng: Random) -> Iterator[Script]:
    """The file is not there."""
    yield run("sunday.txt", files={"monday.txt": "6 210\n"})


@valid("program")
def is_allowed(script: Script) -> bool:
    (name,) = script.stdin
    return bool(re.fullmatch(r"[a-z]+\.txt", name)) and all(
        isinstance(text, str) and re.fullmatch(r"([a-z0-9 .?]*\n)*", text)
        for text in script.files.values()
    )
