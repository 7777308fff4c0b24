"""The commands that run the service."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Exit, Option

from grader.cli.options import (
    NoSandbox,
    Port,
    Slots,
)

app = typer.Typer()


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
