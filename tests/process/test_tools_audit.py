"""What RocketMQ's tools change is in the audit trail, like what the HTTP API changes."""

import json

from harness import requests
from harness.codes import Request, Result
from harness.frames import Frame
from harness.requests import BROKER, GROUP, TOPIC
from harness.users import start_secured


def with_body(code, **body):
    return Frame(code, body=json.dumps(body).encode())


def test_each_change_is_listed_with_its_user_and_outlasts_a_crash(unstarted):
    admin = start_secured(unstarted)
    tool = admin.add("operator", "admin").connect()
    for _ in range(3):
        tool.send(b"order")
    reset = {"group": GROUP, "topic": TOPIC, "timestamp": 0, "isForce": "true"}

    for request in (
        requests.create_topic(TOPIC, 8),
        requests.commit_offset(3),
        requests.commit_offset(2),
        Frame(Request.INVOKE_RESET, reset),
        with_body(Request.PUT_GROUP, groupName=GROUP, retryMaxTimes=3, attributes={"+a": "b"}),
        with_body(Request.SET_CONSUME_MODE, consumerGroup=GROUP, topic=TOPIC, mode="PULL"),
        Frame(Request.DELETE_GROUP, {"groupName": GROUP}),
        Frame(Request.DELETE_TOPIC, {"topic": TOPIC}),
        Frame(Request.PUT_REGISTRY_ENTRY, {"namespace": "n", "key": "k", "value": "v"}),
        Frame(Request.WIPE_WRITE_PERM, {"brokerName": BROKER}),
    ):
        tool.demand(request)
    unstarted.kill()
    unstarted.start()

    trail = [row for row in admin.api.list("/v1/audit") if row["actor"] == "operator"]
    assert [(row["action"], row["subject"], row["detail"]) for row in trail] == [
        ("change_topic", TOPIC, "read_queues: 4 -> 8; write_queues: 4 -> 8"),
        ("seek", GROUP, "topic 'orders': queue 0 from offset 3 to 2"),
        ("seek", GROUP, "topic 'orders': 2 messages to repeat, and 0 skipped"),
        ("change_group", GROUP, "attribute a: none -> 'b'; max_retries: 16 -> 3"),
        ("change_group", GROUP, "reads topic 'orders' by PULL"),
        ("delete_group", GROUP, "3 unread messages"),
        ("delete_topic", TOPIC, "3 messages"),
        ("change_broker", BROKER, "set key 'k' of namespace 'n'"),
        ("change_broker", BROKER, "its routes offer no queue to write"),
    ]


def test_what_changes_nothing_is_not_listed_and_the_anonymous_go_by_address(client, api):
    client.demand(requests.create_topic(TOPIC, 8))
    client.demand(requests.create_topic(TOPIC, 8))
    client.demand(Frame(Request.DELETE_TOPIC, {"topic": "never-made"}))
    client.demand(Frame(Request.DELETE_GROUP, {"groupName": "never-made"}))
    assert client.call(requests.create_topic(TOPIC, 100_000)).code == Result.BAD_PARAMETER

    client.demand(Frame(Request.DELETE_TOPIC, {"topic": TOPIC}))

    assert [(row["action"], row["actor"]) for row in api.get("/v1/audit")] == [
        ("delete_topic", "127.0.0.1")
    ]
