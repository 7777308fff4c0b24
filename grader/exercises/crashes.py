"""`skip_crashes`: what the reference itself cannot answer is no case."""

from dataclasses import replace
from typing import Any

from grader.exercises.host import Generated, Host
from grader.exercises.inside.script_shrinking import without_orphans
from grader.exercises.rules import FunctionRules
from grader.sandbox.child import pack
from grader.sandbox.scripts import GRADED, Script
from grader.sandbox.values import Raised, decode, encode

# Each round takes one step out of a script. After these, a script ends before its next crash.
_ROUNDS = 20


def without_crashes(host: Host, name: str, rules: FunctionRules, family: Generated) -> Generated:
    kept, pending = [], list(dict.fromkeys(family.arguments))
    for number in range(_ROUNDS + 2):
        run = host.call(name, [pack(decode(case)) for case in pending])
        # A reference that is stopped has not crashed. Building the suite reports that.
        kept += pending[len(run.answers) :]
        shortened = []
        for case, answer in zip(pending, run.answers, strict=False):
            step = _crashed_step(decode(case), decode(answer), rules)
            if step is None:
                kept.append(case)
            elif rest := _without(decode(case), step, is_last=number >= _ROUNDS):
                shortened.append(rest)
        if not (pending := shortened):
            break
    return family._replace(arguments=kept)


def _crashed_step(case: Any, answer: Any, rules: FunctionRules) -> int | None:
    is_trace = isinstance(case, dict) and isinstance(answer, list)
    for step, outcome in enumerate([seen[0] for seen in answer] if is_trace else [answer]):
        if isinstance(outcome, Raised) and not any(map(outcome.is_a, rules.raises)):
            return step
    return None


def _without(case: Any, step: int, is_last: bool) -> str | None:
    if not isinstance(case, dict):
        return None
    script = Script.from_data(case)
    later = () if is_last else script.steps[step + 1 :]
    steps = without_orphans([*script.steps[:step], *later])
    if all(each.target != GRADED for each in steps):
        return None
    return encode(replace(script, steps=steps).to_data())
