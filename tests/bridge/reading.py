"""Two ends of the bridge in one process, for the tests of its reader and for fuzzing it."""

from collections import Counter, namedtuple
from datetime import date
from decimal import Decimal
from pathlib import Path

from grader.bridge.inside.tests_side import _GuardedWire
from grader.bridge.inside.wire import Wire
from grader.sandbox.values import MalformedError


class Nobody:
    """As a real side does, it cannot be asked anything while a message is read."""

    may_bind = is_reading = False

    def __init__(self):
        self.hashes = {}

    def ask(self, *_):
        raise MalformedError("asked")

    def names_in(self, _):
        return {}

    def trusts(self, _):
        return False


class OwnError(KeyError):
    pass


class Point:
    def __hash__(self):
        return 1


PLAIN = [
    *(None, True, -(10**30), 1.5, 2j, "é\n", b"\0", ..., range(1, 9, 2), slice(None, 2), int),
    *([1, [2.0]], {(1, "a"): {2}}, frozenset([()]), date(2020, 1, 2), Decimal("1.10"), Path("a/b")),
]
OTHERS = [OwnError("a", 1), OSError(2, "b"), {Point()}, Counter("aa"), namedtuple("P", "x")(1), len]


def ends():
    return Wire(Nobody(), first_key=2), _GuardedWire(Nobody(), first_key=1)


def read_as_the_tests_do(line):
    """After they have given something of each kind, so that a line can refer to those."""
    _, reader = ends()
    reader.write(given := ([1], {}, set(), len, Counter(), Point))
    try:
        return reader.read(line), given
    except MalformedError:
        return None
