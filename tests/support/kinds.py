"""Small exercises with a program, a class or files."""

import contextlib
from textwrap import dedent

from rich.console import Console

from grader.exercises.building import build_suite
from grader.feedback.terminal import Report
from grader.judging.judge import Judge
from grader.language import Language
from tests.support.samples import exercise_of


def program(reference, inputs, rules="", limits="", **others):
    """Its cases are the Python expression `inputs`."""
    cases = f'@cases("program")\ndef all_cases(rng):\n    return {inputs}\n'
    manifest = f"[program]\npoints = 10\n{rules}\n[limits]\n{limits}"
    return exercise_of(manifest, reference, cases, **others)


SUM = exercise_of(
    "[program]\npoints = 10",
    """
    count = int(input("How many? "))
    print("Sum:", sum(int(input()) for _ in range(count)))
    """,
    """
    @cases("program")
    def numbers(rng):
        for _ in range(40):
            count = rng.randint(3, 9)
            yield run(count, *(rng.randint(-500, 500) for _ in range(count)))

    @valid("program")
    def is_counted(script):
        count, *numbers = map(int, script.stdin)
        return count == len(numbers)
    """,
)

STACK_SOURCE = dedent("""
    class Stack:
        def __init__(self, size):
            self.size, self._items = size, []

        def push(self, item):
            if len(self._items) >= self.size:
                raise OverflowError("full")
            self._items.append(item)

        def pop(self):
            return self._items.pop()

        def __len__(self):
            return len(self._items)

        def __iter__(self):
            return iter(self._items)

        def __add__(self, other):
            both = Stack(self.size + other.size)
            both._items = [*self, *other]
            return both
""")
_STACK_CASES = """
    @cases("Stack")
    def two_stacks(rng):
        for _ in range(60):
            a, b = new(rng.randint(1, 4)), new(rng.randint(1, 4))
            steps = []
            for one in rng.choices([a, b], k=14):
                push, both = one.do("push", rng.randint(0, 9)), a.do("__add__", b)
                looks = [one.do("__len__"), one.do("__iter__"), one.read("size"), both.read("size")]
                steps.append(rng.choice([push, push, push, one.do("pop"), both.do("pop"), *looks]))
            yield script(a, b, *steps)
"""


def stack(rules="points = 10", **others):
    manifest = f'[classes.Stack]\nraises = ["IndexError", "OverflowError"]\n{rules}'
    return exercise_of(manifest, STACK_SOURCE, _STACK_CASES, **others)


@contextlib.contextmanager
def judging(sandbox, exercise):
    """Gives a function from source to verdict."""
    with Judge(sandbox, exercise, build_suite(sandbox, exercise), strict=True) as judge:
        yield lambda source: judge.judge(dedent(source).encode())


def terminal(verdict, language=Language.EN):
    report = Report(Console(width=100, color_system=None), language)
    return "\n".join(line.plain for line in report.lines("file", verdict))
