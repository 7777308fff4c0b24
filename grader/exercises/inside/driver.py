"""Runs an exercise's code, inside its sandbox. Each public function is a request from `Host`."""

import contextlib
import io
import marshal
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from fnmatch import fnmatchcase
from importlib import import_module
from inspect import Parameter, signature
from itertools import chain, islice
from random import Random
from types import SimpleNamespace
from typing import Any

from grader.authoring import REGISTRY, Family, Grid, Trial
from grader.exercises.inside.admitting import (
    Yield,
    admit,
    as_case,
    copied,
    for_method,
    is_valid,
    shown,
)
from grader.exercises.inside.examples import run_examples
from grader.exercises.inside.input_examples import input_examples
from grader.exercises.inside.modules import (
    FILES,
    SOLUTION,
    ExerciseStage,
    FileFinder,
    code_of,
    rebind,
)
from grader.exercises.inside.script_shrinking import (
    case_complexity,
    with_fewer_objects,
    with_fewer_steps,
    with_known_arguments,
    with_simpler_values,
)
from grader.exercises.inside.shrinking import simpler_arguments
from grader.exercises.inside.units import (
    EXAMPLE_PLACE,
    EXAMPLES_TITLE,
    UNITS,
    AuthorError,
    Unit,
    place_of,
)
from grader.sandbox import arrays
from grader.sandbox.inside.disk import DISK
from grader.sandbox.inside.effects import observe
from grader.sandbox.inside.forbidding import resolve
from grader.sandbox.inside.importing import forget
from grader.sandbox.inside.stand_ins import call_key, packed_call
from grader.sandbox.protocol import LOOPS
from grader.sandbox.scripts import Script, as_hook_answer, as_hook_arguments
from grader.sandbox.values import decode, encode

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
STAGE = ExerciseStage(sys.modules[__name__])
_trials: dict[str, list[tuple[Any, Trial]]] = {}


def start(
    files: dict[str, str],
    units: list[Any],
    forbidden: list[str],
    data: dict[str, bytes],
    listed: Sequence[str] = (),
    supplied: Sequence[str] = (),
    homes: dict[str, str] | None = None,
) -> None:
    """The last three are of an exercise with several files, and name those as modules."""
    global reference
    FILES.update(files, **{f"{first}.py": files["reference.py"] for first in listed[:1]})
    SOLUTION.others, SOLUTION.homes = tuple(listed[1:]), homes or {}
    ExerciseStage.own_modules = (*listed, *supplied)
    forget(ExerciseStage.own_modules)  # one may be called as one of Python's own is
    for module in ExerciseStage.own_modules:
        code_of(f"{module}.py")
    UNITS.update({fields[0]: Unit(*fields) for fields in units})
    DISK.provide(data)  # the top of a file may note its folder, and read a case's file there later
    sys.meta_path.insert(0, FileFinder())
    defined = [unit for unit in UNITS.values() if unit.kind != "program"]
    code_of("reference.py")
    for role in _ENTRY_POINTS:
        for file in sorted(files):
            is_needed = bool(defined) or file != "reference.py"  # a program is run, not imported
            if is_needed and (file == f"{role}.py" or fnmatchcase(file, f"{role}_*.py")):
                import_module(file.removesuffix(".py"))
    # From here on, an exercise without data files has the folder only while a script plays.
    DISK.provide(data or None)
    DISK.stop()
    for file, text in files.items():
        idle = file.endswith(".py") and file.removesuffix(".py") not in sys.modules
        if idle and re.search(_DECORATOR, text):
            roles = ", ".join(f"{role}.py" for role in _ENTRY_POINTS[1:])
            raise AuthorError(f"{file} is never read: call it one of {roles}, or import it there")
    reference = sys.modules.get("reference")
    for unit in defined:
        found = getattr(reference, unit.target, None)
        if not callable(found) or (unit.is_of_class and not isinstance(found, type)):
            what = f"a class {unit.target}" if unit.is_of_class else unit.target
            raise AuthorError(f"reference.py does not define {what}, which exercise.toml lists")
    named = [(name, family.generate) for family in REGISTRY.families for name in family.functions]
    named += [(mistake.function, mistake.version) for mistake in REGISTRY.mistakes]
    for name, marked in [*named, *((name, hook) for (_, name), hook in REGISTRY.hooks.items())]:
        if not any(unit.goes_by(name) for unit in UNITS.values()):
            raise AuthorError(f"{place_of(marked)}: exercise.toml has no function called {name}")
    for (role, name), hook in REGISTRY.hooks.items():
        if name in UNITS and UNITS[name].kind == "function":
            _require_fit(role, hook, getattr(reference, name))
    for name in sorted(set(forbidden) - set(LOOPS)):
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
    if list(signature(hook).parameters)[-1:] == ["script"]:  # for cases with files or input
        return
    try:
        signature(hook).bind_partial(*given)
    except TypeError:
        raise AuthorError(
            f"{place_of(hook)}: this @{role} must take ({', '.join(given)}), or a last "
            "parameter named `script` if its cases have files or input"
        ) from None


def describe(function: str) -> tuple[list[str], list[str], list[Any], list[str]]:
    """The fields of a `Description`."""
    positional = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
    unit = UNITS[function]
    graded = getattr(reference, function) if unit.kind == "function" else lambda: None
    parameters = signature(graded).parameters.values()
    return (
        [parameter.name for parameter in parameters if parameter.kind in positional],
        list(dict.fromkeys(role for role, name in REGISTRY.hooks if unit.goes_by(name))),
        [
            (
                f"mistakes.m{n}",
                known.version.__name__,
                place_of(known.version),
                known.hint,
                bool(known.like),
            )
            for n, known in enumerate(REGISTRY.mistakes)
            if unit.goes_by(known.function)
        ],
        [parameter.name for parameter in parameters if parameter.kind is Parameter.KEYWORD_ONLY],
    )


def generate(
    aliases: dict[str, str], salt: str = ""
) -> list[tuple[str, str, bool, float, str, list[str]]]:
    """The fields of a `Generated`, for each family."""
    examples: dict[str, list[str]] = {}
    given = run_examples(FILES, vars(reference) if reference else {}, aliases)
    for unit in (unit for unit in UNITS.values() if unit.kind == "program"):
        given += [(unit.name, case, place) for case, place in input_examples(FILES)]
    for name, case, place in given:
        for function, found in _shared_out(name, [case], place):
            examples.setdefault(function, []).extend(found)
    families = [
        (f, EXAMPLES_TITLE, False, 1.0, EXAMPLE_PLACE, found) for f, found in examples.items()
    ]
    for family in REGISTRY.families:
        title = (family.generate.__doc__ or family.generate.__name__).strip().split("\n")[0]
        place, yielded = place_of(family.generate), _yielded(family, salt)
        for name in family.functions:
            for function, found in _shared_out(name, yielded, place):
                families.append((function, title, family.hidden, family.weight, place, found))
    return families


def _yielded(family: Family, salt: str) -> list[Yield]:
    place, name = place_of(family.generate), family.generate.__name__
    if len(signature(family.generate).parameters) != 1:
        raise AuthorError(f"{place}: {name} must take one parameter, a random.Random")
    # Copied at once, since a generator may go on to change what it has yielded.
    found = [copied(a) for a in islice(family.generate(Random(name + salt)) or (), MAX_CASES + 1)]
    if not 0 < len(found) <= MAX_CASES:
        raise AuthorError(f"{place}: {name} must yield from 1 to {MAX_CASES} cases")
    return found


def _shared_out(name: str, yielded: list[Yield], place: str) -> Iterator[tuple[str, list[str]]]:
    """The cases of each function or method that goes by this name."""
    for unit in (unit for unit in UNITS.values() if unit.goes_by(name)):
        found = [admit(unit, each, place) for each in yielded]
        if unit.name != name:
            found = [own for whole in found if (own := for_method(unit, whole))]
        if found:
            yield unit.name, found


def admitted(function: str, cases: list[str]) -> list[str]:
    found = []
    for case in cases:
        with contextlib.suppress(*_MISFITS):  # an input too odd for the test to consider
            if is_valid(UNITS[function], decode(case)):
                found.append(case)
    return found


def _trial(case: Any, expected: str, got: str, failed: bool) -> Trial:
    answers = (as_hook_answer(case, decode(each)) for each in (expected, got))
    return Trial(as_hook_arguments(case)[0], next(answers), next(answers), failed)


def remember(function: str, cases: list[tuple[str, str]]) -> None:
    """Keep the stored suite's visible cases, so that later requests can name them by index."""
    _trials[function] = []
    for arguments, answer in cases:
        case = decode(arguments)
        expected = as_hook_answer(case, decode(answer))
        _trials[function].append(
            (case, Trial(as_hook_arguments(case)[0], expected, expected, False))
        )


def check(function: str, answers: list[tuple[str, str]], strict: bool) -> list[bool]:
    """Whether each `(arguments, answer)` is right. If `strict`, each must be."""
    accepts = _hook("checker", function)
    verdicts = []
    for text, answer in answers:
        arguments, keywords = as_hook_arguments(case := decode(text))
        try:
            verdict = accepts(as_hook_answer(case, decode(answer)), *arguments, **keywords)
        except _MISFITS:
            if strict:
                raise
            verdict = False
        if strict and not verdict:
            call = shown(UNITS[function], decode(text))
            raise AuthorError(
                f"{place_of(accepts)}: the checker rejects the reference's answer to {call}"
            )
        verdicts.append(bool(verdict))
    return verdicts


def _hook(role: str, function: str) -> Callable[..., Any]:
    hook = UNITS[function].hook(role)
    assert hook
    return hook


def helper_calls(function: str, cases: list[str], helpers: list[str]) -> dict[str, dict[int, str]]:
    """What the reference's helpers answer, print and change while it works through `cases`."""
    tables: dict[str, dict[int, str]] = {name: {} for name in helpers}
    originals = {name: getattr(reference, name) for name in helpers}
    output = io.StringIO()
    # Few calls have effects, and observing is slow, so those calls are made again afterwards.
    with_effects: set[tuple[str, int, bytes]] = set()

    def recording(name: str) -> Callable[..., Any]:
        helper, table = originals[name], tables[name]

        def call(*arguments: Any, **keywords: Any) -> Any:
            if keywords or len(table) + len(with_effects) >= _MAX_TABLE:
                return helper(*arguments, **keywords)
            if (before := _packed(arguments)) is None:
                return helper(*arguments)
            key, position = call_key(arguments), output.tell()
            answer = helper(*arguments)
            if output.tell() != position or _packed(arguments) != before:
                with_effects.add((name, key, before))
            else:
                table[key] = encode(answer)
            return answer

        return call

    for name in helpers:
        rebind(name, recording(name))
    try:
        for arguments in cases:
            # An exception is one that the suite expects.
            with contextlib.suppress(Exception), contextlib.redirect_stdout(output):
                getattr(reference, function)(*decode(arguments))
    finally:
        for name, original in originals.items():
            rebind(name, original)
    for name, key, packed in with_effects:
        tables[name][key] = observe_helper(name, packed)
    return tables


def _packed(arguments: tuple[Any, ...]) -> bytes | None:
    try:
        return packed_call(arguments)
    except ValueError:
        return None


def observe_helper(helper: str, packed: bytes) -> str:
    asked = marshal.loads(packed)
    asked = decode(asked) if isinstance(asked, str) else asked
    if isinstance(asked, dict):
        return observe(getattr(reference, helper), tuple(asked["arguments"]), asked["keywords"])
    return observe(getattr(reference, helper), asked, {})


def simpler(function: str, encoded: str, most: int, known: dict[str, list[Any]]) -> list[str]:
    """Up to `most` valid cases that are simpler than this one, simplest first."""
    with arrays.as_records():
        unit, case = UNITS[function], decode(encoded)
    limit = case_complexity(case)
    found: dict[str, tuple[int, int, int]] = {}
    for candidate in islice(_candidates(unit, case, known), _MAX_CANDIDATES):
        if (size := case_complexity(candidate)) < limit and (
            text := encode(candidate)
        ) not in found:
            try:
                if is_valid(unit, candidate):
                    found[text] = size
            except _MISFITS:  # such as grid[0], once the last row has gone
                continue
            if len(found) == most:
                break
    return sorted(found, key=found.__getitem__)


def _candidates(unit: Unit, case: Any, known: dict[str, list[Any]]) -> Iterator[Any]:
    if own := unit.hook("shrinker"):
        arguments, keywords = as_hook_arguments(decode(encode(case)))
        return (as_case(unit, copied(each)) for each in own(*arguments, **keywords))
    if isinstance(case, tuple):
        return simpler_arguments(case)
    script = Script.from_data(case)
    values = (
        with_simpler_values(script) if unit.hook("valid") else with_known_arguments(script, known)
    )
    return (
        each.to_data()
        for each in chain(with_fewer_objects(script), with_fewer_steps(script), values)
    )


def recognise(
    function: str, ran: int, failures: dict[int, str], ruled_out: list[str]
) -> tuple[str, Any] | None:
    """The first mistake whose symptom the trials show, and the values for its hint."""
    trials = [trial for _, trial in _trials[function][:ran]]
    for index, answer in failures.items():
        got = as_hook_answer(_trials[function][index][0], decode(answer))
        trials[index] = trials[index]._replace(got=got, failed=True)
    for known in REGISTRY.mistakes:
        is_own = UNITS[function].goes_by(known.function)
        if is_own and known.like and known.version.__name__ not in ruled_out:
            try:
                found = known.like(trials)
            except _MISFITS:  # an answer too odd for this symptom to consider
                continue
            if found:
                values = found if isinstance(found, dict) else {}
                return known.version.__name__, {key: str(value) for key, value in values.items()}
    return None


def draw(function: str, arguments: str, expected: str, got: str) -> dict[str, Any] | None:
    painter = _hook("picture", function)
    grid = painter(_trial(decode(arguments), expected, got, True))
    if grid is None:
        return None
    if not isinstance(grid, Grid):
        raise AuthorError(f"{place_of(painter)}: a picture must be a Grid, or None")
    marks = {name: _cell(getattr(grid, name)) for name in ("asked", "expected", "got")}
    rows = [["" if label is None else str(label) for label in row] for row in grid.rows]
    lists = {name: list(getattr(grid, name)) for name in ("chain", "wrong", "dark", "shifts")}
    return {"rows": rows, "block": grid.block, **lists, **marks}


def _cell(value: object) -> tuple[int, ...] | None:
    if isinstance(value, Sequence) and len(value) == 2:
        return tuple(value) if all(type(n) is int and abs(n) < 10**6 for n in value) else None
    return None
