"""scripts/cluster."""

import os
import re
import signal
import subprocess
from contextlib import closing
from pathlib import Path

from harness import programs
from harness.api import Api
from harness.users import clean_environment
from rig.patience import PATIENCE, retried

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "cluster"


def use_script(directory, use):
    """Calls `use` with the HTTP ports that it prints, and then presses Ctrl-C."""
    with subprocess.Popen(
        # A shell that runs tests in the background has them ignore that signal.
        ["env", "--default-signal=INT", SCRIPT, directory],
        env=clean_environment(SETTLE_BINARY=programs.settle()),
        stdout=subprocess.PIPE,
        text=True,
        process_group=0,
    ) as script:
        try:
            printed = ""
            while "Ready" not in printed:
                line = script.stdout.readline()
                assert line, printed
                printed += line
            result = use([int(port) for port in re.findall(r"member-\d .*:(\d+)", printed)])
        finally:
            os.killpg(script.pid, signal.SIGINT)
        assert script.wait(PATIENCE) == 0
    assert "127.0.0.1:9876;127.0.0.1:9976;127.0.0.1:10076" in printed
    processes = re.findall(r"process (\d+)", printed)
    assert [Path("/proc", pid).exists() for pid in processes] == [False] * 4
    return result


def ask(port, request):
    def once():
        with closing(Api(port)) as api:
            return request(api)

    return retried(once)


def test_it_runs_three_members_until_ctrl_c_and_takes_up_their_data_again(tmp_path):
    def send(ports):
        for port in ports:
            ask(port, lambda api: api.send(b"paid", headers={"Idempotency-Key": api.url}))

    use_script(tmp_path, send)

    found = use_script(tmp_path, lambda ports: ask(ports[0], lambda api: api.find(topic="orders")))
    assert len(found) == 3
