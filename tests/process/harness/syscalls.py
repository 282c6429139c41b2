"""Makes the system calls that write the data fail or stall."""

import contextlib
import subprocess

from .waiting import PATIENCE


@contextlib.contextmanager
def tampering(server, call, fault, thread="log-writer", paths=()):
    """`fault` is in the syntax of strace's --inject. With `paths`, it strikes only those."""
    trace = server.directory / "strace"
    command = ["strace", f"-p{server.thread_id(thread)}", f"-o{trace}"]
    command += [f"--trace={call}", f"--inject={call}:{fault}", *(f"-P{path}" for path in paths)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as strace:
        try:
            greeting = strace.stderr.readline()
            assert "attached" in greeting, f"strace must attach, so run as root: {greeting}"
            yield
        finally:
            strace.terminate()
            strace.wait(PATIENCE)
    assert any(mark in trace.read_text() for mark in ("INJECTED", "DELAYED")), "no fault struck"
