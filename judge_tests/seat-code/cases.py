import re
from collections.abc import Iterator
from random import Random

from grader.authoring import cases, valid

SEATS = ["1A", "2B", "9C", "10D", "12E", "14F", "29A", "30F"]
OTHERS = ["", "A", "7", "12", "0A", "07B", "13C", "31A", "100A", "5G", "5a", "C4", "4AB", "A1A"]


@cases("seat")
def seats(rng: Random) -> Iterator[object]:
    """Seats in every row, the missing one too."""
    for row in range(1, 31):
        yield (f"{row}{rng.choice('ABCDEF')}",)


@cases("seat")
def near_misses(rng: Random) -> Iterator[object]:
    """Codes at the edges, on either side."""
    for code in SEATS + OTHERS:
        yield (code,)


@cases("rejected")
def bookings(rng: Random) -> Iterator[object]:
    """Up to six codes, some of them twice."""
    for _ in range(30):
        yield (rng.choices(SEATS + OTHERS, k=rng.randint(0, 6)),)


@valid("seat")
def is_code(code: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9]{0,4}", code))


@valid("rejected")
def are_codes(codes: list[str]) -> bool:
    return len(codes) <= 6 and all(map(is_code, codes))
