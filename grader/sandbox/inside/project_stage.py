"""The stage for a project, whose files are modules that import each other.

While it loads, each statement of each file is a step, as in `loading`. An import ends one step, and
what is left of the importing statement is another. A program's run is as strict as Python.
"""

import ast
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any

from grader.sandbox.inside import loading
from grader.sandbox.inside.importing import MemoryFinder, forget, module_of, supplied_bodies
from grader.sandbox.inside.loading import CompiledFile
from grader.sandbox.inside.reporting import Journal, untrusted_line
from grader.sandbox.inside.stage import QUICK_LOAD_SECONDS, Stage, run_strictly
from grader.sandbox.inside.stand_ins import StandIns
from grader.sandbox.inside.work import WorkCounter
from grader.sandbox.protocol import STATEMENT, Layout
from grader.sandbox.values import encode


class ProjectStage(Stage):
    is_students = True

    def __init__(
        self,
        source: str,
        layout: Layout,
        forbidden: tuple[str, ...],
        counter: WorkCounter | None,
        stand_ins: StandIns,
        journal: Journal,
    ) -> None:
        self._layout, self._stand_ins, self._journal = layout, stand_ins, journal
        self._forbidden, self._counter = forbidden, counter
        self._first = next(iter(layout.listed))
        super().__init__(ModuleType(self._first))
        lines = source.split("\n")
        ends = [*(line - 1 for _, line in layout.headings[1:]), len(lines)]
        self._texts = {
            path: (line, lines[line:end])
            for (path, line), end in zip(layout.headings, ends, strict=True)
            if path not in layout.supplied
        }
        self._compiled: dict[str, CompiledFile] = {}
        self._succeeded: dict[str, list[CodeType]] = {}
        self._is_repeatable = self._is_used = False
        self._run_file: Callable[[str, dict[str, Any]], None] = self._run_strictly
        bodies = {path: partial(self._run, path) for path in self._texts}
        self.own_modules = MemoryFinder(bodies | supplied_bodies(layout.supplied)).names

    def compile(self) -> bool:
        """The listed files and what they import. A stray file with a fault in it costs nothing."""
        paths = {module_of(path): path for path in self._texts}
        pending = [path for path in self._layout.listed.values() if path in self._texts]
        while pending:
            if (path := pending.pop(0)) in self._compiled:
                continue
            try:
                file = self._file(path)
            except loading.REFUSALS as error:
                kind, words, line, column = loading.problem_of(error)
                heading, own = self._texts[path]
                line = min(max(line, heading + 1), heading + len(own))
                self._journal.answer(encode((kind, words, line, column)))
                return False
            pending += [paths[name] for name in _imported(file, path) if name in paths]
        self._journal.answer("null")
        return True

    def _file(self, path: str) -> CompiledFile:
        if path not in self._compiled:
            heading, own = self._texts[path]
            text = "\n" * heading + "\n".join(own)
            file, _ = loading.compile_file(text, self._forbidden, self._journal, self._counter)
            self._compiled[path] = file
        return self._compiled[path]

    def load(self, skip: set[int], only_definitions: bool) -> None:
        started = time.process_time()
        self._import_listed(partial(self._run_in_steps, skip, only_definitions))
        self._is_repeatable = time.process_time() - started < QUICK_LOAD_SECONDS * len(
            self._compiled
        )
        self.answer_outline(self.names())

    def answer_outline(self, names: dict[str, Any]) -> None:
        entries = loading.outline_of_names(names)
        for path, file in reversed(self._compiled.items()):  # so that the listed have the last word
            module = sys.modules.get(module_of(path), self.module)
            entries += loading.outline_of_text(file, vars(module))
        self._journal.answer(encode(entries[: loading.MAX_ENTRIES]))

    def _import_listed(self, run_file: Callable[[str, dict[str, Any]], None]) -> None:
        self._run_file = run_file
        try:
            self.module = self._imported(self._first)
            for name in self._layout.listed:
                self._imported(name)
        finally:
            self._run_file = self._run_strictly

    def _imported(self, listed: str) -> ModuleType:
        """One that was not sent is empty."""
        path = self._layout.listed[listed]
        return import_module(module_of(path)) if path in self._texts else ModuleType(listed)

    def _run(self, path: str, namespace: dict[str, Any]) -> None:
        self._run_file(path, namespace)

    def _run_in_steps(
        self, skip: set[int], only_definitions: bool, path: str, namespace: dict[str, Any]
    ) -> None:
        file, journal, importing_line = self._file(path), self._journal, untrusted_line()
        journal.answer("null")
        stand_ins = self._stand_ins.moved_to(namespace) or self._stand_ins
        self._succeeded[path] = loading.run_statements(
            file, skip, only_definitions, namespace, stand_ins, journal
        )
        journal.event(f"{STATEMENT}{importing_line}")

    def _run_again(self, path: str, namespace: dict[str, Any]) -> None:
        namespace.update(self._file(path).additions)
        stand_ins = self._stand_ins.moved_to(namespace) or self._stand_ins
        for code in self._succeeded.get(path, ()):
            loading.run_statement(code, namespace)
            stand_ins.replace()

    def _run_strictly(self, path: str, namespace: dict[str, Any]) -> None:
        run_strictly(self._file(path), namespace, self._stand_ins)

    def module_named(self, name: str) -> ModuleType:
        if name in ("", self._first):
            return self.module
        return self._imported(name) if name in self._layout.listed else import_module(name)

    def home_of(self, name: str) -> ModuleType:
        return self.module_named(self._layout.homes.get(name, ""))

    def graded(self, path: str) -> Any:
        return getattr(self.home_of(path), path)

    def names(self) -> dict[str, Any]:
        """A copy, of all the listed files' names. What is graded counts only in its own file."""
        found: dict[str, Any] = {}
        for listed in reversed(self._layout.listed):
            own = vars(self.module_named(listed)).items()
            found |= {n: value for n, value in own if self._layout.homes.get(n, listed) == listed}
        return found

    def renew(self, path: str) -> None:
        if self._is_used and self._is_repeatable:
            forget(self.own_modules)
            with self._journal.unrecorded():
                self._import_listed(self._run_again)
        self._is_used = True

    def run_main(self, path: str, namespace: dict[str, Any]) -> None:
        if (first := self._layout.listed[self._first]) in self._texts:
            self._run_strictly(first, namespace)


def _imported(file: CompiledFile, path: str) -> Iterator[str]:
    """Each dotted name that could be a module which the file imports, and the packages above."""
    for node in (node for statement, _ in file.statements for node in ast.walk(statement)):
        start: list[str] = []
        if isinstance(node, ast.ImportFrom):
            start = path.split("/")[: -node.level] if node.level else []
            start += node.module.split(".") if node.module else []
        if isinstance(node, ast.Import | ast.ImportFrom):
            for parts in ([*start, *alias.name.split(".")] for alias in node.names):
                yield from (".".join(parts[:depth]) for depth in range(1, len(parts) + 1))
