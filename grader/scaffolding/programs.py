"""The part of an exercise for a program: its typed input, its arguments and its files."""

import ast
import re
from dataclasses import replace

from grader.exercises.literals import quoted
from grader.exercises.rules import PROGRAM
from grader.sandbox.scripts import lines_of
from grader.scaffolding.files import Opened, opened_by
from grader.scaffolding.generators import FLOORS, LowerBounds
from grader.scaffolding.input_bounds import keep_within_bounds
from grader.scaffolding.input_edges import reach_branches
from grader.scaffolding.input_reading import (
    provides_for_no_lines,
    reads_in_a_loop,
    reads_input,
    sentinel,
    shape_from_code,
    start_from_code,
)
from grader.scaffolding.input_samples import Sampler
from grader.scaffolding.likeness import Clues, number_like
from grader.scaffolding.parts import GAP, Part, Trials, family, indented, validity
from grader.scaffolding.shapes import Shape
from grader.scaffolding.solution import Solution, docstrings, names_in
from grader.scaffolding.texts import text_like
from grader.scaffolding.ties import key_test, ties_in

_RUNS = 200
_WITHOUT_SAMPLES = (
    "with no sample, the input is negative or empty only where your solution tests for that. If "
    "the task allows negative numbers anyway, start again with a sample that has one"
)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


def actions(solution: Solution) -> list[ast.stmt]:
    """The statements at the margin that do more than define something."""
    statements = (each for each in solution.tree.body if not isinstance(each, _DEFINITIONS))
    return [s for s in statements if not isinstance(getattr(s, "value", None), ast.Constant)]


def is_program(solution: Solution, defines_something: bool) -> bool:
    """A few calls of `print` below some functions only try those out."""
    nodes = solution.nodes(*actions(solution))
    names = names_in(nodes)
    if reads_input(nodes) or {"argv", "parse_args"} & names:
        return True
    return not defines_something and bool({"print", "write", "write_text"} & names)


def program_part(solution: Solution, trials: Trials) -> Part:
    writer, modest = _ProgramWriter(solution), _ProgramWriter(solution, is_modest=True)
    found = trials.first_sound(each.part(floor) for each in (writer, modest) for floor in FLOORS)
    if not found and writer.samples:
        return writer.part(FLOORS[0], draws=False)
    return found or writer.part(FLOORS[0])


class _ProgramWriter:
    def __init__(self, solution: Solution, is_modest: bool = False) -> None:
        self._solution = solution
        self._nodes = solution.nodes(*actions(solution))
        self._clues = Clues(self._nodes, None, docstrings(solution.tree), is_modest)
        self._is_typed = reads_input(self._nodes)
        self.samples = list(dict.fromkeys(solution.samples.values())) if self._is_typed else []

    def part(self, floor: LowerBounds, draws: bool = True) -> Part:
        opened = opened_by(self._solution, self._solution.tree, [], floor)
        body, given, gaps, guesses = [], [], dict(opened.gaps), list(opened.guesses)
        typed_names = [each for each in opened.names if not each.startswith("argv[")]
        shape = self._shape(floor) if self._is_typed and draws and not typed_names else None
        if len(typed_names) == 1 and self._is_typed and self._reads_one_line(floor):
            given.append(opened.names[typed_names[0]])
            guesses.append("the input is the name of the file")
        elif shape:
            body, given = shape.code("lines"), ["*lines"]
            origin = "like the samples" if self.samples else "by the code that reads it"
            guesses.insert(0, f"the input, {origin}, is {shape.words}")
            guesses += [] if self.samples else [_WITHOUT_SAMPLES]
        elif self.samples:
            body, given = [f"text = rng.choice({quoted(self.samples)})"], ["text"]
            guesses.insert(0, "nothing about the input: only your samples are used, so add more")
        elif self._is_typed:
            body, given = [f"lines = {GAP}"], ["*lines"]
            gaps["lines"] = (
                "a list of the lines to type, such as [rng.randint(1, 9)]. The code does not show "
                "what they are like. Or start again, with a few samples after --input."
            )
        if {"argv", "parse_args"} & names_in(self._nodes):
            argv = self._argv(opened, floor)
            body.append(f"argv = {argv or GAP}")
            given.append("argv=argv")
            if argv:
                guesses.append("the arguments, from how sys.argv is used")
            else:
                gaps["argv"] = 'a list of the arguments, such as ["-n", rng.randint(1, 9)].'
        given += [f"files={opened.files}"] if opened.files else []
        run = f"yield run({', '.join(given)})"
        is_random = bool(shape or opened.lines or gaps or "argv=argv" in given)
        runs = 2 * _RUNS if shape and shape.is_keyed else _RUNS  # many are left out for a repeat
        lines = [f"for _ in range({runs}):", *indented([*body, *opened.lines, run])]
        cases, example = "", ""
        if self.samples and given[0] in ("*lines", "text") and len(given) == 1:
            typed = (f"yield {quoted(each)}" for each in self.samples)
            cases = family(PROGRAM, "samples", "The samples.", typed)
            example = self.samples[0]
        if is_random or not cases:
            lines = lines if is_random or body else [run]
            cases += family(PROGRAM, "random_input", "Random input.", lines + self._misuse(given))
        ties = ties_in(self._nodes, docstrings(self._solution.tree))
        valid = ""
        if shape and given == ["*lines"]:
            conditions = shape.conditions
            setup = ["lines = script.stdin"] if conditions[1:] else []
            valid = validity(PROGRAM, "script", conditions, setup)
        return Part(
            PROGRAM,
            PROGRAM,
            {},
            cases,
            valid,
            guesses,
            gaps=gaps,
            data=opened.data,
            ties=ties,
            example=example,
        )

    def _shape(self, floor: LowerBounds) -> Shape | None:
        samples = [[line.rstrip() for line in lines_of(each)] for each in self.samples]
        if samples:
            may_repeat = reads_in_a_loop(self._solution, self._nodes)
            sampler = Sampler(self._clues, floor.number, docstrings(self._solution.tree))
            shape = sampler.shape(samples, may_repeat)
        else:
            shape = shape_from_code(self._solution, actions(self._solution), floor, self._clues)
        if shape:
            as_read = start_from_code(self._solution, actions(self._solution), floor)
            clues = replace(self._clues, end=sentinel(self._nodes))
            if not floor.length and provides_for_no_lines(self._nodes):
                shape.fewest = 0
            if not samples:
                reach_branches(shape, self._solution.tree, clues, floor)
            keep_within_bounds(shape, as_read, self._solution, clues)
            shape.key_by_first_field(samples, key_test(self._nodes))
        return shape

    def _reads_one_line(self, floor: LowerBounds) -> bool:
        shape = shape_from_code(self._solution, actions(self._solution), floor)
        return bool(shape and len(shape.head) == 1 and not shape.repeated)

    @property
    def _code(self) -> str:
        statements = (node for node in self._nodes if isinstance(node, ast.stmt))
        return "\n".join(map(ast.unparse, statements)).replace("sys.argv", "argv")

    def _argv(self, opened: Opened, floor: LowerBounds) -> str:
        """Empty where its use is not plain."""
        code, draws = self._code, []
        last = max(map(int, re.findall(r"argv\[(\d)\]", code)), default=0)
        for source in (f"argv[{number}]" for number in range(1, last + 1)):
            use = re.escape(source)
            name = found[1] if (found := re.search(rf"(\w+) = (\w+\()?{use}", code)) else "?"
            kind = re.search(rf"\b(int|float)\(({use}|{re.escape(name)})\)", code)
            draws.append(opened.names.get(source) or self._draw(kind and kind[1], name, floor))
        if rest := re.search(rf"argv\[{last + 1}:\]", code):
            kind = re.search(r"\b(int|float)[(,](?! ?argv\[\d\])", code)
            draws.append(
                f"*({self._draw(kind and kind[1], '?', floor)} for _ in range(rng.randint(1, 4)))"
            )
        is_unpacked = re.search(r", \w+ = argv", code)
        return f"[{', '.join(draws)}]" if (last or rest) and not is_unpacked else ""

    def _draw(self, kind: str | None, name: str, floor: LowerBounds) -> str:
        if kind:
            return number_like([], self._clues, floor.number, name, kind == "float").code
        return text_like([], self._clues, name).code

    def _misuse(self, given: list[str]) -> list[str]:
        """Runs with too few and too many arguments, for a program that counts them."""
        if "argv=argv" not in given or "len(argv)" not in self._code:
            return []
        runs = (
            ", ".join(given).replace("argv=argv", f"argv={wrong}")
            for wrong in ("argv[:-1]", "[*argv, 1]")
        )
        found = [f"yield run({each})" for each in runs]
        return found if re.search(r"len\(argv\) (!=|==|>)", self._code) else found[:1]
