"""Asks a child that has reached a limit what it is doing, just before it is ended.

The child may say anything, so the result is advisory: it chooses words, and never a score.
"""

import os
import re
import signal
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from grader.sandbox import protocol
from grader.sandbox.journal import Activity, Cause, Stop
from grader.sandbox.meter import Meter

_FOLLOWING_CPU = 0.02
_SAMPLES = 25
_PATIENCE_SECONDS = 2
_MAX_BYTES = 2**20
_FRAME = re.compile(rb'File "[^/<"][^"]*", line (\d{1,7}) ')
_FINDINGS = {protocol.REPEATS: Activity.REPEATING, protocol.RECURSES: Activity.RECURSING}
_LOOP = re.compile(rb"\n%s(\d{1,7}) (\w*)\n" % protocol.LOOP)

# Waits a few milliseconds for what the child says: None if nothing, and empty if it has gone.
Listen = Callable[[], bytes | None]


def locate(cause: Cause, pid: int, meter: Meter, listen: Listen) -> Stop:
    if cause is Cause.TOTAL and not meter.waited_too_long:
        return Stop(cause, _busiest_line(pid, meter, listen))
    os.kill(pid, signal.SIGUSR1)  # faulthandler, which answers even from inside C code
    os.kill(pid, signal.SIGUSR2)  # find_loop
    said = _hear(meter, listen, _FOLLOWING_CPU, until=_LOOP)
    stop = Stop(cause, _innermost_line(said))
    if meter.waited_too_long:
        return replace(stop, activity=Activity.WAITING)
    if loop := _LOOP.search(said):
        return Stop(cause, int(loop[1]) or stop.line, _FINDINGS.get(loop[2]))
    return stop


def _busiest_line(pid: int, meter: Meter, listen: Listen) -> int:
    """No one call is stuck, so the line at one moment says little. This takes a fiftieth more."""
    lines: Counter[int] = Counter()
    deadline = time.monotonic() + 2 * _PATIENCE_SECONDS
    for _ in range(_SAMPLES):
        os.kill(pid, signal.SIGUSR1)
        if line := _innermost_line(_hear(meter, listen, meter.budget.total / 50 / _SAMPLES)):
            lines[line] += 1
        if time.monotonic() > deadline:
            break
    return max(lines, key=lines.__getitem__, default=0)


def _hear(
    meter: Meter, listen: Listen, cpu: float, until: re.Pattern[bytes] | None = None
) -> bytes:
    """What the child says in its next `cpu` seconds of work."""
    said = b""
    enough, deadline = meter.cpu() + cpu, time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline and len(said) < _MAX_BYTES:
        more = listen()
        said += more or b""
        if more == b"" or (until and until.search(said)):
            break
        if more is None and (meter.cpu() >= enough or meter.usage().sleeping):
            break
    return said


def _innermost_line(said: bytes) -> int:
    found = _FRAME.search(said)
    return int(found[1]) if found else 0
