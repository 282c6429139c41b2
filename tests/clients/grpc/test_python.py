"""The official Python client."""

import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness.waiting import PATIENCE
from rocketmq.grpc_protocol import FilterType
from support.clients import Checker, bodies, endpoint_of, receive

README = Path(__file__).resolve().parents[3] / "README.md"


def test_a_message_arrives_whole(clients):
    clients.prepare()
    message = clients.message("付款".encode() * 20_000, tag="paid", keys="order-7")
    message.add_property("region", "华东")
    receipt = clients.producer().send(message)

    consumer = clients.consumer()
    (received,) = receive(consumer, 1)

    assert not received.corrupted
    assert (received.message_id, received.body) == (receipt.message_id, message.body)
    assert (received.tag, received.keys) == ("paid", {"order-7"})
    assert received.properties["region"] == "华东"
    assert received.delivery_attempt == 1
    consumer.ack(received)


@pytest.mark.parametrize("wanted", [("paid || refunded",), ("amount > 1", FilterType.SQL)])
def test_a_filter_passes_over_the_rest(clients, wanted):
    clients.prepare()
    producer = clients.producer()
    for amount, tag in enumerate(["made", "packed", "paid", "refunded"]):
        message = clients.message(tag.encode(), tag=tag)
        message.add_property("amount", str(amount))
        producer.send(message)

    assert sorted(bodies(receive(clients.consumer(*wanted), 2))) == [b"paid", b"refunded"]


@pytest.mark.settle_only("it asks Settle's HTTP API")
def test_a_group_that_has_caught_up_still_reads_by_lease(clients, api, group):
    clients.prepare()
    clients.producer().send(clients.message(b"paid"))
    consumer = clients.consumer()
    consumer.ack(*receive(consumer, 1))

    assert api.get(f"/v1/groups/{group}")["kind"] == "lease"


def test_a_push_consumer_retries_and_then_gives_up(clients):
    clients.prepare(retries=1)
    clients.producer().send(clients.message(b"poison"))

    listener = clients.listen(fails=lambda _: True)

    assert bodies(clients.dead_letters()) == [b"poison"]
    assert [each.delivery_attempt for each in listener.seen] == [1, 2]


def test_a_fifo_group_keeps_order_past_a_message_that_it_gives_up_on(clients):
    clients.prepare("FIFO", fifo=True, retries=1)
    producer = clients.producer()
    for body in (b"made", b"poison", b"paid", b"shipped"):
        producer.send(clients.message(body, message_group="order-7"))

    listener = clients.listen(fails=lambda message: message.body == b"poison")

    assert bodies(listener.wait_for(5)) == [b"made", b"poison", b"poison", b"paid", b"shipped"]
    assert bodies(clients.dead_letters()) == [b"poison"]


def test_a_timed_message_waits_and_can_be_recalled(clients):
    clients.prepare("DELAY")
    producer, due = clients.producer(), int(time.time()) + 2
    later = producer.send(clients.message(b"later", delivery_timestamp=due + 3600))
    producer.send(clients.message(b"soon", delivery_timestamp=due))

    assert producer.recall_message(clients.topic, later.recall_handle) == later.message_id
    (received,) = receive(clients.consumer(), 1)
    assert (received.body, received.delivery_timestamp) == (b"soon", due * 1000)
    assert time.time() >= due - 1  # RocketMQ's timers round down.


def test_only_committed_transactions_arrive(clients):
    clients.prepare("TRANSACTION")
    producer = clients.producer(checker=Checker())
    for body in (b"rollback", b"commit"):
        transaction = producer.begin_transaction()
        producer.send(clients.message(body), transaction)
        getattr(transaction, body.decode())()

    assert bodies(receive(clients.consumer(), 1)) == [b"commit"]


@pytest.mark.settle_only("RocketMQ creates no topic or group for these clients")
def test_the_readme_works_on_a_fresh_server(unstarted):
    unstarted.start()
    (example,) = re.findall(r"```python\n(.*?)```", README.read_text(), re.S)
    on_loopback = "from rocketmq.v5.util import Misc; Misc._Misc__LOCAL_IP = '127.0.0.1'\n"
    program = on_loopback + example.replace("127.0.0.1:8081", endpoint_of(unstarted))
    patient = program.replace("Credentials())", f"Credentials(), request_timeout={PATIENCE})")

    finished = subprocess.run(
        [sys.executable, "-c", patient], capture_output=True, text=True, timeout=2 * PATIENCE
    )

    assert (finished.returncode, finished.stdout) == (0, "b'paid'\n"), finished.stderr
