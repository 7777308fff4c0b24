"""`grader serve` and `grader link`."""

import contextlib
import gc
import ipaddress
import signal
import socket
import threading

from grader.cli import machine
from grader.cli.output import out, tell
from grader.dispatch import Dispatcher
from grader.errors import InputError
from grader.jobs.background import start_background
from grader.jobs.pool import LocalPool
from grader.logs import start_logging
from grader.people import administrators, credentials
from grader.settings import read_settings
from grader.store.database import Database
from grader.text import count

_GRACE_SECONDS = 5


def serve(host: str, port: int, concurrency: int | None, no_sandbox: bool) -> None:
    import uvicorn

    from grader.web.app import create_app
    from grader.web.service import Service

    settings = read_settings()
    start_logging()
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        address, port = listener.getsockname()[:2]
        if no_sandbox and not ipaddress.ip_address(address).is_loopback:
            raise InputError("without the sandbox, only this machine may connect: leave out --host")
        database = stack.enter_context(Database(settings.database_url))
        dispatcher = stack.enter_context(Dispatcher(settings.broker_url))
        name = {"0.0.0.0": "localhost", "::": "localhost"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        service = Service(settings, database, dispatcher, f"http://{name}:{port}")
        grading = f"workers that listen to {dispatcher.place}"
        if not settings.broker_url:
            tier, slots = machine.sound_tier(settings, no_sandbox), concurrency or machine.cores()
            stack.enter_context(LocalPool(database, tier, slots, settings.lease_seconds))
            start_background(database, tier, settings, stopping := threading.Event())
            stack.callback(stopping.set)
            grading = f"{count(slots, 'slot')} in this process (sandbox: {tier})"
        tell(f"Serving {database.place} at {service.url}, graded by {grading}.")
        with database.writing() as session:
            if any(each.signed_in_at for each in administrators.administrators(session)):
                greeting = "For an administrator's sign-in link, run `grader link`."
            else:
                admin = administrators.first_administrator(session)
                link = service.link(credentials.issue_link(session, admin.id, None))
                greeting = f"Sign in as the first administrator, within an hour:\n{link}"
        out.print(greeting)
        # No access log: the path of a sign-in link is its secret.
        config = uvicorn.Config(
            create_app(service),
            access_log=False,
            log_config=None,
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        # A class's page makes some 100,000 short-lived tuples. By default they set off collections
        # that walk all of our libraries, for a third of that page's time.
        gc.freeze()
        gc.set_threshold(200_000)
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # uvicorn passes it on when done
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        reason = str(error.strerror).partition(" (")[0].lower()
        raise InputError(
            f"cannot listen on {host}:{port} ({reason}): try --port or --host"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def link(who: str | None, port: int) -> None:
    settings = read_settings()
    with Database(settings.database_url) as database, database.writing() as session:
        if who is None:
            person_id = administrators.first_administrator(session).id
        else:
            person_id = administrators.only_person_known_as(session, who)
        secret = credentials.issue_link(session, person_id, None)
    base = settings.public_url.rstrip("/") or f"http://127.0.0.1:{port}"
    out.print(f"{base}/sign-in/{secret}")
