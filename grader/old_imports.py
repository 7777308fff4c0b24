"""Makes the table in `grader.old_names` hold, whenever a program imports something by an old name.

An old module is the very same object as its successor, so both see one class and one state.
"""

import functools
import importlib
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from operator import attrgetter
from types import ModuleType
from typing import Any

from grader.old_names import ARGUMENTS, EMPTY_PACKAGES, MODULES, NAMES, PROPERTIES


def install() -> None:
    sys.meta_path.insert(0, _OldNameFinder())


class _OldNameFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith("grader."):
            return None
        short = name.removeprefix("grader.")
        if short in EMPTY_PACKAGES:
            return ModuleSpec(name, None, is_package=True)
        if short in MODULES:
            # A loader only needs these two methods, and `importlib.abc` is slow to import.
            return ModuleSpec(name, _Successor(short))  # type: ignore[arg-type]
        if short in NAMES and (spec := PathFinder.find_spec(name, path)):
            spec.loader = _WithOldNames(spec.loader, short)  # type: ignore[assignment]
            return spec
        return None


class _Successor:
    """Loads a module that has moved."""

    def __init__(self, old: str) -> None:
        self._old = old

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        module = importlib.import_module(f"grader.{MODULES[self._old]}")
        _answer_to_old_names(module, self._old)
        for owner, old, new in PROPERTIES.get(self._old, []):
            record = getattr(module, owner)
            setattr(record, old, property(attrgetter(new)))
        for function, old, new in ARGUMENTS.get(self._old, []):
            setattr(module, function, _accepting(getattr(module, function), old, new))
        sys.modules[placeholder.__name__] = module


class _WithOldNames:
    """Loads a module that has stayed, but has lost some of its names."""

    def __init__(self, loader: Any, name: str) -> None:
        self._loader, self._name = loader, name

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._loader.exec_module(module)
        _answer_to_old_names(module, self._name)


def _answer_to_old_names(module: ModuleType, released_as: str) -> None:
    def look_up(name: str) -> object:
        if not (place := NAMES.get(released_as, {}).get(name)):
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        home, _, new_name = place.rpartition(".")
        return getattr(importlib.import_module(f"grader.{home}") if home else module, new_name)

    vars(module)["__getattr__"] = look_up


def _accepting(function: Callable[..., object], old: str, new: str) -> Callable[..., object]:
    @functools.wraps(function)
    def call(*arguments: object, **keywords: object) -> object:
        if old in keywords:
            keywords[new] = keywords.pop(old)
        return function(*arguments, **keywords)

    return call
