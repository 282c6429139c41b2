"""A server with its default sizes on a 2 GiB volume that fills up."""

import pytest
from harness import requests
from harness.codes import Result
from harness.frames import MIB
from harness.load import Ledger
from harness.volume import Volume
from harness.waiting import wait_until


@pytest.fixture
def volume(unstarted, tmp_path):
    made = Volume(tmp_path, 2048 * MIB)
    unstarted.data = made.root / "data"
    yield made
    unstarted.abandon()
    made.discard()


def is_stored(client, body=b"probe"):
    reply = client.call(requests.send(body))
    if reply.code != Result.SUCCESS:
        assert reply.code == Result.UNAVAILABLE
        assert "disk is full" in reply.remark
    return reply.code == Result.SUCCESS


def test_a_slow_group_fills_the_disk_loses_nothing_and_frees_it(unstarted, volume):
    server = unstarted
    server.start("--retention", "1s")
    client = server.connect()
    client.demand(requests.commit_offset(0))
    body = bytes(4 * MIB)
    stored = 0
    while is_stored(client, body):
        stored += 1
    assert stored * len(body) > 1400 * MIB

    server.kill()
    server.start("--retention", "1s")
    client = server.connect()
    assert not is_stored(client)
    for offset in (0, stored - 1):
        assert client.pull(offset)[0].body == body
    client.demand(requests.commit_offset(stored))

    wait_until(lambda: is_stored(client), "sends to resume")
    wait_until(lambda: len(list(server.data.glob("log/*"))) <= 3, "the log to be cleaned")
    assert "sends resume" in server.log


def test_other_files_fill_the_disk_suddenly(unstarted, volume):
    server, ledger = unstarted, Ledger()
    server.start()
    client = server.connect()
    client.send(b"before")
    with ledger.load(server):
        hog = volume.fill()
        wait_until(lambda: not is_stored(client), "sends to be refused")
        assert client.pull(0)[0].body == b"before"
        client.demand(requests.commit_offset(1))
        assert "is full" in server.log

    volume.fill()
    server.start()
    client = server.connect()
    assert ledger.lost(client) == []
    assert client.query_offset() == 1
    assert not is_stored(client)

    hog.unlink()
    wait_until(lambda: is_stored(client), "sends to resume")
    server.stop()
