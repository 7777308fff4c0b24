"""Makes an exercise's files from a solution and the pytest or unittest files that go with it."""

import ast
import contextlib
import math
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePath

from grader.bridge.relay import TestReport
from grader.errors import ExerciseError, InputError
from grader.exercises.exercise import Exercise, exercise_from
from grader.exercises.literals import quoted
from grader.exercises.manifest import OWN_FILES, Limits, parse_manifest
from grader.exercises.own_tests import ReferenceRun, concerned, on_reference, run_on_reference
from grader.exercises.rules import PROGRAM
from grader.sandbox.launcher import Sandbox
from grader.scaffolding.beside import ALONE, Beside
from grader.scaffolding.doctest_files import with_doctests
from grader.scaffolding.handouts import starter_of_all, statement
from grader.scaffolding.members import Classes
from grader.scaffolding.parts import Part, heading, opening_lines
from grader.scaffolding.scaffold import Scaffold, parsed, read_whole
from grader.scaffolding.solution import Solution

_HOLDS_A_TEST = r"(?m)^\s*(async )?def test"
_TRIAL_LIMITS = {"call_seconds": 20, "function_seconds": 60}
_HEADROOM = 10
_MOST = {"call_seconds": 60, "function_seconds": 600}


def from_tests(
    sandbox: Sandbox,
    title: str,
    filename: str,
    source: str,
    given: Mapping[str, str],
    data: Mapping[str, bytes],
    beside: Beside = ALONE,
    shares_data: bool = False,
) -> Scaffold:
    """`given` are tests and their helpers, and `data` the files that they read, by name.

    Unless it `shares_data`, students get only the files that the solution needs.
    """
    solution = Solution(*read_whole(source, filename, beside), {}, None)
    defined = _definitions(solution)
    if not shares_data:
        given, data = with_doctests(PurePath(filename).stem, given, data)
    opening = opening_lines(title, source, *given.values(), beside=beside)

    def head(public: Collection[str]) -> str:
        return _head(opening, PurePath(filename).stem, given, public, data.keys() - public)

    def trial(public: Collection[str], parts: list[Part]) -> ReferenceRun:
        toml = _manifest(head(public), parts, _TRIAL_LIMITS)
        return on_reference(sandbox, _exercise(toml, source, {**given, **beside.files}, data))

    public = set(data)
    candidates, run = _as_run(partial(trial, public), defined)
    # A file that the solution does not need may well hold the expected answers.
    for name in () if shares_data else data:
        with contextlib.suppress(ExerciseError):
            trial(public - {name}, candidates)
            public.remove(name)
    manifest = parse_manifest(_manifest(head(public), candidates, {}))
    tests: defaultdict[str, list[TestReport]] = defaultdict(list)
    for name, report in run.passed.items():
        tests[concerned(manifest, name, report)].append(report)
    if not tests:
        raise InputError("every test is skipped, so there is nothing to grade")
    parts = _with_points([part for part in candidates if part.name in tests], tests)
    files = {
        "exercise.toml": _manifest(head(public), parts, _limits(tests)),
        "reference.py": source,
        **beside.files,
        **given,
        "statement.en.md": statement(title, solution, parts),
        "starter.py": starter_of_all(source, parts, beside),
    }
    left_out = [f"{part.name}: no test is about it" for part in defined if part.name not in tests]
    guesses = [f"{name}: the solution reads it, so students can too" for name in sorted(public)]
    guesses = beside.guesses + ([] if shares_data else guesses)
    return Scaffold(files, [part.name for part in parts], [], guesses, left_out, dict(data))


def failing_tests(
    sandbox: Sandbox,
    filename: str,
    source: str,
    given: Mapping[str, str],
    data: Mapping[str, bytes],
) -> list[str]:
    """The names of those that the solution does not pass."""
    defined = _definitions(Solution(source, parsed(source, filename), {}, None))
    if not defined:
        raise InputError("the tests call functions or classes, and the solution defines none")
    head = _head(opening_lines("", source), PurePath(filename).stem, given, data, ())
    exercise = _exercise(_manifest(head, defined, _TRIAL_LIMITS), source, given, data)
    reports = run_on_reference(sandbox, exercise).reports
    return [name.partition("::")[2] for name, each in reports.items() if each.outcome != "passed"]


def _exercise(
    manifest: str, source: str, others: Mapping[str, str], data: Mapping[str, bytes]
) -> Exercise:
    files = {"exercise.toml": manifest, "reference.py": source, **others}
    return exercise_from({name: text.encode() for name, text in files.items()}, None, data.get)


def _head(
    opening: list[str],
    module: str,
    given: Mapping[str, str],
    public: Collection[str],
    private: Collection[str],
) -> str:
    if not module.isidentifier():
        raise InputError(f"tests import the solution by its file's name, and {module} is no name")
    for name in given:
        if name == f"{module}.py" or re.fullmatch(OWN_FILES, name):
            raise InputError(f"{name} is the name of another part of an exercise: rename that file")
    tests = [
        n for n, text in given.items() if re.search(_HOLDS_A_TEST, text) and n != "conftest.py"
    ]
    if not tests:
        raise InputError(f"no test was found in {', '.join([*given, *public, *private])}")
    lines = [*opening, *([f"data = {quoted(sorted(public))}"] if public else [])]
    lines += ["", "[tests]", f"module = {quoted(module)}", f"files = {quoted(tests)}"]
    return "\n".join([*lines, *([f"data = {quoted(sorted(private))}"] if private else [])])


def _definitions(solution: Solution) -> list[Part]:
    classes, found = Classes(solution), []
    for name, node in solution.defined.items():
        if isinstance(node, ast.FunctionDef) and not name.startswith("_") and name != PROGRAM:
            found.append(Part(name, heading("functions", name), {}, ""))
        elif isinstance(node, ast.ClassDef) and not (name[0] == "_" or classes.is_exception(name)):
            members = list(classes.public_methods(name))
            found.append(Part(name, heading("classes", name), {}, "", members=members))
    return found


def _as_run(
    trial: Callable[[list[Part]], ReferenceRun], defined: list[Part]
) -> tuple[list[Part], ReferenceRun]:
    """With the program too, if the tests run the file and do not merely import from it."""
    with_program = [*defined, Part(PROGRAM, PROGRAM, {}, "")]
    if not defined:
        return with_program, trial(with_program)
    try:
        run = trial(defined)
    except ExerciseError as error:
        with contextlib.suppress(ExerciseError):
            return with_program, trial(with_program)
        raise error from None
    if any(PROGRAM in report.used for report in run.reports.values()):
        return with_program, trial(with_program)
    return defined, run


def _with_points(parts: list[Part], tests: Mapping[str, list[TestReport]]) -> list[Part]:
    is_weighted = any(report.weight is not None for own in tests.values() for report in own)

    def settings(name: str) -> dict[str, object]:
        if not is_weighted:
            return {"points": 10 if len(parts) == 1 else 2}
        points = round(sum(max(0, report.weight or 0) for report in tests[name]), 6)
        return {"points": int(points) if points == int(points) else points, "partial_credit": True}

    return [replace(part, settings=settings(part.name)) for part in parts]


def _limits(tests: Mapping[str, list[TestReport]]) -> dict[str, int]:
    """Only those that the reference needs to be higher than usual."""
    times = [[report.cpu for report in own] for own in tests.values()]
    taken = {"call_seconds": max(map(max, times)), "function_seconds": max(map(sum, times))}
    needed = {key: min(_MOST[key], math.ceil(_HEADROOM * each)) for key, each in taken.items()}
    return {key: each for key, each in needed.items() if each > getattr(Limits(), key)}


def _manifest(head: str, parts: list[Part], limits: Mapping[str, int]) -> str:
    tables = [(part.table, part.settings) for part in parts]
    lines = [head]
    for name, settings in [*tables, *([("limits", limits)] if limits else [])]:
        lines += ["", f"[{name}]", *(f"{key} = {quoted(value)}" for key, value in settings.items())]
    return "\n".join(lines) + "\n"
