"""The commands that judge or run a file, and store nothing."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Exit, Option

from grader.cli.importing import importing
from grader.cli.options import (
    Exercise,
    Format,
    Jobs,
    Json,
    Lang,
    NoSandbox,
    Paths,
    Quiet,
    ZipEncoding,
)
from grader.language import Language
from grader.sandbox.launcher import Sandbox

app = typer.Typer()


@app.command()
def grade(
    exercise: Exercise,
    paths: Paths,
    json: Json = False,
    format: Annotated[Format, Option(case_sensitive=False)] = Format.TEXT,
    output: Annotated[Path, Option(help="Where --format gradescope writes.")] = Path(
        "results.json"
    ),
    lang: Lang = Language.EN,
    jobs: Jobs = None,
    quiet: Quiet = False,
    no_sandbox: NoSandbox = False,
    zip_encoding: ZipEncoding = "",
    explain: Annotated[
        bool, Option("--explain", help="Also look for the lines to change.")
    ] = False,
) -> None:
    """Judge files now, and store nothing.

    Exits with 0 if all are correct, 1 if some are not, and 2 if some could not be judged.
    """
    form = Format.JSON if json and format is Format.TEXT else format
    with Sandbox() as sandbox:
        sandbox.warm_up()
        with importing():
            from grader.cli import grading
        arguments = (exercise, paths, form, output, lang, jobs, quiet, no_sandbox, zip_encoding)
        raise Exit(grading.grade(sandbox, *arguments, explain))


@app.command()
def run(
    exercise: Exercise,
    path: Annotated[str, Argument(metavar="FILE")],
    call: Annotated[str, Option(metavar="CODE", help="Lines to run as at Python's prompt.")] = "",
    stdin: Annotated[Path | None, Option("--input", metavar="FILE", help="What it reads.")] = None,
    json: Json = False,
    lang: Lang = Language.EN,
    no_sandbox: NoSandbox = False,
) -> None:
    """Run a file on your own call or input, or else on the statement's examples."""
    from grader.cli import trying

    trying.show(trying.run(exercise, path, call, stdin, no_sandbox), json, lang)


@app.command()
def watch(
    exercise: Exercise,
    path: Annotated[str, Argument(metavar="FILE")],
    function: Annotated[str, Option(metavar="NAME", help="Default: the first that fails.")] = "",
    json: Json = False,
    lang: Lang = Language.EN,
    no_sandbox: NoSandbox = False,
) -> None:
    """Show a file's failing call or input line by line, with its variables."""
    from grader.cli import trying

    trying.show(trying.watch_failure(exercise, path, function, no_sandbox), json, lang)
