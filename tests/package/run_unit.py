#!/usr/bin/python3
"""Stands in for systemd, which a test cannot boot: runs a unit within the limits that it names.

It prints a line once the service has said that it is ready. SIGHUP reloads the service, SIGTERM
stops it, and the exit status is its own. A forbidden system call kills it, where systemd would
only refuse the call, so that none goes unnoticed. Needs root, in a system that may be changed.
"""

import ctypes
import mmap
import os
import pwd
import resource
import shlex
import signal
import socket
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import seccomp

NOTIFY_SOCKET = "/run/notify"
CLONE_NEWNS = 0x20000


def read_unit(path):
    """Every value of each setting."""
    unit = defaultdict(list)
    for line in Path(path).read_text().splitlines():
        if "=" in line and not line.startswith("#"):
            name, value = line.split("=", 1)
            unit[name].append(value)
    return unit


def calls_in(names):
    calls = set()
    for name in names:
        if name.startswith("@"):
            listed = subprocess.check_output(["systemd-analyze", "syscall-filter", name], text=True)
            members = (line.strip() for line in listed.splitlines()[1:])
            calls |= calls_in(each for each in members if each and not each.startswith("#"))
        else:
            calls.add(name)
    return calls


def filters_of(unit):
    allowed = set()
    for value in unit["SystemCallFilter"]:
        named = calls_in(value.removeprefix("~").split())
        allowed = allowed - named if value.startswith("~") else allowed | named
    calls = seccomp.SyscallFilter(seccomp.KILL_PROCESS)
    for name in allowed:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            calls.add_rule(seccomp.ALLOW, name)

    arguments = seccomp.SyscallFilter(seccomp.ALLOW)

    def forbid(name, *condition):
        arguments.add_rule(seccomp.KILL_PROCESS, name, seccomp.Arg(*condition))

    families = {getattr(socket, name) for name in unit["RestrictAddressFamilies"][0].split()}
    for family in set(range(64)) - families:
        forbid("socket", 0, seccomp.EQ, family)
    if unit["MemoryDenyWriteExecute"] == ["true"]:
        both = mmap.PROT_WRITE | mmap.PROT_EXEC
        forbid("mmap", 2, seccomp.MASKED_EQ, both, both)
        forbid("mprotect", 2, seccomp.MASKED_EQ, mmap.PROT_EXEC, mmap.PROT_EXEC)
    return arguments, calls


def confine(unit, filters):
    """Runs in the child, before the service's program."""
    assert unit["ProtectSystem"] == ["strict"]
    assert ctypes.CDLL(None).unshare(CLONE_NEWNS) == 0
    state = f"/var/lib/{unit['StateDirectory'][0]}"
    hiding = f"hidepid={unit['ProtectProc'][0]},subset={unit['ProcSubset'][0]}"
    for arguments in (
        ["--bind", state, state],
        ["-o", "remount,bind,ro", "/"],
        ["-t", "tmpfs", "tmpfs", "/tmp"],
        ["-t", "proc", "-o", hiding, "proc", "/proc"],
    ):
        subprocess.run(["mount", *arguments], check=True)
    os.chdir(unit["WorkingDirectory"][0])
    os.umask(int(unit["UMask"][0], 8))
    # Raising the hard limit takes a right that a container lacks.
    files = min(int(unit["LimitNOFILE"][0]), resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    resource.setrlimit(resource.RLIMIT_NOFILE, (files, files))
    user = pwd.getpwnam(unit["User"][0])
    os.setgroups([])
    os.setgid(user.pw_gid)
    os.setuid(user.pw_uid)
    for each in filters:
        each.load()


def environment_of(unit):
    file = Path(unit["EnvironmentFile"][0].removeprefix("-"))
    lines = file.read_text().splitlines() if file.exists() else []
    given = dict(line.split("=", 1) for line in lines)
    return {"PATH": "/usr/bin", "NOTIFY_SOCKET": NOTIFY_SOCKET} | given


def main(path):
    unit = read_unit(path)
    filters = filters_of(unit)
    Path(NOTIFY_SOCKET).unlink(missing_ok=True)
    notices = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    notices.bind(NOTIFY_SOCKET)
    Path(NOTIFY_SOCKET).chmod(0o777)
    service = subprocess.Popen(
        shlex.split(unit["ExecStart"][0]),
        env=environment_of(unit),
        stdout=sys.stderr,
        preexec_fn=lambda: confine(unit, filters),
    )
    reload = shlex.split(unit["ExecReload"][0].replace("${MAINPID}", str(service.pid)))
    signal.signal(signal.SIGHUP, lambda *_: subprocess.run(reload, check=True))
    signal.signal(signal.SIGTERM, lambda *_: service.terminate())

    notices.settimeout(0.1)
    while service.poll() is None:
        try:
            if notices.recv(64) == b"READY=1":
                print("ready", flush=True)
        except TimeoutError:
            pass
    print(f"the service exited with {service.returncode}", file=sys.stderr)
    return service.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
