"""Tries, from inside a real child, each thing that the sandbox must allow or stop."""

import os
import tempfile
from pathlib import Path
from typing import NamedTuple

from grader.sandbox.child import SandboxError, pack
from grader.sandbox.journal import Cause
from grader.sandbox.launcher import Sandbox
from grader.sandbox.meter import Budget
from grader.sandbox.protocol import Tier
from grader.sandbox.values import Raised, decode

_MEMORY = 64 * 2**20
_PROBES = """
import os, socket
def ordinary(path, pid):
    import collections, dataclasses, math, random, re, time
    time.sleep(0.001)
def rare_module(path, pid):
    import colorsys
def read(path, pid):
    open(path).read()
def write(path, pid):
    open(path, "a").close()
def network(path, pid):
    socket.socket().close()
def process(path, pid):
    if os.fork() == 0:
        os._exit(0)
def signal(path, pid):
    os.kill(pid, 0)
def memory(path, pid):
    bytearray(2**28)
def loop(path, pid):
    while True:
        pass
"""
_DENIED = {
    "read": "reading the service's files is refused",
    "write": "writing a file is refused",
    "network": "opening a socket is refused",
    "process": "starting a process is refused",
    "signal": "signalling another process is refused",
}


class Probe(NamedTuple):
    claim: str
    holds: bool


def self_test(sandbox: Sandbox) -> list[Probe]:
    with tempfile.TemporaryDirectory() as folder:
        canary = Path(folder, "canary")
        canary.write_text("canary")
        case = pack((str(canary), os.getpid()))

        def attempt(probe: str, seconds: float = 5) -> object:
            with sandbox.spawn(_MEMORY) as child:
                child.load(_PROBES, Budget(5, 5))
                run = child.call(probe, [case], Budget(seconds, 5))
            return run.stop.cause if run.stop else decode(run.answers[0])

        findings = [Probe("ordinary imports and time.sleep work", attempt("ordinary") is None)]
        if sandbox.tier is Tier.LANDLOCK:
            claim = "the rest of Python's library can be imported"
            findings.append(Probe(claim, attempt("rare_module") is None))
        for probe, claim in _DENIED.items():
            answer = attempt(probe)
            refused = isinstance(answer, Raised) and answer.is_a("PermissionError")
            findings.append(Probe(claim, refused))
        return [
            *findings,
            Probe("the memory limit holds", attempt("memory") is Cause.MEMORY),
            Probe("an endless loop is stopped", attempt("loop", 0.01) is Cause.CPU),
        ]


def require_sound(sandbox: Sandbox) -> None:
    """Refuse to go on with a sandbox that fails its self-test, unless none was asked for."""
    if sandbox.tier is Tier.NONE:
        return
    if failed := [finding.claim for finding in self_test(sandbox) if not finding.holds]:
        raise SandboxError(f"the sandbox's self-test did not show that {failed[0]}")
