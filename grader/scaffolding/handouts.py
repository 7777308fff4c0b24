"""What students are given: the statement and the starter code."""

import ast
import copy
import re
import textwrap

from grader import projects
from grader.checking.stock_phrases import StockPhrase
from grader.exercises.rules import PROGRAM
from grader.sandbox.scripts import lines_of
from grader.scaffolding.beside import Beside
from grader.scaffolding.members import Classes, marks
from grader.scaffolding.parts import Part
from grader.scaffolding.solution import Solution

_KEPT_MARKS = ("property", "staticmethod", "classmethod")


def statement(title: str, solution: Solution, parts: list[Part]) -> str:
    paragraphs = [f"# {title}", _described(solution.tree)]
    for part in parts:
        match solution.defined.get(part.name):
            case _ if part.example:
                paragraphs += [StockPhrase.SAMPLE, input_block(part.example)]
            case _ if part.table == PROGRAM:
                for sample in list(solution.samples.values())[:1]:
                    paragraphs += [StockPhrase.SAMPLE, f"```\n{sample.rstrip()}\n```"]
            case ast.FunctionDef() as function:
                paragraphs += [f"## `{_signature(function)}`", _described(function)]
                paragraphs.append(_raising(solution.raises(function)))
            case ast.ClassDef() as own:
                paragraphs += [f"## `class {own.name}`", _described(own)]
                attributes = [
                    a for a in Classes(solution).attributes(own.name) if a in part.members
                ]
                if attributes:
                    paragraphs.append(f"{StockPhrase.ATTRIBUTES} {_listed(attributes)}.")
                methods = _methods(solution, part)
                # Such as those that only a private method or a setter raises.
                whole = solution.raises(*Classes(solution).lineage(own.name))
                named = solution.raises(*methods, by_itself=True)
                paragraphs.append(_raising(sorted({*whole} - {*named})))
                for method in methods:
                    paragraphs += [f"### `{_signature(method)}`", _described(method)]
                    paragraphs.append(_raising(solution.raises(method, by_itself=True)))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def input_block(text: str) -> str:
    """Every line is kept, since an empty one may be what ends the input."""
    fence = max(["``", *re.findall("`+", text)], key=len) + "`"
    return "\n".join([f"{fence}input", *lines_of(text), fence])


def _raising(names: list[str]) -> str:
    return f"{StockPhrase.RAISES} {_listed(names)}." if names else ""


def _listed(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def starter_of_all(source: str, parts: list[Part], beside: Beside) -> str:
    """For a project it holds each file below a heading, with its imports of the others."""
    modules = {name.removesuffix(".py") for name in (beside.first, *beside.files)}
    files = {}
    for name, text in {beside.first: source, **beside.others}.items():
        tree = ast.parse(text)
        own = [part for part in parts if name == beside.first or part.table != PROGRAM]
        imports = "\n".join(ast.unparse(each) for each in tree.body if _imported(each) & modules)
        files[name] = f"{imports}\n\n\n{starter(Solution(text, tree), own)}".lstrip("\n")
    return projects.join(files)[0] if beside.others else files[beside.first]


def _imported(statement: ast.stmt) -> set[str | None]:
    if isinstance(statement, ast.Import):
        return {each.name for each in statement.names}
    return {statement.module} if isinstance(statement, ast.ImportFrom) else set()


def starter(solution: Solution, parts: list[Part]) -> str:
    classes, graded = (
        Classes(solution),
        {part.name: part for part in parts if part.table != PROGRAM},
    )
    blocks = []
    for name, node in solution.defined.items():
        if isinstance(node, ast.ClassDef) and classes.is_exception(name):
            blocks.append(f"class {name}({', '.join(map(ast.unparse, node.bases))}):\n    pass")
        elif isinstance(node, ast.ClassDef) and name in graded:
            stubs = list(map(_stub, _methods(solution, graded[name])))
            fields = [each.name for each in classes.fields(name)]
            if fields and "__init__" not in classes.methods(name):
                stubs.insert(0, f"def __init__(self, {', '.join(fields)}):\n    pass")
            body = textwrap.indent("\n\n".join(stubs) or "pass", "    ")
            blocks.append(f"class {name}:\n{body}")
        elif isinstance(node, ast.FunctionDef) and name in graded:
            blocks.append(_stub(node))
    if len(graded) < len(parts):
        blocks.append("# Write your program here.")
    return "\n\n\n".join(blocks) + "\n"


def _methods(solution: Solution, part: Part) -> list[ast.FunctionDef]:
    methods = Classes(solution).methods(part.name)
    return [each for key, each in methods.items() if key in ("__init__", *part.members)]


def _signature(function: ast.FunctionDef) -> str:
    """Without annotations, which may name things that only the solution defines."""
    arguments = copy.deepcopy(function.args)
    for node in ast.walk(arguments):
        if isinstance(node, ast.arg):
            node.annotation = None
    return f"{function.name}({ast.unparse(arguments)})"


def _stub(function: ast.FunctionDef) -> str:
    lines = [f"@{mark}" for mark in _KEPT_MARKS if mark in marks(function)]
    return "\n".join([*lines, f"def {_signature(function)}:", "    pass"])


def _described(holder: ast.Module | ast.ClassDef | ast.FunctionDef) -> str:
    """Its docstring in Markdown."""
    paragraphs = []
    for paragraph in (ast.get_docstring(holder) or "").split("\n\n"):
        prose, prompt, rest = paragraph.partition(">>>")
        indent = prose[len(prose.rstrip(" ")) :]
        paragraphs += [prose.strip(), prompt and f"```python\n{indent}{prompt}{rest}\n```"]
    return "\n\n".join(filter(None, paragraphs))
