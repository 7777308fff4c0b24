"""The part of an exercise for one class: random steps on two objects that are alive at once."""

import ast
import re
from dataclasses import replace
from itertools import takewhile

from grader.exercises.literals import quoted
from grader.scaffolding.files import opened_by
from grader.scaffolding.generators import FLOORS, LowerBounds
from grader.scaffolding.input_reading import reads_input
from grader.scaffolding.likeness import one_of
from grader.scaffolding.members import Classes, is_property, listed
from grader.scaffolding.parameters import Argument
from grader.scaffolding.parts import (
    GAP,
    NotGradedError,
    Part,
    Trials,
    family,
    heading,
    indented,
)
from grader.scaffolding.solution import Solution, constants_in, docstrings, names_in
from grader.scaffolding.ties import ties_in

_SCRIPTS, _STEPS = 200, 16
_MOST_REPEATS = 20
_BOLD, _CAREFUL = FLOORS[0], FLOORS[-1]


def class_part(solution: Solution, name: str, trials: Trials) -> Part:
    classes = Classes(solution)
    _require_gradable(classes, name)
    whole = _ClassWriter(classes, name, _BOLD).part({})
    for floor in (_BOLD, _CAREFUL):
        if part := trials.first_sound([_ClassWriter(classes, name, floor).part({})]):
            return part
    # One method that cannot be graded should not cost the others.
    unfit = {}
    for member in whole.members:
        alone = _ClassWriter(classes, name, _CAREFUL).part(
            dict.fromkeys({*whole.members} - {member}, "")
        )
        if error := trials.error(replace(alone, settings=alone.settings | {"skip_crashes": True})):
            unfit[member] = re.split(r"\. |; ", error.partition(": ")[2])[0]
    if len(unfit) == len(whole.members):
        return whole
    return trials.first_sound([_ClassWriter(classes, name, _CAREFUL).part(unfit)]) or whole


def _require_gradable(classes: Classes, name: str) -> None:
    solution = classes.solution
    if classes.is_exception(name):
        raise NotGradedError("it is an exception, which counts where it is listed under `raises`")
    if any(base.endswith(("Enum", "Flag")) for base in classes.bases(name)):
        raise NotGradedError("it is an enumeration, and a case holds only plain data")
    if classes.is_abstract(name):
        raise NotGradedError("it is abstract, and counts through its subclasses")
    if classes.public_methods(name):
        return
    if not any(classes.attributes(name).values()):
        raise NotGradedError(
            "it has no public method, and no example or docstring shows an attribute"
        )
    others = [each for key, each in solution.classes.items() if key != name]
    signatures = [
        ast.unparse(part)
        for key in solution.classes.keys() - {name}
        for method in classes.public_methods(key).values()
        for part in (method.args, method.returns)
        if part
    ]
    is_shown = name in names_in(solution.example_nodes) or any(name in each for each in signatures)
    made = (n.func for each in others for n in ast.walk(each) if isinstance(n, ast.Call))
    if name in names_in(made) and not is_shown:
        raise NotGradedError(
            "it is only used inside another class, which students may write without it"
        )


class _ClassWriter:
    def __init__(self, classes: Classes, name: str, floor: LowerBounds) -> None:
        self._classes, self._name, self._floor = classes, name, floor
        self._solution = classes.solution
        self._makers = classes.makers(floor)
        self._gaps: dict[str, str] = {}
        self._guesses: dict[str, list[str]] = {}
        self._left_out = sorted(classes.unreachable(name))

    def part(self, unfit: dict[str, str]) -> Part:
        """`unfit` are members to leave out, with the reason."""
        name, classes = self._name, self._classes
        made = self._calls(None, self._makers)
        make = one_of(f"new({', '.join(given)})" for given in made)
        steps = {key: found for key, found in self._steps().items() if key not in unfit}
        if not steps:
            raise NotGradedError("none of its methods can be called in a case")
        options = [step for found in steps.values() for step in found]
        loop = [
            "one, other = rng.sample(objects, 2)",
            "options = [",
            *indented(f"{each}," for each in options),
            "]",
            "steps.append(rng.choice(options))",
        ]
        if limit := self._size_limit:
            loop[-1] = f"steps += [rng.choice(options)] * rng.choice([1, 1, 1, {limit}])"
        if not any(re.search(r"[ \[(]other\b", each) for each in options):
            loop[0] = "one = rng.choice([objects[0], *objects])"
        # Drawn once for a script, every item would be the same, and a queue would pass as a stack.
        at_once = [each for each in self._gaps if re.search(rf"\b{each}\b", make)]
        loop[:0] = (f"{variable} = {GAP}" for variable in self._gaps if variable not in at_once)
        body = [
            *(f"{variable} = {GAP}" for variable in at_once),
            f"objects = [{make} for _ in range(2)]",
            "steps = []",
            f"for _ in range({_STEPS}):",
            *indented(loop),
            "yield script(*objects, *steps)",
        ]
        if any("spread" in line for line in body):
            body.insert(0, "spread = 4")
        lineage = classes.lineage(name)
        prints = "print" in names_in(self._solution.nodes(*lineage))
        guesses = [f"{', '.join(names)}: {words}" for words, names in self._guesses.items()]
        if any("rng.randint(" in each for each in [make, *options]):
            guesses.append(
                "numbers with no range here are small, or 1 below to 1 above any in your code"
            )
        if "__str__" in steps and not self._shows_text:
            guesses.append("the text of `__str__` must be exactly yours: show it in the statement")
        lines = [f"for _ in range({_SCRIPTS}):", *indented(body)]
        return Part(
            name,
            heading("classes", name),
            {"raises": self._solution.raises(*lineage), "printing": "compared" if prints else ""},
            family(name, f"random_{name.lower()}", "Two objects, used by turns.", lines),
            guesses=guesses,
            left_out=self._left_out + [f"{name}.{key}: {why}" for key, why in unfit.items()],
            gaps=self._gaps,
            members=list(steps),
            ties=ties_in(self._solution.nodes(*lineage), docstrings(*lineage)),
        )

    @property
    def _shows_text(self) -> bool:
        is_shown = {"str", "print"} & names_in(self._solution.example_nodes)
        return bool(is_shown or docstrings(self._classes.methods(self._name)["__str__"]))

    @property
    def _size_limit(self) -> int:
        """A fixed size that an object only reaches if one step is repeated."""
        nodes = self._solution.nodes(*self._classes.lineage(self._name))
        tests = " ".join(ast.unparse(node) for node in nodes if isinstance(node, ast.Compare))
        counts = any(isinstance(n, ast.AugAssign) and ast.unparse(n.value) == "1" for n in nodes)
        limits = [c for c in constants_in(nodes) if isinstance(c, int) and 3 < c <= _MOST_REPEATS]
        return max(limits, default=0) if counts or "len(" in tests else 0

    def _steps(self) -> dict[str, list[str]]:
        name, classes = self._name, self._classes
        shown = (key for key, is_shown in classes.attributes(name).items() if is_shown)
        steps = {key: [f"one.read({quoted(key)})"] for key in shown}
        if "dataclass" in classes.decorators(name) and "eq=False" not in classes.decorators(name):
            steps["__eq__"] = ['one.do("__eq__", other)']
        if "order=True" in classes.decorators(name):
            steps["__lt__"] = ['one.do("__lt__", other)']
        for key, method in classes.public_methods(name).items():
            if reason := self._obstacle(method):
                self._left_out.append(f"{name}.{key}: {reason}")
            else:
                steps[key] = self._uses(method)
        return steps

    def _obstacle(self, method: ast.FunctionDef) -> str:
        opened = opened_by(self._solution, method, [], self._floor)
        if reads_input(ast.walk(method)) or opened.files or opened.names:
            return "it needs input or a file: add a script with `stdin` or `files` for it"
        if "Callable" in ast.unparse(method.args):
            return "it takes a function, and a case holds only plain data"
        return ""

    def _uses(self, method: ast.FunctionDef) -> list[str]:
        key, objects = quoted(method.name), self._makers | {self._name: "other"}
        if method.name == "__hash__":  # right hashes of different objects may or may not be equal
            return [f"one.do({key}, one)"]
        if is_property(method):
            steps = [f"one.read({key})"]
        else:
            steps = [
                f"one.do({', '.join([key, *given])})" for given in self._calls(method, objects)
            ]
        looks = self._classes.looks(self._classes.returned_by(method, self._name))
        if looks and method.name != "__iter__":
            steps = [step + look for step in steps for look in looks]
        if setter := self._classes.setters(self._name).get(method.name):
            steps += [f"one.assign({key}, {given[0]})" for given in self._calls(setter, objects)]
        return steps

    def _calls(self, method: ast.FunctionDef | None, objects: dict[str, str]) -> list[list[str]]:
        """The arguments, without and with those that are optional."""
        arguments = self._classes.arguments(self._name, method, self._floor, objects)
        owner = f"{self._name}.{method.name}" if method else self._name
        usable = list(
            takewhile(lambda each: each.code != GAP or not each.parameter.default, arguments)
        )
        for argument in arguments[len(usable) :]:
            self._left_out.append(
                f"the parameter `{argument.parameter.name}` of {owner}: no annotation or example "
                "shows what to give"
            )
        for argument in usable:
            self._note(argument, owner)
        required = [each for each in usable if not each.parameter.default]
        return [listed(required), listed(usable)] if required != usable else [listed(usable)]

    def _note(self, argument: Argument, owner: str) -> None:
        name = argument.parameter.name
        if argument.code == GAP:
            argument.code = f"some_{name}"
            self._gaps[argument.code] = (
                f"a value for `{argument.code}`, such as rng.randint(0, 9). The annotations and "
                f"examples do not show enough of what {owner} takes there."
            )
        if argument.guesses:
            names = self._guesses.setdefault(", ".join(argument.guesses), [])
            names += [] if f"`{name}`" in names else [f"`{name}`"]
