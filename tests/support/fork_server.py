"""A program that has imported the libraries once, and forks a `grader` command for each order.

Importing is most of what a command costs. Each command is still a process of its own, with its
own folder, settings, streams and signals. `tests.support.forking` gives the orders.
"""

import atexit
import contextlib
import functools
import gc
import importlib
import json
import os
import pkgutil
import socket
import sys
import threading

from sqlalchemy.orm import configure_mappers

import grader
from grader.cli.start import main

LIBRARIES = (
    "alembic.command",
    "celery.apps.worker",
    "celery.bin.celery",
    "celery.concurrency.prefork",
    "httpcore",
    "kombu.transport.redis",
    "psycopg",
    "rich.markdown",
    "sqlalchemy.dialects.postgresql.psycopg",
    "typer",
    "uvicorn",
)


def import_ahead():
    """Not the commands, which look at their streams when imported, nor what runs in a sandbox."""
    own = [module.name for module in pkgutil.walk_packages(grader.__path__, "grader.")]
    for name in (*LIBRARIES, *own):
        if not {"cli", "inside"} & set(name.split(".")):
            importlib.import_module(name)
    configure_mappers()
    gc.freeze()


@functools.cache
def prepare_to_serve():
    """Every `grader serve` would build the same routes, API schema and templates."""
    from grader.web import app, rendering

    ready = app.create_app(None)
    ready.openapi()
    for name in rendering._templates.list_templates(["html"]):
        rendering._templates.get_template(name)

    def app_for(service):
        ready.state.service = service
        return ready

    app.create_app = app_for
    gc.freeze()


def await_order(orders):
    """Returns only in a new child, with the line to whoever gave the order, and their streams."""
    while True:
        kind, descriptors, *_ = socket.recv_fds(orders, 1, 3)
        if not descriptors:
            os._exit(0)
        if kind == b"s":
            prepare_to_serve()
        if os.fork() == 0:
            orders.close()
            return descriptors
        for descriptor in descriptors:
            os.close(descriptor)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:  # those that have ended meanwhile
                pass


def become_command(line, stdout, stderr):
    """Returns only in the command. Its parent stays behind, to tell its id and its exit code."""
    with open(line, "rb", closefd=False) as file:
        order = json.loads(file.readline())
    if pid := os.fork():
        try:
            os.write(line, f"{pid}\n".encode())
            os.write(line, f"{os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])}\n".encode())
        finally:
            os._exit(0)
    os.dup2(stdout, sys.stdout.fileno())
    os.dup2(stderr, sys.stderr.fileno())
    for descriptor in (line, stdout, stderr):
        os.close(descriptor)
    os.chdir(order["folder"])
    os.environ.clear()
    os.environ.update(order["env"])
    sys.argv[:] = order["command"]


def run_and_leave():
    """Ends as Python would, except that it frees nothing: that would copy every shared page."""
    try:
        main()
    except SystemExit as leaving:
        if not isinstance(leaving.code, int | None):
            raise
        threading._shutdown()
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(leaving.code or 0)


if __name__ == "__main__":
    gc.disable()  # as in the command, which turns it on again
    import_ahead()
    become_command(*await_order(socket.socket(fileno=int(sys.argv[1]))))
    run_and_leave()
