"""Gives up privileges: once in the template what children can inherit, the rest in each child."""

import ctypes
import os
import resource
import signal
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from grader.sandbox.inside import seccomp
from grader.sandbox.protocol import JOURNAL_BYTES, Tier

_PR_SET_PDEATHSIG, _PR_GET_SECCOMP, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 21, 22, 38
_SECCOMP_MODE_FILTER = 2
_CAPABILITY_VERSION_3 = 0x20080522
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_READ_FILE, _READ_DIR = 1 << 2, 1 << 3
# How many file rights each Landlock version knows. All are denied, except those that we grant.
_FILE_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15, 5: 16}

PACKAGE_FOLDERS: list[Path] = []  # which may be read too

_libc = ctypes.CDLL(None, use_errno=True)


def _c(function: str, *arguments: int | bytes) -> int:
    return _prepared(function, *arguments)()


def _prepared(function: str, *arguments: int | bytes) -> Callable[[], int]:
    """What is prepared in the template costs a child no copied pages."""
    widened = tuple(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
    found = getattr(_libc, function)

    def call() -> int:
        result: int = found(*widened)
        if result < 0:
            number = ctypes.get_errno()
            raise OSError(number, f"{function}{arguments[:1]}: {os.strerror(number)}")
        return result

    return call


def has_seccomp() -> bool:
    if sys.platform != "linux" or os.uname().machine not in seccomp.ARCHITECTURES:
        return False
    try:
        _c("prctl", _PR_GET_SECCOMP, 0, 0, 0, 0)
    except OSError:
        return False
    return True


def landlock_version() -> int:
    """The kernel's Landlock ABI, or 0 where it has none."""
    try:
        return _c("syscall", _CREATE_RULESET, 0, 0, 1)
    except OSError:
        return 0


class Confinement:
    """Making one confines the template, which calls it; `enter` finishes the job in a child."""

    def __init__(self, tier: Tier) -> None:
        rules = seccomp.ALWAYS + (seccomp.IMPORTING if tier is Tier.LANDLOCK else ())
        program = seccomp.compile_filter(rules, os.uname().machine)
        self._program = ctypes.create_string_buffer(program)
        length = len(program) // seccomp.INSTRUCTION.size
        filter_ = struct.pack("HP", length, ctypes.addressof(self._program))
        self._install_filter = _prepared(
            "prctl", _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, filter_, 0, 0
        )
        self._die_with_template = _prepared("prctl", _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        self._template = os.getpid()
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        self._own_memory = pages * resource.getpagesize() + JOURNAL_BYTES

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
        _c("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
        # Root keeps its uid, since the interpreter may lie where `nobody` cannot read.
        _c("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
        if tier is Tier.LANDLOCK:
            _restrict_files()

    def enter(self, memory: int) -> None:
        self._die_with_template()
        if os.getppid() != self._template:
            raise OSError("the template ended before its child was tied to it")
        limit = self._own_memory + memory
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        self._install_filter()


def _readable() -> Iterator[tuple[Path, int]]:
    """Python's own library, entry by entry, because site-packages often lies inside it."""
    yield from ((folder, _READ_FILE | _READ_DIR) for folder in PACKAGE_FOLDERS)
    for folder in filter(Path.is_dir, map(Path, sys.path)):
        yield folder, _READ_DIR
        for entry in folder.iterdir():
            if not entry.is_symlink() and entry.name not in ("site-packages", "dist-packages"):
                yield entry, _READ_FILE


def _restrict_files() -> None:
    rights = (1 << _FILE_RIGHTS[min(landlock_version(), max(_FILE_RIGHTS))]) - 1
    ruleset = _c("syscall", _CREATE_RULESET, struct.pack("Q", rights), 8, 0)
    for path, allowed in _readable():
        handle = os.open(path, os.O_PATH)
        _c("syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, handle), 0)
        os.close(handle)
    _c("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
