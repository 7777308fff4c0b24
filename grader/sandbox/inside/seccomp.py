"""The system calls that a child may make, and their translation into a seccomp filter.

Everything else fails with EPERM, which Python reports as a PermissionError on the student's line.
Left out on purpose, because Landlock does not stop them: chmod and its kin, prlimit64 (other
processes' limits), fcntl(F_SETOWN) (signals), and prctl (undoes the parent-death signal).
"""

import errno
import os
import struct
from typing import NamedTuple


class Rule(NamedTuple):
    name: str
    x86_64: int
    aarch64: int
    argument: int = 0
    one_of: tuple[int, ...] = ()  # allowed only if the argument is one of these
    without: int = 0  # allowed only if the argument has none of these bits


ALWAYS = (
    # The socket to the parent and /dev/null: a child holds no other writable descriptor.
    Rule("read", 0, 63),
    Rule("write", 1, 64),
    Rule("close", 3, 57),
    # Its own memory, bounded by RLIMIT_AS.
    Rule("mmap", 9, 222),
    Rule("munmap", 11, 215),
    Rule("mremap", 25, 216),
    Rule("mprotect", 10, 226),
    Rule("brk", 12, 214),
    # Its own signal handlers. Nothing here sends a signal.
    Rule("rt_sigaction", 13, 134),
    Rule("rt_sigprocmask", 14, 135),
    Rule("rt_sigreturn", 15, 139),
    Rule("sigaltstack", 131, 132),
    Rule("restart_syscall", 219, 128),
    # Clocks and time.sleep.
    Rule("clock_gettime", 228, 113),
    Rule("clock_getres", 229, 114),
    Rule("gettimeofday", 96, 169),
    Rule("clock_nanosleep", 230, 115),
    Rule("nanosleep", 35, 101),
    Rule("pselect6", 270, 72),
    # Waiting on and waking its own locks; the other futex operations can name another process.
    Rule("futex", 202, 98, argument=1, one_of=(128, 129, 137, 393)),
    Rule("sched_yield", 24, 124),
    Rule("getpid", 39, 172),
    Rule("gettid", 186, 178),
    Rule("getrandom", 318, 278),
    Rule("exit", 60, 93),
    Rule("exit_group", 231, 94),
)

# O_RDONLY | O_TRUNC empties a file on older kernels, and Landlock lets O_PATH through.
_O_PATH = 0o10000000
_O_TMPFILE = 0o20000000
_NOT_READING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | _O_PATH | _O_TMPFILE

# What `import` needs. Safe only where Landlock decides which files can be opened.
IMPORTING = (
    Rule("openat", 257, 56, argument=2, without=_NOT_READING),
    Rule("fcntl", 72, 25, argument=1, one_of=(1, 3)),  # F_GETFD, F_GETFL
    Rule("fstat", 5, 80),
    Rule("stat", 4, 79),  # for a Python built against an old C library, as conda-forge's is
    Rule("newfstatat", 262, 79),
    Rule("lseek", 8, 62),
    Rule("pread64", 17, 67),
    Rule("getdents64", 217, 61),
    Rule("getcwd", 79, 17),
)

# The same number means another call under another architecture, such as i386 on x86-64.
ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _DENY, _KILL = 0x7FFF0000, 0x00050000 | errno.EPERM, 0x80000000
_NUMBER_AT, _ARCHITECTURE_AT, _ARGUMENTS_AT = 0, 4, 16
INSTRUCTION = struct.Struct("=HBBI")


def _do(code: int, value: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return INSTRUCTION.pack(code, skip_if_true, skip_if_false, value)


def _decision(rule: Rule) -> list[bytes]:
    """For a rule that looks at an argument."""
    if rule.without:
        tests = [_do(_IF_ANY_BIT, rule.without, 0, 1)]
    else:
        count = len(rule.one_of)
        tests = [_do(_IF_EQUAL, value, count - at) for at, value in enumerate(rule.one_of)]
    # The low half is enough: the kernel reads each of these arguments as a 32-bit int.
    load = _do(_LOAD, _ARGUMENTS_AT + 8 * rule.argument)
    return [load, *tests, _do(_RETURN, _DENY), _do(_RETURN, _ALLOW)]


def compile_filter(rules: tuple[Rule, ...], machine: str) -> bytes:
    program = [
        _do(_LOAD, _ARCHITECTURE_AT),
        _do(_IF_EQUAL, ARCHITECTURES[machine], 1),
        _do(_RETURN, _KILL),
        _do(_LOAD, _NUMBER_AT),
    ]
    plain = []
    for rule in rules:
        if rule.without or rule.one_of:
            decision = _decision(rule)
            program += [_do(_IF_EQUAL, getattr(rule, machine), 0, len(decision)), *decision]
        else:
            plain.append(getattr(rule, machine))
    # These all jump to the last instruction. The kernel compiles the filter anew for each child.
    program += [_do(_IF_EQUAL, number, len(plain) - at) for at, number in enumerate(plain)]
    return b"".join([*program, _do(_RETURN, _DENY), _do(_RETURN, _ALLOW)])
