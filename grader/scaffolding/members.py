"""What a class shows to the outside. Its insides are a student's own business."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from grader.exercises.literals import quoted
from grader.sandbox.scripts import OPERATORS
from grader.scaffolding.drawing import Drawing
from grader.scaffolding.generators import LowerBounds
from grader.scaffolding.likeness import Clues, one_of
from grader.scaffolding.parameters import Argument, Parameter, parameters_of
from grader.scaffolding.parts import GAP
from grader.scaffolding.preconditions import Evidence
from grader.scaffolding.solution import Solution, docstrings, last_name, names_in, results_of

_MOST_LOOKS = 4
_CONSTRUCTORS = ("__init__", "__post_init__")


@dataclass(frozen=True)
class Classes:
    solution: Solution

    def lineage(self, name: str) -> list[ast.ClassDef]:
        """Its bases in the file, and then the class itself."""
        own = self.solution.classes[name]
        known = (self.solution.classes.get(last_name(base)) for base in own.bases)
        bases = [base.name for base in known if base and base.lineno < own.lineno]
        return [*(each for base in bases for each in self.lineage(base)), own]

    def bases(self, name: str) -> set[str]:
        return {last_name(base) for each in self.lineage(name) for base in each.bases}

    def is_exception(self, name: str) -> bool:
        return any(base.endswith(("Error", "Exception")) for base in self.bases(name))

    def is_abstract(self, name: str) -> bool:
        nodes = (node for method in self.methods(name).values() for node in ast.walk(method))
        return bool({"abstractmethod", "NotImplementedError"} & names_in(nodes))

    def is_record(self, name: str) -> bool:
        return "dataclass" in self.decorators(name) or "NamedTuple" in self.bases(name)

    def decorators(self, name: str) -> str:
        return " ".join(ast.unparse(d) for each in self.lineage(name) for d in each.decorator_list)

    def _statements(self, name: str) -> list[ast.stmt]:
        return [statement for each in self.lineage(name) for statement in each.body]

    def methods(self, name: str) -> dict[str, ast.FunctionDef]:
        """A property is there by its getter."""
        functions = (each for each in self._statements(name) if isinstance(each, ast.FunctionDef))
        return {each.name: each for each in functions if not marks(each) & {"setter", "deleter"}}

    def setters(self, name: str) -> dict[str, ast.FunctionDef]:
        functions = (each for each in self._statements(name) if isinstance(each, ast.FunctionDef))
        return {each.name: each for each in functions if "setter" in marks(each)}

    def fields(self, name: str) -> list[Parameter]:
        found = {}
        for statement in self._statements(name) if self.is_record(name) else ():
            match statement:
                case ast.AnnAssign(ast.Name(field), annotation, default):
                    if not re.search("ClassVar|init=False", ast.unparse(statement)):
                        found[field] = Parameter(field, annotation, default)
        return [each for each in found.values() if not each.name.startswith("_")]

    def attributes(self, name: str) -> dict[str, bool]:
        """The public ones, and whether a student is told of each."""
        found = []
        for statement in self._statements(name):
            match statement:
                case ast.Assign([ast.Name(attribute)]) | ast.AnnAssign(ast.Name(attribute)):
                    found.append(attribute)
            for node in ast.walk(statement):
                match node:
                    case ast.Attribute(ast.Name("self"), attribute, ast.Store()):
                        found.append(attribute)
        text = docstrings(*self.lineage(name))
        shown = {n.attr for n in self.solution.example_nodes if isinstance(n, ast.Attribute)}
        shown |= {each.name for each in self.fields(name) if "field(" not in _default(each)}
        # "A stack of items" is prose, and does not ask for `items`.
        shown |= set(re.findall(r"\w?\.(\w+)", text)) | set(
            re.findall(r"(?m)^\s*(\w+) ?[:(]", text)
        )
        for sentence in re.findall(r"(?i)[^.]*\battributes?\b[^.]*", text):
            shown |= set(re.findall(r"\w+", sentence))
        parameters = {
            n.arg for m in self._statements(name) for n in ast.walk(m) if isinstance(n, ast.arg)
        }
        shown |= set(re.findall(r"`(\w+)`", text)) - parameters
        public = (each for each in found if each[0] != "_" and each not in self.methods(name))
        return {each: each in shown for each in public}

    def shows_repr(self, name: str) -> bool:
        """Whether the exact text is given, or is all there is to see."""
        wanted = "".join(example.source + example.want for example in self.solution.examples)
        is_shown = re.search(rf"repr\(|^{name}\(", wanted, re.MULTILINE)
        return bool(is_shown or docstrings(self.methods(name)["__repr__"]))

    def public_methods(self, name: str) -> dict[str, ast.FunctionDef]:
        methods = self.methods(name)
        return {
            key: method
            for key, method in methods.items()
            if (key[0] != "_" or key in OPERATORS) and (key != "__repr__" or self.shows_repr(name))
        }

    def unreachable(self, name: str) -> Iterator[str]:
        """What is not graded, and why."""
        for key in self.methods(name).keys() - self.public_methods(name).keys():
            if key == "__repr__":
                yield f"{name}.__repr__: no example or docstring shows its text"
            elif key.endswith("__") and key not in _CONSTRUCTORS:
                yield f"{name}.{key}: no step is made for this special method"
        for attribute, is_shown in self.attributes(name).items():
            if not is_shown:
                yield (
                    f"{name}.{attribute}: no example or docstring shows this attribute, so a "
                    "student's class need not have it"
                )
        for statement in self._statements(name):
            if (
                isinstance(statement, ast.ClassDef | ast.AsyncFunctionDef)
                and statement.name[0] != "_"
            ):
                yield f"{name}.{statement.name}: only ordinary methods are called"

    def returned_by(self, function: ast.FunctionDef, owner: str = "") -> str:
        """The class of the object that it returns, if any."""
        names = [ast.unparse(function.returns).strip("'")] if function.returns else []
        names = [re.sub(r"Optional\['?|'?\]$|'? \| None", "", name) for name in names]
        names += [ast.unparse(r.func) for r in results_of(function) if isinstance(r, ast.Call)]
        names = [
            owner if n in ("Self", "cls", "type(self)", "self.__class__") else n for n in names
        ]
        return next((name for name in names if name in self.solution.classes), "")

    def looks(self, name: str) -> list[str]:
        """Steps without arguments that show something of an object, as in `.read("x")`."""
        if not name:
            return []
        found = [f".read({quoted(key)})" for key, shown in self.attributes(name).items() if shown]
        for key, method in self.public_methods(name).items():
            is_look = results_of(method) and not self.returned_by(method, name)
            if is_look and len(parameters_of(method)) == 1:
                found.append(f".{'read' if is_property(method) else 'do'}({quoted(key)})")
        return found[:_MOST_LOOKS]

    def arguments(
        self,
        name: str,
        method: ast.FunctionDef | None,
        floor: LowerBounds,
        objects: Mapping[str, str],
    ) -> list[Argument]:
        """For a method or, without one, for the constructor."""
        function = method or self.methods(name).get("__init__")
        parameters = self.fields(name)
        if function:
            parameters = parameters_of(function)[0 if "staticmethod" in marks(function) else 1 :]
        parameters = [each for each in parameters if "field(" not in _default(each)]
        names = [each.name for each in parameters]
        examples = self.solution.calls(method.name if method else name, names, bool(method))
        function = function or ast.FunctionDef(
            name, ast.arguments([], [], None, [], [], None, []), [], []
        )
        own = [each for key, each in self.methods(name).items() if key in _CONSTRUCTORS]
        own = [method] if method else [*own, *self.setters(name).values()]
        nodes = [node for each in own for node in ast.walk(each)]
        variables = (self.solution.defined.get(each) for each in names_in(nodes))
        nodes += [n for v in variables if isinstance(v, ast.Assign) for n in ast.walk(v)]
        context = ast.get_docstring(self.solution.classes[name]) or ""
        evidence = Evidence(function, Clues(nodes), examples, docstrings(*own), context)
        drawing = Drawing(self.solution, evidence, floor, objects, is_narrow=True)
        return [drawing.argument(self._typed(name, method, each)) for each in parameters]

    def _typed(self, name: str, method: ast.FunctionDef | None, parameter: Parameter) -> Parameter:
        annotation = ast.unparse(parameter.annotation).strip("'") if parameter.annotation else ""
        is_peer = parameter.name == "other" or (method and method.name in ("__eq__", "__ne__"))
        if annotation == "Self" or (is_peer and annotation in ("", "object", "Any")):
            return parameter._replace(annotation=ast.Name(name))
        if not annotation and method and method.name in OPERATORS:
            return parameter._replace(annotation=ast.Name("Any"))
        return parameter

    def makers(self, floor: LowerBounds) -> dict[str, str]:
        """For each class whose arguments are known, the step that makes an object of it."""
        found: dict[str, str] = {}
        for name in self.solution.classes:
            if self.is_exception(name) or self.is_abstract(name) or "Enum" in self.bases(name):
                continue
            arguments = self.arguments(name, None, floor, found)
            given = listed([each for each in arguments if not each.parameter.default])
            if GAP not in given:
                found[name] = f"use({', '.join([quoted(name), *given])})"
                for base in filter(
                    self.is_abstract, self.bases(name) & self.solution.classes.keys()
                ):
                    found[base] = one_of([*filter(None, [found.get(base)]), found[name]])
        return found


def marks(function: ast.FunctionDef) -> set[str]:
    return names_in(function.decorator_list)


def is_property(function: ast.FunctionDef) -> bool:
    return bool(marks(function) & {"property", "cached_property"})


def listed(arguments: list[Argument]) -> list[str]:
    return [
        f"{each.parameter.name}={each.code}" if each.parameter.is_keyword else each.code
        for each in arguments
    ]


def _default(parameter: Parameter) -> str:
    return ast.unparse(parameter.default) if parameter.default else ""
