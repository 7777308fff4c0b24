"""The `grader` command: it gathers the others, runs one, and turns an error into an exit code.

A `*_commands` module only declares commands and their options. Each command imports the module
that does its work, so that none pays for the others.
"""

import io
import os
import sys
import traceback
from typing import NoReturn

import typer

from grader.cli import (
    author_commands,
    course_commands,
    file_commands,
    operator_commands,
    regrade_commands,
)
from grader.cli.importing import importing
from grader.cli.options import COULD_NOT
from grader.errors import ExerciseError, InputError, ServiceError
from grader.sandbox.child import SandboxError

app = typer.Typer(
    help="Grades Python programs, functions and classes, with feedback that names the mistake.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

app.add_typer(file_commands.app)
app.add_typer(course_commands.app)
app.add_typer(author_commands.app)
app.add_typer(operator_commands.app)
app.add_typer(regrade_commands.app, name="regrade")


def _give_up(problem: object) -> NoReturn:
    from grader.cli.output import complain

    complain(problem)
    sys.exit(COULD_NOT)


def main() -> None:
    # We use none, and pydantic would read every installed package's metadata to find that out.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that has no ✓
    with importing():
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
