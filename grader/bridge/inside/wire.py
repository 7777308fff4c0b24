"""Writes and reads the messages between the two children.

A message is one line of JSON. Arrays start with a tag, as in `grader.sandbox.values`. Containers
and classes are listed apart and referred to by a key, so a list may be deep or hold itself.
Reading trusts nothing: any line gives a value or `MalformedError`, and runs none of its code.
"""

import itertools
import json
from pathlib import PosixPath
from typing import Any

from grader.bridge.inside import classes
from grader.bridge.inside.classes import CHANGING_BASES, FIXED_BASES, ClassDescription
from grader.bridge.inside.mirrors import OtherSide, is_mirror, mirror_class, new_mirror
from grader.bridge.inside.shared_arrays import SharedArrays
from grader.bridge.inside.sharing import Shared, refill
from grader.sandbox import arrays, library_values
from grader.sandbox.values import HIGHEST, LOWEST, MAX_DEPTH, MalformedError, decode, encode

MAX_HANDLES = 200_000
MAX_CLASSES = 2000
_AS_THEY_ARE = frozenset((str, float, bool, type(None)))
_CONTAINERS: dict[str, Any] = {kind.__name__: kind for kind in CHANGING_BASES}
_SINGLETONS = {"...": ..., "NotImplemented": NotImplemented}
_FAULTS = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError)


class Wire:
    """One side's end. Its keys are odd or even, as `first_key` is, and the other side's are not."""

    # Whether a class that is only told of, as that of an object, is closed to the other side.
    hides_classes = False

    def __init__(self, other: OtherSide, first_key: int) -> None:
        self._other = other
        self._new_keys = itertools.count(first_key, 2)
        self._parity = first_key % 2
        self._shared, self._arrays = Shared(), SharedArrays()
        self._ours: dict[int, Any] = {}
        self._mirrors: dict[int, Any] = {}
        self._keys: dict[int, int] = {}  # of both of those, by `id`
        self._given: set[int] = set()
        self._mirrored_classes = 0
        self._fresh: dict[int, Any] = {}  # while reading: the type of each container that is filled
        self._untold: list[int] = []
        self._new_classes: list[Any] = []

    def is_withheld(self, value: Any) -> bool:
        """Whether it must never reach the other side, which then gets None."""
        return False

    def was_given(self, value: Any) -> bool:
        return self._keys.get(id(value)) in self._given

    # Writing

    def write(self, body: Any) -> bytes:
        self._untold, self._new_classes, contents = self._shared.changed(), [], []
        written = self._node(body)
        for key in self._untold:  # which grows meanwhile
            contents.append(self._content(key))
        message = [written, self._new_classes, contents, list(self._shared.unused())]
        if self._arrays.by_key:
            message.append(list(self._arrays.news()))
        return json.dumps(message, separators=(",", ":"), check_circular=False).encode()

    def _content(self, key: int) -> list[Any]:
        base, items = (
            classes.plain_base(type(self._shared.by_key[key])),
            self._shared.note_told(key),
        )
        if base is not dict:
            return [key, base.__name__, self._nodes(items, as_key=base is set)]
        items = items.copy()
        items[::2], items[1::2] = self._nodes(items[::2], as_key=True), self._nodes(items[1::2])
        return [key, base.__name__, items]

    def _nodes(self, values: Any, as_key: bool = False) -> list[Any]:
        kinds = set(map(type, values))
        are_small = kinds == {int} and min(values) > LOWEST and max(values) < HIGHEST
        if are_small or kinds <= _AS_THEY_ARE:
            return list(values)
        return [self._node(value, as_key) for value in values]

    def _node(self, value: Any, as_key: bool = False) -> Any:
        kind = type(value)
        if kind in _AS_THEY_ARE:
            return value
        if kind is int:
            return value if LOWEST < value < HIGHEST else ["int", f"{value:x}"]
        if kind is tuple:
            return ["tuple", *self._nodes(value, as_key)]
        if kind in CHANGING_BASES:
            return ["shared", self._share(value)]
        if kind is frozenset:
            return ["frozenset", *self._nodes(value, as_key=True)]
        if kind in (range, slice):
            return [kind.__name__, *self._nodes((value.start, value.stop, value.step))]
        if arrays.CONVERTER and not is_mirror(value) and (node := self._of_package(value)):
            return node
        return _written_whole(value) or self._object(value, as_key)

    def _of_package(self, value: Any) -> list[Any] | None:
        assert arrays.CONVERTER
        if not arrays.is_real(value):
            scalar = arrays.CONVERTER.describe_scalar(value)
            return scalar and ["scalar", scalar[0], encode(scalar[1])]
        if known := self._arrays.key_of(value):
            return ["array", known]
        key = next(self._new_keys)
        return ["array", key] if self._arrays.add_if_plain(key, value) else None

    def _share(self, container: Any, key: int | None = None) -> int:
        if (known := self._shared.key_of(container)) is None:
            self._shared.add(known := key or next(self._new_keys), container)
            self._untold.append(known)
        return known

    def _object(self, value: Any, as_key: bool) -> Any:
        if is_mirror(value):
            return ["yours", self._keys[id(value)]]
        if self.is_withheld(value):
            return None
        kind = type(value)
        if issubclass(kind, type):
            node = self._class(value)
            self._given.update(node[1:] if node[0] == "class" else ())
            return node
        if issubclass(kind, BaseException) and classes.is_known(kind):
            return ["error", self._class(kind), self._node(value.__reduce__()[1])]
        base, key, content = classes.plain_base(kind), self._handle(value), None
        self._given.add(key)
        if issubclass(kind, BaseException):
            content = self._node(tuple(value.args))
        elif base in FIXED_BASES:
            content = self._node(_as_base(value, base))
        elif base:
            self._share(value, key)
        return ["object", key, self._class(kind), content, hash(value) if as_key else None]

    def _handle(self, value: Any) -> int:
        if id(value) not in self._keys:
            self._ours[key := next(self._new_keys)] = value
            self._keys[id(value)] = key
        return self._keys[id(value)]

    def _class(self, kind: type) -> list[Any]:
        if classes.is_known(kind):
            return ["known", kind.__module__, kind.__name__]
        if id(kind) not in self._keys:
            bases = [self._class(base) for base in kind.__bases__]
            self._new_classes.append([self._handle(kind), bases, *classes.describe(kind)])
        return ["class", self._keys[id(kind)]]

    # Reading

    def read(self, line: bytes) -> Any:
        self._other.is_reading = True
        try:
            return self._read(*json.loads(line))
        except _FAULTS as error:
            raise MalformedError(type(error).__name__) from None
        finally:
            self._other.is_reading = False

    def _read(
        self, body: Any, new_classes: Any, contents: Any, unused: Any, told_arrays: Any = ()
    ) -> Any:
        for key, text in told_arrays:
            if text is not None:
                self._arrays.take(key if key in self._arrays.by_key else self._their_key(key), text)
        for key, bases, *told in new_classes:
            self._mirror_class(key, bases, ClassDescription(*told))
        self._fresh = {key: _CONTAINERS[kind] for key, kind, _ in contents}
        value = self._value(body, MAX_DEPTH)
        filled = [(key, self._values(items, MAX_DEPTH)) for key, _, items in contents]
        for key, items in filled:
            if key in self._mirrors:  # of a subclass, which only its own side changes
                refill(self._mirrors[key], items)
            else:
                refill(self._container(key), items)
                self._shared.note_told(key)
        for key in unused:
            self._shared.forget(self._plain_key(key))
        for key in (key for key, text in told_arrays if text is None):
            self._arrays.forget(key)
        return value

    def _plain_key(self, key: int) -> int:
        if key in self._ours:
            raise KeyError(key)
        return key

    def _their_key(self, key: Any) -> int:
        if type(key) is not int or key % 2 == self._parity or len(self._mirrors) >= MAX_HANDLES:
            raise ValueError("not a key of theirs, or too many")
        return key

    def _container(self, key: int) -> Any:
        if self._plain_key(key) not in self._shared.by_key:
            self._shared.add(self._their_key(key), self._fresh[key]())
        return self._shared.by_key[key]

    def _keep(self, key: int, mirror: Any) -> None:
        if key in self._mirrors or key in self._shared.by_key:
            raise ValueError("that key is taken")
        self._mirrors[self._their_key(key)], self._keys[id(mirror)] = mirror, key

    def _mirror_class(self, key: int, nodes: list[Any], told: ClassDescription) -> None:
        self._mirrored_classes += 1
        if self._mirrored_classes > MAX_CLASSES:
            raise ValueError("too many classes")
        bases = tuple(
            base for base in map(self._type, nodes) if is_mirror(base) or classes.can_be_base(base)
        )
        self._keep(key, mirror_class(self._other, told, bases))

    def _type(self, node: Any) -> type:
        match node:
            case ["known", str(module), str(name)] if known := classes.known_class(module, name):
                return known
            case ["class", int(key)] if issubclass(type(self._mirrors[key]), type):
                mirrored: type = self._mirrors[key]
                return mirrored
        raise ValueError("no class")

    def _values(self, nodes: Any, depth: int) -> list[Any]:
        if type(nodes) is not list or depth < 0:
            raise ValueError("no array, or too deep")
        if {list, dict}.isdisjoint(map(type, nodes)):
            return nodes
        return [self._value(node, depth - 1) for node in nodes]

    def _value(self, node: Any, depth: int) -> Any:
        match node:
            case str() | int() | float() | None:
                return node
            case ["shared", int(key)]:
                return self._container(key)
            case ["array", int(key)]:
                return self._arrays.by_key[key]
            case ["scalar", str(kind), str(text)] if arrays.CONVERTER:
                return arrays.CONVERTER.make_scalar(kind, decode(text))
            case ["tuple", *items]:
                return tuple(self._values(items, depth))
            case ["frozenset", *items]:
                return frozenset(self._values(items, depth))
            case ["range" | "slice" as kind, *ends]:
                return (range if kind == "range" else slice)(*self._values(ends, depth))
            case ["yours", int(key)] if key in self._given or not self.hides_classes:
                return self._ours[key]
            case ["known" | "class", *_]:
                return self._type(node)
            case ["error", kind, arguments]:
                return _error(self._type(kind), self._value(arguments, depth - 1))
            case ["object", int(key), kind, content, int() | None as hashed]:
                return self._mirror(key, self._type(kind), self._value(content, depth - 1), hashed)
            case list():
                return _read_whole(node)
        raise ValueError("no value")

    def _mirror(self, key: int, kind: type, content: Any, hashed: int | None) -> Any:
        if not is_mirror(kind):
            kind = self._unmirrored(kind)
        if key not in self._mirrors:
            self._keep(key, new_mirror(kind, content))
        if hashed is not None:
            self._other.hashes[id(self._mirrors[key])] = hashed
        return self._mirrors[key]

    def _unmirrored(self, kind: type) -> type:
        """For a bare `object()`, or a date that is too odd to copy."""
        return mirror_class(self._other, ClassDescription(kind.__name__, None, [], True, ""), ())


def _as_base(value: Any, base: Any) -> Any:
    if base in (tuple, frozenset):
        return base(base.__iter__(value))
    return base.__getnewargs__(value)[0] if base is not complex else complex(value.real, value.imag)


def _written_whole(value: Any) -> list[Any] | None:
    kind = type(value)
    if kind is bytes:
        return ["bytes", value.hex()]
    if kind is complex:
        return ["complex", value.real, value.imag]
    if kind is PosixPath:
        return ["path", str(value)]
    if value is ... or value is NotImplemented:
        return ["..." if value is ... else "NotImplemented"]
    return library_values.write(value) if kind in library_values.TYPES else None


def _read_whole(node: list[Any]) -> Any:
    # The first three stand in `values._decode` too, under the tags that stored suites hold. Each is
    # one built-in call, and that reader also makes records such as `Raised`, which may not cross.
    match node:
        case ["int", str(digits)]:
            return int(digits, 16)
        case ["bytes", str(digits)]:
            return bytes.fromhex(digits)
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["path", str(text)]:
            return PosixPath(text)
        case [str(name)]:
            return _SINGLETONS[name]
    return library_values.read(node)


def _error(kind: type, arguments: Any) -> BaseException:
    if is_mirror(kind) or not issubclass(kind, BaseException) or type(arguments) is not tuple:
        raise ValueError("no exception")
    if any(map(is_mirror, arguments)):  # its constructor might look into those
        return kind.__new__(kind, *arguments)
    return kind(*arguments)
