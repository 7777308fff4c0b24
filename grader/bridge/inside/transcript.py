"""What a test does to the student's code, as lines to paste."""

import itertools
import re
import reprlib
from collections import deque
from typing import Any

from grader.bridge.inside.mirrors import is_mirror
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
        self._earlier: deque[str] = deque(maxlen=_EARLIER_LINES_KEPT)
        self.lines: deque[str] = deque(maxlen=_LINES_KEPT)
        self.start()

    def start(self) -> None:
        self._earlier += self.lines
        self.lines.clear()
        self.is_cut = False
        self.used: list[str] = []
        self.result: Any = None
        self.printed = ""  # in the last step that is listed

    def add(self, line: str) -> None:
        self.is_cut |= len(self.lines) == _LINES_KEPT
        self.lines.append(line[:_SHOWN_CHARS] + ("…" if line[_SHOWN_CHARS:] else ""))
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
        names = {variable: object_name(number) for number, variable in enumerate(variables)}
        lines = [_VARIABLE.sub(lambda found: names[found[0]], line) for line in lines]
        return ["…", *lines] if is_cut else lines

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

    def after(self, action: str, target: Any, code: str, result: Any) -> None:
        if is_mirror(result):
            self._roots.setdefault(id(result), self._roots.get(id(target), code))
        if not code:
            return
        if action == "get" and is_mirror(result):
            if target is not None or id(result) not in self._names or code.isidentifier():
                self._names[id(result)] = code
            if target is None:
                self._roots[id(result)] = code
        elif action == "get":
            self.add(code)
        elif is_mirror(result) and self.lines and self.lines[-1] == code:
            self._names[id(result)] = variable = next(self._variables)
            self.lines[-1] = f"{variable} = {code}"
        self.result = result

    def _code(self, action: str, owner: str, arguments: tuple[Any, ...]) -> str:
        match action, arguments:
            case "call", (given, keywords):
                named = (f"{name}={self._write(value)}" for name, value in keywords)
                return f"{owner}({', '.join([*map(self._write, given), *named])})"
            case "get", (name,):
                return f"{owner}.{name}".removeprefix(".")
            case "set", (name, value):
                return f"{owner}.{name} = {self._write(value)}".removeprefix(".")
            case "special", (name, given) if name in OPERATORS and name != "__next__":
                if name == "__hash__":
                    return f"hash({owner})"
                return OPERATORS[name].format(owner, *map(self._write, given))
        return ""
