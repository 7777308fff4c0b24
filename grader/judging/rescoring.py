"""A verdict under a version of its exercise that differs only in points and wording."""

import ast
import re
from dataclasses import replace

from grader.exercises.exercise import Exercise
from grader.exercises.inside.statements import is_statement
from grader.exercises.manifest import FILE, Manifest
from grader.exercises.suite import BuiltMistake, Suite
from grader.judging.hints import has_fields
from grader.judging.verdict import FunctionVerdict, Verdict

_STARTER = re.compile(r"starter(\.[^/]+)?\.py")
_MISTAKES = re.compile(r"mistakes(_.*)?\.py")


def what_judges(exercise: Exercise, suite: Suite) -> tuple[object, ...]:
    """Two versions for which this is equal judge alike. A statement's examples are in the suite."""
    manifest = exercise.manifest
    texts = {n: text for n, text in exercise.texts.items() if n != FILE and not is_statement(n)}
    code = {name: text for name, text in texts.items() if not _STARTER.fullmatch(name)}
    if any("starter" in text for text in code.values()):  # a test or a checker may import it
        code = texts
    code = {n: _without_hints(text) if _MISTAKES.fullmatch(n) else text for n, text in code.items()}
    rules = [  # each of a class's methods is here by itself too
        (name, own.model_dump(exclude={"points", "methods"}))
        for name, own in manifest.functions.items()
    ]
    rest = manifest.model_dump(exclude={"title", "equivalent", "functions", "classes", "program"})
    cases = {
        name: replace(own, mistakes=tuple(map(_unworded, own.mistakes)))
        for name, own in suite.functions.items()
    }
    data = exercise.data, exercise.private_data
    return code, rules, rest, list(manifest.classes), data, replace(suite, functions=cases)


def _without_hints(code: str) -> str:
    """Less the docstrings and texts that `@mistake` takes. The suite has what they come to."""
    try:
        tree = ast.parse(code)
    except (SyntaxError, ValueError):  # nothing imports this file, or the suite would not exist
        return code
    for function in ast.walk(tree):
        if isinstance(function, ast.FunctionDef | ast.ClassDef):
            for call in function.decorator_list:
                if isinstance(call, ast.Call) and ast.unparse(call.func) == "mistake":
                    call.keywords = [each for each in call.keywords if not _is_text(each.value)]
                    if ast.get_docstring(function) is not None:
                        del function.body[0]
    return ast.dump(tree)


def _is_text(node: ast.expr) -> bool:
    is_plain = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_plain or isinstance(node, ast.JoinedStr)


def _unworded(mistake: BuiltMistake) -> BuiltMistake:
    """Whether a hint has fields is more than wording: it decides how the mistake is recognised."""
    return replace(mistake, hint={"": "{field}"} if has_fields(mistake.hint) else {})


def rescored(verdict: Verdict, manifest: Manifest, suite: Suite) -> Verdict:
    functions = tuple(_rescored(function, manifest, suite) for function in verdict.functions)
    score = round(sum(function.score for function in functions), 6)
    return replace(verdict, score=score, max_score=manifest.max_score, functions=functions)


def _rescored(function: FunctionVerdict, manifest: Manifest, suite: Suite) -> FunctionVerdict:
    points, hint = manifest.functions[function.name].points, function.hint
    texts = {mistake.id: mistake.hint for mistake in suite.functions[function.name].mistakes}
    if hint and hint.authored and hint.id in texts:
        hint = replace(hint, authored=texts[hint.id])
    return replace(function, score=function.score_out_of(points), max_score=points, hint=hint)
