"""Network namespaces. None has a route to anything that its test did not make."""

import ctypes
import os
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass

from harness.connection import LOOPBACK

_CLONE_NEWNET = 0x40000000
_NOBODY = "02:00:00:00:00:01"

HUB = "10.77.0.100"


def _ip(words):
    subprocess.run(["ip", *words.split()], check=True)


def enter_new_namespace():
    """Gives this thread, and all that it starts, a loopback on which every port is free."""
    libc = ctypes.CDLL(None, use_errno=True)
    assert libc.unshare(_CLONE_NEWNET) == 0, f"this needs root: {os.strerror(ctypes.get_errno())}"
    _ip("link set lo up")


@dataclass(frozen=True)
class Host:
    ip: str = LOOPBACK
    namespace: str = ""

    @property
    def wrapper(self):
        return ("ip", "netns", "exec", self.namespace) if self.namespace else ()


LOCAL = Host()


class Network:
    """Hosts on a bridge. The test is at HUB, and can always reach them all."""

    def __init__(self):
        self._hosts = []
        _ip("link add name hub address 02:00:00:00:00:02 type bridge")
        _ip(f"address add {HUB}/24 dev hub")
        _ip("link set dev hub up")

    def add_host(self):
        number = len(self._hosts) + 1
        host = Host(f"10.77.0.{number}", f"settle-test-{os.getpid()}-{number}")
        _ip(f"netns add {host.namespace}")
        self._hosts.append(host)
        _ip(f"link add name port{number} type veth peer name eth0 netns {host.namespace}")
        _ip(f"link set dev port{number} master hub up")
        _ip(f"-n {host.namespace} address add {host.ip}/24 dev eth0")
        for device in ("lo", "eth0"):
            _ip(f"-n {host.namespace} link set dev {device} up")
        return host

    def close(self):
        for host in self._hosts:
            _ip(f"netns delete {host.namespace}")


@contextmanager
def dropping(senders, receivers):
    """Packets that way vanish, and neither end is told."""
    links = [(sender, receiver) for sender in senders for receiver in receivers]
    for sender, receiver in links:
        _ip(f"-n {sender.namespace} neighbor replace {receiver.ip} lladdr {_NOBODY} dev eth0")
    yield
    for sender, receiver in links:
        # Faults that overlap may have mended this link already.
        _ip(f"-n {sender.namespace} neighbor flush to {receiver.ip} nud permanent")


@contextmanager
def parted(some, others):
    with dropping(some, others), dropping(others, some):
        yield
