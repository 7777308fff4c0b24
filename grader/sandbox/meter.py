"""Holds a child to its time limits, from outside, where no `except` can interfere.

Time is CPU time, and sleeping is counted only while the kernel says that the child sleeps. So
waiting for a core on a busy machine counts as neither. Nor does it matter how often a busy machine
lets us look: between two looks that find the child asleep, the kernel accounts for all the time.
"""

import mmap
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from grader.sandbox.journal import Cause

# An endless `append` runs out of time before it runs out of memory, but memory is the lesson.
_RUNAWAY_GROWTH = 16 * 2**20


@dataclass(frozen=True)
class Budget:
    """Seconds for each step, and for the batch."""

    step: float
    total: float
    first_step: float = 0  # more for the first, which in a load is the compiling

    @property
    def step_idle(self) -> float:
        return max(2.0, 5 * self.step)

    @property
    def total_idle(self) -> float:
        return 6 * self.total

    @property
    def tick(self) -> float:
        """How often to look. A step may overrun by up to two ticks."""
        return min(max(self.step / 25, 0.002), 0.05)


class Usage(NamedTuple):
    cpu: float
    sleeping: bool = False
    resident: int = 0


class _Asleep(NamedTuple):
    """A look that found the child asleep."""

    cpu: float
    queued: float | None  # seconds spent waiting for a core, where the kernel keeps count


class Meter:
    """One batch's account. `exact` is False for an unconfined child, which may be on a Mac."""

    def __init__(self, pid: int, budget: Budget, exact: bool) -> None:
        self._pid = pid
        self.budget = budget
        self._exact = exact
        self._start = self._step_start = self.cpu()
        self._step = 0
        self._step_resident: int | None = None
        self._idle = self._step_idle = 0.0
        self._looked = time.monotonic()
        self._asleep: _Asleep | None = None

    def cpu(self) -> float:
        # This is the clock id that clock_getcpuclockid(3) computes.
        return time.clock_gettime(~self._pid << 3 | 2) if self._exact else time.monotonic()

    def usage(self) -> Usage:
        if not self._exact:
            return Usage(self.cpu())
        fields = Path(f"/proc/{self._pid}/stat").read_bytes().rpartition(b")")[2].split()
        if fields[0] == b"T":
            raise OSError("something outside suspended a sandboxed process")
        return Usage(self.cpu(), fields[0] == b"S", int(fields[21]) * mmap.PAGESIZE)

    def spent(self) -> float:
        return self.cpu() - self._start

    def due(self) -> bool:
        return time.monotonic() - self._looked >= self.budget.tick

    @property
    def waited_too_long(self) -> bool:
        return self._step_idle > self.budget.step_idle or self._idle > self.budget.total_idle

    def note_exchange(self) -> None:
        """The child may have been waiting for us since the last look, which is not its fault."""
        self._asleep = None

    def _queued(self) -> float | None:
        try:
            _, waited, turns = Path(f"/proc/{self._pid}/schedstat").read_bytes().split()
        except (OSError, ValueError):
            return None
        return int(waited) / 1e9 if int(turns) else None

    def _slept(self, gap: float, now: _Asleep) -> float:
        """How much of the `gap` since the last look a child that is asleep now has slept."""
        before = self._asleep
        if before and before.cpu == now.cpu:
            return gap
        if before and before.queued is not None and now.queued is not None:
            return max(0, gap - (now.cpu - before.cpu) - (now.queued - before.queued))
        # Capped, since a long gap means that this process was the one held up.
        return min(gap, 2 * self.budget.tick)

    def check(self, step: int) -> Cause | None:
        """Look once. The child reports `step` itself, but lying cannot stretch the totals."""
        budget, now, usage = self.budget, time.monotonic(), self.usage()
        is_new_step = step != self._step
        if is_new_step:
            self._step, self._step_start, self._step_idle = step, usage.cpu, 0.0
            self._step_resident = None
        if self._step_resident is None:
            self._step_resident = usage.resident
        asleep = _Asleep(usage.cpu, self._queued()) if usage.sleeping else None
        if asleep:
            slept = self._slept(now - self._looked, asleep)
            self._idle += slept
            self._step_idle += 0 if is_new_step else slept
        self._looked, self._asleep = now, asleep
        if usage.cpu - self._step_start > max(budget.step, 0 if step else budget.first_step):
            grown = usage.resident - self._step_resident > _RUNAWAY_GROWTH
            return Cause.MEMORY if grown else Cause.CPU
        if self._step_idle > budget.step_idle:
            return Cause.IDLE
        if usage.cpu - self._start > budget.total or self._idle > budget.total_idle:
            return Cause.TOTAL
        return None
