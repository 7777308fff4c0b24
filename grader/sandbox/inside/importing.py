"""Lets code import modules that are on no disk: a project's files, and those that are supplied."""

import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Body = Callable[[dict[str, Any]], None]  # runs a module's code in this namespace

# Python has these before it looks in a program's folder, so no file there takes their place.
_UNSHADOWED = (*sys.builtin_module_names, "__main__", "abc", "codecs", "encodings", "io", "os")


def module_of(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def forget(names: Iterable[str]) -> dict[str, ModuleType]:
    """The next import runs them again. Gives the modules as they were."""
    return {name: sys.modules.pop(name) for name in names if name in sys.modules}


class MemoryFinder:
    def __init__(self, bodies: Mapping[str, Body]) -> None:
        """`bodies` are by path. From now on they are imported, in place of Python's own too."""
        self._paths = {module_of(path): path for path in sorted(bodies)}
        self._bodies = bodies
        self._packages = {
            ".".join(parts[:depth])
            for parts in (path.split("/") for path in bodies)
            for depth in range(1, len(parts))
        }
        # A folder without `__init__.py` counts only where no module has its name.
        self._packages -= {n for n, path in self._paths.items() if not path.endswith("__init__.py")}
        self._packages -= sys.stdlib_module_names - self._paths.keys()
        names = {*self._paths, *self._packages}
        self.names = tuple(name for name in names if name.partition(".")[0] not in _UNSHADOWED)
        forget(self.names)
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name not in self.names:
            return None
        return ModuleSpec(name, self, is_package=name in self._packages)  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if path := self._paths.get(module.__name__):
            vars(module).update(__file__=path, __builtins__=vars(sys.modules["builtins"]))
            self._bodies[path](vars(module))


def supplied_bodies(sources: Mapping[str, str]) -> dict[str, Body]:
    """Their lines are none of the student's, which a name in angle brackets tells."""
    return {
        path: partial(exec, compile(source, f"<{path}>", "exec", dont_inherit=True))
        for path, source in sources.items()
    }
