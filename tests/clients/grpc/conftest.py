"""Fixtures. Most tests share one server, which is Settle or RocketMQ with its proxy."""

import os
import uuid

import pytest
from rocketmq.v5.util import Misc

pytest.register_assert_rewrite("harness", "support")

from harness.server import Server  # noqa: E402
from support.clients import Clients  # noqa: E402
from support.stub import Stub  # noqa: E402

# It would otherwise find its own address by connecting a socket to a public one.
Misc._Misc__LOCAL_IP = "127.0.0.1"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    shared = Server(tmp_path_factory.mktemp("server"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("harness.waiting.PATIENCE", 300)  # RocketMQ is slow to start.
        shared.start(*os.environ["SERVER_ARGS"].split())
    yield shared
    shared.stop()


@pytest.fixture
def unstarted(tmp_path):
    """A server of the test's own."""
    own = Server(tmp_path)
    yield own
    crashed = own.process and own.process.poll() is not None
    own.abandon()
    own.disconnect_all()
    assert not crashed, own.log


@pytest.fixture
def topic():
    return f"topic-{uuid.uuid4().hex}"


@pytest.fixture
def group():
    return f"group-{uuid.uuid4().hex}"


@pytest.fixture
def clients(server, topic, group):
    with Clients(server, topic, group) as made:
        yield made


@pytest.fixture
def stub(server, topic, group):
    with Stub(server, topic, group) as made:
        yield made


@pytest.fixture
def api(server):
    return server.api()
