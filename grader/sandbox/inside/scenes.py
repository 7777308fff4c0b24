"""What untrusted code's variables hold, as short texts. None of its own code is run for that."""

import reprlib
from itertools import islice
from types import FrameType, FunctionType, ModuleType
from typing import Any

from grader.sandbox.protocol import SCENE, is_untrusted_file
from grader.sandbox.values import encode

_MAX_VARIABLES = 30
_CONTAINERS = (list, tuple, set, frozenset, dict)
_SAFE_MODULES = ("builtins", "datetime", "decimal", "fractions")


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring, self.maxlong, self.maxother = 3, 60, 40, 60
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdict = 12

    def repr1(self, value: Any, level: int) -> str:
        kind = type(value)
        if kind is dict and value and level > 0:  # in its own order
            items = islice(value.items(), self.maxdict)
            pairs = [f"{self.repr1(k, level - 1)}: {self.repr1(v, level - 1)}" for k, v in items]
            return f"{{{', '.join(pairs)}{', ...' if len(value) > self.maxdict else ''}}}"
        if kind is int and value.bit_length() > 4000:
            return "<a very large int>"
        if kind.__module__ in _SAFE_MODULES and (kind in _CONTAINERS or _has_own_repr(kind)):
            return super().repr1(value, level)
        for base in _CONTAINERS:
            if issubclass(kind, base) and kind.__module__ == "collections":
                return f"{kind.__name__}({self.repr1(base(value), level)})"
        return f"<{kind.__name__}>"


def _has_own_repr(kind: type) -> bool:
    """And one without an address, which would differ from run to run."""
    plain = (type(None), bool, int, float, complex, str, bytes, range)
    return kind in plain or kind.__module__ != "builtins"


brief = _Brief().repr


def variables_of(frame: FrameType) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in list(frame.f_locals.items())[: 10 * _MAX_VARIABLES]:
        is_data = not isinstance(value, type | FunctionType | ModuleType)
        if type(name) is not str or not name.isidentifier() or name[:2] == "__" or not is_data:
            continue
        if name == "self" and type(getattr(value, "__dict__", None)) is dict:
            found |= {f"self.{key}": brief(own) for key, own in vars(value).items()}
        else:
            found[name] = brief(value)
    return dict(islice(found.items(), _MAX_VARIABLES))


def scene_of(error: BaseException) -> str:
    """An event with the line and columns at which it left untrusted code, and the variables."""
    trace, last = error.__traceback__, None
    while trace:
        last = trace if is_untrusted_file(trace.tb_frame.f_code.co_filename) else last
        trace = trace.tb_next
    if not last:
        return f"{SCENE}null"
    positions = last.tb_frame.f_code.co_positions()
    line, end_line, start, end = next(islice(positions, last.tb_lasti // 2, None))
    try:
        variables = variables_of(last.tb_frame)
    except Exception:  # such as a class that only calls itself `list`
        variables = {}
    return SCENE + encode((line or 0, start or 0, end or 0 if end_line == line else 0, variables))
