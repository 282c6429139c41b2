"""One RocketMQ serves all the tests, and each starts with none of the others' topics or groups."""

import secrets
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from harness.codes import Request
from harness.frames import Frame
from harness.rocketmq import (
    ACCESS_KEY,
    LONG_PATIENCE,
    SCRIPT,
    SECRET_KEY,
    SMALL_JVM,
    Move,
    RocketMq,
)
from harness.shop import Shop

TOPIC_CONFIGS = 21
GROUP_CONFIGS = 201


@pytest.fixture(scope="module")
def rocketmq(tmp_path_factory):
    cluster = RocketMq(tmp_path_factory.mktemp("rocketmq"))
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()
    shutil.rmtree(cluster.directory)


@pytest.fixture
def name():
    """Of the test's topic and its group. RocketMQ's timers and transactions outlast a test."""
    return f"orders_{secrets.token_hex(4)}"


@pytest.fixture
def move(rocketmq, server, name):
    made = Move(rocketmq, server)
    for broker in made.brokers:
        broker.put_topic(name)
        broker.put_group(name)
    yield made
    made.end_commands()
    for broker in made.brokers:
        for group in broker.list_names(GROUP_CONFIGS, "subscriptionGroupTable"):
            if name in group:
                broker.demand(Frame(Request.DELETE_GROUP, {"groupName": group}))
        for topic in broker.list_names(TOPIC_CONFIGS, "topicConfigTable"):
            if name in topic:
                broker.demand(Frame(Request.DELETE_TOPIC, {"topic": topic}))
        broker.close()


@pytest.fixture
def shop(name, tmp_path):
    jars = subprocess.check_output([SCRIPT, "classpath"], text=True).strip()
    command = ["java", *SMALL_JVM, f"-Duser.home={tmp_path}", "-cp", jars]
    command += [Path(__file__).with_name("Shop.java"), name, ACCESS_KEY, SECRET_KEY]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as java:
        watchdog = threading.Timer(LONG_PATIENCE, java.kill)
        watchdog.start()
        yield Shop(java)
        watchdog.cancel()
        java.kill()
