"""Makes an exercise's files from a reference solution. The solution runs only in the sandbox."""

import ast
import contextlib
import copy
import doctest
import json
from dataclasses import dataclass, field

from grader.checking.generators import (
    DRAW_SPREAD,
    FLOORS,
    SPREAD,
    Generators,
    LowerBounds,
    UnknownTypeError,
    type_like,
)
from grader.checking.solution import definitions, reachable
from grader.errors import ExerciseError, InputError
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise
from grader.sandbox.launcher import Sandbox

_CASES = 500
_HEADER = "from grader.authoring import cases\n"
# With these an author tries out their file. They are not for students to write.
_NOT_GRADED = ("main", "test")
# Annotations that say less than an example does.
_BARE = ("list", "tuple", "set", "dict")
# Names that a generator needs for itself.
_TAKEN = ("rng", "range", "list", "tuple", "set", SPREAD)


@dataclass
class Scaffold:
    files: dict[str, str]
    functions: list[str]
    gaps: list[str] = field(default_factory=list)  # what the author must still supply


def scaffold(sandbox: Sandbox, title: str, filename: str, source: str) -> Scaffold:
    try:
        tree = ast.parse(source, filename)
    except (SyntaxError, RecursionError, MemoryError) as error:
        line, words = (
            getattr(error, "lineno", 1),
            getattr(error, "msg", "this is nested too deeply"),
        )
        raise InputError(f"{filename}, line {line}: {words}") from None
    solution = _Solution(source, tree)
    if not solution.functions:
        raise InputError(f"{filename} defines no function to grade: it needs a def at the margin")
    cases, gaps = _HEADER, []
    for name in solution.functions:
        text, unknown = _bold_family(sandbox, solution, name)
        cases += text
        for parameter in unknown:
            line = cases.count("\n", 0, cases.rindex(f" {parameter} = ...")) + 1
            gaps.append(
                f"cases.py, line {line}: replace `...` with a value for `{parameter}`, such as "
                f"rng.randint(0, 9). No type annotation or example shows what {name} takes there."
            )
    files = {
        "exercise.toml": f"title = {json.dumps(title, ensure_ascii=False)}\n"
        + "".join(map(solution.table, solution.functions)),
        "reference.py": source,
        "cases.py": cases,
        "statement.en.md": solution.statement(title),
        "starter.py": "\n\n\n".join(map(_stub, solution.functions.values())) + "\n",
    }
    return Scaffold(files, list(solution.functions), gaps)


def _bold_family(sandbox: Sandbox, solution: "_Solution", name: str) -> tuple[str, list[str]]:
    """The family with the widest values on which the solution does not stumble."""
    manifest = 'title = ""\n' + solution.table(name, alone=True)
    boldest, unknown = solution.family(name, FLOORS[0])
    for text in (
        () if unknown else dict.fromkeys(solution.family(name, floor)[0] for floor in FLOORS)
    ):
        files = {
            "exercise.toml": manifest,
            "reference.py": solution.source,
            "cases.py": _HEADER + text,
        }
        with contextlib.suppress(ExerciseError):
            build_suite(sandbox, Exercise(files))
            return text, []
    return boldest, unknown


class _Solution:
    def __init__(self, source: str, tree: ast.Module) -> None:
        self.source = source
        self._tree = tree
        self._defined = definitions(tree)
        self.functions = {
            name: node
            for name, node in self._defined.items()
            if isinstance(node, ast.FunctionDef) and name.split("_")[0] not in ("", *_NOT_GRADED)
        }

    def _nodes(self, name: str) -> list[ast.AST]:
        used = reachable(self._defined, [name])
        return [node for each in used for node in ast.walk(self._defined[each])]

    def table(self, name: str, alone: bool = False) -> str:
        near = reachable(self._defined, [name], stop=self.functions)
        # Functions that call each other have no order in which to follow through.
        uses = [
            n for n in near if n in self.functions and name not in reachable(self._defined, [n])
        ]
        raised = (
            getattr(n.exc, "func", n.exc) for n in self._nodes(name) if isinstance(n, ast.Raise)
        )
        raises = sorted(
            {kind.id for kind in raised if isinstance(kind, ast.Name) and kind.id[0].isupper()}
        )
        own = list(ast.walk(self.functions[name]))
        prints = any(
            isinstance(node, ast.Name) and node.id == "print" for node in self._nodes(name)
        )
        returns = any(isinstance(node, ast.Return) and node.value for node in own)
        settings = {
            "points": 10 if len(self.functions) == 1 else 2,
            "uses": [] if alone else uses,
            "raises": raises,
            "printing": "compared" if prints and not returns else "",
        }
        lines = [f"{k} = {json.dumps(v, ensure_ascii=False)}\n" for k, v in settings.items() if v]
        key = name if name.isascii() else f'"{name}"'
        return f"\n[functions.{key}]\n{''.join(lines)}"

    def family(self, name: str, floor: LowerBounds) -> tuple[str, list[str]]:
        """Its text for cases.py, and the parameters for which no value could be made up."""
        arguments, examples = self.functions[name].args, self._example_arguments(name)
        parameters = [*arguments.posonlyargs, *arguments.args]
        required = len(parameters) - len(arguments.defaults)
        for index, default in enumerate(arguments.defaults, required):
            with contextlib.suppress(ValueError, TypeError):
                examples.setdefault(index, []).append(ast.literal_eval(default))
        nodes = self._nodes(name)
        signed = any(map(_minds_the_sign, nodes)) or any(
            type(value) is int and value < 0 for values in examples.values() for value in values
        )
        divides = any(isinstance(node, ast.Mod | ast.FloorDiv) for node in nodes)
        generators = Generators(self._defined, self._constants(name), floor, signed, divides)
        draws = {}
        for index, parameter in enumerate(parameters):
            variable = f"some_{parameter.arg}" if parameter.arg in _TAKEN else parameter.arg
            seen = type_like(examples.get(index, []))
            vague = not parameter.annotation or ast.unparse(parameter.annotation) in _BARE
            annotation = ast.Constant(seen) if seen and vague else parameter.annotation
            try:
                draw = generators.expression(annotation) if annotation else "..."
            except (UnknownTypeError, RecursionError):
                draw = "..."
            if draw == "..." and index >= required:
                break
            draws[variable] = draw
        lines = [f"{variable} = {draw}" for variable, draw in draws.items()]
        if any(SPREAD in draw for draw in draws.values()):
            lines.insert(0, DRAW_SPREAD)
        for given in dict.fromkeys([required, len(draws)]):
            names = ", ".join(list(draws)[:given])
            lines.append(f"yield {names if given > 1 else f'({names},)' if given else '()'}")
        head = f'\n\n@cases("{name}")\ndef random_{name}(rng):\n    """Random arguments."""\n'
        body = f"    for _ in range({_CASES}):\n" + "".join(f"        {line}\n" for line in lines)
        return head + body, [variable for variable, draw in draws.items() if draw == "..."]

    def _constants(self, name: str) -> list[object]:
        """Without docstrings, messages and answers, which say nothing about the arguments."""
        nodes = self._nodes(name)
        idle = {id(n.value) for n in nodes if isinstance(n, ast.Expr | ast.Return)}
        idle |= {
            id(n) for raising in nodes if isinstance(raising, ast.Raise) for n in ast.walk(raising)
        }
        return [n.value for n in nodes if isinstance(n, ast.Constant) and id(n) not in idle]

    def _example_arguments(self, name: str) -> dict[int, list[object]]:
        """The literal values that the docstrings' examples pass, by position."""
        found: dict[int, list[object]] = {}
        holders: list[ast.Module | ast.FunctionDef] = [self._tree, *self.functions.values()]
        for holder in holders:
            with contextlib.suppress(ValueError, SyntaxError):  # `check` reports a broken one
                examples = doctest.DocTestParser().get_examples(ast.get_docstring(holder) or "")
                for node in ast.walk(ast.parse("".join(example.source for example in examples))):
                    if isinstance(node, ast.Call) and ast.unparse(node.func) == name:
                        for index, argument in enumerate(node.args):
                            with contextlib.suppress(ValueError, TypeError):
                                value = ast.literal_eval(argument)
                                found.setdefault(index, []).append(value)
        return found

    def statement(self, title: str) -> str:
        parts = [f"# {title}", _as_markdown(ast.get_docstring(self._tree) or "")]
        for function in self.functions.values():
            parts.append(f"## `{_stub(function).partition(chr(10))[0][4:-1]}`")
            parts.append(_as_markdown(ast.get_docstring(function) or ""))
        return "\n\n".join(filter(None, parts)) + "\n"


def _minds_the_sign(node: ast.AST) -> bool:
    match node:
        case ast.Name("abs") | ast.Compare(
            _, [ast.Lt() | ast.GtE() | ast.LtE(), *_], [ast.Constant(0), *_]
        ):
            return True
    return False


def _stub(function: ast.FunctionDef) -> str:
    """Without annotations, which may name things that only the solution defines."""
    arguments = copy.deepcopy(function.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"def {function.name}({ast.unparse(arguments)}):\n    pass"


def _as_markdown(docstring: str) -> str:
    paragraphs = []
    for paragraph in docstring.split("\n\n"):
        prose, prompt, rest = paragraph.partition(">>>")
        indent = prose[len(prose.rstrip(" ")) :]
        paragraphs += [prose.strip(), prompt and f"```python\n{indent}{prompt}{rest}\n```"]
    return "\n\n".join(filter(None, paragraphs))
