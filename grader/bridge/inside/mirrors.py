"""Classes that stand for the other side's, so that `isinstance`, `type` and `except` just work.

A mirror never equals a plain value, whatever its real object says, unless it is a kind of that
value: then its content is compared here. Only two objects of one side are compared over there.
"""

from collections.abc import Callable, Iterator, Set
from typing import Any, Protocol

from grader.bridge.inside.classes import (
    CHANGING_BASES,
    FIXED_BASES,
    JUDGING,
    LOOKALIKES,
    SPECIAL_METHODS,
    ClassDescription,
    plain_base,
)

_ASKED_OVER_THERE = ("__dict__", "__doc__", "__name__", "__qualname__", "__annotations__")
_OF_PLAIN_VALUES = {name for base in FIXED_BASES for name in vars(base)}
_OF_AN_EXCEPTION = ("with_traceback", "add_note")


class OtherSide(Protocol):
    may_bind: bool  # whether its objects may be descriptors, which are handed their owner
    is_reading: bool  # a message, during which it cannot be asked anything
    hashes: dict[int, int]  # by a mirror's `id`, for those that came as a key

    def ask(self, action: str, target: Any, *arguments: Any) -> Any: ...

    def names_in(self, holder: Any) -> dict[str, Any]:
        """What a class or, for None, the student's module defines, as far as it may be seen."""

    def trusts(self, method: str) -> bool:
        """Whether an object may answer this itself, where a plain value is involved."""


def _is_dunder(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")


def is_mirror(value: object) -> bool:
    return isinstance(type(value), MirrorType) or type(value) is MirrorType


class MirrorType(type):
    __other_side__: OtherSide

    def __new__(cls, name: str, bases: tuple[type, ...], names: dict[str, Any]) -> "MirrorType":
        if "__other_side__" not in names:
            raise TypeError(f"{name} cannot inherit from a class that is in another process")
        return super().__new__(cls, name, bases, names)

    def __call__(cls, /, *arguments: Any, **keywords: Any) -> Any:
        return cls.__other_side__.ask("call", cls, arguments, tuple(keywords.items()))

    def __getattr__(cls, name: str) -> Any:
        if _is_dunder(name):
            raise AttributeError(name)
        return cls.__other_side__.ask("get", cls, name)

    def __setattr__(cls, name: str, value: Any) -> None:
        cls.__other_side__.ask("set", cls, name, value)

    def __delattr__(cls, name: str) -> None:
        cls.__other_side__.ask("delete", cls, name)

    @property  # type: ignore[misc]
    def __dict__(cls) -> dict[str, Any]:  # type: ignore[override]
        """A patch looks here for what to put back afterwards."""
        own = vars(type)["__dict__"].__get__(cls)
        return {**own, **cls.__other_side__.names_in(cls)}

    # For an enumeration.

    def __iter__(cls) -> Iterator[Any]:
        items: Iterator[Any] = cls.__other_side__.ask("special", cls, "__iter__", ())
        return items

    def __getitem__(cls, key: Any) -> Any:
        return cls.__other_side__.ask("special", cls, "__getitem__", (key,))


def mirror_class(other: OtherSide, told: ClassDescription, bases: tuple[type, ...]) -> type:
    base = next(filter(None, map(plain_base, bases)), None)
    specials = SPECIAL_METHODS.intersection(told.specials)
    if not other.may_bind:
        specials -= {"__get__"}
    names: dict[str, Any] = {name: _special(other, name, base) for name in specials}
    names |= _attributes(other, told, base, any(issubclass(b, BaseException) for b in bases))
    names |= _equality(other, told, base)
    names |= {"__other_side__": other, "__doc__": told.doc, "__module__": "submission"}
    if not base and "__repr__" not in specials:  # an address would differ from run to run
        names["__repr__"] = lambda self: f"<{type(self).__name__} object>"
    return MirrorType(told.name, bases, names)


def new_mirror(kind: type, content: Any) -> Any:
    """`content` is its value if it is a kind of number, text or tuple, or an exception's `args`."""
    if issubclass(kind, BaseException):
        built_in: Any = next(each for each in kind.__mro__ if not is_mirror(each))
        error = built_in.__new__(kind, *content)
        BaseException.__setattr__(error, "args", content)
        return error
    base: Any = plain_base(kind) or object
    if base in FIXED_BASES and type(content) is not base:
        raise TypeError("its content is of another type")
    make: Any = base.__new__
    return make(kind, content) if base in FIXED_BASES else make(kind)


def _special(other: OtherSide, name: str, base: Any) -> Callable[..., Any]:
    def method(self: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if name == "__call__":
            return other.ask("call", self, arguments, tuple(keywords.items()))
        is_judging = name in JUDGING and not all(map(is_mirror, arguments))
        if is_judging and not other.trusts(name):
            if name == "__contains__":
                return any(item == arguments[0] for item in self)
            return getattr(base, name)(self, *arguments) if hasattr(base, name) else NotImplemented
        return other.ask("special", self, name, arguments)

    return method


def _attributes(
    other: OtherSide, told: ClassDescription, base: Any, is_error: bool
) -> dict[str, Any]:
    def is_here(name: str) -> bool:
        if _is_dunder(name):
            return name not in _ASKED_OVER_THERE
        if is_error:
            return name in _OF_AN_EXCEPTION
        # Asked whatever the base is: the reference's `count` may be a student's named tuple's.
        is_trusted = name not in _OF_PLAIN_VALUES or other.trusts(name)
        return base in FIXED_BASES and hasattr(base, name) and not is_trusted

    def get(self: Any, name: str) -> Any:
        if name == "__class__" and told.flavour in LOOKALIKES:
            return LOOKALIKES[told.flavour]
        return (
            object.__getattribute__(self, name) if is_here(name) else other.ask("get", self, name)
        )

    def set_(self: Any, name: str, value: Any) -> None:
        if is_error and _is_dunder(name):  # such as its traceback
            BaseException.__setattr__(self, name, value)
        else:
            other.ask("set", self, name, value)

    return {
        "__getattribute__": get,
        "__setattr__": set_,
        "__delattr__": lambda self, name: other.ask("delete", self, name),
        "__copy__": lambda self: other.ask("copy", self, "copy"),
        "__deepcopy__": lambda self, _: other.ask("copy", self, "deepcopy"),
    }


def _equality(other: OtherSide, told: ClassDescription, base: Any) -> dict[str, Any]:
    def equals(self: Any, that: Any) -> Any:
        if is_mirror(that) and "__eq__" in told.specials and not other.is_reading:
            return other.ask("special", self, "__eq__", (that,))
        if told.flavour == "view" and not other.is_reading and isinstance(that, Set):
            return set(self) == set(that)
        return (base or object).__eq__(self, that)

    def differs(self: Any, that: Any) -> Any:
        if is_mirror(that) and "__ne__" in told.specials:
            return other.ask("special", self, "__ne__", (that,))
        answer = equals(self, that)
        return answer if answer is NotImplemented else not answer

    def hash_(self: Any) -> Any:
        if "__hash__" not in told.specials:
            return (base if base in FIXED_BASES else object).__hash__(self)
        if other.is_reading:
            return other.hashes[id(self)]
        return other.ask("special", self, "__hash__", ())

    is_hashable = told.is_hashable and (base not in CHANGING_BASES or "__hash__" in told.specials)
    return {"__eq__": equals, "__ne__": differs, "__hash__": hash_ if is_hashable else None}
