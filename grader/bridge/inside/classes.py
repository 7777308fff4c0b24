"""Which classes both sides have, and what is told of any other so that it can be mirrored."""

import builtins
import sys
from types import GeneratorType
from typing import Any, NamedTuple

from grader.sandbox import library_values

FIXED_BASES = (int, float, complex, str, bytes, tuple, frozenset)
CHANGING_BASES = (list, dict, set)
_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor".split()  # noqa: SIM905
# By these an object could say that it is close to, less than or holding whatever it is asked about.
JUDGING = frozenset(
    f"__{name}__"
    for name in (
        *("lt", "le", "gt", "ge", "contains"),
        *(f"{side}{name}" for name in _ARITHMETIC for side in ("", "r", "i")),
    )
)
_CHANGING = {"__setitem__", "__delitem__", *(f"__i{name}__" for name in _ARITHMETIC)}
SPECIAL_METHODS = JUDGING | {
    f"__{name}__"
    for name in (
        *("eq", "ne", "hash", "bool", "str", "repr", "format", "bytes", "call", "get"),
        *("len", "iter", "next", "reversed", "getitem", "setitem", "delitem", "enter", "exit"),
        *("neg", "pos", "abs", "invert", "round", "trunc", "floor", "ceil"),
        *("int", "float", "complex", "index", "fspath"),
    )
}
# Not `unittest` or pytest, some of whose exceptions would skip or end a test.
_WITH_EXCEPTIONS = (
    *("builtins", "calendar", "_csv", "dataclasses", "decimal", "graphlib", "io"),
    *("json.decoder", "_queue", "queue", "re", "statistics", "struct"),
)
_PLAIN = {
    (kind.__module__, kind.__name__): kind
    for kind in (object, bool, range, *FIXED_BASES, *CHANGING_BASES, *library_values.TYPES)
}
# A mirror of one of these passes `isinstance` for the real class.
LOOKALIKES: dict[str, type] = {"generator": GeneratorType, "property": property}
_FLAVOURS = {kind: name for name, kind in LOOKALIKES.items()}
_FLAVOURS |= {type({}.keys()): "view", type({}.items()): "view"}
_MAX_DOC_CHARS = 10_000


class ClassDescription(NamedTuple):
    name: str
    doc: str | None
    specials: list[str]  # the special methods that only the real object can answer
    is_hashable: bool
    flavour: str


def known_class(module: str, name: str) -> type | None:
    if (module, name) in _PLAIN:
        return _PLAIN[module, name]
    if module not in _WITH_EXCEPTIONS:
        return None
    home = builtins if module == "builtins" else sys.modules.get(module)
    found = getattr(home, name, None)
    return found if isinstance(found, type) and issubclass(found, BaseException) else None


def is_known(kind: type) -> bool:
    module = getattr(kind, "__module__", "")
    return isinstance(module, str) and known_class(module, kind.__name__) is kind


def plain_base(kind: type) -> Any:
    return next((base for base in (*FIXED_BASES, *CHANGING_BASES) if issubclass(kind, base)), None)


def can_be_base(kind: type) -> bool:
    return kind in (*FIXED_BASES, *CHANGING_BASES) or issubclass(kind, BaseException)


def describe(kind: type) -> ClassDescription:
    base = plain_base(kind)
    names = {name for each in kind.__mro__ if each not in (object, base) for name in vars(each)}
    if base in CHANGING_BASES:
        names |= _CHANGING & vars(base).keys()
    if "__missing__" in names:
        names.add("__getitem__")
    specials = sorted(name for name in names & SPECIAL_METHODS if getattr(kind, name) is not None)
    doc = kind.__doc__[:_MAX_DOC_CHARS] if isinstance(kind.__doc__, str) else None
    is_hashable = getattr(kind, "__hash__", None) is not None
    return ClassDescription(kind.__name__, doc, specials, is_hashable, _FLAVOURS.get(kind, ""))
