"""The commands that write and check an exercise."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Exit, Option

from grader.cli.options import (
    Exercise,
    Jobs,
    Lang,
    NoSandbox,
)
from grader.language import Language

app = typer.Typer()


@app.command()
def exercises(lang: Lang = Language.EN) -> None:
    """List the built-in exercises."""
    from grader.cli import writing

    writing.list_exercises(lang)


@app.command()
def check(
    exercise: Exercise,
    jobs: Jobs = None,
    no_sandbox: NoSandbox = False,
    also: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Another right solution, which must pass. Repeat for more."),
    ] = None,
) -> None:
    """Prove an exercise before students meet it.

    Exits with 0 if it passes, 1 if it does not, and 2 if it could not be checked.
    """
    from grader.cli import writing

    raise Exit(writing.check(exercise, jobs, no_sandbox, also or ()))


@app.command()
def accept(
    exercise: Exercise,
    mutant: Annotated[str, Argument(metavar="MUTANT", help="As `check` prints it.")],
    reason: Annotated[
        str, Option(metavar="TEXT", help="Why no valid input tells it from the reference.")
    ] = "the author judged it harmless",
) -> None:
    """List a harmless mutant as equivalent, in exercise.toml."""
    from grader.cli import remedying

    remedying.accept(exercise, mutant, reason)


@app.command()
def add_case(
    exercise: Exercise,
    mutant: Annotated[str, Argument(metavar="[MUTANT]", help="Default: all that survive.")] = "",
    jobs: Jobs = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Write the case that `check` offers for a mutant into cases.py."""
    from grader.cli import remedying

    remedying.add_cases(exercise, mutant, jobs, no_sandbox)


@app.command()
def new(
    name: Annotated[Path, Argument(metavar="NAME", help="The folder to create.")],
    solution: Annotated[
        list[Path],
        Option(
            "--from",
            metavar="FILE",
            help="Your own solution, repeated for each file of a project. Or a Dodona folder.",
        ),
    ],
    no_sandbox: NoSandbox = False,
    inputs: Annotated[
        list[Path] | None,
        Option("--input", metavar="FILE", help="A sample of what it reads. Can be repeated."),
    ] = None,
    tests: Annotated[
        list[Path] | None,
        Option(
            "--tests",
            metavar="FILE",
            help="Your tests, a file that they need, or a folder. Can be repeated.",
        ),
    ] = None,
) -> None:
    """Start an exercise from a reference solution."""
    from grader.cli import writing

    writing.new(name, solution[0], no_sandbox, inputs or (), tests or (), solution[1:])


@app.command()
def show(
    exercise: Exercise,
    starter: Annotated[bool, Option("--starter", help="Print the starter code instead.")] = False,
    lang: Lang = Language.EN,
) -> None:
    """Print an exercise's statement."""
    from grader.cli import writing

    writing.show(exercise, starter, lang)
