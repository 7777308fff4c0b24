"""Notices what a test has patched in Python's own modules, so the student's side can follow."""

import random
import sys
from collections.abc import Iterator
from operator import is_
from typing import Any

# Those that beginners' code uses and tests replace. A module of the student's is patched directly.
_WATCHED = ("builtins", "datetime", "io", "math", "os", "os.path", "random", "time")
_OF_SYS = ("argv", "exit")
_ABSENT = object()


class Patches:
    def __init__(self) -> None:
        self._original = {module: dict(names) for module, names in self._now()}
        self._as_told = {module: dict(names) for module, names in self._original.items()}
        self._state = random.getstate()
        self._numpys_state = _state_of_numpy()

    def _now(self) -> Iterator[tuple[str, dict[str, Any]]]:
        yield from ((module, vars(sys.modules[module])) for module in _WATCHED)
        yield "sys", {name: getattr(sys, name) for name in _OF_SYS}

    def news(self) -> tuple[Any, ...]:
        found: list[Any] = []
        for module, names in self._now():
            told = self._as_told[module]
            if len(names) != len(told) or not all(map(is_, names.values(), told.values())):
                found += self._differences(module, told, names)
                self._as_told[module] = dict(names)
        if (state := _state_of_chance()) != self._state:  # as after `random.seed(1)`
            found.append(("state", state))
            _draw()  # so that setting the same seed again shows as a change
            self._state = _state_of_chance()
        if (numpys := _state_of_numpy()) != self._numpys_state:
            found.append(("numpy", numpys))
            sys.modules["numpy.random"].random()
            self._numpys_state = _state_of_numpy()
        return tuple(found)

    def _differences(
        self, module: str, told: dict[str, Any], names: dict[str, Any]
    ) -> Iterator[tuple[Any, ...]]:
        for name in sorted({*told, *names}):
            value = names.get(name, _ABSENT)
            if value is told.get(name, _ABSENT):
                continue
            if value is self._original[module].get(name, _ABSENT):
                yield "unpatch", module, name
            else:
                yield "patch", module, name, None if value is _ABSENT else value


def _state_of_numpy() -> tuple[Any, ...] | None:
    if not (chance := sys.modules.get("numpy.random")):
        return None
    kind, keys, *rest = chance.get_state()
    return kind, tuple(keys.tolist()), *rest


_state_of_chance, _draw = random.getstate, random.random  # a test may patch these too
