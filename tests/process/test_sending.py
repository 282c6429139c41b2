"""What a send may hold, just below and just above each limit."""

import random

import pytest
from harness import requests
from harness.codes import Result
from harness.frames import MIB


def properties_of_size(size):
    return {"note": "x" * (size - len("note\x01\x02"))}


@pytest.mark.parametrize("size", [1, 4 * MIB])
def test_a_body_within_the_limits_comes_back_whole(client, size):
    body = random.Random(size).randbytes(size)
    properties = properties_of_size(32_000)

    client.send(body, properties=properties)

    (message,) = client.read_queue()
    assert message.body == body
    assert message.properties["note"] == properties["note"]


@pytest.mark.parametrize(
    ("body_size", "properties_size"), [(0, 10), (4 * MIB + 1, 10), (1, 32_768)]
)
def test_a_message_past_a_limit_is_illegal(client, body_size, properties_size):
    request = requests.send(b"x" * body_size, properties=properties_of_size(properties_size))

    assert client.call(request).code == Result.ILLEGAL_MESSAGE
    assert client.send(b"next").offset == 0


def test_a_topic_name_may_use_every_allowed_character_and_127_of_them(client):
    topic = "aZ09%|_-".ljust(127, "t")

    client.send(b"paid", topic)

    assert client.read_bodies(topic) == [b"paid"]


def test_a_bad_topic_name_is_refused(client):
    for topic in ("", "t" * 128, "two words", "../up", "nul\0", "naïve"):
        reply = client.call(requests.send(b"paid", topic))
        assert reply.code in (Result.ILLEGAL_MESSAGE, Result.BAD_PARAMETER), (topic, reply)


def test_a_queue_past_the_last_is_refused_and_a_negative_one_is_chosen(client):
    assert client.send(b"last", queue=3).queue == 3
    assert client.call(requests.send(b"past", queue=4)).code == Result.BAD_PARAMETER

    chosen = client.send(b"any", queue=-1)

    assert client.pull(chosen.offset, queue=chosen.queue)[0].body == b"any"


def test_pipelined_sends_keep_their_order(client):
    bodies = [b"%d" % number for number in range(500)]

    opaques = [client.post(requests.send(body)) for body in bodies]

    replies = [client.next_reply() for _ in bodies]
    offsets = {reply.opaque: reply.number("queueOffset") for reply in replies}
    assert [offsets[opaque] for opaque in opaques] == list(range(len(bodies)))
    assert client.read_bodies() == bodies
