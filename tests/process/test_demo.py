"""`settle demo`, which must leave nothing behind however it ends."""

import os
import signal
import sqlite3
import subprocess
from contextlib import closing, suppress
from pathlib import Path

import pytest
from harness import programs
from harness.waiting import PATIENCE, wait_until


@pytest.fixture
def demo(tmp_path):
    """Settings that are meant for a real server must not reach the demo's."""
    environment = os.environ | {"TMPDIR": str(tmp_path), "SETTLE_CONFIG": "missing.toml"}
    with subprocess.Popen(
        [programs.settle(), "demo"],
        cwd=tmp_path,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        yield process
        process.kill()


def servers_in(directory):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            if link.readlink().parent == directory:
                found.append(link.parent.name)
    return found


def test_the_money_and_the_orders_agree(demo, tmp_path):
    story, _ = demo.communicate(timeout=4 * PATIENCE)

    assert demo.returncode == 0, story
    for words in ("kill -9", "order 777 is frozen", "1000 payments", "1000 orders paid", "agree."):
        assert words in story
    assert not servers_in(tmp_path)
    assert not list(tmp_path.iterdir())


def test_it_fails_if_they_do_not(demo, tmp_path):
    demo.stdout.readline()
    (file,) = tmp_path.glob("*/payments.db")
    with closing(sqlite3.connect(file, timeout=PATIENCE)) as payments, payments:
        payments.execute("UPDATE accounts SET balance = balance - 1 WHERE id = 1")

    story, _ = demo.communicate(timeout=4 * PATIENCE)
    assert demo.returncode == 1
    assert "do not agree" in story


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_its_server_ends_with_it(demo, tmp_path, ending):
    wait_until(lambda: servers_in(tmp_path), "the demo's server")
    demo.send_signal(ending)

    assert demo.wait(PATIENCE) != 0
    wait_until(lambda: not servers_in(tmp_path), "the server to end")
    assert ending == signal.SIGKILL or not list(tmp_path.iterdir())
