"""What a process and its descendants use, from /proc."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

_TICKS = os.sysconf("SC_CLK_TCK")


def children(pid: int) -> list[int]:
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for each in lists for child in each.read_text().split()]


def _read(pid: int, name: str) -> Iterator[str]:
    """For each of the family that is still there."""
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        yield Path(f"/proc/{pid}/{name}").read_text()
        for child in children(pid):
            yield from _read(child, name)


def cpu_seconds(pid: int) -> float:
    """With that of descendants which have ended."""
    stats = (text.rpartition(")")[2].split() for text in _read(pid, "stat"))
    return sum(int(ticks) for fields in stats for ticks in fields[11:15]) / _TICKS


def machine_cpu_seconds() -> float:
    user, nice, system, _idle, _waiting, irq, soft = Path("/proc/stat").read_text().split()[1:8]
    return sum(map(int, (user, nice, system, irq, soft))) / _TICKS


def memory_mib(pid: int) -> float:
    """The proportional set size, which counts a page that forks share once."""
    lines = (line.split() for text in _read(pid, "smaps_rollup") for line in text.splitlines())
    return sum(int(fields[1]) for fields in lines if fields[0] == "Pss:") / 1024
