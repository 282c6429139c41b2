"""Pulls at the ends of a queue, through filters, and held."""

import time

import pytest
from harness import requests
from harness.codes import Result
from harness.messages import decode_messages

FOREVER_MS = 600_000


def outcome(reply):
    return reply.code, reply.number("nextBeginOffset")


@pytest.mark.parametrize(
    ("stored", "offset", "result", "next_offset"),
    [
        (0, 0, Result.NO_NEW_MESSAGE, 0),
        (0, 5, Result.OFFSET_MOVED, 0),
        (3, 2, Result.SUCCESS, 3),
        (3, 3, Result.NO_NEW_MESSAGE, 3),
        (3, 4, Result.OFFSET_MOVED, 3),
        (3, 2**63 - 1, Result.OFFSET_MOVED, 3),
        (3, -1, Result.OFFSET_MOVED, 0),
    ],
)
def test_a_pull_says_where_to_go_next(client, stored, offset, result, next_offset):
    for _ in range(stored):
        client.send(b"paid")

    reply = client.call(requests.pull(offset))

    assert outcome(reply) == (result, next_offset)
    assert (reply.number("minOffset"), reply.number("maxOffset")) == (0, stored)
    assert reply.number("suggestWhichBrokerId") == 0


def test_a_pull_whose_messages_are_all_filtered_out_moves_past_them(client):
    for _ in range(3):
        client.send(b"paid", properties={"TAGS": "paid"})

    assert outcome(client.call(requests.pull(0, tags="shipped"))) == (Result.PULL_AGAIN, 3)


def test_a_tag_filter_takes_any_of_its_tags(client):
    for tag in ("paid", "lost", "shipped"):
        client.send(tag.encode(), properties={"TAGS": tag})
    client.send(b"untagged")

    messages = client.pull(0, tags="shipped || paid")

    assert [message.body for message in messages] == [b"paid", b"shipped"]


def test_a_held_pull_ends_empty_when_its_time_is_up(client):
    started = time.monotonic()

    reply = client.call(requests.pull(0, hold_ms=500))

    assert outcome(reply) == (Result.NO_NEW_MESSAGE, 0)
    assert time.monotonic() - started >= 0.49


@pytest.mark.parametrize("topic_exists", [True, False])
def test_a_held_pull_wakes_for_a_message_in_its_queue(server, client, topic_exists):
    producer = server.connect()
    if topic_exists:
        producer.send(b"elsewhere", queue=1)
    held = client.post(requests.pull(0, hold_ms=FOREVER_MS))
    assert client.route(), "a held pull does not block its connection"

    producer.send(b"elsewhere", queue=1)
    producer.send(b"paid")

    reply = client.next_reply()
    assert reply.opaque == held
    assert [message.body for message in decode_messages(reply.body)] == [b"paid"]
