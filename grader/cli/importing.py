"""Makes importing cheap for a command that has to start quickly."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def importing() -> Iterator[None]:
    """What modules define is never garbage: the collector need not walk it, now or at the exit."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()
