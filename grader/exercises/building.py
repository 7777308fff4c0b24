"""Builds a suite: generates the cases, then asks the reference and each mistake for its answers."""

import contextlib
import platform
from collections.abc import Collection, Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import Any

from grader.authoring import STOPPED
from grader.errors import ExerciseError
from grader.exercises.display import show
from grader.exercises.exercise import Exercise
from grader.exercises.host import STOP_WORDS, Generated, Host, explain
from grader.exercises.inside.script_shrinking import case_complexity
from grader.exercises.inside.units import EXAMPLE_PLACE
from grader.exercises.manifest import FILE, Limits, Manifest
from grader.exercises.own_tests import with_tests
from grader.exercises.rules import FunctionRules, Kind
from grader.exercises.script_display import show_case
from grader.exercises.skipping import crashed_steps, tied_steps, without, without_digests
from grader.exercises.suite import Batch, BuiltFamily, BuiltMistake, Case, FunctionSuite, Suite
from grader.exercises.work_bounds import with_work_bounds
from grader.sandbox.child import pack
from grader.sandbox.journal import Events, Run
from grader.sandbox.launcher import Sandbox
from grader.sandbox.packages import versions_of
from grader.sandbox.scripts import Script, Seen, Step, as_hook_answer
from grader.sandbox.values import MalformedError, Opaque, Raised, Yielded, decode, encode, is_plain
from grader.text import printable

MAX_CASES = 20_000
# All of a function's answers must fit in a child's journal, with room to spare for its printing.
MAX_ANSWER_CHARS = 16 * 2**20
_RAISED = '["x",'
_CONSTANTS_TRIED = 8
_ENCORE_STRIDE = 12


def build_suite(sandbox: Sandbox, exercise: Exercise) -> Suite:
    packages = exercise.manifest.packages
    suite = _built(sandbox.with_packages(packages), exercise)
    return replace(suite, built_with={"Python": platform.python_version()} | versions_of(packages))


def _built(sandbox: Sandbox, exercise: Exercise) -> Suite:
    if not exercise.manifest.tests:
        return Suite(_with_cases(sandbox, exercise))
    # The examples in docstrings count only beside the author's own cases.
    has_cases = any(fnmatchcase(name, "cases*.py") for name in exercise.files)
    return with_tests(sandbox, exercise, _with_cases(sandbox, exercise) if has_cases else {})


def _with_cases(sandbox: Sandbox, exercise: Exercise) -> dict[str, FunctionSuite]:
    manifest, functions = exercise.manifest, {}
    with contextlib.closing(Host(sandbox, exercise)) as host:
        generated = host.generate()
        try:
            for name, rules in manifest.functions.items():
                own = [family for family in generated if family.function == name]
                if manifest.tests and not own:
                    continue
                skipped = tied = 0
                if left_out := exercise.from_review.left_out.get(name):
                    own = without_digests(own, left_out)
                if rules.skip_crashes:
                    own, skipped = without(crashed_steps, host, name, rules, own)
                if rules.skip_ties:
                    # An example shows how a tie is broken there, so it stays.
                    examples = [family for family in own[:1] if family.place == EXAMPLE_PLACE]
                    own, tied = without(tied_steps, host, name, rules, own[len(examples) :])
                    own = examples + own
                built = _build(host, name, rules, manifest.limits, own)
                functions[name] = replace(built, skipped=skipped, tied=tied)
                if rules.work:
                    functions[name] = with_work_bounds(sandbox, exercise, name, functions[name])
        except MalformedError as error:
            raise ExerciseError(f"the exercise's code gave an unusable result: {error}") from None
    _require_plain_helpers(manifest, functions)
    return functions


def _require_plain_helpers(manifest: Manifest, functions: dict[str, FunctionSuite]) -> None:
    """A stand-in is given a call's arguments, and gives back plain data."""
    for name, rules in manifest.functions.items():
        for helper in rules.uses:
            if helper not in functions:
                raise ExerciseError(f"{FILE}: {name} uses {helper}, which has no cases in cases.py")
            for case in (case for case in functions[helper].visible.cases if case.is_script):
                script = Script.from_data(decode(case.arguments))
                yields = isinstance(decode(case.expected)[0][0], Yielded)
                if script.stdin or script.files or yields or not script.is_one_call:
                    raise ExerciseError(
                        f"{FILE}: {name} uses {helper}, which works with input, files, objects or "
                        "`yield`, so nothing can stand in for it. Take it out of `uses`"
                    )


def _build(
    host: Host,
    name: str,
    rules: FunctionRules,
    limits: Limits,
    generated: list[Generated],
) -> FunctionSuite:
    if not generated:
        raise ExerciseError(
            f'{name} has no cases: add a generator with @cases("{name}") to cases.py'
        )
    parameters, hooks, mistakes, keywords = host.describe(name)
    if rules.draws > 1 and "checker" not in hooks:
        raise ExerciseError(f'{name} has `draws`, so it needs a @checker("{name}") for its answers')
    batches = {}
    for hidden in (False, True):
        inputs = _simplest_first(a for g in generated if g.hidden == hidden for a in g.arguments)
        if len(inputs) > MAX_CASES:
            raise ExerciseError(f"{name} has {len(inputs)} cases; the limit is {MAX_CASES}")
        # Scripts for a class or a program each start afresh, so a repeat could show nothing.
        encore = _encore(inputs) if rules.kind is Kind.FUNCTION else []
        batches[hidden] = _answer(
            host, name, rules, inputs + encore, "checker" in hooks, limits.output_chars
        )
    families = []
    for _, title, hidden, weight, _, found in generated:
        own = set(found)
        members = tuple(n for n, case in enumerate(batches[hidden].cases) if case.arguments in own)
        constant = _is_constant(host, name, batches[hidden].pick(*members), "checker" in hooks)
        families.append(BuiltFamily(printable(title, 200), hidden, weight, members, constant))
    known = [
        BuiltMistake(
            printable(id_, 80),
            {printable(language): printable(text) for language, text in hint.items()},
            _differences(host.call(name, batches[False].packed, mistake=path), batches[False]),
            has_symptom,
        )
        for path, id_, _, hint, has_symptom in mistakes
    ]
    ids = [mistake.id for mistake in known]
    if twice := {id_ for id_ in ids if ids.count(id_) > 1}:
        raise ExerciseError(f"mistakes.py: two mistakes in {name} are both called {min(twice)}")
    return FunctionSuite(
        tuple(parameters),
        batches[False],
        batches[True],
        tuple(families),
        tuple(known),
        tuple(hooks),
        *_earned_time(host, name, batches.values(), limits.times_reference),
        keywords=keywords,
    )


def _earned_time(
    host: Host, name: str, batches: Collection[Batch], factor: float
) -> tuple[float, float]:
    """For a call and for all of them. It is measured once, so that every worker allows the same."""
    if not factor:
        return 0, 0
    call = max(host.slowest(name, batch) for batch in batches)
    total = max(host.call(name, batch.packed).cpu for batch in batches if batch)
    return min(60, round(factor * call, 1)), min(600, round(factor * total))


def _simplest_first(inputs: Iterable[str]) -> list[str]:
    return sorted(set(inputs), key=lambda text: (case_complexity(decode(text)), text))


def _encore(inputs: list[str]) -> list[str]:
    """One case in twelve again, largest first.

    In rising order each call overwrites all that the one before left behind, which would hide a
    table that is kept from call to call.
    """
    return inputs[::_ENCORE_STRIDE][::-1]


def without_detail(answer: str, keeps_message: bool = False) -> str:
    """An exception reduced to its kind: its message and place are the author's own business."""
    if _RAISED not in answer:
        return answer
    value = decode(answer)
    if isinstance(value, list) and all(isinstance(seen, tuple) and seen for seen in value):
        return encode([(_bare(outcome), *rest) for outcome, *rest in value])  # a script's trace
    if keeps_message and isinstance(value, Raised):
        return encode(replace(value, frames=()))
    return encode(_bare(value))


def _bare(outcome: object) -> object:
    return replace(outcome, message="", frames=()) if isinstance(outcome, Raised) else outcome


def to_case(arguments: str, run: Run, index: int, rules: FunctionRules) -> Case:
    """The case for the reference's `index`th answer. Raises if that is no fit answer."""
    value = decode(run.answers[index])
    if Case(arguments, "").is_script and isinstance(value, list):
        steps = Script.from_data(decode(arguments)).steps
        trace = [
            _expected_step(s, Seen(*seen), rules) for s, seen in zip(steps, value, strict=False)
        ]
        if len(trace) < len(steps) and not isinstance(trace[-1].outcome, Raised):
            raise ExerciseError("reference.py: the answers of one script are too large")
        return Case(arguments, encode(trace))
    expected = _expected(value, rules)
    answer = run.answers[index] if expected is value else encode(expected)
    printed = run.events.get(index, Events()).printed if rules.printing == "compared" else ""
    return Case(arguments, answer, printable(printed, len(printed)))


def _expected(value: Any, rules: FunctionRules) -> Any:
    if isinstance(value, Raised):
        declared = [name for name in rules.raises if value.is_a(name)]
        if not declared and value.is_a("PermissionError"):
            raise ExerciseError(
                f"{explain(value)}. Code can open files only in its working folder, which a case "
                "has if it is written as `call(…)`, and not as a tuple"
            )
        if not declared:
            raise ExerciseError(
                f"{explain(value)}. Keep such calls out of the cases or, if that is the right "
                f'outcome, add raises = ["{value.type}"] to the {rules.kind} in exercise.toml'
            )
        message = value.message if rules.exception_messages == "compared" else ""
        return Raised(value.type if value.type in declared else declared[0], message)
    if not is_plain(encode(value)):
        raise ExerciseError(
            f"reference.py: the answer {show(value)} is not plain data. For an iterator, set "
            "`yields`. For an object, have a later step of a script look at it"
        )
    return value


def _expected_step(step: Step, seen: Seen, rules: FunctionRules) -> Seen:
    _expected((seen.arguments, seen.written), rules)
    if step.bind and isinstance(seen.outcome, Opaque):
        return seen
    return seen._replace(outcome=_expected(seen.outcome, rules))


def _answer(
    host: Host,
    name: str,
    rules: FunctionRules,
    inputs: list[str],
    has_checker: bool,
    output_chars: int,
) -> Batch:
    def call(index: int) -> str:
        return printable(show_case(name.partition(".")[0], decode(inputs[index])), 300)

    run = host.call(name, [pack(decode(arguments)) for arguments in inputs])
    if run.stop:
        place = f"reference.py, line {run.stop.line}" if run.stop.line else "reference.py"
        raise ExerciseError(
            f"{place}: {call(len(run.answers))} {STOP_WORDS[run.stop.cause]}; "
            "fix it, or raise the [limits] in exercise.toml"
        )
    cases = []
    for index, arguments in enumerate(inputs):
        try:
            cases.append(to_case(arguments, run, index, rules))
        except ExerciseError as error:
            raise ExerciseError(f"{error} (the call was {call(index)})") from None
        if cases[-1].is_script and any(
            len(seen[1]) > output_chars for seen in decode(cases[-1].expected)
        ):
            raise ExerciseError(
                f"reference.py: {call(index)} prints more than {output_chars} characters. Use "
                "smaller cases, or raise output_chars under [limits]"
            )
    if sum(len(case.expected) + len(encode(case.printed)) for case in cases) > MAX_ANSWER_CHARS:
        raise ExerciseError(f"the answers of {name} are too large: 16 MiB is the limit")
    if has_checker:
        returned = [n for n, case in enumerate(cases) if not _only_raises(case)]
        host.check(name, [(inputs[n], cases[n].expected) for n in returned], strict=True)
    return Batch(tuple(cases))


def _only_raises(case: Case) -> bool:
    return isinstance(as_hook_answer(decode(case.arguments), decode(case.expected)), Raised)


def _is_constant(host: Host, name: str, family: Batch, has_checker: bool) -> bool:
    outcomes = dict.fromkeys((case.expected, case.printed) for case in family.cases)
    if len(outcomes) == 1 or not has_checker:
        return len(outcomes) == 1
    return any(
        all(host.check(name, [(case.arguments, answer) for case in family.cases], strict=False))
        for answer, _ in list(outcomes)[:_CONSTANTS_TRIED]
    )


def _differences(run: Run, batch: Batch) -> dict[int, str]:
    answers = [*run.answers, encode(STOPPED)] if run.stop else run.answers
    return {n: without_detail(a) for n, a in enumerate(answers) if a != batch.expected[n]}
