"""Writes what a finding offers into an exercise's files. None of the exercise's code is run."""

import ast
import tomllib
from collections.abc import Mapping

import tomlkit
from tomlkit.exceptions import TOMLKitError

from grader.checking.case_writing import IMPORT
from grader.errors import InputError
from grader.exercises.manifest import FILE

_TABLE = "equivalent"


def with_mutant_accepted(files: Mapping[str, str], mutant: str, reason: str) -> dict[str, str]:
    """A mutant that is listed already gets the new reason."""
    if not mutant:
        raise InputError("name the mutant to accept")
    if not (reason := " ".join(reason.split())):
        raise InputError("give the reason why no valid input tells this mutant from the reference")
    if FILE not in files:
        raise InputError(f"the exercise has no {FILE}")
    try:
        text = files[FILE]
        if _TABLE not in tomllib.loads(text):
            text = _followed_by(text, f"[{_TABLE}]\n", blank_lines=1)
        document = tomlkit.parse(text)
        if not isinstance(table := document[_TABLE], dict):
            raise InputError(f"{FILE}: `{_TABLE}` should be a table, as in [{_TABLE}]")
        table[mutant] = reason
        tomllib.loads(text := tomlkit.dumps(document))  # tomlkit writes a newer TOML than we read
    except (tomllib.TOMLDecodeError, TOMLKitError, RecursionError) as error:
        raise InputError(f"{FILE} has to be mended first: {error}") from None
    return {**files, FILE: text}


def with_case_added(files: Mapping[str, str], case: str) -> dict[str, str]:
    """One case may catch several mutants, and is then added only once."""
    file = _file_for_cases(files)
    text = files.get(file, "")
    present, added = _statements(text, file), _statements(case, "the case")
    if not (families := [each for each in added if isinstance(each, ast.FunctionDef)]):
        raise InputError("there is no case to add")
    if set(map(ast.dump, families)) <= set(map(ast.dump, present)):
        return dict(files)
    if any(map(_imports_the_decorator, present)):
        case = case.removeprefix(IMPORT)
    return {**files, file: _followed_by(text, case.strip("\n") + "\n", blank_lines=2)}


def _file_for_cases(files: Mapping[str, str]) -> str:
    """A new cases.py would take the place of one that is included from another exercise."""
    try:
        included = tomllib.loads(files.get(FILE, "")).get("include")
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{FILE} has to be mended first: {error}") from None
    paths = included if isinstance(included, list) else []
    is_included = any(str(path).endswith("/cases.py") for path in paths)
    return "cases_added.py" if is_included and "cases.py" not in files else "cases.py"


def _statements(source: str, name: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except SyntaxError as error:
        raise InputError(f"{name}, line {error.lineno or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise InputError(f"{name} cannot be read as Python") from None


def _imports_the_decorator(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom("grader.authoring", names):
            return any(each.name in ("cases", "*") and not each.asname for each in names)
    return False


def _followed_by(text: str, more: str, blank_lines: int) -> str:
    return text.rstrip("\n") + "\n" * (blank_lines + 1) + more if text.strip() else more
