"""Loads a file one top-level statement at a time, so that a failing one costs nothing.

The steps of a load, and their answers:

1. Compiling. None; the `Problem` of a file that Python refuses, which ends the load; or a list
   with the `Problem` of each cell that was left out of a notebook.
2. Each statement, or all in one if none can fail. None; what it raised; or `(line, type of error)`
   if only an annotation failed.
3. An outline of what the file defined.
"""

import ast
import contextlib
import re
from collections.abc import Iterator, Sequence
from inspect import CO_COROUTINE
from types import CodeType, FunctionType
from typing import Any, NamedTuple

from grader.sandbox.inside import streams
from grader.sandbox.inside.annotating import InnerAnnotations, failed_annotation, inner_statements
from grader.sandbox.inside.compiling import (
    LAZY_ANNOTATIONS,
    Compiler,
    identity_tests,
    may_test_identity,
)
from grader.sandbox.inside.forbidding import Forbidden
from grader.sandbox.inside.jupyter import provide_names
from grader.sandbox.inside.reporting import Journal, encode_error
from grader.sandbox.inside.stand_ins import StandIns
from grader.sandbox.inside.work import WorkCounter
from grader.sandbox.protocol import STATEMENT, SUBMISSION_FILE, UNCOUNTED_WORK
from grader.sandbox.values import encode

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
REFUSALS = (SyntaxError, ValueError, RecursionError, MemoryError)
# This spares most files a walk through their tree. To match too much only costs time.
_INDENTED_DEFINITION = re.compile(r"[ \t\f](?:def|class)\b|\\\n")
# Lines that are indented, empty or a comment, and headings of functions that evaluate nothing.
_BARE_FUNCTIONS = re.compile(
    r"(?:(?:[ \t#][^\n\f\r]*+|def \w++\([\w, *]*+\):[^\n\f\r]*+)?+(?:\n|\Z))*+"
)
_MAX_NAMES = 5000
MAX_ENTRIES = 2 * _MAX_NAMES
_MAX_PROBLEMS = 200
_ALL_AT_ONCE = ast.Pass(lineno=1, col_offset=0)

Problem = tuple[str, str, int, int]  # type, message, line, column
Entry = tuple[str, str, int, str]  # of an outline: name, kind, line, detail


class CompiledFile(NamedTuple):
    statements: list[tuple[ast.stmt, CodeType]]
    additions: dict[str, Any]  # names that the rewritten statements rely on
    compiler: Compiler
    identity_tests: list[int]
    inner_annotations: InnerAnnotations
    counter: WorkCounter | None
    may_nest: bool  # False if it surely has no `def` or `class` within another statement
    bare_functions: Sequence[Entry] = ()  # which are compiled together, as one statement


def compile_program(
    source: str,
    forbidden: tuple[str, ...],
    journal: Journal,
    cells: Sequence[int] = (),
    jupyter: bool = False,
) -> CompiledFile | None:
    """`cells` are the lines of a notebook's headings; `jupyter` holds for its exports too."""
    counter = counter_for(forbidden)
    try:
        file, problems = compile_file(source, forbidden, journal, counter, cells, jupyter)
    except REFUSALS as error:
        journal.answer(encode(problem_of(error)))
        return None
    journal.answer(encode(problems[:_MAX_PROBLEMS] or None))
    return file


def counter_for(forbidden: tuple[str, ...]) -> WorkCounter | None:
    return WorkCounter() if UNCOUNTED_WORK in forbidden else None


def compile_file(
    source: str,
    forbidden: tuple[str, ...],
    journal: Journal,
    counter: WorkCounter | None,
    cells: Sequence[int] = (),
    jupyter: bool = False,
) -> tuple[CompiledFile, list[Problem]]:
    """With the problem of each cell that was left out. It raises one of `REFUSALS`."""
    compiler = Compiler(source, is_notebook=bool(cells))
    if jupyter:
        compiler.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        provide_names()
    problems: list[Problem] = []
    additions: dict[str, Any] = {}
    annotations = InnerAnnotations()
    may_nest = bool(_INDENTED_DEFINITION.search(source))
    if not (jupyter or forbidden or may_nest) and _has_only_bare_functions(source):
        code = compile(source, SUBMISSION_FILE, "exec", dont_inherit=True)
        found = [each for each in code.co_consts if type(each) is CodeType]
        entries = [(each.co_name, "def", each.co_firstlineno, "") for each in found]
        return CompiledFile(
            [(_ALL_AT_ONCE, code)], {}, compiler, [], annotations, None, False, entries
        ), []
    if cells:
        tree, problems = _parse_cells(source, cells, compiler)
    else:
        tree = ast.parse(source, SUBMISSION_FILE)
        if not all(type(statement) is ast.FunctionDef for statement in tree.body):
            compiler.check(tree.body)
    identities = list(identity_tests(source, tree.body))
    if may_nest and not compiler.flags & LAZY_ANNOTATIONS:
        additions |= annotations.rewrite(tree)
    if names := tuple(name for name in forbidden if name != UNCOUNTED_WORK):
        additions |= Forbidden(names, journal).rewrite(tree)
    if counter:
        additions |= counter.rewrite(tree)
    steps = [(statement, compiler.compile(statement)) for statement in _steps(tree)]
    additions["__doc__"] = ast.get_docstring(tree, clean=False)
    file = CompiledFile(steps, additions, compiler, identities, annotations, counter, may_nest)
    return file, problems


def _has_only_bare_functions(source: str) -> bool:
    """Then no statement can fail. To build the tree would cost a small verdict a twentieth more."""
    return bool(_BARE_FUNCTIONS.fullmatch(source)) and not may_test_identity(source)


def _parse_cells(
    source: str, cells: Sequence[int], compiler: Compiler
) -> tuple[ast.Module, list[Problem]]:
    """Each cell by itself, so that an open bracket or string never reaches into the next."""
    lines = source.split("\n")
    statements, problems = [], []
    for heading, following in zip((0, *cells), (*cells, len(lines)), strict=True):
        code = "\n".join(lines[heading : following - 1])
        if not code:
            continue
        try:
            body = ast.parse("\n" * heading + code, SUBMISSION_FILE).body
            compiler.check(body)
        except REFUSALS as error:
            kind, words, line, column = problem_of(error)
            line = min(max(line, heading + 1), following - 1)
            problems.append((kind, words, line, column))
        else:
            statements += body
    return ast.Module(statements, []), problems


def problem_of(error: Exception) -> Problem:
    if isinstance(error, SyntaxError):
        return type(error).__name__, str(error.msg), error.lineno or 0, error.offset or 0
    return type(error).__name__, str(error), 0, 0


def _steps(tree: ast.Module) -> Iterator[ast.stmt]:
    """In `import numpy, math`, the one that is missing must not take the other with it."""
    for statement in tree.body:
        if isinstance(statement, ast.Import):
            for name in statement.names:
                yield ast.copy_location(ast.Import([name]), statement)
        else:
            yield statement


def run_program(
    program: CompiledFile,
    skip: set[int],
    only_definitions: bool,
    namespace: dict[str, Any],
    stand_ins: StandIns,
    journal: Journal,
) -> list[CodeType]:
    """Gives the statements that succeeded."""
    namespace["__file__"] = SUBMISSION_FILE
    succeeded = run_statements(program, skip, only_definitions, namespace, stand_ins, journal)
    journal.answer(encode(outline(program, namespace)))
    return succeeded


def run_statements(
    program: CompiledFile,
    skip: set[int],
    only_definitions: bool,
    namespace: dict[str, Any],
    stand_ins: StandIns,
    journal: Journal,
) -> list[CodeType]:
    """`skip` counts as the journal does, since loading is a child's first request."""
    succeeded = []
    namespace.update(program.additions)
    for statement, code in program.statements:
        journal.event(f"{STATEMENT}{statement.lineno}")
        answer = "null"
        if journal.step not in skip and (not only_definitions or _only_defines(statement)):
            if (error := run_statement(code, namespace)) is not None:
                answer = _salvage(statement, error, program.compiler, namespace)
            else:
                succeeded.append(code)
            streams.flush(journal)
            stand_ins.replace()
        journal.answer(answer)
    return succeeded


def run_statement(code: CodeType, namespace: dict[str, Any]) -> BaseException | None:
    try:
        result = eval(code, namespace)
        if code.co_flags & CO_COROUTINE:  # a notebook's `await`, which has nothing to wait for here
            with contextlib.suppress(StopIteration):
                while True:
                    result.send(None)
    except MemoryError:
        raise  # what it filled may still be held, so only a fresh child will do
    except BaseException as error:
        return error
    return None


def _salvage(
    statement: ast.stmt, error: BaseException, compiler: Compiler, namespace: dict[str, Any]
) -> str:
    """Define what a failed statement still can, and give its answer."""
    if isinstance(statement, ast.ImportFrom) and type(error) is ImportError:
        for name in statement.names:
            single = ast.ImportFrom(statement.module, [name], statement.level)
            run_statement(compiler.compile(ast.copy_location(single, statement)), namespace)
    elif annotation := failed_annotation(statement, error):
        # An assignment is done before its annotation is looked at.
        if not isinstance(statement, ast.AnnAssign):
            other_error = run_statement(compiler.compile(statement, LAZY_ANNOTATIONS), namespace)
            if other_error is not None:
                return encode_error(other_error)
        return encode((annotation.lineno, type(error).__name__))
    return encode_error(error)


def _only_defines(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return not any(isinstance(node, ast.Call) for node in ast.walk(statement))
    return isinstance(statement, _DEFINITIONS)


def outline(program: CompiledFile, namespace: dict[str, Any]) -> list[Entry]:
    """An entry for each global and definition, and for what deserves a remark."""
    return (outline_of_names(namespace) + outline_of_text(program, namespace))[:MAX_ENTRIES]


def outline_of_names(namespace: dict[str, Any]) -> list[Entry]:
    entries = []
    for name, value in list(namespace.items())[:_MAX_NAMES]:
        if type(value) is FunctionType and value.__code__.co_filename == SUBMISSION_FILE:
            code = value.__code__
            parameters = ", ".join(code.co_varnames[: code.co_argcount])
            entries.append((name, "function", code.co_firstlineno, parameters))
        elif type(name) is str and not name.startswith("__"):
            kind = "function" if callable(value) else "value"
            entries.append((name, kind, 0, "" if callable(value) else type(value).__name__))
    return entries


def outline_of_text(program: CompiledFile, namespace: dict[str, Any]) -> list[Entry]:
    entries = [("is", "identity", line, "") for line in program.identity_tests[:1]]
    entries += program.bare_functions
    if line := program.inner_annotations.unknown_name(namespace):
        entries.append(("NameError", "annotation", line, ""))
    for statement, _ in program.statements:
        entries += _definitions(statement, "", program.may_nest)
    return entries


def _definitions(node: ast.AST, outer: str, may_nest: bool) -> list[Entry]:
    """Each `def` and `class`, with the function or class around it, or "if" for another block."""
    entries = []
    if isinstance(node, ast.FunctionDef):
        entries.append((node.name, "def", node.lineno, outer))
    elif isinstance(node, ast.ClassDef):
        entries.append((node.name, "class", node.lineno, outer))
    inside = getattr(node, "name", None) or outer or "if"
    for child in inner_statements(node) if may_nest else ():
        entries += _definitions(child, inside, may_nest)
    return entries
