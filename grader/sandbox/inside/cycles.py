"""Tells a loop that can never end from one that is only slow.

A loop that comes back to the same place, with everything that it can reach unchanged, will do so
for ever. That only follows if all it can reach is in view. An iterator, a clock, chance or an
object of any class may change unseen, so with one of those in reach nothing is concluded.
"""

import math
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from marshal import dumps
from opcode import opname
from types import CodeType, FrameType, FunctionType
from typing import Any

from grader.sandbox.inside import stand_ins
from grader.sandbox.protocol import is_untrusted_file

_SCALARS = (type(None), bool, int, float, complex, str, bytes)
# Through these, code can reach what it does not name.
_UNSEEN = {"__import__", "eval", "exec", "globals", "vars", "getattr", "open", "input", "id"}
_MAX_VALUES = 2000


class _OutOfViewError(Exception):
    pass


def state_of(frame: FrameType) -> bytes | None:
    """All that decides how the frame goes on from this line, or None if that cannot be seen."""
    if frame.f_code.co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR):
        return None  # whoever drives it may stop asking
    operations = (opname[byte] for byte in frame.f_code.co_code[frame.f_lasti :: 2])
    if next(name for name in operations if name != "EXTENDED_ARG") == "FOR_ITER":
        return None  # its iterator is in no variable
    view = _View()
    try:
        view.add(list(frame.f_locals.items()))
        view.add_globals(frame.f_code, frame.f_globals)
    except (_OutOfViewError, RecursionError, ValueError):  # the last is an empty closure cell
        return None
    return dumps(view.values, 2)


class _View:
    def __init__(self) -> None:
        self.values: list[Any] = []
        self._functions: set[int] = set()

    def add(self, value: Any) -> None:
        kind = type(value)
        if len(self.values) > _MAX_VALUES:
            raise _OutOfViewError
        if kind in _SCALARS:
            self.values.append(value)
        elif kind in (list, tuple, set, frozenset, dict):
            self.values.append((kind.__name__, len(value)))
            for item in value.items() if kind is dict else value:
                self.add(item)
        elif kind is FunctionType:
            self._add_function(value)
        elif value is not math:
            raise _OutOfViewError

    def add_globals(self, code: CodeType, namespace: dict[str, Any]) -> None:
        imports = any(opname[byte] == "IMPORT_NAME" for byte in code.co_code[::2])
        if imports or _UNSEEN.intersection(code.co_names):
            raise _OutOfViewError
        self.add([namespace.get(name) for name in code.co_names])
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self.add_globals(constant, namespace)

    def _add_function(self, function: FunctionType) -> None:
        self.values.append(id(function))
        if id(function) in self._functions or function.__globals__ is vars(stand_ins):
            return
        if not is_untrusted_file(function.__code__.co_filename):
            raise _OutOfViewError
        self._functions.add(id(function))
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        self.add([function.__defaults__, function.__kwdefaults__, vars(function), cells])
        self.add_globals(function.__code__, function.__globals__)
