"""Makes an exercise's files from a program, and pairs of files such as 1.in and 1.out."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import PurePath

from grader.errors import InputError
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise
from grader.exercises.rules import PROGRAM
from grader.judging.outputs import text_difference
from grader.judging.traces import read_trace
from grader.sandbox.launcher import Sandbox
from grader.sandbox.scripts import Script, lines_of
from grader.sandbox.values import decode
from grader.scaffolding.beside import ALONE, Beside
from grader.scaffolding.handouts import starter_of_all, statement
from grader.scaffolding.parts import Part, cases_file, family, manifest_file
from grader.scaffolding.scaffold import Scaffold, read_whole
from grader.scaffolding.solution import Solution

ENDINGS = (".in", ".out", ".ans")
_NAMED = 5


def from_pairs(
    sandbox: Sandbox,
    title: str,
    filename: str,
    source: str,
    given: Mapping[str, str],
    beside: Beside = ALONE,
) -> Scaffold:
    """The inputs become cases. The outputs only have to agree with what the program prints."""
    inputs = {PurePath(n).stem: text for n, text in given.items() if n.lower().endswith(".in")}
    outputs = {PurePath(n).stem: text for n, text in given.items() if not n.lower().endswith(".in")}
    if not inputs:
        raise InputError("there are outputs, but no file with an input, such as 1.in")
    typed = (f"yield {text!r}" for text in dict.fromkeys(inputs.values()))
    part = Part(PROGRAM, PROGRAM, {}, family(PROGRAM, "given", "The given inputs.", typed))
    with_prompts = replace(part, settings={"prompts": "compared"})
    differing = _differing(sandbox, source, part, inputs, outputs, beside)
    guesses = beside.guesses
    # Outputs that were saved from a run hold the prompts too.
    if differing and not _differing(sandbox, source, with_prompts, inputs, outputs, beside):
        guesses.append("your outputs hold the prompts, which count only with the setting `prompts`")
    elif differing:
        names = ", ".join(differing[:_NAMED]) + (", …" if differing[_NAMED:] else "")
        raise InputError(f"{filename} does not print the output that is given for {names}")
    first = next(iter(inputs))
    solution = Solution(*read_whole(source, filename, beside), {first: inputs[first]}, None)
    files = {
        "exercise.toml": manifest_file(title, [part], source, beside),
        **beside.files,
        "reference.py": source,
        "cases.py": cases_file([part]),
        "statement.en.md": statement(title, solution, [part]),
        "starter.py": starter_of_all(source, [part], beside),
    }
    guesses += [
        f"{n}.in has no output, so your program's counts" for n in inputs if n not in outputs
    ]
    left_out = [f"the output {name}: it has no input" for name in outputs if name not in inputs]
    return Scaffold(files, [PROGRAM], [], guesses, left_out)


def _differing(
    sandbox: Sandbox,
    source: str,
    part: Part,
    inputs: dict[str, str],
    outputs: dict[str, str],
    beside: Beside,
) -> list[str]:
    files = {"exercise.toml": manifest_file("", [part], source, beside), **beside.files}
    exercise = Exercise(files | {"cases.py": cases_file([part]), "reference.py": source})
    printed = printed_by(sandbox, exercise)
    return [
        name
        for name, text in inputs.items()
        if name in outputs and not agrees(exercise, outputs[name], [printed(text, ())])
    ]


def printed_by(sandbox: Sandbox, exercise: Exercise) -> Callable[[str, tuple[str, ...]], str]:
    """From the input and the arguments of one of its cases to what its program then prints."""
    printed = {}
    for case in build_suite(sandbox, exercise).functions[PROGRAM].visible.cases:
        script = Script.from_data(decode(case.arguments))
        printed[script.stdin, tuple(script.argv)] = read_trace(decode(case.expected))[0].printed
    return lambda typed, argv: printed[lines_of(typed), argv]


def agrees(exercise: Exercise, output: str, printed: list[str], by_words: bool = False) -> bool:
    """Whether `output` is those texts, one below the other."""
    rules = exercise.manifest.functions[PROGRAM]
    if by_words and rules.compare == "lines":
        rules = rules.model_copy(update={"compare": "words"})
    return not text_difference(output, "\n".join(printed), rules)
