"""Exercises with no known mistakes, and faulty code for them."""

from tests.support.samples import one_function

POSITION = """\
def position(x, seq):
    for index, item in enumerate(seq):
        if x <= item:
            return index
    return len(seq)
"""
POSITIONS = one_function(
    "position",
    POSITION,
    "[(rng.randint(-6, 6), sorted(rng.sample(range(-5, 6), n % 6))) for n in range(120)]",
)
STRICT = POSITION.replace("<=", "<")
PEEKS = POSITION.replace("    for", "    if x > seq[-1]:\n        return len(seq)\n    for")

LEAP = "def leap(year):\n    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)\n"
LEAPS = one_function("leap", LEAP, "[*range(0, 2500, 50), *range(1990, 2030)]")

EVENS = "def evens(items):\n    return [n for n in items if n % 2 == 0]\n"
FILTER = one_function("evens", EVENS, "[(rng.sample(range(30), n % 9),) for n in range(90)]")

ADDS = 'count = int(input("How many? "))\ntotal = 0\nfor _ in range(count):\n'
ADDS += '    total += int(input())\nprint("Sum:", total)\n'
