"""Makes the system calls that write the log fail or stall."""

import contextlib
import subprocess

from .waiting import PATIENCE


@contextlib.contextmanager
def tampering(server, call, fault):
    """`fault` is in the syntax of strace's --inject."""
    thread = server.thread_id("log-writer")
    trace = server.directory / "strace"
    command = ["strace", f"-p{thread}", f"-o{trace}", f"--trace={call}", f"--inject={call}:{fault}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as strace:
        try:
            greeting = strace.stderr.readline()
            assert "attached" in greeting, f"strace must attach, so run as root: {greeting}"
            yield
        finally:
            strace.terminate()
            strace.wait(PATIENCE)
    assert any(mark in trace.read_text() for mark in ("INJECTED", "DELAYED")), "no fault struck"
