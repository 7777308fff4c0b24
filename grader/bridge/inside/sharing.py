"""The lists, dicts and sets that both sides hold, and which of them have changed here.

So a test sees an argument change, now or in a later step, and sees it when a class hands out its
own list. One that either side has let go of is forgotten, which keeps each step cheap.
"""

from collections.abc import Iterator
from itertools import chain
from operator import is_
from sys import getrefcount
from typing import Any, Generic, TypeVar

from grader.bridge.inside.classes import plain_base

_Told = TypeVar("_Told")
_OUR_REFERENCES = 2  # the table's, and the argument of `getrefcount`


def items_of(container: Any) -> list[Any]:
    """A dict's keys and values by turns. None of a subclass's own methods is called."""
    if isinstance(container, dict):
        return list(chain.from_iterable(dict.items(container)))
    return list(plain_base(type(container)).__iter__(container))


def refill(container: Any, items: list[Any]) -> None:
    base = plain_base(type(container))
    content = dict(zip(items[::2], items[1::2], strict=True)) if base is dict else items
    base.clear(container)
    (base.extend if base is list else base.update)(container, content)


class SharedTable(Generic[_Told]):
    """Values by the key that both sides know them by, each with what the other side was told."""

    def __init__(self) -> None:
        self.by_key: dict[int, Any] = {}
        self._keys: dict[int, int] = {}  # by `id`
        self._as_told: dict[int, _Told | None] = {}  # None until the other side knows of it

    def key_of(self, value: Any) -> int | None:
        return self._keys.get(id(value))

    def add(self, key: int, value: Any) -> None:
        self.by_key[key], self._keys[id(value)], self._as_told[key] = value, key, None

    def unused(self) -> Iterator[int]:
        """Forgets those that nothing else refers to. An outer one goes first, freeing the rest."""
        for key in list(self.by_key):
            if getrefcount(self.by_key[key]) <= _OUR_REFERENCES:
                self.forget(key)
                yield key

    def forget(self, key: int) -> None:
        del self._keys[id(self.by_key.pop(key))], self._as_told[key]


class Shared(SharedTable[list[Any]]):
    def note_told(self, key: int) -> list[Any]:
        items = self._as_told[key] = items_of(self.by_key[key])
        return items

    def changed(self) -> list[int]:
        return [key for key, told in self._as_told.items() if not _are_same(told, self.by_key[key])]


def _are_same(told: list[Any] | None, container: Any) -> bool:
    now = container if type(container) is list else items_of(container)
    return told is not None and len(told) == len(now) and all(map(is_, told, now))
