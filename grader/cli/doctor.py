"""`grader doctor`."""

import os
import platform
from collections.abc import Callable, Iterator

from rich.text import Text

from grader.cli.options import ALL_WELL, NOT_ALL
from grader.cli.output import out
from grader.dispatch import Dispatcher
from grader.errors import ServiceError
from grader.exercises.exercise import built_in
from grader.exercises.manifest import Limits
from grader.jobs.abilities import awaited_packages, lacking
from grader.jobs.leases import backlog
from grader.people.administrators import Membership
from grader.people.parting import joined_in_error
from grader.sandbox.child import SandboxError
from grader.sandbox.launcher import Sandbox
from grader.sandbox.packages import PACKAGES, versions_of
from grader.sandbox.protocol import Tier
from grader.sandbox.selftest import Probe, self_test
from grader.settings import Settings, read_settings
from grader.store import schema
from grader.store.database import Database
from grader.text import count, one_line
from grader.web import editor

# A finding was tested; a string only states what is set.
Lines = Iterator[Probe | str]


def examine() -> int:
    settings, well = read_settings(), True
    parts: dict[str, Callable[[Settings], Lines]] = {
        "Installation": _installation,
        "Sandbox": _sandbox,
        "Database": _database,
        "Queue": _queue,
    }
    for title, part in parts.items():
        out.print(title, style="bold")
        for line in _caught(part(settings)):
            if isinstance(line, str):
                out.print(f"    {one_line(line)}")
            else:
                mark = ("  ✓ ", "green") if line.holds else ("  ✗ failed: ", "bold red")
                out.print(Text.assemble(mark, one_line(line.claim)))
                well &= line.holds
    return ALL_WELL if well else NOT_ALL


def _caught(lines: Lines) -> Lines:
    try:
        yield from lines
    except (SandboxError, ServiceError) as error:
        yield Probe(str(error), False)


def _installation(_: Settings) -> Lines:
    system = f"{platform.system()} {platform.release()} ({platform.machine()})"
    user = "an ordinary user" if os.geteuid() else "root"
    yield f"Python {platform.python_version()} on {system}, as {user}"
    yield f"built-in exercises: {', '.join(built_in())}"
    if editor.is_built():
        yield "code editor: built"
    else:  # no failure, since students can still hand in
        yield (
            "code editor: not built, so students get a plain text box. "
            "To build it, install Node.js and npm, and then install grader again."
        )


def _sandbox(settings: Settings) -> Lines:
    with Sandbox(Tier(settings.sandbox)) as sandbox:
        sandbox.start()
        if sandbox.tier is Tier.LANDLOCK:
            tier = f"seccomp and Landlock (ABI {sandbox.landlock_version})"
            yield f"{tier}: only Python's own library can be read"
        else:
            why = "GRADER_SANDBOX says so" if settings.sandbox == "seccomp" else "no Landlock here"
            yield f"seccomp alone ({why}): no file can be opened, only common modules imported"
        limits = Limits()
        yield (
            f"default limits: {limits.call_seconds:g} s of CPU a call, "
            f"{limits.function_seconds:g} s a function, "
            f"{limits.memory_mib} MiB, {limits.source_kib} KiB of source"
        )
        usable = [name for name in PACKAGES if name not in lacking(sandbox.tier)]
        listed = ", ".join(f"{name} {version}" for name, version in versions_of(usable).items())
        yield f"packages for exercises: {listed or 'none'}"
        yield from self_test(sandbox)


def _database(settings: Settings) -> Lines:
    with Database(settings.database_url) as database:
        waiting = count(backlog(database), "job")
        yield Probe(f"{database.place} has schema {schema.HEAD}, and {waiting} to do", True)
        with database.reading() as session:
            joined, awaited = joined_in_error(session), awaited_packages(session)
    if awaited:
        yield f"some of those jobs wait for a worker that has {' and '.join(awaited)}"
    if joined:  # no failure, since someone may have changed both their name and their address
        yield (
            f"{count(len(joined), 'person', 'people')} may really be two, because their courses "
            "disagree on who they are. An administrator can part them on these pages:"
        )
    for person_id, memberships in joined.items():
        page = f"{settings.public_url.rstrip('/')}/admin/people/{person_id}"
        yield f"{page}: {'; '.join(map(_known_as, memberships))}"


def _known_as(membership: Membership) -> str:
    line, course = membership
    return f"{line.name} ({line.student}) in {course.slug}"


def _queue(settings: Settings) -> Lines:
    if not settings.broker_url:
        yield "no broker is set: `grader worker` and `submit --wait` grade in their own process"
        return
    with Dispatcher(settings.broker_url) as dispatcher:
        dispatcher.check()
        yield Probe(f"the broker at {dispatcher.place} answers", True)
