"""`grader new`, for classes."""

import pytest

from grader.errors import InputError
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise
from grader.judging.judge import Judge
from tests.support.scaffolds import lines_shown, made, made_from, problems

pytestmark = pytest.mark.slow

SHELF = '''
class FullError(Exception):
    pass

class Shelf:
    """
    >>> shelf = Shelf(10)
    >>> shelf.put(4)
    >>> shelf.width
    10
    """
    def __init__(self, width: int):
        self.width = width
        self.books = []

    def put(self, book: int) -> None:
        if sum(self.books) + book > self.width:
            raise FullError
        self.books.append(book)

    def take(self) -> int:
        return self.books.pop()

    def __len__(self) -> int:
        return len(self.books)
'''
OTHER_INSIDES = """
class FullError(Exception): pass
class Shelf:
    def __init__(self, w): self.width, self.left, self.top, self.n = w, w, None, 0
    def __len__(self): return self.n
    def put(self, book):
        if book > self.left: raise FullError("no room")
        self.left, self.top, self.n = self.left - book, (book, self.top), self.n + 1
    def take(self):
        book, self.top = self.top
        self.left, self.n = self.left + book, self.n - 1
        return book
"""


def test_a_class_with_one_example_gives_a_sound_exercise(sandbox):
    shared = SHELF.replace("        self.books = []", "    books = []")
    with made_from(sandbox, SHELF) as (made, judge):
        assert problems(sandbox, made) == []
        assert judge(OTHER_INSIDES).score == 10
        for wrong in (SHELF.replace("> self.width", ">= self.width"), shared):
            assert 0 < len(lines_shown(judge(wrong))) <= 5
        assert judge("class Shelf: pass").score == 0
    assert [each.partition(":")[0] for each in made.left_out] == ["FullError", "Shelf.books"]
    assert any("IndexError" in guess for guess in made.guesses)


MIXED = """
from dataclasses import dataclass

@dataclass
class Book:
    pages: int

    def __add__(self, other: "Book") -> "Book":
        return Book(self.pages + other.pages)

class Pile:
    def __init__(self):
        self._books = []

    def add(self, book: Book) -> None:
        self._books.append(book)

    @property
    def thick(self) -> int:
        return sum(book.pages > 300 for book in self._books)

    def secret(self):
        return object()

def sheets(book: Book) -> int:
    return (book.pages + 1) // 2
"""


def test_classes_and_functions_are_graded_together(sandbox):
    with made_from(sandbox, MIXED) as (made, judge):
        for old, new, name in [
            ("other.pages", "self.pages", "Book"),
            ("> 300", ">= 300", "Pile"),
            ("pages + 1", "pages", "sheets"),
        ]:
            verdict = judge(MIXED.replace(old, new))
            assert [each.name for each in verdict.functions if not each.score] == [name]
    [secret] = made.left_out
    assert secret.startswith("Pile.secret: ") and "not plain data" in secret


def test_a_class_with_nothing_to_see_is_named(sandbox):
    empty = "class Node:\n    def __init__(self, x: int): self.x = x\n"
    with (
        pytest.raises(InputError, match="Node: it has no public method"),
        made_from(sandbox, empty),
    ):
        pass
    with made_from(sandbox, empty + "async def get(): pass\ndef f(n: int): return n") as (made, _):
        assert [each.partition(":")[0] for each in made.left_out] == ["Node", "get"]


@pytest.mark.parametrize(
    ("example", "text"), [("print(Sum(1) + Sum(2))", "3"), ("Sum(1).twice()", "<2>")]
)
def test_an_example_may_show_an_object_that_a_method_gave(sandbox, example, text):
    source = f'''
        class Sum:
            """
            >>> {example}
            {text}
            """
            def __init__(self, n: int):
                if n < 0:
                    raise ValueError
                self._n = n
            def __add__(self, other: "Sum") -> "Sum":
                return Sum(self._n + other._n)
            def twice(self) -> "Sum":
                return self + self
            def __str__(self):
                return str(self._n)
            def __repr__(self):
                return f"<{{self._n}}>"
    '''
    with made_from(sandbox, source) as (own, judge):
        assert judge(source).score == 10
    assert own.files["statement.en.md"].count("It can raise") == 1


def test_what_the_author_fills_in_is_drawn_for_each_step(sandbox):
    stack = (
        "class Stack:\n    def __init__(self): self._items = [0]\n"
        "    def push(self, item): self._items.append(item)\n"
        "    def second(self): return self._items[:3][-1]\n"
    )
    files = made(sandbox, stack).files
    files["cases.py"] = files["cases.py"].replace("= ...", "= rng.randint(1, 9)")
    exercise = Exercise(files)
    with Judge(sandbox, exercise, build_suite(sandbox, exercise)) as judge:
        assert judge.judge(stack.replace("[:3]", "[:2]").encode()).score == 0
