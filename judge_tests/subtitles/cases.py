import re
from collections.abc import Iterator
from pathlib import Path
from random import Random

from grader.authoring import Script, cases, run, valid

TIMES = ["00:00", "00:01", "00:09", "00:59", "01:00", "09:59", "12:30", "89:59"]
TEXTS = ["Run!", "Who is there?", "We leave at 10:30.", "Listen: nothing."]


@cases("program")
def short_films(rng: Random) -> Iterator[Script]:
    """Up to four subtitles, moved across the start and across whole minutes."""
    for _ in range(50):
        times = sorted(rng.sample(TIMES, rng.randint(0, 4)))
        source, target = rng.sample(["early.txt", "late.txt", "new.txt"], 2)
        files = {source: "".join(f"{time} {rng.choice(TEXTS)}\n" for time in times)}
        if rng.random() < 0.3:
            files[target] = "00:05 An earlier attempt.\n"
        yield run(source, target, rng.choice([-600, -60, -10, -1, 0, 1, 51, 600]), files=files)


@valid("program")
def is_allowed(script: Script) -> bool:
    source, target, seconds = script.stdin
    text = Path(source).read_text() if source == "film.txt" else script.files.get(source)
    return (
        source != target
        and bool(re.fullmatch(r"[a-z]+\.txt", target))
        and abs(int(seconds)) <= 600
        and isinstance(text, str)
        and bool(re.fullmatch(r"([0-8]\d:[0-5]\d \S.*\n)*", text))
    )
