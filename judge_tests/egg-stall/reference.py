from pathlib import Path

try:
    lines = Path(input()).read_text().splitlines()
except FileNotFoundError:
    print("No such file")
else:
    total = 0
    for number, line in enumerate(lines, 1):
        try:
            eggs, cents = line.split()
            total += int(cents) - 35 * int(eggs)
        except ValueError:
            print("Skipped line", number)
    print("Difference:", total)
