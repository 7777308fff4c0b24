"""What a test does to the student's code, as lines to paste."""

import itertools
import re
import reprlib
from collections import deque
from pathlib import PurePath
from types import TracebackType
from typing import Any

from grader.bridge.inside.mirrors import is_mirror
from grader.bridge.protocol import parted
from grader.sandbox import arrays
from grader.sandbox.array_code import Code, parts_of
from grader.sandbox.scripts import OPERATORS, object_name

_LINES_KEPT, _EARLIER_LINES_KEPT = 40, 500
_VARIABLE = re.compile(r"\0\d+\0")  # until it is listed, and gets a name. No `repr` holds a null.
_SHOWN_CHARS = 2000


class _Writer(reprlib.Repr):
    def __init__(self, names: dict[int, str]) -> None:
        super().__init__()
        self._names = names
        self.maxlevel = 8
        self.maxlist = self.maxtuple = self.maxdict = self.maxset = self.maxfrozenset = 100
        self.maxstring = self.maxlong = self.maxother = _SHOWN_CHARS

    def repr1(self, value: Any, level: int) -> str:
        if is_mirror(value):
            return self._names.get(id(value), f"<{type(value).__name__}>")
        if type(value) is dict and level > 0:  # in its own order, which may matter
            pairs = itertools.islice(value.items(), self.maxdict)
            texts = [f"{self.repr1(k, level - 1)}: {self.repr1(v, level - 1)}" for k, v in pairs]
            return f"{{{', '.join(texts)}{', ...' if len(value) > self.maxdict else ''}}}"
        if arrays.CONVERTER and arrays.is_real(value):
            parts = parts_of(arrays.CONVERTER.to_plain(value))
            return "".join(p if type(p) is Code else self.repr1(p, level - 1) for p in parts)
        if isinstance(value, TracebackType):
            return "None"
        if isinstance(value, PurePath):
            return repr(str(value))
        if type(value).__module__.startswith("numpy.random"):  # whose text holds an address
            return f"<{type(value).__name__}>"
        own_repr: object = type(value).__repr__
        if own_repr is object.__repr__ or callable(value):
            name = getattr(value, "__qualname__", f"<{type(value).__name__}>")
            return str(name).rpartition("<locals>.")[2]
        return super().repr1(value, level)


class Transcript:
    def __init__(self) -> None:
        self._names: dict[int, str] = {}  # by a mirror's `id`: the code that gives it
        self._roots: dict[int, str] = {}  # the top-level name that it came from
        self._write = _Writer(self._names).repr
        self._variables = (f"\0{number}\0" for number in itertools.count())
        self._listed: dict[str, str] = {}
        self._earlier: deque[str] = deque(maxlen=_EARLIER_LINES_KEPT)
        self.lines: deque[str] = deque(maxlen=_LINES_KEPT)
        self.start()

    def start(self) -> None:
        self._earlier += self.lines
        self.lines.clear()
        self.is_cut, self._repeats = False, 0  # of the last line, before it
        self.used: list[str] = []
        self.result: Any = self  # of the last line; itself where none is known
        self.printed = ""  # in the last step that is listed

    def add(self, line: str) -> None:
        line = line[:_SHOWN_CHARS] + ("…" if line[_SHOWN_CHARS:] else "")
        if self.lines and self.lines[-1] == line:
            self.lines.pop()
            self._repeats += 1
            if self._repeats > 1:
                self.lines.pop()
            self.lines.append(
                f"for _ in range({self._repeats}): {line}" if self._repeats > 1 else line
            )
        else:
            self._repeats = 0
        self.is_cut |= len(self.lines) == _LINES_KEPT
        self.lines.append(line)
        self.result, self.printed = self, ""

    def listed(self) -> list[str]:
        """With the earlier lines about an object that comes from a fixture or another test."""
        lines = list(self.lines)
        needed = set(_VARIABLE.findall("".join(lines)))
        for line in () if self.is_cut else reversed(self._earlier):
            if needed & (own := set(_VARIABLE.findall(line))):
                lines.insert(0, line)
                needed |= own
        is_cut, lines = self.is_cut or len(lines) > _LINES_KEPT, lines[-_LINES_KEPT:]
        variables = dict.fromkeys(_VARIABLE.findall("".join(lines)))
        self._listed = {variable: object_name(number) for number, variable in enumerate(variables)}
        lines = [_VARIABLE.sub(lambda found: self._listed[found[0]], line) for line in lines]
        return ["…", *lines] if is_cut else lines

    def variable_of(self, value: Any) -> str:
        """In the lines as they were last listed. Empty if it has none there."""
        return self._listed.get(self._names.get(id(value), ""), "")

    def note_use(self, name: str) -> None:
        if name and self.used[-1:] != [name]:
            self.used = [*(each for each in self.used if each != name), name]

    def before(self, action: str, target: Any, arguments: tuple[Any, ...]) -> str:
        """Gives the step's code. It is listed at once, since the step may never end."""
        owner = "" if target is None else self._write(target)
        code = self._code(action, owner, arguments)
        if code and action != "get":
            self.note_use(self._roots.get(id(target), ""))
            self.add(code)
        return code

    def note_name(self, name: str, value: Any) -> None:
        if is_mirror(value):
            self._names[id(value)] = self._roots[id(value)] = name

    def after(
        self, action: str, target: Any, arguments: tuple[Any, ...], code: str, result: Any
    ) -> None:
        if is_mirror(result):
            self._roots.setdefault(id(result), self._roots.get(id(target), code))
        if not code:
            return
        if action == "get" and is_mirror(result):
            if target is None:
                self.note_name(code, result)
            else:
                self._names[id(result)] = code
            return
        if action == "get":
            self.add(code)
        elif is_mirror(result) and self.lines and self.lines[-1] == code:
            self._names[id(result)] = variable = next(self._variables)
            self.lines[-1] = f"{variable} = {code}"
        # If it returns the list that it was given, the test may be looking at either.
        given = arguments[0] if action == "call" and isinstance(result, list | dict | set) else ()
        self.result = self if any(each is result for each in given) else result

    def _code(self, action: str, owner: str, arguments: tuple[Any, ...]) -> str:
        match action, arguments:
            case "call", (given, keywords):
                named = (f"{name}={self._write(value)}" for name, value in keywords)
                return f"{owner}({', '.join([*map(self._write, given), *named])})"
            case "get", (name,):
                return f"{owner}.{parted(name)[1]}".removeprefix(".")
            case "set", (name, value):
                module, name = parted(name)
                return f"{owner or module}.{name} = {self._write(value)}".removeprefix(".")
            case "copy", (how,):
                return f"copy.{how}({owner})"
            case "special", ("__iter__" | "__hash__" | "__reversed__" as name, ()):
                return f"{name.strip('_')}({owner})"
            case "special", (name, given):
                texts = list(map(self._write, given))
                if name in OPERATORS and (name != "__round__" or not given):
                    return OPERATORS[name].format(owner, *texts)
                return f"{owner}.{name}({', '.join(texts)})"
        return ""
