"""A verdict under a version of its exercise that differs only in points and wording."""

import re
from dataclasses import replace

from grader.exercises.exercise import Exercise
from grader.exercises.inside.statements import is_statement
from grader.exercises.manifest import FILE, Manifest
from grader.judging.verdict import Status, Verdict

_STARTER = re.compile(r"starter(\.[^/]+)?\.py")


def judges_alike(old: Exercise, new: Exercise) -> bool:
    """Given equal suites: a statement's examples are cases."""
    return _what_judges(old) == _what_judges(new)


def _what_judges(exercise: Exercise) -> tuple[object, ...]:
    manifest = exercise.manifest
    code = {n: text for n, text in exercise.texts.items() if n != FILE and not _is_wording(n)}
    rules = [(name, own.model_dump(exclude={"points"})) for name, own in manifest.functions.items()]
    rest = manifest.model_dump(exclude={"title", "equivalent", "functions", "classes", "program"})
    return code, rules, rest, list(manifest.classes), exercise.data, exercise.private_data


def _is_wording(file: str) -> bool:
    return is_statement(file) or bool(_STARTER.fullmatch(file))


def rescored(verdict: Verdict, manifest: Manifest) -> Verdict | None:
    """None where a part's points have changed and it earned a share, which was stored rounded."""
    functions = []
    for function in verdict.functions:
        rules = manifest.functions[function.name]
        if function.max_score != rules.points:
            if (
                rules.partial_credit
                and verdict.status is Status.WRONG
                and not function.status.earns_points
            ):
                return None
            is_earned = function.status.earns_points and verdict.status is not Status.SYNTAX_ERROR
            function = replace(
                function, score=rules.points if is_earned else 0, max_score=rules.points
            )
        functions.append(function)
    score = round(sum(function.score for function in functions), 6)
    return replace(verdict, score=score, max_score=manifest.max_score, functions=tuple(functions))
