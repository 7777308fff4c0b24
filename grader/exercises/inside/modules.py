"""The exercise's files as modules, and as the stage on which its own scripts are played."""

import ast
import contextlib
import copy
import sys
from collections.abc import Collection, Mapping
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

from grader.authoring import REGISTRY, Registry
from grader.exercises.inside.units import UNITS, AuthorError
from grader.sandbox.inside.importing import forget
from grader.sandbox.inside.stage import Stage

FILES: dict[str, str] = {}
_REFERENCE = "reference.py"


class _Solution:
    """What there is of it beside reference.py."""

    others: tuple[str, ...] = ()  # the modules of a project's other files
    homes: Mapping[str, str] = {}  # the graded names that those define
    adopted: Collection[str] = ()


SOLUTION = _Solution()


@cache
def code_of(file: str) -> CodeType:
    try:
        return compile(FILES[file], file, "exec", dont_inherit=True)
    except SyntaxError as error:
        raise AuthorError(f"{file}, line {error.lineno}: {error.msg}") from None


class FileFinder:
    """Lets the exercise's files import each other, though none of them is on a disk."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if f"{name}.py" in FILES else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        _run(f"{module.__name__}.py", vars(module))
        if module.__name__ == "reference":
            _adopt_names(vars(module))


def _adopt_names(reference: dict[str, Any]) -> None:
    """Cases, examples and mistakes find all of a project's names in `reference`."""
    theirs: dict[str, Any] = {}
    for module in reversed(SOLUTION.others):
        theirs |= {n: v for n, v in vars(import_module(module)).items() if not n.startswith("__")}
    SOLUTION.adopted = (theirs.keys() - reference.keys()) | set(SOLUTION.adopted)
    reference.update({name: theirs[name] for name in SOLUTION.adopted if name in theirs})
    for name, module in SOLUTION.homes.items():
        reference[name] = getattr(sys.modules[module], name, None)


def rebind(name: str, value: Any) -> None:
    """In each file of the solution that has what `reference` has under this name."""
    earlier = vars(sys.modules["reference"]).get(name)
    for module in ("reference", *SOLUTION.others):
        if vars(sys.modules[module]).get(name) is earlier:
            setattr(sys.modules[module], name, value)


def _run(file: str, namespace: dict[str, Any]) -> None:
    namespace["__builtins__"] = vars(sys.modules["builtins"])  # where scripts put their `input`
    code = code_of(file)
    if file != _REFERENCE or not any(unit.kind == "program" for unit in UNITS.values()):
        exec(code, namespace)
        return
    # A program has no input yet, so only its definitions can be expected to succeed.
    for statement in ast.parse(FILES[file]).body:
        with contextlib.suppress(Exception, SystemExit):
            exec(compile(ast.Module([statement], []), file, "exec", dont_inherit=True), namespace)


def renew_reference() -> None:
    forget(ExerciseStage.own_modules)
    _run(_REFERENCE, vars(sys.modules["reference"]))
    _adopt_names(vars(sys.modules["reference"]))


class ExerciseStage(Stage):
    """A path is `reference.NAME`, or `mistakes.mN` for the Nth known mistake."""

    def names(self) -> dict[str, Any]:
        return vars(sys.modules.get("reference", self.module))

    def renew(self, path: str) -> None:
        renew_reference()
        holder, _, key = path.partition(".")
        if holder != "mistakes":
            return
        known = REGISTRY.mistakes[int(key.removeprefix("m"))]
        if isinstance(known.version, type):
            version = _defined_anew(known.version)
            setattr(self.module.mistakes, key, version)
            # So that the methods that it inherits make objects of its own kind.
            rebind(known.function.partition(".")[0], version)

    def run_main(self, path: str, namespace: dict[str, Any]) -> None:
        if path.startswith("mistakes."):
            self.graded(path)()
        else:
            exec(code_of(_REFERENCE), namespace)


def _defined_anew(version: type) -> Any:
    """A class's own variables may be its mistake, and must start afresh as a student's do."""
    registered = copy.copy(REGISTRY)
    vars(REGISTRY).update(vars(Registry()))
    try:
        _run(f"{version.__module__}.py", {"__name__": version.__module__})
        again = (known.version for known in REGISTRY.mistakes)
        return next((each for each in again if each.__name__ == version.__name__), version)
    finally:
        vars(REGISTRY).update(vars(registered))
