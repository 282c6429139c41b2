"""`settle migrate data` from real RocketMQ. ROCKETMQ_VERSION=4.9.7 chooses that release."""

import contextlib
import json
import time
import zlib
from collections import Counter
from datetime import datetime

import pytest
from harness import requests
from harness.codes import Request, Result
from harness.connection import LOOPBACK, Connection
from harness.frames import KIB, MIB, Frame
from harness.messages import decode_messages
from harness.rocketmq import (
    IS_4,
    LONG_PATIENCE,
    SECRET_KEY,
    THREE_HOURS,
    essence,
    is_refused,
)
from harness.server import NAME_SERVER_PORT
from harness.shop import CUSTOMERS
from harness.waiting import wait_until

UNREGISTER = 35
ACK = 200051
RECALL = 370
COMMIT, ROLL_BACK = 8, 12
VERDICTS = "RMQ_SYS_TRANS_OP_HALF_TOPIC"
TIMERS = "rmq_sys_wheel_timer"
UNDECIDED = "TRANS_CHECK_MAX_TIME_TOPIC"

only_5 = pytest.mark.skipif(IS_4, reason="4.9 has no timers and no POP")


def now_ms():
    return int(time.time() * 1000)


def queues_of(move):
    """Each broker's queues, in the order in which Settle numbers them."""
    return [(broker, queue) for broker in move.brokers for queue in range(2)]


def assert_same_queues(move, topic, view=essence):
    settle = move.connect()
    for number, (broker, queue) in enumerate(queues_of(move)):
        copies, originals = settle.read_all(topic, number), broker.read_all(topic, queue)
        assert [*map(view, copies)] == [*map(view, originals)]


def bodies_in(move, topic):
    settle = move.connect()
    return Counter(each.body for queue in range(4) for each in settle.read_all(topic, queue))


def timers_in(move):
    return move.api.get("/v1/timers", limit=1000)


def send_back(broker, name, receipt, delay_level):
    fields = requests.send_back(receipt.position, delay_level, name).fields
    broker.demand(Frame(Request.SEND_BACK, fields | {"originTopic": name}))


def open_transaction(broker, topic, body, check_after):
    properties = {"UNIQ_KEY": body.decode(), "TRAN_MSG": "true", "PGROUP": "shop"}
    properties["CHECK_IMMUNITY_TIME_IN_SECONDS"] = check_after
    return broker.send(body, topic, 0, properties, sysFlag=4, bornTimestamp=now_ms())


def decide(broker, topic, half, verdict):
    fields = {"producerGroup": "shop", "tranStateTableOffset": half.offset, "topic": topic}
    fields |= {"commitLogOffset": half.position, "commitOrRollback": verdict, "msgId": "-"}
    broker.demand(Frame(Request.END_TRANSACTION, fields | {"fromTransactionCheck": "false"}))


def test_messages_keep_all_but_their_position(move, name):
    a, b = move.brokers
    a.send(zlib.compress(bytes(10_000)), name, 0, {"UNIQ_KEY": "zipped"}, sysFlag=1)
    for number in range(40):
        broker, queue = queues_of(move)[number % 4]
        broker.put(
            f"order-{number}".encode(),
            name,
            queue,
            {"TAGS": "paid", "KEYS": f"k{number}", "städt": "北京"},
            flag=number,
        )
    # The limit of 4.9 is on the whole record.
    b.send(b"x" * (4 * MIB - (KIB if IS_4 else 0)), name, 1, {"UNIQ_KEY": "largest"})
    nameless = b.put(b"nameless", name, 1, {"UNIQ_KEY": ""})

    copying = move.run("--once")
    assert (copying["phase"], copying["in_rocketmq"], copying["copied"]) == ("copying", 43, 43)
    assert is_refused(move.connect().call(requests.send(b"early", name)))
    assert is_refused(move.connect().call(requests.pull(0, name)))

    assert move.run("--finish")["topics"] == [
        {"topic": name, "queues": 4, "in_rocketmq": 43, "copied": 43, "missed": 0}
    ]
    move.server.kill()
    move.server.start()
    assert_same_queues(move, name)
    ids = [each.properties["UNIQ_KEY"] for each in move.connect().read_all(name, 3)]
    assert ids[0] == "order-3"
    # 4.9 gives such a message no id, and consumers show its offset id.
    assert ids[-1].endswith(
        b.read_all(name, 1)[-1].properties.get("UNIQ_KEY", f"{nameless.position:016X}")
    )
    assert [each["id"] for each in move.api.find(key="k7", topic=name)] == ["order-7"]
    assert move.connect().send(b"next", name, 0).offset == 11


def test_groups_keep_progress_retries_and_dead_letters(move, name):
    a, b = move.brokers
    sent = [broker.put(b"m%d" % n, name, 1) for broker in move.brokers for n in range(5)]
    for broker in move.brokers:
        broker.put_group(name, retryMaxTimes=7, consumeBroadcastEnable=False)
    a.demand(requests.commit_offset(2, name, 1, name))
    b.demand(requests.commit_offset(4, name, 1, name))
    send_back(b, name, sent[5], 1)
    send_back(b, name, sent[6], THREE_HOURS)
    send_back(a, name, sent[0], -1)
    send_back(b, name, sent[7], -1)
    retries = requests.retry_topic(name)
    wait_until(lambda: b.extent(retries), "the retry to be due")

    (warning,) = move.run("--finish")["warnings"]

    assert "Discard those before a bulk retry" in warning
    settle = move.connect()
    assert [settle.query_offset(name, queue, name) for queue in (1, 3)] == [2, 4]
    group = move.api.get(f"/v1/groups/{name}")
    assert (group["max_retries"], group["may_broadcast"]) == (7, False)
    (retry,) = settle.read_all(retries, 1)
    assert (retry.body, retry.reconsume_count, retry.properties["RETRY_TOPIC"]) == (b"m0", 1, name)
    assert [(each["message_id"], each["topic"]) for each in timers_in(move)] == [("m1", name)]
    parked = move.api.parked()
    assert [(each["message_id"], each["topic"], each["group"]) for each in parked] == [
        ("m0", name, name),
        ("m2", name, name),
    ]
    move.api.post(f"/v1/parked/{parked[1]['id']}/retry")
    assert [each.body for each in settle.read_all(retries, 0)] == [b"m2"]


def test_kills_on_either_side_neither_drop_nor_double(move, name):
    def copied():
        return sum(each["messages"] for each in move.api.get("/v1/import")["streams"])

    def follow():
        process = move.start()
        assert process.stderr.readline().startswith("Broker broker-a")
        return process

    follower = follow()
    for turn in range(6):
        before = copied()
        for number, (broker, queue) in enumerate(queues_of(move)):
            broker.put_batch([b"%d-%d-%d" % (turn, number, n) for n in range(1500)], name, queue)
        wait_until(lambda before=before: copied() > before, "the copy to move on")
        if turn % 2 == 0:
            follower.kill()
            follower = follow()
        else:
            move.server.kill()
            move.server.start()
    wait_until(lambda: copied() == 36_000, "the copy to catch up")
    follower.kill()

    assert move.run("--finish")["copied"] == 36_000
    assert_same_queues(move, name, lambda message: (message.offset, message.body))


def test_what_fires_during_the_cut_arrives_once(move, name):
    """Some are due before the cut, some after, and some while it is made."""
    expected = Counter()
    now = now_ms()
    for number in range(280):
        broker, queue = queues_of(move)[number % 4]
        body = b"delayed-%d" % number
        when = (
            {"DELAY": 1 + number // 20}
            if IS_4 or number % 3
            else {"TIMER_DELIVER_MS": now + 50 * number}
        )
        broker.send(body, name, queue, {"UNIQ_KEY": body.decode()} | when)
        expected[body] += 1
    move.brokers[1].send(b"far", name, 1, {"UNIQ_KEY": "far", "DELAY": THREE_HOURS})

    tally = move.run("--finish")

    wait_until(lambda: [each["message_id"] for each in timers_in(move)] == ["far"], "the timers")
    assert bodies_in(move, name) == expected
    (waited,) = tally["waiting"]
    assert tally["copied"] + tally["late"] + waited["carried"] == 281
    (far,) = timers_in(move)
    due = datetime.fromisoformat(far["due_at"]).timestamp()
    assert abs(due - now / 1000 - 3 * 3600) < 600
    # RocketMQ has fired its own copies too, and those are not late.
    assert move.run()["late"] == 0


@only_5
def test_timers_are_carried_unless_recalled(move, name):
    a, _ = move.brokers
    due = (int(time.time()) + 3600) * 1000 + 250
    for each in ("kept", "recalled"):
        reply = a.demand(requests.send(b"-", name, 1, {"UNIQ_KEY": each, "TIMER_DELIVER_MS": due}))
    fields = {"producerGroup": "shop", "topic": name, "recallHandle": reply.fields["recallHandle"]}
    a.demand(Frame(RECALL, fields))

    move.run("--finish")

    (timer,) = timers_in(move)
    assert (timer["message_id"], timer["due_at"][-5:]) == ("kept", ".250Z")


@only_5
def test_timers_that_cannot_be_read_hold_the_cut_until_skipped(move, name):
    a, _ = move.brokers
    a.send(b"-", name, 1, {"UNIQ_KEY": "unseen", "TIMER_DELIVER_MS": now_ms() + 3_600_000})
    wait_until(lambda: a.extent(TIMERS), "the timer to be stored")
    a.configure(validateSystemTopicWhenUpdateTopic="false")
    a.put_topic(TIMERS, 1, perm=2)
    try:
        waiting = move.start("--finish")
        assert any(f"add --skip {TIMERS}" in line for line in waiting.stderr)
        waiting.kill()
        assert move.run("--finish", "--skip", TIMERS)["phase"] == "finished"
    finally:
        a.put_topic(TIMERS, 1)


@only_5
def test_the_cut_outwaits_verdicts_that_are_kept_in_memory(move):
    a, _ = move.brokers
    a.configure(transactionOpMsgMaxSize=4096)
    try:
        # Its transactionOpBatchInterval is a day.
        assert "yet to go 86402 s" in move.refusal("--finish", "--wait", "0")
    finally:
        a.configure(transactionOpMsgMaxSize=1)


def test_skipping_says_what_it_leaves_behind(move, name):
    for broker in move.brokers:
        broker.put(b"read", name, 1)
        broker.demand(requests.commit_offset(1, name, 1, name))
    skipping = move.start("--once", "--skip", name, "--skip", "typo")
    _, notes = skipping.communicate(timeout=LONG_PATIENCE)
    assert f"--skip '{name}' leaves behind the group and the topic" in notes
    assert "--skip 'typo' matches no broker, topic or group" in notes

    move.run("--once")
    assert f"the copy of topic '{name}' has begun" in move.refusal("--once", "--skip", name)

    output, _ = move.start("--finish", "--skip", "broker-b").communicate(timeout=LONG_PATIENCE)
    assert f"skipped broker: 2, 3. Before its groups (such as '{name}') start" in output


def test_transactions_that_are_open_or_given_up_are_carried(move, name):
    a, _ = move.brokers
    given_up = a.extent(UNDECIDED).stop
    a.configure(transactionCheckMax=1)
    open_transaction(a, name, b"given-up", 0)
    wait_until(lambda: a.extent(UNDECIDED).stop > given_up, "RocketMQ to give up")
    a.configure(transactionCheckMax=1_000_000)
    halves = {each: open_transaction(a, name, each, 3600) for each in (b"yes", b"no", b"open")}
    verdicts = a.extent(VERDICTS).stop + 2
    decide(a, name, halves[b"yes"], COMMIT)
    decide(a, name, halves[b"no"], ROLL_BACK)
    wait_until(lambda: a.extent(VERDICTS).stop == verdicts, "RocketMQ to note the verdicts")

    move.run("--finish")

    (parked,) = move.api.parked()
    assert (parked["message_id"], parked["reason"]) == ("given-up", "undecided")
    (still_open,) = (each for each in move.api.get("/v1/transactions") if "parked_id" not in each)
    assert (still_open["message_id"], still_open["producer_group"]) == ("open", "shop")
    move.api.post(f"/v1/transactions/{still_open['id']}/commit")
    assert bodies_in(move, name) == {b"yes": 1, b"open": 1}


@only_5
def test_pop_goes_on_with_all_that_is_not_acknowledged(move, name):
    _, b = move.brokers
    for body in (b"acknowledged", b"held", b"failed", b"unread"):
        b.put(body, name, 1)
    mode = {"topic": name, "consumerGroup": name, "mode": "POP"}
    b.demand(Frame(Request.SET_CONSUME_MODE, body=json.dumps(mode).encode()))

    def pop(invisible_ms):
        fields = {"consumerGroup": name, "topic": name, "queueId": 1, "pollTime": 0}
        fields |= {"invisibleTime": invisible_ms, "bornTime": now_ms()}
        reply = b.demand(Frame(Request.POP, requests.pop().fields | fields))
        return reply.fields, decode_messages(reply.body)[0]

    popped, message = pop(3_600_000)
    handle = f"0 {popped['popTime']} {popped['invisibleTime']} {popped['reviveQid']} 0 broker-b 1 0"
    fields = {"consumerGroup": name, "topic": name, "queueId": 1, "offset": message.offset}
    b.demand(Frame(ACK, fields | {"extraInfo": handle}))
    pop(3_600_000)
    pop(5000)
    wait_until(lambda: b.extent(f"%RETRY%{name}_{name}"), "the short lease to run out")

    move.run("--finish")

    wait_until(lambda: [each["message_id"] for each in timers_in(move)] == ["held"], "the retry")
    assert {each["id"] for each in move.api.drain(name, name)} == {"failed", "unread"}


def test_stock_consumers_stop_midway_and_go_on_with_no_gap(rocketmq, move, name, shop):
    with contextlib.closing(Connection(rocketmq.name_server)) as name_server:

        def is_on_both():
            reply = name_server.call(requests.route(name))
            return reply.code == 0 and len(json.loads(reply.body)["queueDatas"]) == 2

        wait_until(is_on_both, "the route")
    follower = move.start()

    before = shop.run(move.name_server, sent=range(600), wanted=range(250))
    follower.kill()
    move.run("--finish")
    settle = move.connect()
    done = sum(settle.query_offset(name, queue, f"{name}-orderly") for queue in range(4))
    address = f"{LOOPBACK}:{move.server.port(NAME_SERVER_PORT)}"
    after = shop.run(address, sent=range(600, 700), wanted=range(250, 700))

    assert {order for order, _ in before["orderly"]} == set(range(250))
    # A client's last commit is one-way, so RocketMQ itself might have repeated a few.
    assert len(after["orderly"]) == 700 - done < 700
    for customer in range(CUSTOMERS):
        own = [(order, queue) for order, queue in after["orderly"] if order % CUSTOMERS == customer]
        assert own == sorted(own)
        assert {queue for _, queue in own} == {customer % 4}


def test_it_waits_for_clients_and_finds_late_messages(move, name):
    a, b = move.brokers
    a.put(b"in-time", name)
    client = {"clientID": "10.0.0.7@1", "consumerGroup": name, "producerGroup": "shop"}
    heartbeat = {"clientID": client["clientID"], "producerDataSet": [{"groupName": "shop"}]}
    heartbeat["consumerDataSet"] = [requests.consumer({name: "*"}, name)]
    b.demand(Frame(Request.HEARTBEAT, body=json.dumps(heartbeat).encode()))

    refusal = move.refusal("--finish", "--wait", "0")
    assert f"consumer group '{name}' is connected, from '10.0.0.7@1'" in refusal
    assert "producer group 'shop' is connected" in refusal
    assert "producer group" in move.refusal("--finish", "--wait", "0", "--skip", "shop")
    assert "producer" not in move.refusal("--finish", "--wait", "0", "--ignore-producer", "shop")
    assert "is being imported" in move.api.try_command("migrate", "forget", "--yes").stderr

    b.demand(Frame(UNREGISTER, client))
    move.run("--finish")
    b.put(b"late", name, 1)
    assert f"1 message since the cut-over, the first in broker-b/{name}/1" in move.refusal()
    assert [move.run("--carry-late")["late"] for _ in range(2)] == [1, 0]
    wait_until(lambda: bodies_in(move, name) == {b"in-time": 1, b"late": 1}, "the late message")
    move.api.command("migrate", "forget", "--yes")
    assert f"topic '{name}' has had messages in Settle" in move.refusal("--once")


def test_it_refuses_what_it_cannot_copy_faithfully(move, name):
    a, b = move.brokers
    wrong = move.refusal("--once", secret="not-the-secret")
    assert "RocketMQ at 127.0.0.1" in wrong
    assert "not-the-secret" not in wrong
    assert SECRET_KEY not in wrong

    b.put(b"hidden", name, 1)
    b.put_topic(name, perm=2)
    assert f"topic '{name}': it is not readable" in move.refusal("--once")
    assert move.run("--once", "--skip", name)["copied"] == 0
    b.put_topic(name)

    a.send(b"-", name, 0, {"UNIQ_KEY": "wordy", "text": "x" * 32_100})
    a.put(b"after", name, 0)
    assert "add --skip wordy" in move.refusal("--once")
    tally = move.run("--once", "--skip", "wordy")
    assert (tally["copied"], tally["missed"]) == (2, 1)

    b.demand(Frame(Request.DELETE_TOPIC, {"topic": name}))
    b.put_topic(name)
    b.put(b"another", name, 1)
    assert f"broker-b/{name}/1 is not the queue that was copied" in move.refusal("--once")
    move.api.call("DELETE", f"/v1/topics/{name}").demand()
    move.run("--finish", "--skip", "wordy")
    assert bodies_in(move, name) == {b"after": 1, b"another": 1}


def test_queues_whose_fronts_have_expired_keep_their_offsets(move, name):
    a, _ = move.brokers

    def expire_all_but_the_last_file(queue):
        first = a.extent(name, queue).stop + 1
        for _ in range(8):
            a.put_batch([b"x" * 10_000] * 100, name, queue)
        a.configure(fileReservedTime=0)
        # RocketMQ first cleans a minute after it starts.
        deadline = time.monotonic() + LONG_PATIENCE
        while a.extent(name, queue).start < first:
            assert time.monotonic() < deadline
            time.sleep(0.2)
        a.configure(fileReservedTime=72)

    a.put(b"gone", name, 1)
    expire_all_but_the_last_file(0)
    move.run("--once")
    start = move.connect().extent(name, 0).start
    expire_all_but_the_last_file(0)
    a.put(b"new", name, 1)
    a.demand(requests.commit_offset(3, name, 0, name))

    tally = move.run("--finish")

    move.server.stop()
    assert move.api.try_command("check", "--data", move.server.data).returncode == 0
    move.server.start()
    settle = move.connect()
    offsets = [each.offset for each in settle.read_all(name, 0)]
    assert offsets[0] == start > 0
    assert set(offsets) >= {*range(start, 800), *a.extent(name, 0)}
    # 4.9 does not say that a queue has expired whole, so the other's first counts too.
    assert tally["missed"] >= 1600 - start - len(offsets) > 0
    assert [(each.offset, each.body) for each in settle.read_all(name, 1)] == [(1, b"new")]
    assert settle.query_offset(name, 0, name) == start
    assert settle.call(requests.pull(0, name, 0)).code == Result.OFFSET_MOVED
