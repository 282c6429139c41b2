"""The official Node client. What it must see is in scenarios.js."""

import subprocess
from pathlib import Path

import pytest
from harness.waiting import PATIENCE
from support.clients import endpoint_of

SCENARIOS = Path(__file__).with_name("scenarios.js")


def settle_only(why, *values):
    return pytest.param(*values, marks=pytest.mark.settle_only(why))


@pytest.mark.parametrize(
    ("scenario", "kind"),
    [
        ("whole", "NORMAL"),
        ("timed", "DELAY"),
        ("checked", "TRANSACTION"),
        ("ordered", "FIFO"),
        settle_only("Node ignores RocketMQ's policy, and never retries", "orderedRetries", "FIFO"),
        settle_only("Node ignores RocketMQ's policy, and never waits", "backOff", "NORMAL"),
        settle_only("Node can wait for ever for RocketMQ's settings", "manyTopics", "NORMAL"),
    ],
)
def test_scenario(clients, scenario, kind):
    clients.prepare(kind, fifo=kind == "FIFO", retries=1)
    arguments = [scenario, endpoint_of(clients.server), clients.topic, clients.group]

    finished = subprocess.run(
        ["node", SCENARIOS, *arguments], capture_output=True, text=True, timeout=3 * PATIENCE
    )

    assert finished.returncode == 0, finished.stderr
