from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid


@cases("shelve")
def narrow_shelves(rng: Random) -> Iterator[object]:
    """Up to eight books, which often fill a shelf exactly."""
    for _ in range(60):
        width = rng.randint(1, 8)
        yield rng.choices(range(1, width + 1), k=rng.randint(0, 8)), width


@cases("shelve")
def wide_shelves(rng: Random) -> Iterator[object]:
    """Thin books, of which several stand on a shelf, with room to spare."""
    for _ in range(30):
        yield rng.choices(range(1, 5), k=rng.randint(2, 7)), rng.randint(6, 14)


@cases("shelve")
def full_bookcase(rng: Random) -> Iterator[object]:
    """Thirty books, on the widest shelves."""
    yield [100, *rng.choices(range(1, 40), k=29)], 100


@valid("shelve")
def every_book_fits(books: list[int], width: int) -> bool:
    return len(books) <= 30 and 1 <= width <= 100 and all(1 <= book <= width for book in books)
