"""Reads the `>>>` examples of a class as a script, as far as their values are written out."""

import ast
import contextlib
from collections.abc import Iterable, Sequence
from typing import Any

from grader.sandbox.scripts import GRADED, OPERATORS, Script, Step
from grader.script_writing import Action, new, script, use

_PATTERNS = {
    name: ast.parse(template.format("_0", "_1", "_2")).body[0]
    for name, template in OPERATORS.items()
}


def script_of(
    examples: Iterable[tuple[str, bool]], graded: set[str], others: set[str]
) -> Script | None:
    """Each example comes with whether what it showed was an object, and not plain data.

    `graded` are the class's names, and `others` the file's other functions and classes.
    """
    reader = _Reader(graded, others)
    with contextlib.suppress(ValueError, TypeError, SyntaxError):  # later steps may depend on it
        for source, shows_object in examples:
            for statement in ast.parse(source).body:
                reader.take(statement, shows_object)
    if not reader.actions:
        return None
    whole = script(*reader.actions)
    steps = _about_the_class(whole.steps)
    return Script(steps, whole.stdin, whole.files) if steps else None


def _about_the_class(steps: Sequence[Step]) -> tuple[Step, ...]:
    """One statement shows several classes. A fault in another must not cost this one its points."""
    names = [(step.names_needed() | {step.bind}) - {""} for step in steps]
    kept = {index for index, step in enumerate(steps) if step.target == GRADED}
    while True:
        reached = {name for index in kept for name in names[index]}
        if not (more := {index for index, own in enumerate(names) if own & reached} - kept):
            return tuple(steps[index] for index in sorted(kept))
        kept |= more


class _Reader:
    def __init__(self, graded: set[str], others: set[str]) -> None:
        self.actions: list[Action] = []
        self._graded, self._others = graded, others
        self._variables: dict[str, Any] = {}

    def take(self, statement: ast.stmt, shows_object: bool) -> None:
        match statement:
            case ast.Import() | ast.ImportFrom():
                pass
            case ast.Assign([ast.Name(name)], value):
                self._variables[name] = self._value(value)
            case ast.Assign([ast.Attribute(owner, attribute)], value):
                self._done(self._object(owner).assign(attribute, self._value(value)))
            case ast.Expr(ast.Call(ast.Name("print"), [value], [])):
                if isinstance(printed := self._value(value), Action) and shows_object:
                    self._done(printed.do("__str__"))
            case ast.Expr(ast.Name() as name):
                self._done(self._object(name).do("__repr__"))
            case ast.Expr(value):
                if isinstance(shown := self._value(value), Action) and shows_object:
                    self._done(shown.do("__repr__"))
            case _:
                self._operator(statement)

    def _done(self, action: Action) -> Action:
        self.actions.append(action)
        return action

    def _object(self, node: ast.expr) -> Action:
        if not isinstance(found := self._value(node), Action):
            raise ValueError("no object")
        return found

    def _value(self, node: ast.expr) -> Any:
        with contextlib.suppress(ValueError):
            return ast.literal_eval(node)
        match node:
            case ast.Name(name) if name in self._variables:
                return self._variables[name]
            case ast.List(items):
                return [self._value(item) for item in items]
            case ast.Tuple(items):
                return tuple(self._value(item) for item in items)
            case ast.Attribute(owner, attribute):
                return self._done(self._object(owner).read(attribute))
            case ast.Call(ast.Attribute(owner, method)):
                receiver = self._object(owner)
                arguments, keywords = self._arguments(node)
                return self._done(receiver.do(method, *arguments, **keywords))
            case ast.Call(ast.Name(name)) if name in self._graded | self._others:
                arguments, keywords = self._arguments(node)
                if name in self._graded:
                    return self._done(new(*arguments, **keywords))
                return self._done(use(name, *arguments, **keywords))
        return self._operator(ast.Expr(node))

    def _arguments(self, call: ast.Call) -> tuple[list[Any], dict[str, Any]]:
        arguments = [self._value(argument) for argument in call.args]
        return arguments, {str(each.arg): self._value(each.value) for each in call.keywords}

    def _operator(self, statement: ast.stmt) -> Action:
        for name, pattern in _PATTERNS.items():
            if _fits(pattern, statement, holes := dict[str, ast.expr]()):
                owner, *arguments = (self._value(holes[hole]) for hole in sorted(holes))
                if isinstance(owner, Action):
                    return self._done(owner.do(name, *arguments))
        raise ValueError("no step")


def _fits(pattern: Any, node: Any, holes: dict[str, ast.expr]) -> bool:
    if isinstance(pattern, ast.Name) and pattern.id.startswith("_"):
        holes[pattern.id] = node
        return True
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, list):
        pairs = zip(pattern, node, strict=False)
        return len(pattern) == len(node) and all(_fits(a, b, holes) for a, b in pairs)
    if isinstance(pattern, ast.AST):
        fields = (name for name in pattern._fields if name != "ctx")
        return all(_fits(getattr(pattern, f), getattr(node, f, None), holes) for f in fields)
    return bool(pattern == node)
