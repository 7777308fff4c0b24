"""The warm process that forks children. It never sees a source, an input or an answer."""

import contextlib
import ctypes
import gc
import importlib
import mmap
import os
import signal
import socket
import struct
import sys
from typing import NoReturn

from grader.sandbox.inside import confinement, library, runner
from grader.sandbox.protocol import EXAMINE, FORK, JOURNAL_BYTES, MEMORY_EXIT, NUMBER, ORDER, Tier

# These save each child the import, and some need a system library, which lies outside what a child
# may read. Each also slows every fork, so `library` adds others only where a child cannot import.
PRELOADED = """
    __future__ _strptime abc ast bisect calendar collections collections.abc contextlib copy
    dataclasses datetime decimal difflib doctest encodings.ascii encodings.cp1252 encodings.latin_1
    encodings.unicode_escape encodings.utf_8_sig encodings.utf_16 enum fractions functools hashlib
    heapq inspect io itertools json keyword logging math numbers operator pathlib pprint random re
    string struct textwrap time traceback types typing unittest warnings zlib
""".split()  # noqa: SIM905
_DESCRIPTORS = struct.Struct("=ii")  # a child's socket and its journal

# Not `os.fork`, whose hooks mend what other threads held and reseed `random`. There is one thread
# here, the seed is fixed on purpose, and the hooks would copy a hundred pages for each child.
_fork = ctypes.PyDLL(None).fork


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    gc.disable()  # it would leave holes, and a child copies a whole page to fill one
    for name in PRELOADED:
        with contextlib.suppress(ImportError):  # a Python built without zlib, say
            importlib.import_module(name)
    runner.prepare()
    tier = Tier(control.recv(64).decode())
    if tier is not Tier.NONE and not confinement.has_seccomp():
        sys.exit("this system has no seccomp for its processor")
    version = confinement.landlock_version() if tier is Tier.LANDLOCK else 0
    if tier is Tier.LANDLOCK and not version:
        tier = Tier.SECCOMP
    library.prepare(tier)
    walls = None if tier is Tier.NONE else confinement.Confinement(tier)
    child = runner.ChildToBe()
    # A collection in a child would touch, and so copy, every page of the template.
    gc.freeze()
    gc.enable()
    control.sendall(NUMBER.pack(version))
    _serve(control, walls, child)
    os._exit(0)  # the parent waits, and nothing here needs tidying away


def _serve(
    control: socket.socket, walls: confinement.Confinement | None, to_be: runner.ChildToBe
) -> None:
    """Obey until the socket closes, which it does however the parent ends."""
    children: set[int] = set()
    room = socket.CMSG_LEN(_DESCRIPTORS.size)
    with contextlib.suppress(ConnectionError):
        while True:
            # Not `socket.recv_fds`: each page that is touched after a fork has to be copied.
            message, attached, _, _ = control.recvmsg(ORDER.size, room)
            if not message:
                break
            order, number = ORDER.unpack(message)
            if order == FORK:
                descriptors = _DESCRIPTORS.unpack(attached[0][2])
                if (answer := _fork()) < 0:
                    sys.exit("the system has no room for another process")
                if answer == 0:
                    _become_child(walls, to_be, number, *descriptors)
                children.add(answer)
                for descriptor in descriptors:
                    os.close(descriptor)
            else:
                children.remove(number)
                answer = _examine(number) if order == EXAMINE else _end(number)
            control.sendall(NUMBER.pack(answer))
    for child in children:
        _end(child)


def _end(child: int) -> int:
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return 0


def _examine(child: int) -> int:
    """Stop it first: killing it outright would hide whether something else already had."""
    os.kill(child, signal.SIGSTOP)
    _, status = os.waitpid(child, os.WUNTRACED)
    return _end(child) if os.WIFSTOPPED(status) else os.waitstatus_to_exitcode(status)


def _become_child(
    walls: confinement.Confinement | None,
    to_be: runner.ChildToBe,
    memory: int,
    channel: int,
    journal_file: int,
) -> NoReturn:
    leave = os._exit
    try:
        journal = mmap.mmap(journal_file, JOURNAL_BYTES)
        os.dup2(1, 2)  # /dev/null, in place of the template's pipe for its own errors
        os.closerange(3, channel)  # with the template's own socket
        os.closerange(channel + 1, 64)
        if walls:
            walls.enter(memory)
        to_be.serve(channel, journal)
    except MemoryError:
        leave(MEMORY_EXIT)
    finally:
        leave(1)
