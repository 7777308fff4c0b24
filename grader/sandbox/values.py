"""Plain values as one line of ASCII text: the only form in which data leaves a sandbox.

The text is JSON in which every array starts with a tag, so that kinds survive the trip:
`(2, [3])` is `["t",2,["l",3]]`. A subclass is written as its base, and none of its methods is
called. Anything that is not plain becomes an `Opaque` that only names its type.
"""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from json.encoder import encode_basestring_ascii as quote
from typing import Any, NamedTuple

from grader.sandbox import arrays, library_values

MAX_DEPTH = 100
MAX_CHARS = 16 * 2**20
# Larger integers travel in hexadecimal, which converts in linear time.
LOWEST, HIGHEST = -(10**18), 10**18
_MAX_COLLISIONS = 256
_SEQUENCES: dict[str, type] = {"t": tuple, "l": list, "s": set, "z": frozenset}


@dataclass(frozen=True)
class Opaque:
    """A value that stayed behind, being of an `other` type, too `large` or too `deep`."""

    type: str
    why: str = "other"

    def __repr__(self) -> str:
        return f"<{self.type}>"


class Frame(NamedTuple):
    file: str
    line: int
    function: str


@dataclass(frozen=True)
class Raised:
    """An exception. `frames` are those of the untrusted code alone, outermost first."""

    type: str
    message: str = ""
    bases: tuple[str, ...] = ()
    frames: tuple[Frame, ...] = ()

    def is_a(self, name: str) -> bool:
        return name == self.type or name in self.bases


@dataclass(frozen=True)
class Ref:
    """An object that a script keeps in the child, under this name."""

    name: str

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Yielded:
    """The first items of a generator or another iterator."""

    items: tuple[Any, ...]
    has_more: bool = False


class MalformedError(ValueError):
    """Text that `encode` cannot have written."""


class _UnsendableError(Exception):
    pass


def encode(value: object, limit: int = MAX_CHARS) -> str:
    """Write `value`, in work bounded by `limit` characters however it is nested or shared."""
    try:
        if type(value) is tuple:  # the commonest answer, for which this saves a call
            return _array('["t"', value, limit, MAX_DEPTH)
        return _encode(value, limit, MAX_DEPTH)
    except _UnsendableError as why:
        return _opaque(type(value).__name__, str(why))


def is_too_large(answer: str) -> bool:
    return answer.startswith('["o",') and answer.endswith(',"large"]')


def is_plain(text: str) -> bool:
    """For what `encode` wrote. Within a string, the quotes of a tag would be escaped."""
    return '["o",' not in text and '["x",' not in text


def _opaque(name: str, why: str) -> str:
    return f'["o",{quote(name[:80])},{quote(why)}]'


def _encode(value: Any, room: int, depth: int) -> str:
    kind = type(value)
    if kind is tuple:
        return _array('["t"', value, room, depth)
    if kind is list:
        return _array('["l"', value, room, depth)
    if value is None:
        return "null"
    if kind is bool:
        return "true" if value else "false"
    if issubclass(kind, int):
        number = int.__index__(value)
        if LOWEST < number < HIGHEST:
            return str(number)
        _fit(number.bit_length() // 4, room)
        return f'["i","{number:x}"]'
    if issubclass(kind, str):
        _fit(str.__len__(value), room)
        return quote(value)
    if issubclass(kind, float):
        return json.dumps(float.__float__(value))
    if issubclass(kind, dict):
        # An OrderedDict keeps an order of its own, but order never decides a comparison.
        return _array('["d"', (x for pair in dict.items(value) for x in pair), room, depth)
    for tag, base in _SEQUENCES.items():
        if issubclass(kind, base):
            items = base.__iter__(value)  # type: ignore[attr-defined]
            return _array(f'["{tag}"', items, room, depth, sort=tag in "sz")
    if issubclass(kind, bytes):
        _fit(2 * bytes.__len__(value), room)
        return f'["b","{bytes.hex(value)}"]'
    if kind is complex:
        return json.dumps(["c", value.real, value.imag], separators=(",", ":"))
    if kind is Raised:
        fields = ["x", value.type, value.message, value.bases, value.frames]
        return json.dumps(fields, separators=(",", ":"))
    if kind is Opaque:
        return _opaque(value.type, value.why)
    if kind is Ref:
        return f'["r",{quote(value.name)}]'
    if kind is Yielded:
        return _array('["g"', (value.has_more, *value.items), room, depth)
    if kind in library_values.TYPES and (written := library_values.write(value)):
        return json.dumps(written, separators=(",", ":"))
    if kind in arrays.TAGS:
        return _array(f'["{arrays.TAGS[kind]}"', vars(value).values(), room, depth)
    if arrays.CONVERTER:
        _fit(value.size if arrays.is_real(value) else 0, room)
        if (plain := arrays.CONVERTER.to_plain(value)) is not NotImplemented:
            return _encode(plain, room, depth)
    return _opaque(kind.__name__, "other")


def _array(opening: str, values: Iterable[Any], room: int, depth: int, sort: bool = False) -> str:
    if not depth:
        raise _UnsendableError("deep")
    texts = []
    for value in values:
        if type(value) is int and LOWEST < value < HIGHEST:
            text = f"{value}"
        elif value is None:
            text = "null"
        else:
            text = _encode(value, room, depth - 1)
        room -= len(text) + 1
        if room < 0:
            raise _UnsendableError("large")
        texts.append(text)
    if sort:
        texts.sort()
    return f"{opening},{','.join(texts)}]" if texts else opening + "]"


def _fit(size: int, room: int) -> None:
    if size > room:
        raise _UnsendableError("large")


def decode(text: str) -> Any:
    """Read what `encode` wrote. Any other text gives a plain value or `MalformedError`."""
    try:
        return _decode(json.loads(text), MAX_DEPTH)
    except (ValueError, TypeError, RecursionError, ArithmeticError) as error:
        raise MalformedError(str(error)) from None


def _decode(node: Any, depth: int) -> Any:
    if type(node) is dict or depth < 0:
        raise ValueError("an object, or too deep")
    if type(node) is not list:
        return node
    if node and (tag := node[0]) in ("t", "l", "d", "s", "z"):
        items = node[1:]
        for item in items:
            if type(item) is not int:  # a row of numbers, the commonest thing, needs no more
                items = [n if type(n) is int else _decode(n, depth - 1) for n in items]
                break
        if tag == "d":
            return dict(zip(_spread(items[::2]), items[1::2], strict=True))
        return _SEQUENCES[tag](_spread(items) if tag in "sz" else items)
    match node:
        case ["i", str(digits)]:
            return int(digits, 16)
        case ["b", str(digits)]:
            return bytes.fromhex(digits)
        case ["c", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["o", str(name), "other" | "large" | "deep" as why]:
            return Opaque(name[:80], why)
        case ["x", str(name), str(message), list(bases), list(frames)]:
            names = tuple(base for base in bases[:16] if type(base) is str)
            return Raised(name[:80], message[:1000], names, tuple(map(_frame, frames[:16])))
        case ["r", str(name)] if name.isidentifier():
            return Ref(name[:80])
        case ["g", bool(has_more), *items]:
            return Yielded(tuple(_decode(item, depth - 1) for item in items), has_more)
        case ["array" | "frame" | "series" as tag, *fields]:
            return arrays.read(tag, [_decode(field, depth - 1) for field in fields])
    return library_values.read(node)


def _frame(node: Any) -> Frame:
    match node:
        case [str(file), int(line), str(function)] if 0 <= line < 2**24:
            return Frame(file[:200], int(line), function[:80])
    raise ValueError("not a frame")


def _spread(keys: list[Any]) -> list[Any]:
    """Refuse keys chosen to share a hash, which would take quadratic time to store."""
    if len(keys) > _MAX_COLLISIONS and max(Counter(map(hash, keys)).values()) > _MAX_COLLISIONS:
        raise ValueError("colliding keys")
    return keys
