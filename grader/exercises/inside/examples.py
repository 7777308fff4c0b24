"""The `>>>` examples in an exercise's statements and docstrings.

Each is run against the reference. The calls that they make become cases, so a submission is always
held to what the statement shows.
"""

import ast
import contextlib
import doctest
import io
import sys
from collections.abc import Callable, Iterator
from inspect import signature
from typing import Any

from grader.exercises.inside.admitting import Yield, copied
from grader.exercises.inside.modules import SOLUTION, renew_reference
from grader.exercises.inside.script_examples import script_of
from grader.exercises.inside.statements import is_checked_as_statement, without_fences
from grader.exercises.inside.units import UNITS, AuthorError
from grader.sandbox.scripts import GRADED
from grader.sandbox.values import encode, is_plain
from grader.script_writing import Action

_FLAGS = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
_HOLDERS = (ast.Module, ast.FunctionDef, ast.ClassDef)


def run_examples(
    files: dict[str, str], reference: dict[str, Any], aliases: dict[str, str]
) -> list[tuple[str, Yield, str]]:
    """`(function or class, case, place)` for each call or script. `aliases` maps names to those."""
    calls: list[tuple[str, Yield, str]] = []
    classes = {unit.target for unit in UNITS.values() if unit.is_of_class}
    place = ""

    def recording(name: str) -> Callable[..., Any]:
        def record(*arguments: Any, **keywords: Any) -> Any:
            bound = signature(reference[name]).bind(*arguments, **keywords)
            case = copied(Action(GRADED, bound.args, bound.kwargs) if bound.kwargs else bound.args)
            if is_plain(case[1]) or not classes:  # objects need a script
                calls.append((name, case, place))
            return reference[name](*arguments, **keywords)

        return record

    for file, first_line, text in _passages(files, with_classes=bool(classes)):
        try:
            examples = doctest.DocTestParser().get_examples(text, file)
        except ValueError as error:
            raise AuthorError(f"{file}: {error}") from None
        if examples and classes:
            renew_reference()
        namespace = reference | {
            alias: reference[name] if name in classes else recording(name)
            for alias, name in aliases.items()
        }
        sources = []
        for example in (each for each in examples if not each.options.get(doctest.SKIP)):
            place, shown = f"{file}, line {first_line + example.lineno}", list[Any]()
            with _noting(shown, namespace):
                got = _disagreement(example, namespace)
            sources.append((example.source, bool(shown) and not is_plain(encode(shown[-1]))))
            if got is not None:
                raise AuthorError(
                    f"{place}: the example says that {example.source.strip()} gives "
                    f"{example.want.strip() or 'nothing'}, but the reference gives {got}"
                )
        for name in sorted(classes):
            own = {alias for alias in aliases if aliases[alias] == name}
            if found := script_of(sources, own, set(aliases.values()) - own):
                calls.append((name, copied(found), place))
    return calls


def _passages(files: dict[str, str], with_classes: bool) -> Iterator[tuple[str, int, str]]:
    for file, text in files.items():
        if is_checked_as_statement(file):
            yield file, 1, without_fences(text)
    for file in (f"{module}.py" for module in ("reference", *SOLUTION.others)):
        for node in ast.walk(ast.parse(files[file])):
            if isinstance(node, ast.ClassDef) and not with_classes:
                continue
            if isinstance(node, _HOLDERS) and ast.get_docstring(node):
                yield file, node.body[0].lineno, ast.get_docstring(node, clean=False) or ""


@contextlib.contextmanager
def _noting(shown: list[Any], namespace: dict[str, Any]) -> Iterator[None]:
    """Notes what an example prints, or leaves for the prompt to show."""

    def noting_print(*values: Any, **options: Any) -> None:
        shown.extend(values)
        print(*values, **options)

    def display(value: Any) -> None:
        if value is not None:
            shown.append(value)
        earlier(value)

    earlier, sys.displayhook = sys.displayhook, display
    namespace["print"] = noting_print
    try:
        yield
    finally:
        sys.displayhook = earlier


def _disagreement(example: doctest.Example, namespace: dict[str, Any]) -> str | None:
    output = io.StringIO()
    try:
        with contextlib.redirect_stdout(output):
            exec(compile(example.source, "<example>", "single"), namespace)
    except Exception as error:
        name = type(error).__name__
        wanted = (example.exc_msg or "").partition(":")[0].strip().rpartition(".")[2]
        return None if wanted == name else f"{name}: {error}"
    got = output.getvalue()
    if doctest.OutputChecker().check_output(
        example.want, got, _FLAGS | doctest.DONT_ACCEPT_TRUE_FOR_1
    ):
        return None
    # Sets and dicts may be written in any order, and strings in either kind of quotes.
    with contextlib.suppress(ValueError, SyntaxError, TypeError):
        wanted_value, value = ast.literal_eval(example.want), ast.literal_eval(got)
        if wanted_value == value and sorted(repr(wanted_value)) == sorted(repr(value)):
            return None
    return got.strip() or "nothing"
