"""Runs an exercise's code, inside its sandbox. Each public function is a request from `Host`."""

import contextlib
import io
import marshal
import re
import sys
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from importlib import import_module
from importlib.machinery import ModuleSpec
from inspect import Parameter, signature
from itertools import islice
from random import Random
from types import ModuleType, SimpleNamespace
from typing import Any

from grader.authoring import REGISTRY, Family, Grid, Trial
from grader.exercises.inside.examples import AuthorError, run_examples
from grader.exercises.inside.shrinking import complexity, simpler_arguments
from grader.sandbox.inside.effects import observe
from grader.sandbox.inside.forbidding import resolve
from grader.sandbox.inside.stand_ins import call_key
from grader.sandbox.values import Opaque, decode, encode

MAX_CASES = 10_000
_MAX_CANDIDATES = 2000
_MAX_TABLE = 200_000
_ENTRY_POINTS = ("reference", "cases", "mistakes", "checker", "picture")
_DECORATOR = r"(?m)^@(cases|mistake|valid|shrinker|checker|picture)\("
# From a checker, these say that the answer has not even the right form.
_MISFITS = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, AssertionError)

# The parent calls `reference.first` and `mistakes.m0` as it calls a submission's functions.
reference: Any = None
mistakes = SimpleNamespace()
_files: dict[str, str] = {}
_trials: dict[str, list[Trial]] = {}


class _Finder:
    """Lets the exercise's files import each other, though none of them is on a disk."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if f"{name}.py" in _files else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file = f"{module.__name__}.py"
        try:
            code = compile(_files[file], file, "exec", dont_inherit=True)
        except SyntaxError as error:
            raise AuthorError(f"{file}, line {error.lineno}: {error.msg}") from None
        exec(code, vars(module))


def _place(function: Any) -> str:
    code = getattr(function, "__code__", None)
    return f"{code.co_filename}, line {code.co_firstlineno}" if code else "cases.py"


def start(files: dict[str, str], functions: list[str], forbidden: list[str]) -> None:
    global reference
    _files.update(files)
    sys.meta_path.insert(0, _Finder())
    for role in _ENTRY_POINTS:
        for file in sorted(files):
            if file == f"{role}.py" or fnmatchcase(file, f"{role}_*.py"):
                import_module(file.removesuffix(".py"))
    for file, text in files.items():
        idle = file.endswith(".py") and file.removesuffix(".py") not in sys.modules
        if idle and re.search(_DECORATOR, text):
            roles = ", ".join(f"{role}.py" for role in _ENTRY_POINTS[1:])
            raise AuthorError(f"{file} is never read: call it one of {roles}, or import it there")
    reference = sys.modules["reference"]
    for name in functions:
        if not callable(getattr(reference, name, None)):
            raise AuthorError(f"reference.py does not define {name}, which exercise.toml lists")
    named = [(name, family.generate) for family in REGISTRY.families for name in family.functions]
    named += [(mistake.function, mistake.version) for mistake in REGISTRY.mistakes]
    for name, marked in [*named, *((name, hook) for (_, name), hook in REGISTRY.hooks.items())]:
        if name not in functions:
            raise AuthorError(f"{_place(marked)}: exercise.toml has no function called {name}")
    for (role, name), hook in REGISTRY.hooks.items():
        _require_fit(role, hook, getattr(reference, name))
    for name in forbidden:
        try:
            resolve(name)
        except (ImportError, AttributeError):
            line = re.split(f"[\"']{name}[\"']", files["exercise.toml"])[0].count("\n") + 1
            raise AuthorError(
                f"exercise.toml, line {line}: `forbid` names {name}, which is no built-in or "
                "module; write a method with its type, as in list.sort"
            ) from None
    vars(mistakes).update({f"m{n}": known.version for n, known in enumerate(REGISTRY.mistakes)})


def _require_fit(role: str, hook: Callable[..., Any], function: Callable[..., Any]) -> None:
    parameters = signature(function).parameters.values()
    needed = [
        p.name for p in parameters if p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD
    ]
    given = {"picture": ["trial"], "checker": ["answer", *needed]}.get(role, needed)
    try:
        signature(hook).bind_partial(*given)
    except TypeError:
        raise AuthorError(f"{_place(hook)}: this @{role} must take ({', '.join(given)})") from None


def describe(function: str) -> tuple[list[str], list[str], list[Any]]:
    """The fields of a `Description`."""
    positional = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    parameters = signature(getattr(reference, function)).parameters.values()
    return (
        [parameter.name for parameter in parameters if parameter.kind in positional],
        [role for role, name in REGISTRY.hooks if name == function],
        [
            (
                f"mistakes.m{n}",
                known.version.__name__,
                _place(known.version),
                known.hint,
                bool(known.like),
            )
            for n, known in enumerate(REGISTRY.mistakes)
            if known.function == function
        ],
    )


def generate(aliases: dict[str, str]) -> list[tuple[str, str, bool, float, str, list[str]]]:
    """The fields of a `Generated`, for each family."""
    examples: dict[str, list[str]] = {}
    for function, arguments, place in run_examples(_files, vars(reference), aliases):
        examples.setdefault(function, []).append(_admit(function, decode(arguments), place))
    families = [(f, "Examples", False, 1.0, "an example", found) for f, found in examples.items()]
    for family in REGISTRY.families:
        name = (family.generate.__doc__ or family.generate.__name__).strip().split("\n")[0]
        place, yielded = _place(family.generate), _yielded(family)
        for function in family.functions:
            found = [_admit(function, decode(arguments), place) for arguments in yielded]
            families.append((function, name, family.hidden, family.weight, place, found))
    return families


def _yielded(family: Family) -> list[str]:
    place, name = _place(family.generate), family.generate.__name__
    if len(signature(family.generate).parameters) != 1:
        raise AuthorError(f"{place}: {name} must take one parameter, a random.Random")
    # Copied at once, since a generator may go on to change what it has yielded.
    found = [encode(a) for a in islice(family.generate(Random(name)) or (), MAX_CASES + 1)]
    if not 0 < len(found) <= MAX_CASES:
        raise AuthorError(f"{place}: {name} must yield from 1 to {MAX_CASES} cases")
    return found


def _admit(function: str, yielded: Any, place: str) -> str:
    arguments = yielded if isinstance(yielded, tuple) else (yielded,)

    def shown() -> str:
        return f"{function}({repr(arguments)[1:-1].rstrip(',')[:200]})"

    if Opaque("ellipsis") in arguments:
        raise AuthorError(f"{place}: replace each `...` in this family with a value")
    try:
        marshal.dumps(arguments)
        signature(getattr(reference, function)).bind(*arguments)
    except ValueError:
        raise AuthorError(f"{place}: {shown()} holds a value that is not plain data") from None
    except TypeError as error:
        raise AuthorError(
            f"{place}: {shown()} is not a possible call ({error}). Yield a tuple with one item for "
            "each parameter; write a single argument as `yield (value,)`"
        ) from None
    text = encode(arguments)
    if (is_valid := REGISTRY.hooks.get(("valid", function))) and not is_valid(*arguments):
        raise AuthorError(f"{place}: {shown()} fails the validity test at {_place(is_valid)}")
    return text


def remember(function: str, cases: list[tuple[str, str]]) -> None:
    """Keep the stored suite's visible cases, so that later requests can name them by index."""
    _trials[function] = [Trial(decode(a), e := decode(answer), e, False) for a, answer in cases]


def check(function: str, answers: list[tuple[str, str]], strict: bool) -> list[bool]:
    """Whether each `(arguments, answer)` is right. If `strict`, each must be."""
    accepts = REGISTRY.hooks["checker", function]
    verdicts = []
    for arguments, answer in answers:
        try:
            verdict = accepts(decode(answer), *decode(arguments))
        except _MISFITS:
            if strict:
                raise
            verdict = False
        if strict and not verdict:
            call = f"{function}({repr(decode(arguments))[1:-1].rstrip(',')[:200]})"
            raise AuthorError(
                f"{_place(accepts)}: the checker rejects the reference's answer to {call}"
            )
        verdicts.append(bool(verdict))
    return verdicts


def helper_calls(function: str, cases: list[str], helpers: list[str]) -> dict[str, dict[int, str]]:
    """What the reference's helpers answer, print and change while it works through `cases`."""
    tables: dict[str, dict[int, str]] = {name: {} for name in helpers}
    originals = {name: getattr(reference, name) for name in helpers}
    output = io.StringIO()
    # Few calls have effects, and observing is slow, so those calls are made again afterwards.
    with_effects: set[tuple[str, bytes]] = set()

    def recording(name: str) -> Callable[..., Any]:
        helper, table = originals[name], tables[name]

        def call(*arguments: Any, **keywords: Any) -> Any:
            if keywords or len(table) + len(with_effects) >= _MAX_TABLE:
                return helper(*arguments, **keywords)
            if (before := _packed(arguments)) is None:
                return helper(*arguments)
            position = output.tell()
            answer = helper(*arguments)
            if output.tell() != position or _packed(arguments) != before:
                with_effects.add((name, before))
            else:
                table[call_key(arguments)] = encode(answer)
            return answer

        return call

    vars(reference).update({name: recording(name) for name in helpers})
    try:
        for arguments in cases:
            # An exception is one that the suite expects.
            with contextlib.suppress(Exception), contextlib.redirect_stdout(output):
                getattr(reference, function)(*decode(arguments))
    finally:
        vars(reference).update(originals)
    for name, packed in with_effects:
        key = call_key(marshal.loads(packed))
        tables[name][key] = observe_helper(name, packed)
    return tables


def _packed(arguments: tuple[Any, ...]) -> bytes | None:
    try:
        return marshal.dumps(arguments, 2)
    except ValueError:
        return None


def observe_helper(helper: str, packed: bytes) -> str:
    return observe(getattr(reference, helper), marshal.loads(packed))


def simpler(function: str, encoded: str, most: int) -> list[str]:
    """Up to `most` valid argument lists that are simpler than this one, simplest first."""
    own = REGISTRY.hooks.get(("shrinker", function))
    is_valid = REGISTRY.hooks.get(("valid", function))
    arguments = decode(encoded)
    limit = complexity(arguments)
    found: dict[str, tuple[int, int, int]] = {}
    for yielded in islice(
        own(*arguments) if own else simpler_arguments(arguments), _MAX_CANDIDATES
    ):
        candidate = yielded if isinstance(yielded, tuple) else (yielded,)
        if (size := complexity(candidate)) < limit and (text := encode(candidate)) not in found:
            try:
                if is_valid is None or is_valid(*decode(text)):
                    found[text] = size
            except _MISFITS:  # such as grid[0], once the last row has gone
                continue
            if len(found) == most:
                break
    return sorted(found, key=found.__getitem__)


def recognise(
    function: str, ran: int, failures: dict[int, str], ruled_out: list[str]
) -> tuple[str, Any] | None:
    """The first mistake whose symptom the trials show, and the values for its hint."""
    trials = _trials[function][:ran]
    for index, answer in failures.items():
        trials[index] = Trial(trials[index].arguments, trials[index].expected, decode(answer), True)
    for known in REGISTRY.mistakes:
        if known.function == function and known.like and known.version.__name__ not in ruled_out:
            try:
                found = known.like(trials)
            except _MISFITS:  # an answer too odd for this symptom to consider
                continue
            if found:
                values = found if isinstance(found, dict) else {}
                return known.version.__name__, {key: str(value) for key, value in values.items()}
    return None


def draw(function: str, arguments: str, expected: str, got: str) -> dict[str, Any] | None:
    painter = REGISTRY.hooks["picture", function]
    grid = painter(Trial(decode(arguments), decode(expected), decode(got), True))
    if grid is None:
        return None
    if not isinstance(grid, Grid):
        raise AuthorError(f"{_place(painter)}: a picture must be a Grid, or None")
    marks = {name: _cell(getattr(grid, name)) for name in ("asked", "expected", "got")}
    rows = [["" if label is None else str(label) for label in row] for row in grid.rows]
    lists = {name: list(getattr(grid, name)) for name in ("chain", "wrong", "dark", "shifts")}
    return {"rows": rows, "block": grid.block, **lists, **marks}


def _cell(value: object) -> tuple[int, ...] | None:
    if isinstance(value, Sequence) and len(value) == 2:
        return tuple(value) if all(type(n) is int and abs(n) < 10**6 for n in value) else None
    return None
