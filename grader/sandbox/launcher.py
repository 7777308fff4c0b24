"""Starts the template, and has it fork children."""

import contextlib
import ctypes
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from grader.sandbox import protocol
from grader.sandbox.child import Child, SandboxError
from grader.sandbox.packages import HOW_TO_INSTALL, folder_of, folders_for
from grader.sandbox.protocol import Tier

# The folders are on the path only until all is imported, so a child cannot read them.
_BOOT = """
import sys
extension, packages, *folders = sys.argv[2:]
sys.path += folders
from grader.sandbox.inside.template import main
__import__(extension or "sys")
del sys.path[-len(folders):]
if packages:
    from grader.sandbox.inside.packages import load
    load(packages)
main()
"""
# Not -I, which would ignore the hash seed that makes a verdict repeatable.
_FLAGS = ("-S", "-s", "-P", "-B")
_ENVIRONMENT = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONCOERCECLOCALE": "0", "TZ": "UTC0"}
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}  # a child can start no other
_ANSWER_SECONDS = 60
_CLOSE_ON_EXEC = 1
_libc = ctypes.CDLL(None, use_errno=True)
_USE_COMPOSE = "Run the service with Docker Compose, or add --no-sandbox to try code that you trust"


def _folder_of(package: str) -> str:
    if not (folder := folder_of(package)):
        raise SandboxError(f"{package} is not installed")
    return folder


class Sandbox:
    """One template, for one thread. It starts when first needed, and again if it is lost.

    `tier` is the best that is wanted. After `start` it is what is in force.
    """

    def __init__(
        self,
        tier: Tier = Tier.LANDLOCK,
        extension: str = "",
        needs: Sequence[str] = (),
        packages: tuple[str, ...] = (),
    ) -> None:
        """The template imports the module `extension`, which `needs` those installed modules.

        Its children can use `packages`.
        """
        self.tier = tier
        self._extension, self._needs, self._packages = extension, needs, packages
        self._extended: dict[str | tuple[str, ...], Sandbox] = {}
        self.landlock_version = 0
        self.starts = 0
        self.template: subprocess.Popen[bytes] | None = None
        self._control: socket.socket | None = None
        self._started = False

    def extended(self, extension: str, *needs: str) -> "Sandbox":
        """One like this, which ends with it. Only those who need an extension pay for it."""
        if extension not in self._extended:
            self._extended[extension] = Sandbox(self.tier, extension, needs, self._packages)
        return self._extended[extension]

    def with_packages(self, packages: tuple[str, ...]) -> "Sandbox":
        """As `extended`, for the packages that an exercise asks for."""
        if packages == self._packages:
            return self
        if missing := [package for package in packages if not folder_of(package)]:
            raise SandboxError(
                f"this exercise needs {missing[0]}, which is not installed here: {HOW_TO_INSTALL}"
            )
        if packages not in self._extended:
            self._extended[packages] = Sandbox(self.tier, packages=packages)
        return self._extended[packages]

    def warm_up(self) -> None:
        """Lets the template load its modules while the caller does. `tier` may still change."""
        if self.template and self.template.poll() is None:
            return
        self._end_template()
        self._started = False
        self._control, theirs = socket.socketpair()
        self._control.settimeout(_ANSWER_SECONDS)
        folders = [str(Path(__file__).parents[2]), *map(_folder_of, self._needs)]
        packages = json.dumps(folders_for(self._packages)) if self._packages else ""
        with theirs:
            arguments = (str(theirs.fileno()), self._extension, packages, *folders)
            self.template = subprocess.Popen(
                [os.path.realpath(sys.executable), *_FLAGS, "-c", _BOOT, *arguments],
                env=_ENVIRONMENT | _ONE_THREAD if packages else _ENVIRONMENT,
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # so that Ctrl-C and Ctrl-Z do not reach the children
            )

    def start(self) -> None:
        if sys.platform != "linux" and self.tier is not Tier.NONE:
            raise SandboxError(f"the sandbox needs Linux. {_USE_COMPOSE}")
        self.warm_up()
        if self._started:
            return
        assert self._control
        self.starts += 1
        try:
            self._control.sendall(self.tier.encode())
            self.landlock_version = self._answer()
        except OSError as error:
            reason = self._end_template() or error
            raise SandboxError(f"the sandbox did not start: {reason}. {_USE_COMPOSE}") from None
        if self.tier is Tier.LANDLOCK and not self.landlock_version:
            self.tier = Tier.SECCOMP
        if self._packages and self.tier is Tier.SECCOMP:
            self._end_template()
            raise SandboxError(
                f"{self._packages[0]} reads its own files as it works, which takes Landlock, and "
                "this sandbox has only seccomp"
            )
        self._started = True

    def spawn(self, memory: int) -> Child:
        """A confined child that may use `memory` bytes more than it was born with."""
        self.start()
        template = self.template
        with contextlib.ExitStack() as on_failure:
            journal = self._new_journal()
            on_failure.callback(os.close, journal)
            ours, theirs = socket.socketpair()
            on_failure.enter_context(ours)
            with theirs:
                pid = self._order(protocol.FORK, memory, theirs.fileno(), journal)
            on_failure.pop_all()

        def end(order: bytes) -> int:
            if self.template is not template:
                raise SandboxError("the sandbox template was lost")
            return self._order(order, pid)

        child = Child(pid, ours, journal, end, exact=self.tier is not Tier.NONE)
        child.await_ready()
        return child

    def _new_journal(self) -> int:
        if self.tier is Tier.NONE:  # only Linux has memfd
            with tempfile.TemporaryFile() as file:
                journal = os.dup(file.fileno())
        # Through the C library, since conda-forge's Python is built without `os.memfd_create`.
        elif (journal := _libc.memfd_create(b"journal", _CLOSE_ON_EXEC)) < 0:
            raise SandboxError(f"no memory for a child: {os.strerror(ctypes.get_errno())}")
        os.ftruncate(journal, protocol.JOURNAL_BYTES)
        return journal

    def _order(self, order: bytes, number: int, *descriptors: int) -> int:
        assert self._control
        try:
            message = protocol.ORDER.pack(order, number)
            if descriptors:
                socket.send_fds(self._control, [message], descriptors)
            else:
                self._control.sendall(message)
            return self._answer()
        except OSError as error:
            reason = self._end_template() or error
            raise SandboxError(f"the sandbox template was lost: {reason}") from None
        except BaseException:  # interrupted: its answer would be taken for the next one's
            self._end_template()
            raise

    def _answer(self) -> int:
        assert self._control
        if not (data := self._control.recv(protocol.NUMBER.size)):
            raise ConnectionError("it ended without a word")
        return int(protocol.NUMBER.unpack(data)[0])

    def close(self) -> str:
        """End the template and its children. Returns the last line of its errors, if any."""
        for other in self._extended.values():
            other.close()
        return self._end_template()

    def _end_template(self) -> str:
        template, self.template = self.template, None
        if self._control:
            self._control.close()
        if not template:
            return ""
        try:
            _, errors = template.communicate(timeout=2)
        except subprocess.TimeoutExpired:
            template.kill()
            _, errors = template.communicate()
        return errors.decode(errors="replace").strip().rpartition("\n")[2]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
