from pathlib import Path

source, target, seconds = input(), input(), int(input())
with Path(source).open() as old, Path(target).open("w") as new:
    for line in old:
        minutes, rest = line.split(":", 1)
        time = 60 * int(minutes) + int(rest[:2]) + seconds
        if time >= 0:
            new.write(f"{time // 60:02}:{time % 60:02}{rest[2:]}")
