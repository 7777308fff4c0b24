"""Arrays and tables cross as copies, and each side tells the other when it has changed one."""

from collections.abc import Iterator
from sys import getrefcount
from typing import Any

from grader.sandbox import arrays
from grader.sandbox.values import decode, encode, is_plain

_OUR_REFERENCES = 2  # the table's, and the argument of `getrefcount`


class SharedArrays:
    def __init__(self) -> None:
        self.by_key: dict[int, Any] = {}
        self._keys: dict[int, int] = {}  # by `id`
        self._as_told: dict[int, str] = {}

    def key_of(self, array: Any) -> int | None:
        return self._keys.get(id(array))

    def add(self, key: int, array: Any) -> bool:
        """False for one that holds objects, which cannot be copied."""
        if is_copied := is_plain(encode(array)):
            self.by_key[key], self._keys[id(array)] = array, key
        return is_copied

    def news(self) -> Iterator[tuple[int, str | None]]:
        """The text of each that is new or changed, and then None for each that is let go of."""
        for key in self.by_key:
            if (text := encode(self.by_key[key])) != self._as_told.get(key):
                self._as_told[key] = text
                yield key, text
        for key in list(self.by_key):
            if getrefcount(self.by_key[key]) <= _OUR_REFERENCES:
                self.forget(key)
                yield key, None

    def take(self, key: int, text: str) -> None:
        if not (arrays.CONVERTER and arrays.is_real(new := decode(text))):
            raise ValueError("no array")
        if key in self.by_key:
            arrays.CONVERTER.overwrite(self.by_key[key], new)
        else:
            self.by_key[key], self._keys[id(new)] = new, key
        self._as_told[key] = encode(self.by_key[key])

    def forget(self, key: int) -> None:
        del self._keys[id(self.by_key.pop(key))], self._as_told[key]
