"""What was acknowledged survives `kill -9` and power loss."""

from harness import requests
from harness.load import Ledger
from harness.requests import retry_topic
from harness.waiting import wait_until

ROUNDS = range(5)


def make_promises(client, number):
    """Has a topic, an offset and a retry acknowledged, all named for the round."""
    name = f"round-{number}"
    client.demand(requests.create_topic(name, queue_count=7))
    receipt = client.send(b"paid", name, queue=6)
    client.demand(requests.commit_offset(1, name, queue=6, group=name))
    client.demand(requests.send_back(receipt.position, group=name))


def assert_promises_kept(client, number):
    name = f"round-{number}"
    assert client.route(name)["queueDatas"][0]["writeQueueNums"] == 7
    assert client.query_offset(name, queue=6, group=name) == 1
    assert wait_until(lambda: client.read_bodies(retry_topic(name)), "the retry") == [b"paid"]


def test_everything_acknowledged_survives_kills_under_load(server):
    ledger = Ledger()
    for number in ROUNDS:
        with ledger.load(server):
            make_promises(server.connect(), number)
            server.kill()

        server.start()
        assert ledger.lost(server.connect()) == []

    for number in ROUNDS:
        assert_promises_kept(server.connect(), number)


def cut_power_and_restart(server, disk, ledger, number):
    with ledger.load(server):
        make_promises(server.connect(), number)
        disk.cut_power()
    disk.detach()
    disk.power_on(seed=number + 1)
    server.start()


def test_everything_acknowledged_survives_power_cuts_under_load(unstarted, volatile_disk):
    server, ledger = unstarted, Ledger()
    volatile_disk.power_on(seed=0)
    server.start()
    for number in ROUNDS:
        cut_power_and_restart(server, volatile_disk, ledger, number)
        assert ledger.lost(server.connect()) == []
        # Later rounds then recover from a checkpoint that the disk may have half kept.
        if number % 2:
            server.stop()
            server.start()

    for number in ROUNDS:
        assert_promises_kept(server.connect(), number)


def test_power_cuts_do_lose_sends_that_were_acknowledged_before_their_sync(
    unstarted, volatile_disk
):
    """The control: if this disk lost nothing, the test above would prove nothing."""
    server, ledger = unstarted, Ledger()

    def loses_sends(number):
        server.stop()
        server.start("--flush", "async")
        cut_power_and_restart(server, volatile_disk, ledger, number)
        return ledger.lost(server.connect())

    volatile_disk.power_on(seed=0)
    server.start()
    # A cut can fall on a flush of the journal, just after the data's own.
    assert any(loses_sends(number) for number in range(20))
