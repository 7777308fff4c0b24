"""Makes an exercise's files from a solution: one part for each function, class or program.

Whatever is public in the solution is either graded, or named with the reason why not.
"""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.checking.solution import reachable, uses_random
from grader.errors import InputError
from grader.exercises.rules import PROGRAM
from grader.sandbox.launcher import Sandbox
from grader.scaffolding.beside import ALONE, Beside
from grader.scaffolding.classes import class_part
from grader.scaffolding.functions import function_part
from grader.scaffolding.handouts import starter_of_all, statement
from grader.scaffolding.input_reading import reads_input
from grader.scaffolding.parts import GAP, NotGradedError, Part, Trials, cases_file, manifest_file
from grader.scaffolding.programs import actions, is_program, program_part
from grader.scaffolding.solution import Solution
from grader.scaffolding.ties import without_ties

# With these an author tries out their file. They are not for students to write.
_TRY_OUTS = ("main", "test")
USES_RANDOM = "your solution uses `random`, so right answers may differ: write a @checker"


@dataclass
class Scaffold:
    files: dict[str, str]
    functions: list[str]  # and classes, and the program
    gaps: list[str] = field(default_factory=list)  # what the author must still supply
    guesses: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # each with the reason
    data: dict[str, bytes] = field(default_factory=dict)


def scaffold(
    sandbox: Sandbox,
    title: str,
    filename: str,
    source: str,
    samples: Mapping[str, str] | None = None,
    path: Path | None = None,
    beside: Beside = ALONE,
    guesses_types: bool = False,
) -> Scaffold:
    """`samples` are inputs, by the name of their file. Data files are looked for beside `path`."""
    solution = Solution(*read_whole(source, filename, beside), samples or {}, path)
    # A program's unannotated helpers are no part of what students must write.
    if guesses_types and not reads_input(ast.walk(solution.tree)):
        solution = replace(solution, guesses_types=True)
    trials = Trials(sandbox, source, beside)
    parts, left_out = _parts(solution, trials)
    if not parts:
        reasons = "".join(f"\n  {each}" for each in left_out)
        raise InputError(
            f"{filename} has nothing to grade: it needs a def or a class at the margin, or to "
            f"read or print{reasons}"
        )
    parts = [_agreeing(without_ties(part, trials), trials) for part in parts]
    parts = [_with_helpers(solution, part, parts) for part in parts]
    cases = cases_file(parts)
    files = {
        "exercise.toml": manifest_file(title, parts, source, beside),
        "reference.py": source,
        **beside.files,
        "cases.py": cases,
        "statement.en.md": statement(title, solution, parts),
        "starter.py": starter_of_all(source, parts, beside),
    }
    guesses = [f"{part.name}: {guess}" for part in parts for guess in part.guesses]
    guesses += beside.guesses
    if uses_random(solution.source):
        guesses.append(USES_RANDOM)
    return Scaffold(
        files,
        [part.name for part in parts],
        [gap for part in parts for gap in _gaps(part, cases)],
        guesses,
        list(dict.fromkeys(left_out + [each for part in parts for each in part.left_out])),
        {name: content for part in parts for name, content in part.data.items()},
    )


def read_whole(source: str, filename: str, beside: Beside) -> tuple[str, ast.Module]:
    for name, text in {filename: source, **beside.files}.items():
        parsed(text, name)
    return (whole := beside.whole(source)), parsed(whole, filename)


def parsed(source: str, filename: str) -> ast.Module:
    try:
        return ast.parse(source, filename)
    except (SyntaxError, RecursionError, MemoryError) as error:
        line = getattr(error, "lineno", 1)
        words = getattr(error, "msg", "this is nested too deeply")
        raise InputError(f"{filename}, line {line}: {words}") from None


def _parts(solution: Solution, trials: Trials) -> tuple[list[Part], list[str]]:
    """And what is left out."""
    public = {name: node for name, node in solution.defined.items() if name[0] != "_"}
    definitions = {
        name: node
        for name, node in public.items()
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
    has_program = is_program(solution, any(not _is_try_out(name) for name in definitions))
    parts, left_out = [], []
    for name, node in definitions.items():
        try:
            parts.append(_part(solution, node, trials, has_program))
        except NotGradedError as reason:
            left_out.append(f"{name}: {reason}")
    left_out += [f"{name}: {reason}" for name, reason in _unreachable(solution.tree).items()]
    if has_program:
        return [*parts, program_part(solution, trials)], left_out
    if variables := [name for name in public if name not in definitions]:
        left_out.append(f"{', '.join(variables)}: a variable only counts through what uses it")
    if lines := [s.lineno for s in actions(solution) if s not in solution.defined.values()]:
        left_out.append(f"the code from line {lines[0]}: it reads no input, so it is not a program")
    if solution.samples and not any("files=" in part.cases for part in parts):
        left_out.append(
            f"{', '.join(solution.samples)}: the solution is not a program, and opens no file"
        )
    return parts, left_out


def _is_try_out(name: str) -> bool:
    return name.split("_")[0] in _TRY_OUTS


def _part(
    solution: Solution, node: ast.FunctionDef | ast.ClassDef, trials: Trials, has_program: bool
) -> Part:
    through_program = "it counts as part of the program"
    if has_program and (node.name in ("main", PROGRAM) or reads_input(solution.nodes(node))):
        raise NotGradedError(through_program)
    if _is_try_out(node.name):
        raise NotGradedError("by its name, it only tries out the rest")
    if isinstance(node, ast.ClassDef):
        part = class_part(solution, node.name, trials)
    else:
        part = function_part(solution, node, trials)
    if has_program and part.gaps:
        raise NotGradedError(
            f"{through_program}. With annotations it would be graded by itself too"
        )
    return part


def _unreachable(tree: ast.Module) -> dict[str, str]:
    found = {}
    for outer in tree.body:
        if isinstance(outer, ast.AsyncFunctionDef):
            found[outer.name] = "a case cannot await it"
        elif not isinstance(outer, ast.FunctionDef | ast.ClassDef):
            for node in ast.walk(outer):
                if isinstance(node, ast.FunctionDef | ast.ClassDef):
                    found[node.name] = "it is not defined at the margin"
    return {name: reason for name, reason in found.items() if name[0] != "_"}


def _agreeing(part: Part, trials: Trials) -> Part:
    """The author's own examples count for more than a guess at what is valid."""
    if part.valid and "validity test" in trials.error(part, with_examples=True):
        guess = "an example does not fit these guesses, so no @valid is written"
        return replace(part, valid="", guesses=[*part.guesses, guess])
    return part


def _with_helpers(solution: Solution, part: Part, parts: list[Part]) -> Part:
    if not part.table.startswith("functions."):
        return part
    plain = [each.name for each in parts if each.can_be_stood_in]
    near = reachable(solution.defined, [part.name], stop=[each.name for each in parts])
    # Functions that call each other have no order in which to follow through.
    uses = [n for n in near if n in plain and part.name not in reachable(solution.defined, [n])]
    return replace(part, settings={"uses": uses} | part.settings)


def _gaps(part: Part, cases: str) -> list[str]:
    start, found = cases.index(part.cases), []
    for variable, words in part.gaps.items():
        line = cases.count("\n", 0, cases.index(f" {variable} = {GAP}", start)) + 1
        found.append(f"cases.py, line {line}: replace `...` with {words}")
    return found
