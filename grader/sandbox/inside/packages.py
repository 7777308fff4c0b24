"""Loads an exercise's packages into the template, before it is confined."""

import builtins
import importlib
import io
import json
import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from grader.sandbox import arrays
from grader.sandbox.inside import chance, confinement, plotting
from grader.sandbox.inside.real_arrays import RealArrays


class _OnlyThese:
    """pandas looks for helpers such as pyarrow. With those, workers would differ."""

    def __init__(self, folders: dict[str, str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._folders[name]]) if name in self._folders else None


def load(folders_as_json: str) -> None:
    """It gives the folder that each module lies in."""
    folders = json.loads(folders_as_json)
    sys.meta_path.append(finder := _OnlyThese(folders))
    for name in folders:
        # They import many of their parts only when those are used.
        confinement.PACKAGE_FOLDERS += map(
            Path, getattr(importlib.import_module(name), "__path__", ())
        )
    sys.meta_path.remove(finder)
    _prepare_numpy(sys.modules["numpy"])
    if "pandas" in folders:
        _prepare_pandas(sys.modules["pandas"])
    arrays.CONVERTER = RealArrays()


def _prepare_numpy(np: Any) -> None:
    for part in ("fft", "linalg", "ma", "random"):
        importlib.import_module(f"numpy.{part}")
    chance.OTHER_SEEDERS.append(np.random.seed)
    np.random.bit_generator.randbits = random.getrandbits  # for `default_rng()`
    # It has kept the real `open`, and `loadtxt` must see the working folder.
    openers = sys.modules["numpy.lib._datasource"]._file_openers._file_openers
    openers[None] = lambda *arguments, **keywords: builtins.open(*arguments, **keywords)  # noqa: SIM115, PTH123
    # The first product reserves a large buffer, which must not count against a student's memory.
    repr(np.ones((200, 200)) @ np.ones((200, 200)))


def _prepare_pandas(pd: Any) -> None:
    plotting.stand_in_for_pandas(pd)
    # What this imports, each child would otherwise import for itself.
    table = pd.read_csv(io.StringIO("a,b,c\nx,1,2020-01-01"), parse_dates=["c"])
    for each in (table.merge(table, on="a"), table.groupby("a")["b"].mean(), table.describe()):
        each.to_csv(), each.to_dict(), str(each)
