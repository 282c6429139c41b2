"""Frames that no client should send, each while a well-behaved client is served."""

import json
import random
import struct
from dataclasses import replace

import pytest
from harness import requests
from harness.bystander import others_are_served
from harness.codes import Request, Result
from harness.frames import MAX_FRAME_BYTES, MAX_HEADER_BYTES, MIB, Encoding, Frame, enframe, prefix

BINARY_ROUTE_HEAD = struct.pack(">hBhii", Request.ROUTE, 0, 515, 1, 0)


def binary_frame(after_head):
    return enframe(BINARY_ROUTE_HEAD + after_head, encoding=Encoding.BINARY)


UNDECODABLE = {
    "http": b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
    "zeros": bytes(64),
    "negative length": prefix(-1, 2),
    "most negative length": prefix(-(2**31), 2),
    "largest length": prefix(2**31 - 1, 2),
    "one byte too long": prefix(MAX_FRAME_BYTES - 3, 2),
    "header longer than its frame": prefix(100, 97),
    "header too long": prefix(MIB, MAX_HEADER_BYTES + 1),
    "unknown encoding": enframe(b"{}", encoding=2),
    "empty header": enframe(b""),
    "cut JSON": enframe(b'{"code":105,"extFields":{"topic":"or'),
    "JSON that is no object": enframe(b"[105]"),
    "code that is no number": enframe(b'{"code":"route","opaque":1}'),
    "code past 32 bits": enframe(b'{"code":4294967401,"opaque":1}'),
    "deep arrays": enframe(b"[" * 100_000 + b"]" * 100_000),
    "deep fields": enframe(b'{"code":105,"extFields":' + b'{"a":' * 40_000 + b"1" + b"}" * 40_001),
    "too many fields": Frame(Request.ROUTE, dict.fromkeys(map(str, range(10_000)), "")).encode(),
    "cut binary header": enframe(BINARY_ROUTE_HEAD[:7], encoding=Encoding.BINARY),
    "negative remark length": binary_frame(struct.pack(">ii", -1, 0)),
    "fields longer than their header": binary_frame(struct.pack(">ii", 0, 2**31 - 1)),
    "negative value length": binary_frame(struct.pack(">iih1si", 0, 7, 1, b"k", -5)),
}

NEARLY_A_FRAME = MAX_FRAME_BYTES - 1024

BAD_BODIES = {
    "empty": lambda: b"",
    "not JSON": lambda: b"\xff\xfe\x00",
    "wrong types": lambda: b'{"clientID":[],"consumerDataSet":7,"clientId":{},"mqSet":"x"}',
    "deep arrays": lambda: b"[" * NEARLY_A_FRAME,
    "deep objects": lambda: b'{"a":' * (NEARLY_A_FRAME // 5),
    "millions of numbers": lambda: b"[" + b"0," * (NEARLY_A_FRAME // 2) + b"0]",
    "millions of objects": lambda: b'{"mqSet":[' + b"{}," * (NEARLY_A_FRAME // 3) + b"{}]}",
    "one huge string": lambda: json.dumps({"a": "x" * NEARLY_A_FRAME}).encode(),
}


@pytest.mark.parametrize("name", UNDECODABLE)
def test_a_frame_that_cannot_be_decoded_closes_its_connection(server, name):
    with others_are_served(server):
        assert server.connect().reply_or_hang_up(UNDECODABLE[name]) is None


def test_the_largest_frame_is_read_and_answered(server, client):
    request = requests.send(b"")
    request.body = bytes(MAX_FRAME_BYTES - len(request.encode()))

    with others_are_served(server):
        assert client.call(request).code == Result.ILLEGAL_MESSAGE


@pytest.mark.parametrize("name", BAD_BODIES)
def test_a_bad_json_body_is_refused(server, client, name):
    body = BAD_BODIES[name]()

    with others_are_served(server):
        for code in (Request.HEARTBEAT, Request.LOCK_QUEUES, Request.UNLOCK_QUEUES):
            assert client.call(Frame(code, body=body)).code != Result.SUCCESS, code


def test_a_batch_whose_lengths_lie_is_refused_whole(server, client):
    def entry(size=26, body_size=4, properties_size=0):
        return struct.pack(">iiiii4sh", size, 0, 0, 0, body_size, b"paid", properties_size)

    with others_are_served(server):
        for bad in (
            entry()[:-1],
            entry(body_size=-1),
            entry(body_size=2**31 - 1),
            entry(properties_size=-1),
            entry(properties_size=1),
        ):
            reply = client.call(requests.send(entry() + bad, batch="true"))
            assert reply.code in (Result.ILLEGAL_MESSAGE, Result.BAD_PARAMETER), (bad, reply)

    client.demand(requests.send(entry() * 2, batch="true"))
    assert client.read_bodies() == [b"paid", b"paid"]


@pytest.mark.parametrize("encoding", Encoding)
def test_random_damage_to_real_requests_harms_nobody_else(server, client, encoding):
    chance = random.Random(encoding)
    models = [
        requests.send(b"paid", properties={"TAGS": "paid", "DELAY": "1"}),
        requests.pull(0, tags="paid || shipped"),
        requests.commit_offset(0),
        requests.send_back(client.send(b"paid").position),
        requests.lock_queues("member", [0, 1]),
        requests.heartbeat("member", {"groupName": "billing", "subscriptionDataSet": []}),
    ]
    probe = replace(requests.route(), opaque=-1).encode()

    with others_are_served(server):
        for _ in range(1500):
            frame = bytearray(replace(chance.choice(models), encoding=encoding).encode())
            # The length stays true, so that the server is never left waiting for more.
            for _ in range(chance.randint(1, 3)):
                frame[chance.randrange(4, len(frame))] = chance.randrange(256)
            if client.reply_or_hang_up(frame + probe) is None:
                client.close()
                client = server.connect()
