import re
from collections.abc import Iterator
from random import Random

from grader.authoring import Script, call, cases, valid

BIRDS = ["wren", "robin", "blue tit", "great spotted woodpecker"]


@cases("most_seen")
def notebooks(rng: Random) -> Iterator[object]:
    """Up to eight lines, with remarks and empty lines between the birds."""
    for _ in range(50):
        lines = [f"{rng.choice([1, 2, 9, 10, 99])} {rng.choice(BIRDS)}" for _ in range(6)]
        chosen = rng.sample([*lines, "", "# rain", "#2 cats"], rng.randint(0, 8))
        name = rng.choice(["notes.txt", "sunday.txt"])
        yield call(name, files={name: "".join(f"{line}\n" for line in chosen)})


@valid("most_seen")
def is_notebook(script: Script | str) -> bool:
    if isinstance(script, str):  # the statement's example, which brings no files of its own
        return script == "birds.txt"
    (name,) = script.steps[0].arguments
    text = script.files.get(name)
    return isinstance(text, str) and bool(re.fullmatch(r"((#.*|[1-9]\d?( [a-z]+)+)?\n)*", text))
