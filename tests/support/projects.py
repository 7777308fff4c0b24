"""A project of two files and a supplied module, which grades a program, a class and functions."""

from textwrap import dedent

from grader.exercises.exercise import Exercise
from tests.support.samples import exercise_of, zipped

MAIN = dedent("""\
    from basket import Basket, net


    def gross(cents):
        return net(cents) + cents // 5


    if __name__ == "__main__":
        basket = Basket()
        for _ in range(int(input())):
            basket.add(input())
        print(basket.total())
""")
BASKET = dedent("""\
    from prices import price_of


    def net(cents):
        return cents - cents // 10


    class Basket:
        def __init__(self):
            self._cents = 0

        def add(self, name):
            self._cents += price_of(name)

        def total(self):
            return net(self._cents)
""")
PRICES = "def price_of(name):\n    return {'tea': 120, 'jam': 250}[name]\n"
FILES = {"main.py": MAIN, "basket.py": BASKET}
_MANIFEST = """
    submission = ["main.py", "basket.py"]
    modules = ["prices.py"]
    [functions.net]
    [functions.gross]
    uses = ["net"]
    [classes.Basket]
    [program]
"""
_CASES = """
    @cases("net", "gross")
    def amounts(rng):
        return range(0, 300, 7)

    @cases("Basket")
    def baskets(rng):
        for count in range(4):
            names = rng.choices(["tea", "jam"], k=count)
            yield script(new(), *(do("add", name) for name in names), do("total"))

    @cases("program")
    def orders(rng):
        for count in range(4):
            yield run(count, *rng.choices(["tea", "jam"], k=count))
"""
SHOP = Exercise(
    exercise_of(_MANIFEST, MAIN, _CASES).files | {"basket.py": BASKET, "prices.py": PRICES}
)


def shop(**changes):
    """As a zip. A change is a file's whole text, a replacement in it, or None to leave it out."""
    files = dict(FILES)
    for name, change in changes.items():
        text = files.pop(f"{name}.py", "")
        if change is not None:
            files[f"{name}.py"] = change if isinstance(change, str) else text.replace(*change)
            assert files[f"{name}.py"] != text
    return zipped(files)
