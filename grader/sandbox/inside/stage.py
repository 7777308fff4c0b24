"""The code that scripts are played against: a student's file or, in a subclass, an exercise's."""

import ast
import atexit
import sys
import time
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

from grader.sandbox.inside import loading
from grader.sandbox.inside.importing import forget
from grader.sandbox.inside.reporting import Journal
from grader.sandbox.inside.stand_ins import StandIns
from grader.sandbox.protocol import PROGRAM_FILE

# A file that takes longer to load is not run again for each script. If it does keep state, the
# judge sees that a case passes by itself and gives each a child, so the verdict is the same.
QUICK_LOAD_SECONDS = 0.005


class Stage:
    """`path` names what is graded, as the parent asks for it."""

    uses_chance = True
    is_students = False
    own_modules: tuple[str, ...] = ()  # besides the file itself. They start afresh when it does.

    def __init__(self, module: ModuleType) -> None:
        self.module = module

    def graded(self, path: str) -> Any:
        found: Any = self.module
        for name in path.split("."):
            found = getattr(found, name)
        return found

    def names(self) -> dict[str, Any]:
        """The file's top-level names."""
        return vars(self.module)

    def module_named(self, name: str) -> ModuleType:
        """The file itself has no name here."""
        return import_module(name) if name else self.module

    def home_of(self, name: str) -> ModuleType:
        """The module in which something that is graded belongs."""
        return self.module

    def renew(self, path: str) -> None:
        """Undoes what earlier scripts did to the file's classes and globals."""

    def run_main(self, path: str, namespace: dict[str, Any]) -> None:
        raise NotImplementedError


class StudentStage(Stage):
    is_students = True

    def __init__(
        self, module: ModuleType, file: loading.CompiledFile, stand_ins: StandIns, journal: Journal
    ) -> None:
        super().__init__(module)
        self._file, self._stand_ins, self._journal = file, stand_ins, journal
        self._repeatable: list[Any] = []
        self._is_used = False

    def load(self, skip: set[int], only_definitions: bool) -> None:
        has_classes = any(type(each) is ast.ClassDef for each, _ in self._file.statements)
        started = time.process_time() if has_classes else 0
        succeeded = loading.run_program(
            self._file, skip, only_definitions, self.names(), self._stand_ins, self._journal
        )
        if has_classes and time.process_time() - started < QUICK_LOAD_SECONDS:
            self._repeatable = succeeded

    def renew(self, path: str) -> None:
        if self._is_used and self._repeatable:
            forget(self.own_modules)
            with self._journal.unrecorded():
                for code in self._repeatable:
                    loading.run_statement(code, self.names())
                    self._stand_ins.replace()
        self._is_used = True

    def run_main(self, path: str, namespace: dict[str, Any]) -> None:
        run_strictly(self._file, namespace, self._stand_ins)


def run_strictly(
    file: loading.CompiledFile, namespace: dict[str, Any], stand_ins: StandIns
) -> None:
    """The first statement that fails ends it, as in Python."""
    namespace.update(file.additions)
    moved = stand_ins.moved_to(namespace)
    for _, code in file.statements:
        if (error := loading.run_statement(code, namespace)) is not None:
            raise error
        if moved:
            moved.replace()


def run_as_program(
    stage: Stage, path: str, argv: tuple[str, ...], on_error: Callable[[Exception], None]
) -> int:
    """From a new `__main__` to its exit code.

    An exception that ends it is raised, after `on_error` has seen it with its variables.
    """
    sys.modules["__main__"] = main = ModuleType("__main__")
    namespace, theirs = vars(main), vars(sys.modules["builtins"])
    namespace.update(__builtins__=theirs, __file__=PROGRAM_FILE)
    sys.argv = [PROGRAM_FILE, *argv]
    built_ins, depth = theirs.copy(), sys.getrecursionlimit()
    loaded = forget(stage.own_modules)
    try:
        stage.run_main(path, namespace)
    except SystemExit as leaving:
        if leaving.code is None:
            return 0
        if type(leaving.code) is str and sys.__stderr__:
            sys.__stderr__.write(f"{leaving.code}\n")
        return int(leaving.code) % 256 if isinstance(leaving.code, int) else 1
    except Exception as error:
        if not isinstance(error, MemoryError):
            on_error(error)
        raise
    finally:
        atexit._run_exitfuncs()
        namespace.clear()  # which closes its files and frees its memory, as ending would
        for module in forget(stage.own_modules).values():
            vars(module).clear()
        sys.modules.update(loaded)
        theirs.clear()
        theirs.update(built_ins)
        sys.setrecursionlimit(depth)
    return 0
