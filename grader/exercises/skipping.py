"""`skip_crashes` and `skip_ties`: what has no answer, or more than one, is no case."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from grader.exercises.from_review import digest
from grader.exercises.host import Generated, Host
from grader.exercises.inside.script_shrinking import without_orphans
from grader.exercises.rules import FunctionRules
from grader.sandbox.child import pack
from grader.sandbox.journal import Events, Run
from grader.sandbox.scripts import GRADED, Script
from grader.sandbox.values import Raised, decode, encode

# Each round takes one step out of a script. After these, a script ends before its next such step.
_ROUNDS = 20

# For each case that was answered, the first step that is unfit, if any. A plain call is step 0.
Steps = list[int | None]
Finder = Callable[[Host, str, FunctionRules, Sequence[str]], Steps]


def without(
    find: Finder, host: Host, name: str, rules: FunctionRules, families: list[Generated]
) -> tuple[list[Generated], int]:
    """And how many cases have gone."""
    kept = [
        _without_in(family, lambda cases: find(host, name, rules, cases)) for family in families
    ]
    drawn = sum(len(set(family.arguments)) for family in families)
    gone = drawn - sum(len(family.arguments) for family in kept)
    return [family for family in kept if family.arguments], gone


def without_digests(families: list[Generated], left_out: Sequence[str]) -> list[Generated]:
    """For the cases that staff have left out."""
    gone = set(left_out)
    kept = (
        family._replace(arguments=[case for case in family.arguments if digest(case) not in gone])
        for family in families
    )
    return [family for family in kept if family.arguments]


def crashed_steps(host: Host, name: str, rules: FunctionRules, cases: Sequence[str]) -> Steps:
    def is_crash(outcome: object) -> bool:
        return isinstance(outcome, Raised) and not any(map(outcome.is_a, rules.raises))

    return [
        next((number for number, seen in enumerate(steps) if is_crash(seen[0])), None)
        for steps in _seen(run_on(host, name, cases), cases)
    ]


def tied_steps(host: Host, name: str, _: FunctionRules, cases: Sequence[str]) -> Steps:
    return tied_steps_in(run_on(host, name, cases), host, name, cases)


def tied_steps_in(run: Run, host: Host, name: str, cases: Sequence[str]) -> Steps:
    """For a caller that has the reference's `run` on these cases already."""

    def first_difference(ours: list[Any], theirs: list[Any]) -> int | None:
        pairs = enumerate(zip(ours, theirs, strict=False))
        return next((number for number, (a, b) in pairs if not _are_alike(a, b)), None)

    other = run_on(host.with_other_choices(), name, cases)
    return list(map(first_difference, _seen(run, cases), _seen(other, cases)))


def run_on(host: Host, name: str, cases: Sequence[str]) -> Run:
    return host.call(name, [pack(decode(case)) for case in cases])


def _seen(run: Run, cases: Sequence[str]) -> list[list[Any]]:
    """For each case, what each of its steps came to: its outcome first, then its effects."""
    answered = cases[: len(run.answers)]
    return [_steps(decode(case), run, index) for index, case in enumerate(answered)]


def _steps(case: Any, run: Run, index: int) -> list[Any]:
    answer = decode(run.answers[index])
    if isinstance(case, dict) and isinstance(answer, list):
        return answer
    return [(answer, run.events.get(index, Events()).printed)]


def _are_alike(ours: tuple[Any, ...], theirs: tuple[Any, ...]) -> bool:
    """The order of a dict does not count, nor the line of an exception, and NaN is like NaN."""
    if isinstance(ours[0], Raised) and isinstance(theirs[0], Raised):
        ours, theirs = (ours[0].type, *ours[1:]), (theirs[0].type, *theirs[1:])
    return ours == theirs or encode(ours) == encode(theirs)


def _without_in(family: Generated, find: Callable[[Sequence[str]], Steps]) -> Generated:
    kept, pending = [], list(dict.fromkeys(family.arguments))
    for number in range(_ROUNDS + 2):
        steps = find(pending)
        # A reference that is stopped has not crashed. Building the suite reports that.
        kept += pending[len(steps) :]
        shortened = []
        for case, step in zip(pending, steps, strict=False):
            if step is None:
                kept.append(case)
            elif rest := _without_step(decode(case), step, is_last=number >= _ROUNDS):
                shortened.append(rest)
        if not (pending := shortened):
            break
    return family._replace(arguments=kept)


def _without_step(case: Any, step: int, is_last: bool) -> str | None:
    if not isinstance(case, dict):
        return None
    script = Script.from_data(case)
    later = () if is_last else script.steps[step + 1 :]
    steps = without_orphans([*script.steps[:step], *later])
    if all(each.target != GRADED for each in steps):
        return None
    return encode(replace(script, steps=steps).to_data())
