"""Arrays and tables cross as copies, and each side tells the other when it has changed one."""

from collections.abc import Iterator
from typing import Any

from grader.bridge.inside.sharing import SharedTable
from grader.sandbox import arrays
from grader.sandbox.values import decode, encode, is_plain


class SharedArrays(SharedTable[str]):
    def add_if_plain(self, key: int, array: Any) -> bool:
        """False for one that holds objects, which cannot be copied."""
        if is_copied := is_plain(encode(array)):
            self.add(key, array)
        return is_copied

    def news(self) -> Iterator[tuple[int, str | None]]:
        """The text of each that is new or changed, and then None for each that is let go of."""
        for key in self.by_key:
            if (text := encode(self.by_key[key])) != self._as_told[key]:
                self._as_told[key] = text
                yield key, text
        for key in self.unused():
            yield key, None

    def take(self, key: int, text: str) -> None:
        if not (arrays.CONVERTER and arrays.is_real(new := decode(text))):
            raise ValueError("no array")
        if key in self.by_key:
            arrays.CONVERTER.overwrite(self.by_key[key], new)
        else:
            self.add(key, new)
        self._as_told[key] = encode(self.by_key[key])
