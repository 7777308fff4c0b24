"""A program, a class and a file exercise, each with wrong answers, as the web service gets them."""

from typing import NamedTuple

from sqlalchemy import update

from grader.courses.assignments import assign, parse_address
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise, exercise_from
from grader.exercises.packing import pack
from grader.store.models import Assignment
from tests.support.kinds import SUM
from tests.support.samples import exercise_of
from tests.support.site import COURSE

PAGE = f"{COURSE}/assignments/kind"
DATA = {"words.txt": b"caf\xc3\xa9\r\n<b>\r\n", "more/raw.bin": b"\0\xff"}
_NOTING = """
def note(name):
    first = open("words.txt").readline()
    with open(name, "a") as file:
        file.write(first)
"""
_NOTES = exercise_of(
    'data = ["words.txt", "more/raw.bin"]\n[functions.note]\npoints = 10',
    _NOTING,
    """
    @cases("note")
    def some(rng):
        yield from (call("a.txt", files={"a.txt": text}) for text in ("<i>\\n", "one\\ntwo\\n"))
    """,
)
_STACK = exercise_of(
    '[classes.Stack.methods]\n__len__ = { points = 4, needs = ["push"] }\n'
    'pop = { points = 6, needs = ["push"] }',
    """
    class Stack:
        def __init__(self): self._items = []
        def push(self, item): self._items.append(item)
        def pop(self): return self._items.pop()
        def __len__(self): return len(self._items)
    """,
    """
    @cases("Stack")
    def some(rng):
        for n in (1, 2, 3):
            yield script(new(), *(do("push", item) for item in range(n)), do("__len__"), do("pop"))
    """,
)


class Served(NamedTuple):
    exercise: Exercise
    mistake: tuple[str, str]  # what to replace in the reference
    graded: str  # what then fails
    score: int

    @property
    def right(self):
        return self.exercise.files["reference.py"]

    @property
    def wrong(self):
        return self.right.replace(*self.mistake)

    @property
    def with_the_mistake(self):
        """A version in which the wrong answer is the right one."""
        return Exercise(self.exercise.files | {"reference.py": self.wrong})


KINDS = {
    "program": Served(SUM, ("sum(int(input())", "sum(abs(int(input('<x> ')))"), "program", 0),
    "methods": Served(
        _STACK,
        ("_items.pop()", "_items.pop(0)"),
        "Stack.pop",
        4,
    ),
    "files": Served(
        exercise_from({n: t.encode() for n, t in _NOTES.files.items()}, read_data=DATA.get),
        ("write(first)", "write(first[1:])"),
        "note",
        0,
    ),
}


def set_terms(site, **terms):
    with site.database.writing() as session:
        session.execute(update(Assignment).filter_by(slug="kind").values(**terms))


def as_upload(exercise):
    return {"zip": ("kind.zip", pack(exercise, {}))}


def put_in_place(site, sandbox, exercise):
    assign(site.database, parse_address("cs/kind"), exercise, build_suite(sandbox, exercise))
