"""Lines in which requests wait their turn without holding a thread or a connection."""

import asyncio
from collections.abc import Hashable
from weakref import WeakValueDictionary


class Lines:
    """One for each key, for as long as anyone is in it. `width` of its requests go at once."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._lines: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, key: Hashable) -> asyncio.Semaphore:
        loop = asyncio.get_running_loop()  # a semaphore serves only one
        return self._lines.setdefault((loop, key), asyncio.Semaphore(self._width))
