"""A matplotlib that draws nothing, so that a plot beside or inside a function costs no marks."""

import dis
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, NoReturn, Self

_LIBRARIES = ("matplotlib", "mpl_toolkits", "seaborn")
_ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")
_MOST_ITEMS = 100


class Plot:
    """Whatever is done with it gives another. Its name is what a student sees who returns one."""

    def __getattr__(self, name: str) -> "Plot":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: object, **__: object) -> Self:
        return self

    def __getitem__(self, _: object) -> Self:
        return self

    def __setitem__(self, *_: object) -> None:
        pass

    def __iter__(self) -> Iterator[Self]:
        """As many as `fig, (left, right) = plt.subplots(1, 2)` asks for, and in a loop just one."""
        caller = sys._getframe(1)
        operation, count = caller.f_code.co_code[caller.f_lasti : caller.f_lasti + 2]
        is_unpacked = dis.opname[operation] == "UNPACK_SEQUENCE"
        return iter([self] * (min(count, _MOST_ITEMS) if is_unpacked else 1))

    def __len__(self) -> int:
        return 1

    def __lt__(self, _: object) -> bool:
        """For `max(plt.ylim()[1], 10)`."""
        return False

    __le__ = __gt__ = __ge__ = __lt__

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def __format__(self, _: str) -> str:
        return repr(self)

    def __repr__(self) -> str:
        return "<Plot>"

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("plots are not drawn here, so they give no numbers")


for _name in (f"__{side}{sign}__" for sign in _ARITHMETIC for side in ("", "r")):
    setattr(Plot, _name, Plot.__call__)


class _Library(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return getattr(Plot(), name)


class _PlottingFinder:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name.partition(".")[0] in _LIBRARIES:
            return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Library(spec.name)

    def exec_module(self, _: ModuleType) -> None:
        pass


def install() -> None:
    sys.meta_path.append(_PlottingFinder())


def stand_in_for_pandas(pd: Any) -> None:
    for kind in (pd.Series, pd.DataFrame):
        kind.plot = kind.hist = Plot()
    pd.DataFrame.boxplot = Plot()
