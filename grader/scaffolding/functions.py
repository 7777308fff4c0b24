"""The part of an exercise for one function."""

import ast
import re

from grader.scaffolding.drawing import Drawing
from grader.scaffolding.files import Opened, opened_by
from grader.scaffolding.generators import DRAW_SPREAD, FLOORS, SPREAD, LowerBounds
from grader.scaffolding.input_reading import reads_input, shape_from_code
from grader.scaffolding.likeness import Clues, one_of
from grader.scaffolding.lookups import draw_keys_together
from grader.scaffolding.members import Classes
from grader.scaffolding.parameters import Argument, Parameter, parameters_of
from grader.scaffolding.parts import (
    GAP,
    NotGradedError,
    Part,
    Trials,
    family,
    heading,
    indented,
    validity,
)
from grader.scaffolding.preconditions import Evidence
from grader.scaffolding.solution import Solution, docstrings, names_in, own_nodes, results_of
from grader.scaffolding.ties import ties_in

_CASES, _CASES_WITH_FILES = 500, 100
_ITEMS_TAKEN = 50


def function_part(solution: Solution, function: ast.FunctionDef, trials: Trials) -> Part:
    if "Callable" in ast.unparse(function.args):
        raise NotGradedError("it takes a function, and a case holds only plain data")
    writer = _FunctionWriter(solution, function)
    return trials.first_sound(map(writer.part, FLOORS)) or writer.part(FLOORS[0])


class _FunctionWriter:
    def __init__(self, solution: Solution, function: ast.FunctionDef) -> None:
        self._solution, self._function, self._name = solution, function, function.name
        self._nodes = solution.nodes(function)
        self._parameters = parameters_of(function)
        self._classes = Classes(solution)
        examples = solution.calls(self._name, [each.name for each in self._parameters])
        self._evidence = Evidence(
            function,
            Clues(self._nodes, prose=docstrings(function)),
            examples,
            docstrings(function),
            ast.get_docstring(solution.tree) or "",
        )

    def part(self, floor: LowerBounds) -> Part:
        opened = opened_by(self._solution, self._function, self._evidence.examples, floor)
        drawing = Drawing(self._solution, self._evidence, floor, self._classes.makers(floor))
        arguments, left_out = self._arguments(drawing, opened)
        body = [
            line for each in arguments for line in (*each.setup, f"{each.variable} = {each.code}")
        ]
        body += draw_keys_together(arguments, self._evidence)
        if any(re.search(rf"\b{SPREAD}\b", line) for line in body):
            body.insert(0, DRAW_SPREAD)
        gaps = {
            each.variable: f"a value for `{each.variable}`, such as rng.randint(0, 9). The "
            f"annotations and examples do not show enough of what {self._name} takes there."
            for each in arguments
            if each.code == GAP
        }
        self._leave_out_undefined(arguments)
        guesses = [
            f"`{each.parameter.name}` is {', '.join(each.guesses)}"
            for each in arguments
            if each.guesses
        ]
        for test in dict.fromkeys(test for each in arguments for test in each.required):
            body += [f"if not {test}:", "    continue"]
        extras = [f"files={opened.files}"] if opened.files else []
        body += opened.lines
        if reads_input(self._nodes):
            shape = shape_from_code(self._solution, self._function.body, floor)
            body += shape.code("lines") if shape else [f"lines = {GAP}"]
            gaps |= {} if shape else {"lines": f"a list of the lines that {self._name} reads."}
            guesses += [f"the input is {shape.words}"] if shape else []
            extras.append('stdin="".join(f"{line}\\n" for line in lines)')
        body += self._yields(arguments, extras, opened.writes)
        loop = [f"for _ in range({_CASES_WITH_FILES if extras else _CASES}):", *indented(body)]
        settings = self._settings(arguments, opened)
        if settings["changing_arguments"]:
            guesses.append("it changes its arguments in place, and those are compared")
        is_plain = not (extras or opened.writes) and not any(
            "use(" in each.code for each in arguments
        )
        return Part(
            self._name,
            heading("functions", self._name),
            settings,
            family(self._name, f"random_{self._name}", "Random arguments.", loop),
            self._valid(arguments) if is_plain and not self._looks else "",
            guesses + opened.guesses,
            left_out,
            gaps | opened.gaps,
            opened.data,
            can_be_stood_in=is_plain and not self._looks and not settings["yields"],
            ties=ties_in(self._nodes, self._evidence.docstring),
        )

    def _leave_out_undefined(self, arguments: list[Argument]) -> None:
        """numpy gives NaN for 0 / 0 where Python raises, and a right answer may avoid that."""
        divides = any(isinstance(node, ast.Div) for node in self._nodes)
        arrays = [each for each in arguments if each.is_array]
        is_plain = all(each.code != GAP and not each.parameter.default for each in arguments)
        if divides and arrays and is_plain and "nan" not in self._evidence.docstring.lower():
            given = ", ".join(map(self._given, arguments))
            test = f"is_defined(reference.{self._name}({given}))"
            arrays[-1].guess("such that the answer has no NaN or infinity", test)
            arguments[-1].required.append(test)

    @property
    def _looks(self) -> list[str]:
        return self._classes.looks(self._classes.returned_by(self._function))

    def _arguments(self, drawing: Drawing, opened: Opened) -> tuple[list[Argument], list[str]]:
        """And what is said of the parameters that get none."""
        signature, found, unused = self._function.args, list[Argument](), list[str]()
        for argument in drawing.arguments(self._parameters):
            parameter = argument.parameter
            if parameter.name in opened.names:
                argument = Argument(parameter, "", opened.names[parameter.name])
            is_unreachable = bool(unused) and not parameter.is_keyword
            if parameter.default and (argument.code == GAP or is_unreachable):
                unused.append(parameter.name)
            else:
                found.append(argument)
        if (rest := signature.vararg) and rest.annotation and not unused:
            items = ast.Constant(f"list[{ast.unparse(rest.annotation)}]")
            found.append(drawing.argument(Parameter(rest.arg, items)))
        elif rest:
            unused.append(f"*{rest.arg}")
        unused += [f"**{signature.kwarg.arg}"] if signature.kwarg else []
        reason = "no annotation or example shows what to give"
        return found, [f"the parameter `{name}` of {self._name}: {reason}" for name in unused]

    def _given(self, argument: Argument) -> str:
        rest, name = self._function.args.vararg, argument.parameter.name
        if rest and rest.arg == name:
            return f"*{argument.variable}"
        value = f"np.array({argument.variable})" if argument.is_array else argument.variable
        return f"{name}={value}" if argument.parameter.is_keyword else value

    def _yields(self, arguments: list[Argument], extras: list[str], writes: bool) -> list[str]:
        """With and without those that are optional."""
        lines: list[tuple[str, ...]] = []
        for chosen in ([each for each in arguments if not each.parameter.default], arguments):
            given = sorted(map(self._given, chosen), key=lambda code: "=" in code)
            is_tuple = not (extras or writes or self._looks) and not any(
                each.parameter.is_keyword or "use(" in each.code for each in chosen
            )
            listed = ", ".join([*given, *extras])
            if self._looks:
                looks = one_of(f"result{look}" for look in self._looks)
                lines.append((f"result = call({listed})", f"yield {looks}"))
            elif is_tuple:
                lines.append(
                    (f"yield {listed if given[1:] else f'({listed},)' if given else '()'}",)
                )
            else:
                lines.append((f"yield call({listed})",))
        return [line for group in dict.fromkeys(lines) for line in group]

    def _valid(self, arguments: list[Argument]) -> str:
        if self._function.args.vararg or self._function.args.kwarg:
            return ""
        variables = {each.parameter.name: each.variable for each in arguments}
        names, conditions = [], []
        for parameter in self._parameters:
            name = parameter.name if parameter.is_keyword else variables.get(parameter.name)
            names += ["*"] if parameter.is_keyword and "*" not in names else []
            names.append((name or parameter.name) + ("=None" if parameter.default else ""))
        for each in arguments:
            if each.parameter.default and each.conditions:
                conditions.append(f"({each.variable} is None or {' and '.join(each.conditions)})")
            else:
                conditions += each.conditions
        arrays = (each.variable for each in arguments if each.is_array)
        as_lists = [f"{name} = np.array({name}).tolist()" for name in arrays]
        return validity(self._name, ", ".join(names), conditions, as_lists)

    def _settings(self, arguments: list[Argument], opened: Opened) -> dict[str, object]:
        function, results = self._function, results_of(self._function)
        is_lazy = (
            any(isinstance(node, ast.Yield | ast.YieldFrom) for node in own_nodes(function))
            or any(isinstance(each, ast.GeneratorExp) for each in results)
            or bool(
                function.returns and re.search("Iterator|Generator", ast.unparse(function.returns))
            )
        )
        is_silent = not (results or is_lazy)
        prints = "print" in names_in(self._nodes) and (is_silent or self._evidence.says("print"))
        can_change = any(re.search("(?i)list|dict|set", each.kind) for each in arguments)
        only_changes = is_silent and not prints and not opened.writes
        changes = can_change and (only_changes or self._evidence.says("in[ -]place"))
        return {
            "raises": self._solution.raises(function),
            "printing": "compared" if prints else "",
            "changing_arguments": "compared" if changes else "",
            "yields": _ITEMS_TAKEN if is_lazy else 0,
        }
