"""The commands under `grader regrade`."""

from typing import Annotated

import typer
from typer import Argument, Option

from grader.cli.options import AcceptProblems, Assignment, Jobs, Json, NoSandbox, Wait

app = typer.Typer(
    help="Judge an assignment again, and see what would change.", no_args_is_help=True
)

Id = Annotated[int, Argument(metavar="ID", help="As `regrade start` printed it.")]


@app.command()
def start(
    assignment: Assignment,
    exercise: Annotated[str | None, Argument(help="Default: the one that it has.")] = None,
    wait: Wait = False,
    json: Json = False,
    jobs: Jobs = None,
    no_sandbox: NoSandbox = False,
    accept_problems: AcceptProblems = False,
) -> None:
    """Prepare a regrade. This changes no grade."""
    from grader.cli.regrading import Regrader

    Regrader(json, jobs, no_sandbox).start(assignment, exercise, wait, accept_problems)


@app.command()
def show(
    regrade: Id, wait: Wait = False, json: Json = False, no_sandbox: NoSandbox = False
) -> None:
    """Show its progress, and whose grade moves and why."""
    from grader.cli.regrading import Regrader

    Regrader(json, None, no_sandbox).show(regrade, wait)


@app.command()
def apply(
    regrade: Id,
    never_lower: Annotated[bool, Option("--never-lower", help="Keep any higher score.")] = False,
    json: Json = False,
    no_sandbox: NoSandbox = False,
) -> None:
    """Move all grades at once. Returns when they have moved."""
    from grader.cli.regrading import Regrader

    Regrader(json, None, no_sandbox).apply(regrade, never_lower)


@app.command()
def undo(regrade: Id, json: Json = False, no_sandbox: NoSandbox = False) -> None:
    """Put all grades back. Returns when they have moved."""
    from grader.cli.regrading import Regrader

    Regrader(json, None, no_sandbox).undo(regrade)


@app.command()
def cancel(regrade: Id, json: Json = False) -> None:
    """Drop a regrade that has not been applied."""
    from grader.cli.regrading import Regrader

    Regrader(json).cancel(regrade)
