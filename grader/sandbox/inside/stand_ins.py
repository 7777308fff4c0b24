"""Functions that answer in place of a submission's own, without holding the code that knows how.

An answer comes from a table of recorded calls. On a miss the parent is asked. What the recorded
call printed, and what it changed in its arguments, is done again.
"""

import builtins
from collections.abc import Callable
from copy import copy
from inspect import Parameter, Signature, signature
from marshal import dumps, loads
from types import FunctionType
from typing import Any, Self
from weakref import WeakKeyDictionary

from grader.sandbox import arrays
from grader.sandbox.inside.effects import replay
from grader.sandbox.inside.reporting import Channel
from grader.sandbox.protocol import ASK, EFFECTS
from grader.sandbox.values import Raised, decode, encode

MAX_QUESTION_CHARS = 2**18

# From `call_key` to the answer: marshalled, which is quick to read, or else encoded.
Table = dict[int, bytes | str]
Names = tuple[str, ...]
Wanted = tuple[str, Names, Names, bytes, Names]  # the fields of a `StandIn`


def call_key(arguments: tuple[Any, ...]) -> int:
    """A call's key in a table. All children hash alike."""
    return hash(packed_call(arguments))


def packed_call(arguments: Any) -> bytes:
    """Raises `ValueError` for what `marshal` cannot carry. It would take an array for its bytes."""
    return dumps(encode(arguments, MAX_QUESTION_CHARS) if arrays.CONVERTER else arguments, 2)


class StandIns:
    def __init__(
        self,
        wanted: list[Wanted],
        namespace: dict[str, Any],
        channel: Channel,
    ) -> None:
        self._namespace = namespace
        self._channel = channel
        self._installed: dict[str, Callable[..., Any]] = {}
        self._defined: set[str] = set()
        # For any namespace: a project's file may import another's stand-in.
        self._made: WeakKeyDictionary[Callable[..., Any], str] = WeakKeyDictionary()
        self._by_alias: dict[str, tuple[str, Names, Table, Names]] = {}
        for name, aliases, parameters, table, by_name in wanted:
            answers = loads(table)
            self._by_alias.update(dict.fromkeys(aliases, (name, parameters, answers, by_name)))
        self.replace()

    def moved_to(self, namespace: dict[str, Any]) -> Self | None:
        """For a program, which starts with no names at each run. None if there are no stand-ins."""
        if not self._by_alias:
            return None
        moved = copy(self)
        moved._namespace, moved._installed, moved._defined = namespace, {}, set()
        moved.replace()
        return moved

    def replace(self) -> None:
        """Take the place of whatever has been defined under a stand-in's names since last time."""
        for alias, (name, parameters, table, by_name) in self._by_alias.items():
            own = self._namespace.get(alias)
            # A variable that happens to bear one of the names is the student's to keep, unless it
            # has displaced their own function, as in `first = first(grid)`.
            if type(own) is FunctionType and self._made.get(own) == name:
                continue
            if alias in self._defined and not callable(own):
                self._namespace[alias] = self._installed[alias]
            elif alias not in self._namespace or callable(own):
                if own is not None:
                    self._defined.add(alias)
                stand_in = self._make(name, parameters, table, by_name, own)
                # A caller may read these, as when it picks a function by its name.
                stand_in.__doc__ = getattr(own, "__doc__", None)
                stand_in.__name__ = stand_in.__qualname__ = getattr(own, "__name__", alias)
                self._installed[alias] = self._namespace[alias] = stand_in
                self._made[stand_in] = name

    def _make(
        self, name: str, parameters: Names, table: Table, by_name: Names, own: Any
    ) -> Callable[..., Any]:
        count = len(parameters)

        def stand_in(*arguments: Any, **keywords: Any) -> Any:
            if keywords or len(arguments) != count:
                others = {key: value for key, value in keywords.items() if key not in by_name}
                shape = _signature(own, parameters)
                bound = (shape.bind_partial if by_name else shape.bind)(*arguments, **others)
                bound.apply_defaults()
                arguments = bound.args[:count]
                # Any other is the student's own addition, of which the reference knows nothing.
                keywords = {key: keywords[key] for key in by_name if key in keywords}
            asked: Any = {"arguments": arguments, "keywords": keywords} if keywords else arguments
            try:
                key = call_key(asked)
            except ValueError:  # a subclass, which only `encode` can take apart
                key = hash(encode(asked, MAX_QUESTION_CHARS))
            if (entry := table.get(key)) is None:
                question = f"{name} {encode(asked, MAX_QUESTION_CHARS)}"
                self._channel.send(ASK + question.encode())
                entry = table[key] = self._channel.receive()
            if isinstance(entry, bytes):
                return loads(entry)
            given = (*arguments, *keywords.values())
            answer = replay(entry, given) if entry.startswith(EFFECTS) else decode(entry)
            if type(answer) is Raised:
                raise _rebuild(answer)
            return answer

        return stand_in


def _signature(own: Any, parameters: tuple[str, ...]) -> Signature:
    """The student's parameter names, unless their function is missing or has too few."""
    if own is not None and len(signature(own).parameters) >= len(parameters):
        return signature(own)
    return Signature([Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in parameters])


def _rebuild(raised: Raised) -> BaseException:
    """The nearest built-in exception, so that the student's `except` clauses work."""
    for name in (raised.type, *raised.bases):
        kind = getattr(builtins, name, None)
        if isinstance(kind, type) and issubclass(kind, Exception) and kind is not MemoryError:
            return kind.__new__(kind, raised.message) if raised.message else kind.__new__(kind)
    return RuntimeError()
