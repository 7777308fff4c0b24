from pathlib import Path


def most_seen(filename: str) -> dict[str, int]:
    most: dict[str, int] = {}
    for line in Path(filename).read_text().splitlines():
        if line and not line.startswith("#"):
            count, bird = line.split(" ", 1)
            most[bird] = max(most.get(bird, int(count)), int(count))
    return most
