"""Sending and receiving over HTTP."""

import base64
import json
import subprocess
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest
from harness import requests
from harness.codes import Result
from harness.frames import MIB
from harness.waiting import PATIENCE, wait_until

WAIT_MS = (PATIENCE - 5) * 1000
COMPRESSED = 1


def body_of(message):
    if "body" in message:
        return message["body"].encode()
    return base64.b64decode(message["body_base64"])


def keyed(key):
    return {"Idempotency-Key": key}


def test_curl_is_a_complete_client(api):
    def curl(path, *options):
        command = ["curl", "-sS", "--fail", "--noproxy", "*", *options, api.url + path]
        return json.loads(subprocess.check_output(command, timeout=PATIENCE))

    sent = curl("/v1/topics/paid/messages", "-d", '{"order": 7}')
    (message,) = curl("/v1/topics/paid/groups/shop/receive", "-X", "POST")["messages"]
    curl("/v1/topics/paid/groups/shop/ack", "-d", json.dumps({"receipt": message["receipt"]}))

    assert (message["id"], message["body"], message["attempt"]) == (sent["id"], '{"order": 7}', 1)


@pytest.mark.parametrize(
    "body",
    ['订单 "7"\n'.encode(), bytes(range(256)), b"\xed\xa0\x80", b"\0" * (4 * MIB)],
    ids=["text", "binary", "a surrogate", "the largest"],
)
def test_any_body_comes_back_with_its_type(api, client, body):
    sent = api.send(body, headers={"Content-Type": "application/x-thing; v=1"})

    (message,) = api.receive()
    assert body_of(message) == body
    assert message["content_type"] == "application/x-thing; v=1"
    assert client.read_bodies(queue=sent["queue"]) == [body]


def test_lines_are_stored_in_order_in_one_queue(api, client):
    sent = api.send("\ufeffone\r\n\r\n\ufeff二\rthree".encode(), lines="true", tag="paid")

    assert (sent["count"], sent["offset"]) == (3, 0)
    assert client.read_bodies(queue=sent["queue"]) == [b"one", "二".encode(), b"three"]
    messages = api.receive(max=10, filter="paid")
    assert len({message["id"] for message in messages}) == 3
    assert api.send(b"x\n" * 1000, lines="true")["count"] == 1000


@pytest.mark.parametrize(
    ("body", "options", "cause"),
    [
        (b"x\n" * 1001, {}, "more than 1000 lines"),
        (b"\r\n\n", {}, "empty"),
        ("a\nb".encode("utf-16"), {}, "UTF-16"),
        (b"a\nb", {"property": "UNIQ_KEY=7"}, "UNIQ_KEY"),
        (b"a\nb", {"headers": keyed("k")}, "Idempotency-Key"),
    ],
    ids=["too many", "none", "UTF-16", "one id", "keyed"],
)
def test_lines_that_are_refused_leave_nothing(api, body, options, cause):
    refused = api.try_send(body, lines="true", **options)

    assert refused.status == 400
    assert cause in refused.json["detail"]
    assert api.get("/v1/topics") == []


def test_the_command_sends_every_line_in_order(api):
    lines = [*map(str, range(2500)), "x" * (4 * MIB), "last"]

    api.command("send", requests.TOPIC, "--lines", given="\r\n".join(lines))

    assert api.command("consume", requests.TOPIC, "--from=oldest", "--raw").splitlines() == lines
    refused = api.try_command("send", requests.TOPIC, "--lines", given="a\nb\n" + "x" * 5 * MIB)
    assert "after 2 messages: a line is longer than 4194304 bytes" in refused.stderr


def test_the_command_delays_each_line(api):
    sent = api.command("send", requests.TOPIC, "--lines", "--delay=1h", given="a\nb\n")

    assert "2 messages" in sent
    assert len(api.get("/v1/timers")) == 2
    assert api.receive() == []


def test_the_command_does_not_hold_a_line_back_for_the_next(api):
    with api.start_command("send", requests.TOPIC, "--lines", stdin=subprocess.PIPE) as sending:
        sending.stdin.write("first\nsec")
        sending.stdin.flush()
        assert [message["body"] for message in api.receive(wait_ms=WAIT_MS)] == ["first"]
        sending.communicate("ond", timeout=PATIENCE)
    assert [message["body"] for message in api.receive()] == ["second"]


def test_tags_keys_and_properties_mean_the_same_to_stock_clients(api, client):
    sent = api.send(b"x", tag="new", key=["a", "b"], property=["sum=1+1=2", "città=é &"])

    (pulled,) = client.read_queue(queue=sent["queue"])
    assert {"TAGS": "new", "KEYS": "a b", "città": "é &"}.items() <= pulled.properties.items()
    (message,) = api.receive()
    assert (message["tag"], message["keys"]) == ("new", ["a", "b"])
    assert message["properties"] == {"sum": "1+1=2", "città": "é &"}


def test_a_tag_that_is_not_utf8_does_not_break_the_json(api):
    api.send(b"x", tag=b"a\xe4")

    assert api.receive()[0]["tag"] == "a\ufffd"


def test_compressed_bodies_are_inflated_a_bounded_amount_at_a_time(api, client):
    bodies = [bytes([65 + number]) * (3 * MIB) for number in range(5)]
    for body in bodies:
        client.send(zlib.compress(body), sysFlag=COMPRESSED)

    messages = api.receive(max=10)
    assert len(messages) == 2
    while len(messages) < len(bodies):
        messages += api.receive(max=10, wait_ms=WAIT_MS)

    assert sorted(map(body_of, messages)) == bodies
    assert {message["attempt"] for message in messages} == {1}


@pytest.mark.parametrize(
    "stored", [zlib.compress(bytes(9 * MIB)), b"not zlib"], ids=["a bomb", "damaged"]
)
def test_a_body_that_cannot_be_inflated_is_never_passed_off_as_the_real_one(api, client, stored):
    client.send(stored, sysFlag=COMPRESSED)

    (message,) = api.receive()
    assert message.keys() & {"body", "body_base64", "body_error"} == {"body_error"}
    assert base64.b64decode(message["compressed_body_base64"]) == stored


def test_a_repeat_gets_the_first_answer_even_after_a_kill(server, api):
    first = api.try_send(b"pay", headers=keyed('order "7"'))
    server.kill()
    server.start()

    repeat = api.try_send(b"pay", headers=keyed(r'"order \"7\""'))
    other = api.try_send(b"refund", headers=keyed('order "7"'))

    assert repeat.demand() == first.demand()
    assert [reply.headers["Idempotent-Replayed"] for reply in (first, repeat)] == [None, "true"]
    assert (other.status, other.json["code"]) == (422, "mismatch")
    assert [message["idempotency_key"] for message in api.drain()] == ['order "7"']


def test_a_key_on_the_disk_alone_is_still_found(server, api):
    answers = [api.send(b"pay", headers=keyed(f"k{number}")) for number in range(20)]
    server.stop()
    server.start()

    assert [api.send(b"pay", headers=keyed(f"k{number}")) for number in range(20)] == answers


def test_repeats_at_the_same_moment_store_one_message(server, api):
    senders = [server.api() for _ in range(20)]
    for sender in senders:
        sender.start("POST", "/v1/topics/orders/messages", b"pay", keyed("once"))

    assert len({sender.finish().demand()["id"] for sender in senders}) == 1
    assert len(api.drain()) == 1


def test_keys_hold_across_http_and_the_rocketmq_protocol(api, client):
    stock = client.send(b"one", properties={"IDEMPOTENCY_KEY": "a", "UNIQ_KEY": "CHOSEN"})
    repeat = api.send(b"one", headers=keyed("a"))
    assert (repeat["id"], repeat["queue"], repeat["offset"]) == ("CHOSEN", stock.queue, 0)

    first = api.send(b"two", headers=keyed("b"))
    stock = client.send(b"two", properties={"IDEMPOTENCY_KEY": "b"})
    assert (stock.queue, stock.offset) == (first["queue"], first["offset"])

    assert api.try_send(b"other", headers=keyed("a")).status == 422
    other = requests.send(b"other", properties={"IDEMPOTENCY_KEY": "b"})
    assert client.call(other).code != Result.SUCCESS
    assert sorted(map(body_of, api.drain())) == [b"one", b"two"]


def test_a_long_poll_is_woken_by_a_send(server, api):
    waiter = server.api()
    waiter.start("POST", "/v1/topics/orders/groups/g/receive", {"wait_ms": WAIT_MS})
    assert api.receive(group="other", wait_ms=100) == []

    api.send(b"news")

    assert waiter.finish().demand()["messages"][0]["body"] == "news"


def test_a_long_poll_that_has_gone_takes_no_message(server, api):
    gone = server.api()
    gone.start("POST", "/v1/topics/orders/groups/billing/receive", {"wait_ms": WAIT_MS})
    api.receive(wait_ms=100)
    gone.close()
    api.receive(wait_ms=100)

    api.send(b"news")

    assert [message["attempt"] for message in api.receive(wait_ms=WAIT_MS)] == [1]


def test_a_delayed_message_waits(api):
    started = time.time()
    due = (datetime.now(UTC) + timedelta(milliseconds=300)).astimezone(timezone(timedelta(hours=8)))
    api.send(b"never", delay_ms=3_600_000)
    api.send(b"after", delay_ms=300)
    sent = api.send(b"at", deliver_at=due.isoformat())

    bodies = {api.receive(wait_ms=WAIT_MS)[0]["body"] for _ in range(2)}

    assert time.time() - started >= 0.299
    assert bodies == {"after", "at"}
    assert abs(datetime.fromisoformat(sent.get("deliver_at", due.isoformat())) - due) < timedelta(
        milliseconds=2
    )
    assert api.receive() == []


def test_filters_by_tag_and_by_condition(api):
    for tag, amount in [("a", 5), ("b", 50), ("c", 500)]:
        api.send(tag.encode(), tag=tag, property=f"amount={amount}")

    def taken(group, expression):
        return sorted(message["body"] for message in api.drain(group=group, filter=expression))

    assert taken("tags", "a || c") == ["a", "c"]
    assert taken("condition", "amount>10") == ["b", "c"]


@pytest.mark.parametrize(("first", "other"), [("a", "b"), ("", "b"), ("a", "")])
def test_a_group_keeps_one_filter_until_it_is_replaced(server, api, first, other):
    path = "/v1/topics/orders/groups/shop/receive"
    api.post(path, filter=first)
    server.kill()
    server.start()
    api = server.api()
    api.send(b"b", tag="b")

    assert api.try_post(path, filter=other).status == 409

    (message,) = api.post(path, filter=other, replace_filter=True)["messages"]
    assert message["body"] == "b"
    assert api.try_post(path, filter=first).status == 409


def test_the_first_receive_after_a_seek_sets_the_filter(api):
    api.send(b"b", tag="b")
    api.post("/v1/groups", name="shop")
    api.post("/v1/groups/shop/seek", topic="orders", to="oldest")

    assert len(api.post("/v1/topics/orders/groups/shop/receive", filter="b")["messages"]) == 1


def test_a_receive_that_waits_passes_over_nothing_once_its_filter_is_replaced(server, api):
    path = "/v1/topics/orders/groups/shop/receive"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.api().post, path, filter="a", wait_ms=2000)
        wait_until(lambda: api.call("GET", "/v1/groups/shop").status == 200, "the first receive")
        api.post(path, filter="b", replace_filter=True)
        api.send(b"b", tag="b")
        assert waiting.result()["messages"] == []

    assert [message["body"] for message in api.post(path, filter="b")["messages"]] == ["b"]


def test_an_unacknowledged_message_comes_again_and_its_old_receipt_is_refused(api):
    api.send(b"x")
    (first,) = api.receive(lease_ms=50)

    (second,) = api.receive(wait_ms=WAIT_MS)

    assert (second["id"], second["topic"], second["attempt"]) == (first["id"], "orders", 2)
    for action in ("ack", "extend", "nack"):
        assert api.lease(action, receipt=first["receipt"]).status == 409
    for _ in range(2):
        api.lease("ack", receipt=second["receipt"]).demand()


def test_extending_moves_the_end_of_a_lease(api):
    api.send(b"x")
    (message,) = api.receive(lease_ms=3_600_000)

    api.lease("extend", receipt=message["receipt"], lease_ms=1).demand()

    assert api.receive(wait_ms=WAIT_MS)[0]["id"] == message["id"]


def test_giving_back_counts_as_a_failure_unless_it_is_said_not_to(api):
    api.send(b"x")
    attempts = []
    for fields in ({}, {"failed": False}, {"delay_ms": 3_600_000}):
        (message,) = api.receive(wait_ms=WAIT_MS)
        attempts.append(message["attempt"])
        api.lease("nack", receipt=message["receipt"], **fields).demand()

    assert attempts == [1, 2, 2]
    assert api.receive(wait_ms=100) == []


def test_leases_and_acknowledgements_survive_a_kill(server, api):
    api.send(b"done")
    api.drain()
    api.send(b"open")
    (message,) = api.receive(lease_ms=3_600_000)
    server.kill()
    server.start()

    assert api.receive() == []
    api.lease("nack", receipt=message["receipt"]).demand()
    assert api.receive(wait_ms=WAIT_MS)[0]["body"] == "open"


def test_a_receipt_is_good_only_for_its_own_group_and_topic(api):
    api.send(b"x")
    api.receive(group="other")
    api.receive(topic="other")
    (mine,) = api.receive()

    for elsewhere in ({"group": "other"}, {"topic": "other"}):
        assert api.lease("ack", receipt=mine["receipt"], **elsewhere).json["field"] == "receipt"


def test_an_ordered_receive_keeps_a_key_in_order_through_a_failure(api):
    for number in range(3):
        api.send(str(number).encode(), ordering_key="order-7")
    seen = []

    for action in ("ack", "nack", "ack", "ack"):
        (message,) = api.receive(ordered=True, wait_ms=WAIT_MS)
        assert api.receive(ordered=True) == []
        seen.append(message["body"])
        api.lease(action, receipt=message["receipt"]).demand()

    assert seen == ["0", "1", "1", "2"]


def test_bad_sends_name_the_field_and_store_nothing(api):
    cases = [
        ("body", {"body": b""}),
        ("topic", {"topic": "a b"}),
        ("tag", {"tag": ["a", "b"]}),
        ("tag", {"tag": "a\2TRAN_MSG\1true"}),
        ("tga", {"tga": "a"}),
        ("key", {"key": "a b"}),
        ("property", {"property": "novalue"}),
        ("property", {"property": "TRAN_MSG=true"}),
        ("delay_ms", {"delay_ms": -1}),
        ("delay_ms", {"delay_ms": 2**63}),
        ("deliver_at", {"deliver_at": "2027-02-30T00:00:00Z"}),
        ("deliver_at", {"deliver_at": "2027-02-03T00:00:00"}),
        *[("Idempotency-Key", {"headers": keyed(key)}) for key in ("", '""', '"a', "k" * 256)],
        *[("Idempotency-Key", {"headers": keyed(key)}) for key in ('"', '"a"b"', r'"a\"')],
    ]
    for field, arguments in cases:
        reply = api.try_send(**{"body": b"x"} | arguments)
        assert (reply.status, reply.json.get("field")) == (400, field), reply

    assert api.drain() == []


def test_bad_receives_name_the_field(api):
    cases = [
        ("max", 0),
        ("max", "1"),
        ("wait_ms", 90_001),
        ("lease_ms", 1.5),
        ("ordered", 1),
        ("filter", "amount >"),
        ("filter_language", "regex"),
        ("group", "a b"),
    ]
    for field, value in cases:
        reply = api.lease("receive", **{field: value})
        assert (reply.status, reply.json.get("field")) == (400, field), reply


def test_the_horizon_of_a_group_is_in_the_past(api):
    api.receive()

    horizon = api.get("/v1/groups/billing/horizon")

    assert horizon["horizon_ms"] < horizon["now_ms"]
    assert horizon["topics"] == [requests.TOPIC]
    assert api.call("GET", "/v1/groups/nobody/horizon").status == 404
