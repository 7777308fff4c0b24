"""The commands that run a course."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Exit, Option

from grader.cli.options import (
    ALL_WELL,
    NOT_ALL,
    AcceptProblems,
    Assignment,
    Exercise,
    Jobs,
    Json,
    Lang,
    NoSandbox,
    Paths,
    Quiet,
    Server,
    Wait,
    ZipEncoding,
)
from grader.language import Language

app = typer.Typer()


@app.command()
def assign(
    assignment: Assignment,
    exercise: Exercise,
    no_sandbox: NoSandbox = False,
    accept_problems: AcceptProblems = False,
) -> None:
    """Create an assignment, and its course if that is new."""
    from grader.cli import assigning

    assigning.assign(assignment, exercise, no_sandbox, accept_problems)


@app.command()
def push(
    folder: Annotated[Path, Argument(metavar="FOLDER", help="Or first-course, which is built in.")],
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would change.")] = False,
    accept_problems: AcceptProblems = False,
    no_sandbox: NoSandbox = False,
    server: Server = "",
    course: Annotated[str, Option(metavar="NAME", help="In place of the file's own.")] = "",
) -> None:
    """Make a course agree with FOLDER/course.toml. It deletes nothing, and moves no score."""
    from grader.cli import course_folders

    raise Exit(course_folders.push(folder, dry_run, accept_problems, no_sandbox, server, course))


@app.command()
def pull(
    course: Annotated[str, Argument(metavar="COURSE")],
    folder: Annotated[Path | None, Argument(metavar="[FOLDER]", help="Default: COURSE.")] = None,
    server: Server = "",
) -> None:
    """Write a course as a new folder that `push` takes."""
    from grader.cli import course_folders

    course_folders.pull(course, folder or Path(course), server)


@app.command()
def copy(
    course: Annotated[str, Argument(metavar="COURSE")],
    new: Annotated[str, Argument(metavar="NEW")],
    weeks: Annotated[int, Option(min=0, max=520, help="How far its dates move.")] = 52,
    title: Annotated[str, Option(help="Default: the original's.")] = "",
) -> None:
    """Copy a course for another term, with its dates shifted and no people."""
    from grader.cli import course_folders

    course_folders.copy(course, new, weeks, title)


@app.command()
def submit(
    assignment: Assignment,
    paths: Paths,
    student: Annotated[str | None, Option(metavar="ID", help="Default: each file's stem.")] = None,
    wait: Annotated[bool, Option("--wait", help="Wait for the feedback, and print it.")] = False,
    json: Json = False,
    lang: Lang = Language.EN,
    jobs: Jobs = None,
    quiet: Quiet = False,
    no_sandbox: NoSandbox = False,
    zip_encoding: ZipEncoding = "",
) -> None:
    """Store files or a platform's archive as submissions, and queue them for grading."""
    from grader.cli import submitting
    from grader.cli.output import Printer

    printer = Printer(json, lang, quiet)
    arguments = (assignment, paths, student, wait, printer, jobs, no_sandbox, zip_encoding)
    raise Exit(submitting.submit(*arguments))


@app.command()
def results(
    assignment: Assignment,
    student: Annotated[str | None, Option(metavar="ID", help="One student's feedback.")] = None,
    json: Json = False,
    lang: Lang = Language.EN,
) -> None:
    """Show the score that counts for each student."""
    from grader.cli import results

    results.show(assignment, student, json, lang)


@app.command()
def similar(assignment: Assignment, json: Json = False) -> None:
    """List the pairs of students whose code is most alike. It is a lead, and no proof."""
    from grader.cli import similar

    similar.show(assignment, json)


@app.command()
def export(
    assignment: Assignment,
    format: Annotated[
        str, Option(metavar="F", help="canvas, moodle, blackboard, brightspace, csv or xlsx.")
    ] = "csv",
    into: Annotated[
        Path | None, Option(metavar="FILE", help="Fill in this sheet from your platform.")
    ] = None,
    column: Annotated[str, Option(metavar="HEADING", help="Which column of that sheet.")] = "",
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write; - for standard output.")
    ] = None,
    encoding: Annotated[str, Option(metavar="E", help="Of that sheet, such as cp1250.")] = "",
) -> None:
    """Write the scores as a gradebook file. Exits with 1 if some score is not in it."""
    from grader.cli import exporting

    raise Exit(exporting.export(assignment, format, into, column, output, encoding))


@app.command()
def retry(assignment: Assignment, wait: Wait = False, no_sandbox: NoSandbox = False) -> None:
    """Judge again what ended in a grader error. With --wait, exits with 1 if some still do."""
    from grader.cli.regrading import Regrader

    raise Exit(ALL_WELL if Regrader(False, None, no_sandbox).retry(assignment, wait) else NOT_ALL)
