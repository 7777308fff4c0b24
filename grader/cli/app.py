"""The commands and their options. Each imports its own module, so that none pays for the others."""

import contextlib
import gc
import io
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NoReturn

import typer
from typer import Argument, Exit, Option

from grader.cli import regrade_commands
from grader.cli.options import (
    ALL_WELL,
    COULD_NOT,
    NOT_ALL,
    AcceptProblems,
    Assignment,
    Exercise,
    Format,
    Jobs,
    Json,
    Lang,
    NoSandbox,
    Paths,
    Port,
    Quiet,
    Server,
    Slots,
    Wait,
    ZipEncoding,
)
from grader.errors import ExerciseError, InputError, ServiceError
from grader.language import Language
from grader.sandbox.child import SandboxError
from grader.sandbox.launcher import Sandbox

app = typer.Typer(
    help="Grades Python programs, functions and classes, with feedback that names the mistake.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.add_typer(regrade_commands.app, name="regrade")


@contextlib.contextmanager
def _importing() -> Iterator[None]:
    """What modules define is never garbage: the collector need not walk it, now or at the exit."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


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
        with _importing():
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


@app.command()
def worker(concurrency: Slots = None) -> None:
    """Grade queued submissions until stopped: as a Celery worker if a broker is set."""
    from grader.cli import operating

    operating.work(concurrency)


@app.command()
def serve(
    port: Port = 8000,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines connect.")] = "127.0.0.1",
    concurrency: Slots = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Run the web service. Unless a broker is set, it grades too."""
    from grader.cli import serving

    serving.serve(host, port, concurrency, no_sandbox)


@app.command()
def link(
    who: Annotated[
        str | None, Argument(help="An id or address. Default: the administrator.")
    ] = None,
    port: Port = 8000,
) -> None:
    """Print a sign-in link that works once, within an hour."""
    from grader.cli import serving

    serving.link(who, port)


@app.command()
def migrate() -> None:
    """Bring the database up to date. Every command that opens it does so too."""
    from grader.cli import operating

    operating.migrate()


@app.command()
def backup(file: Annotated[Path, Argument(help="A new file.")]) -> None:
    """Copy the embedded database, also while it is in use."""
    from grader.cli import operating

    operating.back_up(file)


@app.command()
def doctor() -> None:
    """Test the installation, and say what is in force. Exits with 1 if anything fails."""
    from grader.cli import doctor

    raise Exit(doctor.examine())


def _give_up(problem: object) -> NoReturn:
    from grader.cli.output import complain

    complain(problem)
    sys.exit(COULD_NOT)


def main() -> None:
    # We use none, and pydantic would read every installed package's metadata to find that out.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that has no ✓
    with _importing():
        command = typer.main.get_command(app)
    try:
        command()
    except (InputError, ExerciseError, ServiceError, SandboxError) as error:
        _give_up(error)
    except OSError as error:
        _give_up(f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else error)
    except Exception:  # our own fault, which must not pass for a wrong submission's exit code
        traceback.print_exc()
        sys.exit(COULD_NOT)
