"""What the tests can import: the student's module, the exercise's files, and Gradescope's marks."""

import ast
import builtins
import re
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any, NoReturn

from _pytest.assertion.rewrite import rewrite_asserts

from grader.bridge.inside.tests_side import TestsSide
from grader.bridge.protocol import parted, qualified

_MARKS = "gradescope_utils.autograder_utils.decorators"
_PACKAGES = ("gradescope_utils", "gradescope_utils.autograder_utils")


class Importer:
    """`names` are those that the reference defines. None is for the reference itself."""

    def __init__(
        self,
        side: TestsSide,
        module: str,
        files: dict[str, str],
        names: list[str] | None,
        is_program: bool,
        others: Sequence[str] = (),
    ) -> None:
        self.side, self.is_collecting, self._others = side, True, others
        self._module, self._files, self._names = module, files, names
        self._runs_on_import = is_program  # otherwise it has been loaded, forgivingly

    @property
    def names(self) -> list[str]:
        """Only the reference's, or `import *` would let a student rebind any name in a test."""
        if self._names is None:
            return [
                qualified(module, name)
                for module in ("", *self._others)
                for name in self.side.ask("names", None, module)
                if not name.startswith("_")
            ]
        return self._names

    def names_in(self, module: str) -> list[str]:
        return [name for owner, name in map(parted, self.names) if owner == module]

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name in (self._module, *self._others, _MARKS, *_PACKAGES) or f"{name}.py" in self._files:
            return ModuleSpec(name, self, is_package=name in _PACKAGES)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        if spec.name in self._others:
            return _student_module(self, spec.name, spec.name)
        return _student_module(self, spec.name, "") if spec.name == self._module else None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        if name == self._module:
            if self._runs_on_import:
                self.run(name)
            self._runs_on_import = True
        elif name == _MARKS:
            vars(module).update({mark: _mark(mark) for mark in ("weight", "visibility", "number")})
            vars(module)["tags"] = lambda *_: lambda test: test
        elif name not in (*_PACKAGES, *self._others):
            file = f"{name}.py"
            vars(module).update(__file__=file, __builtins__=vars(sys.modules["builtins"]))
            exec(_compiled(self._files[file], file), vars(module))

    def get_code(self, name: str) -> CodeType:
        """For `runpy.run_module`."""
        return compile("__loader__.run(__name__)", "<bridge>", "exec")

    def run(self, name: str) -> None:
        self.side.run_file(name, self._module)


def _compiled(source: str, file: str) -> CodeType:
    if not re.search(r"\bassert\b", source):
        return compile(source, file, "exec", dont_inherit=True)
    tree = ast.parse(source, file)
    rewrite_asserts(tree, source.encode())
    return compile(tree, file, "exec", dont_inherit=True)


def _mark(name: str) -> Callable[..., Any]:
    """As gradescope-utils keeps it."""

    def with_value(value: object) -> Callable[[Any], Any]:
        def mark(test: Any) -> Any:
            setattr(test, f"__{name}__", value)
            return test

        return mark

    return with_value


def _student_module(importer: Importer, module: str, prefix: str) -> ModuleType:
    """`prefix` is the module as `qualified` takes it."""
    side = importer.side

    class StudentModule(ModuleType):
        @property
        def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
            """For a patch to put back, and for doctest, whose built-ins a student must not hide."""
            theirs = side.top_level_names(prefix)
            hiding = (theirs.keys() & vars(builtins).keys()) - {*importer.names_in(prefix)}
            own = vars(ModuleType)["__dict__"].__get__(self)
            return {name: value for name, value in theirs.items() if name not in hiding} | dict(own)

        def __getattr__(self, name: str) -> Any:
            if name == "__all__":
                return importer.names_in(prefix)
            if name.startswith("__"):
                raise AttributeError(f"the tests cannot see {module}.{name}")
            try:
                return side.ask("get", None, qualified(prefix, name))
            except AttributeError:
                # One missing function should not cost the tests of the others.
                if importer.is_collecting and name in importer.names_in(prefix):
                    return _missing(side, name)
                raise AttributeError(f"module {module!r} has no attribute {name!r}") from None

        def __setattr__(self, name: str, value: Any) -> None:
            if name.startswith("__"):
                super().__setattr__(name, value)
            else:
                side.ask("set", None, qualified(prefix, name), value)

        def __delattr__(self, name: str) -> None:
            side.ask("delete", None, qualified(prefix, name))

    return StudentModule(module)


def _missing(side: TestsSide, name: str) -> Any:
    """Any use of it fails the test, even one that expects an exception."""

    def fail(*_: object, **__: object) -> NoReturn:
        side.missing = name
        raise NameError(f"name {name!r} is not defined")

    class Missing(type):
        __call__ = __eq__ = __ne__ = __iter__ = __getitem__ = __instancecheck__ = fail
        __hash__ = type.__hash__

    return Missing(name, (Exception,), {})
