"""Notices the use of forbidden built-ins, methods, modules and loops.

Each expression that might name one is wrapped in a call that looks at its *value* when it runs.
So a comment, unused code, or a student's own `sorted` is no offence, while an alias is one.
This enforces a teacher's rule; it is no part of the confinement.
"""

import ast
import builtins
from importlib import import_module
from types import BuiltinMethodType, ModuleType
from typing import Any

from grader.sandbox.inside.reporting import Journal
from grader.sandbox.protocol import FORBIDDEN, LOOPS

_CHECK, _LOOPING = "__allowed__", "__looping__"
_LOOKUPS = ("getattr", "eval", "__import__", "import_module")


def resolve(name: str) -> Any:
    """The object behind `sorted`, `list.sort`, `math.sqrt` or `itertools`."""
    first, *rest = name.split(".")
    found = getattr(builtins, first, None) or import_module(first)
    for attribute in rest:
        found = getattr(found, attribute)
    return found


def _reporting_loop(word: str, value: ast.expr) -> ast.expr:
    arguments = [value, ast.Constant(word), ast.Constant(value.lineno)]
    return ast.copy_location(ast.Call(ast.Name(_LOOPING, ast.Load()), arguments, []), value)


class Forbidden(ast.NodeTransformer):
    def __init__(self, names: tuple[str, ...], journal: Journal) -> None:
        self._journal = journal
        self._reported_step = -1
        self._objects: dict[int, tuple[str, Any]] = {}
        self._methods: list[tuple[type, str, str]] = []
        self._suspects: set[str] = set()
        self._loops = set(names) & set(LOOPS)
        for name in names:
            if name not in self._loops:
                self._add(name)

    def _add(self, name: str) -> None:
        owner, _, short = name.rpartition(".")
        banned = {short: resolve(name)}
        if owner and isinstance(resolve(owner), type):
            self._methods.append((resolve(owner), short, name))
        if isinstance(banned[short], ModuleType):
            # What a module merely imported, such as `reduce` in `statistics`, is not its own.
            homes = (name, f"_{name}")
            members = vars(banned[short]).items()
            banned |= {k: v for k, v in members if getattr(v, "__module__", name) in homes}
        for word, value in banned.items():
            if callable(value) or isinstance(value, ModuleType):
                self._suspects.add(word)
                self._objects[id(value)] = (name, value)

    def rewrite(self, tree: ast.Module) -> dict[str, Any]:
        """Change `tree` in place, and return the names that it now needs."""
        for node in ast.walk(tree):
            match node:
                case ast.alias(asname=str(alias)):
                    self._suspects.add(alias)
                case ast.Assign([ast.Name(alias)], ast.Name(word) | ast.Attribute(attr=word)):
                    if word in self._suspects:
                        self._suspects.add(alias)
        ast.fix_missing_locations(self.visit(tree))
        return {_CHECK: self._check, _LOOPING: self._looping}

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.pattern() | ast.arg():  # a pattern takes no call; an annotation is no use
                return node
            case ast.Call(ast.Name("isinstance"), [value, _]):
                node.args[0] = self.visit(value)
                return node
        self.generic_visit(node)
        match node:
            case ast.For() | ast.comprehension() if "for" in self._loops:
                node.iter = _reporting_loop("for", node.iter)
                return node
            case ast.While() if "while" in self._loops:
                node.test = _reporting_loop("while", node.test)
                return node
            case ast.Name(word, ast.Load()) | ast.Attribute(_, word, ast.Load()):
                suspect = word in self._suspects
            case ast.Call(ast.Name(word) | ast.Attribute(attr=word)):
                suspect = word in _LOOKUPS
            case _:
                return node
        if not suspect:
            return node
        check = ast.Call(ast.Name(_CHECK, ast.Load()), [node, ast.Constant(node.lineno)], [])
        return ast.copy_location(check, node)

    def _looping(self, value: Any, word: str, line: int) -> Any:
        self._report(word, line)
        return value

    def _check(self, value: Any, line: int) -> Any:
        name = self._objects.get(id(value), ("", None))[0]
        if type(value) is BuiltinMethodType:
            for owner, method, full_name in self._methods:
                if value.__name__ == method and isinstance(value.__self__, owner):
                    name = full_name
        if not name:
            return value
        self._report(name, line)
        if isinstance(value, type) or not callable(value):
            return value

        # It may be kept while the file loads, and only be called later.
        def tripwire(*arguments: Any, **keywords: Any) -> Any:
            self._report(name, line)
            return value(*arguments, **keywords)

        return tripwire

    def _report(self, name: str, line: int) -> None:
        if self._reported_step != self._journal.step:
            self._reported_step = self._journal.step
            self._journal.event(f"{FORBIDDEN}{line} {name}")
