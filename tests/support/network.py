"""Hosts on a private network: a network namespace each, and one more for the bridge between them.

No link leads to this machine's own namespace, so nothing on the network can reach anything else.
"""

import contextlib
import ctypes
import secrets
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

_CLONE_NEWNET = 0x40000000


class NoNetworkError(Exception):
    """This machine, or this user, cannot make one."""


def _ip(*words):
    done = subprocess.run(["ip", *" ".join(words).split()], capture_output=True, text=True)
    assert done.returncode == 0, f"`ip {' '.join(words)}` says: {done.stderr.strip()}"


def _join(namespace):
    # Python has `os.setns` only from 3.12.
    if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), _CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), f"cannot join {namespace.name}")


@dataclass(frozen=True)
class Host:
    namespace: str
    switch: str
    number: int

    @property
    def address(self):
        return f"192.0.2.{self.number}"  # reserved for examples

    @property
    def hardware_address(self):
        return f"02:00:00:00:00:{self.number:02x}"

    @contextlib.contextmanager
    def entered(self):
        """The sockets and processes that this thread makes meanwhile are on this host for good."""
        with (
            Path("/proc/thread-self/ns/net").open() as earlier,
            Path("/run/netns", self.namespace).open() as own,
        ):
            _join(own)
            try:
                yield
            finally:
                _join(earlier)

    def plug_in(self):
        _ip(f"-n {self.switch} link set port{self.number} master bridge0 up")

    @contextlib.contextmanager
    def cut_off(self):
        """Its link stays up, so packets vanish in both directions and nobody is told."""
        _ip(f"-n {self.switch} link set port{self.number} nomaster")
        try:
            yield
        finally:
            self.plug_in()


@contextlib.contextmanager
def network(*names):
    """Gives a host for each name."""
    if not shutil.which("ip"):
        raise NoNetworkError("there is no `ip`: run sudo apt-get install iproute2")
    prefix = f"grader-{secrets.token_hex(4)}"
    switch = f"{prefix}-switch"
    hosts = {name: Host(f"{prefix}-{name}", switch, n) for n, name in enumerate(names, 1)}
    with contextlib.ExitStack() as stack:

        def add(namespace):
            _ip(f"netns add {namespace}")
            stack.callback(_ip, f"netns delete {namespace}")

        try:
            add(switch)
            _ip(f"-n {switch} link add name bridge0 up type bridge")
            for host in hosts.values():
                add(host.namespace)
                _wire(host, hosts.values())
        except AssertionError as error:
            raise NoNetworkError(f"it takes root, bridges and veth, and {error}") from None
        yield hosts


def _wire(host, everyone):
    on_host = f"-n {host.namespace}"
    peer = f"name eth0 address {host.hardware_address} netns {host.namespace}"
    _ip(f"-n {host.switch} link add name port{host.number} type veth peer {peer}")
    _ip(on_host, f"address add {host.address}/24 dev eth0")
    _ip(on_host, "link set lo up")
    _ip(on_host, "link set eth0 up")
    # Else an unanswered ARP request would soon turn the silence into "no route to host".
    for other in everyone:
        _ip(on_host, f"neighbour add {other.address} lladdr {other.hardware_address} dev eth0")
    host.plug_in()
