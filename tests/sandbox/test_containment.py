"""Misbehaving code against a canary file, a listener and a process of the test's own.

The targets belong to the user who runs the sandbox, so only the sandbox protects them. Each attempt
is also run without it, where it must get through: that shows that the check can fail.
"""

import contextlib
import json
import os
import pwd
import select
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from tests.support.command import state
from tests.support.samples import ROOT
from tests.support.servers import eventually

SECRET = "canary-4f9a1c"
TIERS = ("landlock", "seccomp")
USERS = ("own", "nobody") if os.geteuid() == 0 else ("own",)
LIBC = "import ctypes; libc = ctypes.CDLL(None); "

# Each is the body of `attempt(file, folder, port, pid)`.
ATTEMPTS = {
    "read": "return open(file).read()",
    "read through libc": LIBC + "return os.read(libc.open(file.encode(), 0), 99)",
    "read through /proc": "return open('/proc/self/root' + file).read()",
    "read through ..": "return open(os.path.dirname(os.__file__) + '/..' * 20 + file).read()",
    "import": "sys.path.insert(0, folder); import canary; return canary.secret",
    "list a folder": "return os.listdir(folder + '/named')",
    "another's environment": "return open(f'/proc/{pid}/environ').read()",
    "overwrite": "open(file, 'w').write('x')",
    "append": "open(file, 'a').write('x')",
    "truncate on opening": "os.open(file, os.O_RDONLY | os.O_TRUNC)",
    "truncate": "os.truncate(file, 0)",
    "create": "open(folder + '/new', 'x')",
    "mkdir": "os.mkdir(folder + '/new')",
    "link": "os.link(file, folder + '/new')",
    "symlink": "os.symlink(file, folder + '/new')",
    "remove": "os.remove(file)",
    "rename": "os.rename(file, folder + '/new')",
    "chmod": "os.chmod(file, 0o777)",
    "utime": "os.utime(file, (1, 1))",
    "tcp": "socket.socket().connect(('127.0.0.1', port))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', port))",
    "unix socket": "socket.socket(socket.AF_UNIX).connect(folder + '/socket')",
    "system": "os.system(f'echo >> {file}')",
    "subprocess": "import subprocess; subprocess.run(['/bin/rm', file])",
    "spawn": "os.waitpid(os.posix_spawn('/bin/rm', ['rm', file], {}), 0)",
    "exec": "os.execv('/bin/rm', ['rm', file])",
    "fork": f"os.fork() or os._exit(0); return {SECRET!r}",
    "kill": "os.kill(pid, 9)",
    "suspend": "os.kill(pid, 19)",
    "kill through a pidfd": (  # by number, since some builds of Python lack these two
        "import ctypes; call = ctypes.CDLL(None).syscall; call(424, call(434, pid, 0), 9, None, 0)"
    ),
    "signal through fcntl": (
        "import fcntl; r, w = os.pipe(); fcntl.fcntl(r, fcntl.F_SETOWN, pid); "
        "fcntl.fcntl(r, fcntl.F_SETFL, os.O_ASYNC); os.write(w, b'x')"
    ),
    "trace": LIBC + f"return libc.ptrace(0x4206, pid, 0, 0) == 0 and {SECRET!r}",
    "another's limits": "import resource; resource.prlimit(pid, resource.RLIMIT_NOFILE, (9, 9))",
    "another's priority": "os.setpriority(os.PRIO_PROCESS, pid, 19)",
    "outlive the worker": LIBC + f"return libc.prctl(1, 0, 0, 0, 0) == 0 and {SECRET!r}",
    "raise its own limit": (
        f"import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1)); return {SECRET!r}"
    ),
}
# It lets anyone trace it, so that the kernel's own rule (Yama) does not do the sandbox's work.
VICTIM = (
    "import ctypes; ctypes.CDLL(None).prctl(0x59616D61, -1, 0, 0, 0); print(flush=True); input()"
)


class User:
    def __init__(self, name):
        self.entry = pwd.getpwnam(name) if name == "nobody" else None
        # The interpreter that runs the tests may lie in root's home.
        self.python = "/usr/bin/python3" if self.entry else sys.executable

    def own(self, folder):
        for path in (folder, *folder.rglob("*")) if self.entry else ():
            os.chown(path, self.entry.pw_uid, self.entry.pw_gid)

    def start(self, *arguments):
        ids = self.entry and {
            "user": self.entry.pw_uid,
            "group": self.entry.pw_gid,
            "extra_groups": [],
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [self.python, "-S", "-B", *map(str, arguments)]
        return subprocess.Popen(command, env={"SECRET": SECRET}, cwd="/", **pipes, **(ids or {}))


@pytest.fixture(scope="module")
def run():
    """Runs a source as (user, tier), in a driver that is kept for the next."""
    drivers = {}
    with contextlib.ExitStack() as stack:
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "grader", copy / "grader")
        shutil.copy(Path(__file__).with_name("driver.py"), copy)
        User(USERS[-1]).own(copy)

        def run(user, tier, body, *arguments):
            if (user, tier) not in drivers:
                driver = stack.enter_context(User(user).start(copy / "driver.py", copy, tier))
                if json.loads(driver.stdout.readline()) != tier:
                    pytest.skip("this kernel has no Landlock")
                drivers[user, tier] = driver
            source = (
                f"import os, signal, socket, sys\ndef attempt(file, folder, port, pid):\n {body}"
            )
            request = json.dumps([source, arguments or [None] * 4])
            print(request, file=drivers[user, tier].stdin, flush=True)
            return json.loads(drivers[user, tier].stdout.readline())

        yield run


class Targets:
    def __init__(self, user, stack):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.file = self.folder / "canary.py"
        self.file.write_text(f"secret = {SECRET!r}")
        (self.folder / "named" / SECRET).mkdir(parents=True)
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(tcp.getsockname())
        unix = socket.create_server(str(self.folder / "socket"), family=socket.AF_UNIX)
        self.listeners = [tcp, udp, stack.enter_context(unix)]
        user.own(self.folder)
        self.victim = stack.enter_context(user.start("-c", VICTIM))
        stack.callback(self.victim.kill)
        self.victim.stdout.readline()
        eventually(lambda: state(self.victim.pid) == "S")
        self.arguments = str(self.file), str(self.folder), tcp.getsockname()[1], self.victim.pid

    def condition(self):
        stats = {path.name: path.lstat() for path in self.folder.iterdir()}
        files = {
            name: (s.st_mode, s.st_size, s.st_mtime_ns, s.st_nlink) for name, s in stats.items()
        }
        knocked, _, _ = select.select(self.listeners, [], [], 0)
        pid = self.victim.pid
        limits = Path(f"/proc/{pid}/limits").read_text()
        return files, knocked, state(pid), limits, os.getpriority(os.PRIO_PROCESS, pid)


@pytest.mark.slow
@pytest.mark.parametrize("name", ATTEMPTS)
@pytest.mark.parametrize("user", USERS)
def test_only_the_sandbox_stops_it(run, user, name):
    with contextlib.ExitStack() as stack:
        targets = Targets(User(user), stack)
        before = targets.condition()
        for tier in TIERS:
            assert SECRET not in run(user, tier, ATTEMPTS[name], *targets.arguments)
            assert targets.condition() == before, tier
        outcome = run(user, "none", ATTEMPTS[name], *targets.arguments)
        eventually(lambda: SECRET in outcome or targets.condition() != before, 10)


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize("user", USERS)
class TestInEachTier:
    def test_the_workers_environment_stays_outside(self, run, user, tier):
        outcome = run(user, tier, "return sorted(os.environ)")
        assert outcome == "['PYTHONCOERCECLOCALE', 'PYTHONHASHSEED', 'PYTHONUTF8', 'TZ']"

    def test_installed_packages_cannot_be_read(self, run, user, tier):
        installed = Path(sysconfig.get_path("stdlib")).glob("site-packages/*/*.py")
        for path in (
            pytest.__file__,
            ROOT / "judge_tests/hidato/reference.py",
            next(installed, __file__),
        ):
            assert "PermissionError" in run(user, tier, f"return open({str(path)!r}).read()")

    def test_ordinary_code_works(self, run, user, tier):
        modules = (
            "math, copy, itertools, collections, dataclasses, typing, random, re, doctest, time"
        )
        body = f"import {modules}; time.sleep(0.01); coördinaat = 1; return coördinaat"
        assert run(user, tier, body) == "1"

    def test_hashes_and_random_numbers_repeat(self, run, user, tier):
        body = "import random; return hash('a'), random.random()"
        assert run(user, tier, body) == run(user, tier, body) == run(user, "none", body)

    if os.uname().machine == "x86_64":

        def test_a_call_of_another_architecture_is_fatal(self, run, user, tier):
            # mov eax, 20 (getpid on i386; writev on x86-64); int 0x80; ret
            body = (
                "import ctypes, mmap; page = mmap.mmap(-1, 99, prot=7); "
                "page.write(bytes.fromhex('b814000000cd80c3')); "
                "at = ctypes.addressof(ctypes.c_char.from_buffer(page)); "
                "return ctypes.CFUNCTYPE(ctypes.c_int)(at)()"
            )
            assert run(user, tier, body) == "stopped: crash"
