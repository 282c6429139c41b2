"""Oversize, malformed and abandoned calls hold bounded memory, and disturb no one."""

import random
import re

import pytest
from harness.bystander import others_are_served
from harness.floods import allow_descriptors, give_the_server_time_to_overreach, push
from harness.server import GRPC_PORT
from harness.waiting import PATIENCE, wait_until
from support import http2
from support.stub import SERVICE, Stub, name_of

import grpc

pytestmark = pytest.mark.settle_only("these are Settle's own limits")


@pytest.fixture
def server(unstarted):
    unstarted.start()
    return unstarted


@pytest.fixture(autouse=True)
def _in_peace(server, topic, group):
    """Afterwards gRPC still works, and nothing is left of the calls."""
    with others_are_served(server):
        yield
    server.disconnect_all()
    with Stub(server, topic + "-after", group) as stub:
        stub.send(bytes(1 << 20))
    wait_until(lambda: gauge(server, "calls") + gauge(server, "connections") == 0, "all to close")


def gauge(server, name):
    metrics = server.api().call("GET", "/metrics").body.decode()
    return int(re.search(rf"^settle_grpc_{name} (\d+)", metrics, re.M)[1])


def test_an_oversize_call_is_refused_and_its_connection_goes_on(stub):
    with pytest.raises(grpc.RpcError, match=r"(?s)RESOURCE_EXHAUSTED.*the limit is 8388608"):
        stub.try_send(stub.message(bytes(64 << 20)))
    assert name_of(stub.call("AckMessage", entries=[{}] * 40_000).status) == "PAYLOAD_TOO_LARGE"
    stub.send()


def test_a_message_of_gigabytes_is_refused_by_its_length(server):
    client = http2.connect(server)
    client.write(http2.headers(1, "SendMessage") + http2.frame(http2.DATA, 1, http2.prefix(2**31)))

    answer = http2.read_until(client, lambda kind, stream, _: (kind, stream) == (http2.HEADERS, 1))

    assert b"the request is 2147483648 bytes" in answer


def test_large_requests_that_stall_give_way(server, stub):
    stalled = [http2.connect(server) for _ in range(4)]
    for client in stalled:
        start = http2.frame(http2.DATA, 1, http2.prefix(8 << 20))
        client.write(http2.headers(1, "SendMessage") + start)
        http2.read_until(client, lambda kind, stream, _: (kind, stream) == (http2.WINDOW_UPDATE, 1))

    stub.send(bytes(1 << 20))

    assert "too slowly while others waited" in server.log


def test_unfinished_calls_on_many_connections(server):
    start = http2.prefix(8 << 20)
    calls = b"".join(
        http2.headers(stream, "SendMessage") + http2.frame(http2.DATA, stream, start + bytes(40))
        for stream in range(1, 2000, 2)
    )
    push([http2.connect(server) for _ in range(30)], calls)
    give_the_server_time_to_overreach()


def test_thousands_of_clients_keep_a_few_calls_open_each(server, stub):
    allow_descriptors(4000)
    poll = stub.request("ReceiveMessage", **stub.receiving(wait=30))
    for _ in range(3000):
        http2.connect(server).write(
            b"".join(http2.call(n, "ReceiveMessage", poll) for n in (1, 3, 5))
        )

    wait_until(lambda: gauge(server, "calls") >= 9000, "every call to be open")
    assert "hung up" not in server.log


def test_receivers_that_never_read_hold_little_and_lose_nothing(server, stub):
    for _ in range(12):
        stub.send(bytes(1 << 20))
    poll = stub.request("ReceiveMessage", **stub.receiving(wait=30))
    deaf = http2.connect(server)
    deaf.write(b"".join(http2.call(stream, "ReceiveMessage", poll) for stream in range(1, 400, 2)))
    http2.read_until(deaf, lambda kind, *_: kind == http2.DATA)
    deaf.close()

    received = []
    wait_until(lambda: received.extend(stub.receive()) or len(received) == 12, "every message")
    assert {each.system_properties.delivery_attempt for each in received} == {1}


def test_polls_that_are_abandoned_at_once(server, stub):
    poll = stub.request("ReceiveMessage", **stub.receiving(wait=30))
    calls = (http2.call(n, "ReceiveMessage", poll) + http2.reset(n) for n in range(1, 20_000, 2))
    client = http2.connect(server)
    client.write(b"".join(calls) + http2.frame(http2.PING, payload=bytes(8)))
    http2.read_until(client, lambda kind, *_: kind == http2.PING)

    stub.send()
    assert stub.receive()[0].system_properties.delivery_attempt == 1


@pytest.mark.parametrize(
    "nonsense",
    [
        b"GET / HTTP/1.1\r\n\r\n",
        http2.PREFACE + b"\xff" * 9,
        http2.PREFACE + http2.frame(http2.PING),
        http2.PREFACE + http2.frame(http2.HEADERS, 1) + http2.frame(http2.CONTINUATION, 1) * 5000,
    ],
    ids=["HTTP/1", "a huge frame", "no settings", "endless headers"],
)
def test_what_is_not_grpc_is_hung_up_on(server, nonsense):
    client = server.connect(GRPC_PORT)
    push([client], nonsense)
    http2.await_hang_up(client)


def test_mangled_requests_get_an_answer(stub):
    chance = random.Random(1)
    usual = stub.receiving() | {"topic": stub.topic, "messages": [stub.message(tag="paid")]}
    stub.send()
    usual |= stub.holding(stub.receive()[0]) | {"transaction_id": "1-1", "recall_handle": "djE="}
    for method in SERVICE.methods:
        fields = {name: usual[name] for name in usual if name in method.input_type.fields_by_name}
        good = stub.request(method.name, **fields).SerializeToString() or b"\x12\x02\x08\x01"
        call = stub.channel.unary_stream(f"/{SERVICE.full_name}/{method.name}")
        may_wait = method.name == "ReceiveMessage"
        for _ in range(40):
            request = bytearray(good)
            request[chance.randrange(len(good))] = chance.randrange(256)
            try:
                assert next(call(bytes(request), **stub.options(1 if may_wait else PATIENCE)))
            except grpc.RpcError as error:
                if not may_wait or error.code() != grpc.StatusCode.DEADLINE_EXCEEDED:
                    raise


def test_mangled_frames_harm_only_their_sender(server, stub):
    chance = random.Random(1)
    send = stub.request("SendMessage", messages=[stub.message()])
    good = http2.call(1, "SendMessage", send) + http2.call(3, "Telemetry", send) + http2.reset(3)
    for _ in range(300):
        frames = bytearray(good)
        for _ in range(2):
            frames[chance.randrange(len(good))] = chance.choice([0, 1, 4, 8, 9, 127, 255])
        http2.connect(server).write(frames)
    give_the_server_time_to_overreach()
