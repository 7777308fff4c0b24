"""A stored case as the family that an author would write for it."""

from collections.abc import Mapping
from typing import Any

from grader.exercises.display import imports_for, show
from grader.exercises.from_review import digest
from grader.exercises.rules import Kind
from grader.sandbox.scripts import GRADED, Script, Step
from grader.sandbox.values import decode

IMPORT = "from grader.authoring import cases\n"
_WHOLE = 2**24
_WIDTH = 96


def family_for(function: str, kind: Kind, arguments: str, hidden: bool) -> str:
    """Its other imports are inside it, where they cannot replace a name of the author's."""
    case = decode(arguments)
    if isinstance(case, tuple):
        body = [*imports_for(case), f"yield {_code(case)}"]
    else:
        body = [*imports_for(case), *_ScriptWriter(Script.from_data(case), kind).lines()]
    lines = [
        f'@cases("{function}"{", hidden=True" if hidden else ""})',
        f"def edge_case_{digest(function, arguments)[:6]}(rng):",
        '    """An edge case."""',
        *(f"    {line}" for line in body),
    ]
    return f"{IMPORT}\n\n" + "\n".join(lines) + "\n"


def _code(value: Any) -> str:
    return show(value, _WHOLE)


def _listed(arguments: tuple[Any, ...], keywords: Mapping[str, Any]) -> list[str]:
    return [*map(_code, arguments), *(f"{key}={_code(value)}" for key, value in keywords.items())]


def _yielding(maker: str, parts: list[str]) -> list[str]:
    if len(line := f"yield {maker}({', '.join(parts)})") <= _WIDTH:
        return [line]
    return [f"yield {maker}(", *(f"    {part}," for part in parts), ")"]


class _ScriptWriter:
    def __init__(self, script: Script, kind: Kind) -> None:
        self._script = script
        self._graded = "call" if kind is Kind.FUNCTION else "new"
        self._used: set[str] = set()

    def lines(self) -> list[str]:
        if self._script.is_program:
            body = self._run()
        else:
            body = self._actions() if all(map(self._is_action, self._script.steps)) else self._raw()
        return [f"from grader.authoring import {', '.join(sorted(self._used))}", *body]

    def _use(self, name: str) -> str:
        self._used.add(name)
        return name

    def _given(self, **values: Any) -> list[str]:
        return _listed((), {name: value for name, value in values.items() if value})

    def _run(self) -> list[str]:
        own = self._script
        parts = [*map(_code, own.stdin), *self._given(argv=own.argv, files=own.files)]
        return _yielding(self._use("run"), parts)

    def _is_action(self, step: Step) -> bool:
        """`script` keeps just the new objects and what later steps need, and `call` has options."""
        if step.target == GRADED:
            is_new = self._graded == "new"
        else:
            is_new = not step.owner and step.target[0].isupper()
        is_needed = any(step.bind in each.names_needed() for each in self._script.steps)
        has_option = bool({"stdin", "files"} & step.keywords.keys())
        return bool(step.bind) == (is_new or is_needed) and not has_option

    def _actions(self) -> list[str]:
        own = self._script
        kept = [f"{step.bind} = {self._action(step)}" for step in own.steps if step.bind]
        parts = [step.bind or self._action(step) for step in own.steps]
        parts += self._given(stdin=own.text, files=own.files)
        return [*kept, *_yielding(self._use("script"), parts)]

    def _action(self, step: Step) -> str:
        parts = _listed(step.arguments, step.keywords)
        if step.target == GRADED:
            return f"{self._use(self._graded)}({', '.join(parts)})"
        if not step.owner:
            return f"{self._use('use')}({', '.join([repr(step.target), *parts])})"
        verb = ("assign" if step.arguments else "read") if step.is_attribute else "do"
        return f"{step.owner}.{verb}({', '.join([repr(step.member), *parts])})"

    def _raw(self) -> list[str]:
        own = self._script
        kept = [f"{step.bind} = Ref({step.bind!r})" for step in own.steps if step.bind]
        steps = ", ".join(f"{self._use('Step')}{_code(tuple(step))}" for step in own.steps)
        parts = [f"({steps},)", *self._given(stdin=own.stdin, files=own.files)]
        imports = ["from grader.sandbox.values import Ref"] if kept else []
        return [*imports, *kept, *_yielding(self._use("Script"), parts)]
