"""Starts a `grader` command as `subprocess.Popen` would, without the wait for its imports."""

import atexit
import contextlib
import functools
import json
import os
import select
import signal
import socket
import subprocess
import sys
from pathlib import Path


@functools.cache
def _orders():
    ours, theirs = socket.socketpair()
    program = Path(__file__).with_name("fork_server.py")
    with theirs:
        server = subprocess.Popen(
            [sys.executable, "-P", program, str(theirs.fileno())],
            env={},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
        )
    atexit.register(server.wait)
    atexit.register(ours.close)  # which comes first, and ends it
    return ours


class Forked:
    """The part of `subprocess.Popen` that the tests use. `stdout` and `stderr` are files."""

    def __init__(self, command, cwd, env, stdout, stderr):
        self.args, self.returncode = command, None
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                streams = [stdout.fileno(), stderr.fileno()]
                kind = b"s" if command[1:2] == ["serve"] else b"!"
                socket.send_fds(_orders(), [kind], [theirs.fileno(), *streams])
            order = {"command": command, "folder": cwd, "env": env}
            ours.sendall(json.dumps(order, default=os.fspath).encode() + b"\n")
            self._line = ours.makefile("rb", buffering=0)
        self.pid = int(self._line.readline())

    def _await_end(self, seconds):
        if self.returncode is None and select.select([self._line], [], [], seconds)[0]:
            with self._line:
                self.returncode = int(self._line.readline())
        return self.returncode

    def poll(self):
        return self._await_end(0)

    def wait(self, timeout=None):
        if self._await_end(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)
