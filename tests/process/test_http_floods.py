"""HTTP clients that hog memory or connections, each while a well-behaved client is served."""

import time
import zlib

import pytest
from harness.bystander import others_are_served
from harness.floods import allow_descriptors, give_the_server_time_to_overreach, push
from harness.frames import KIB, MIB
from harness.raw_http import RawHttp, request
from harness.waiting import wait_until

CROWD = 2000
SEND = "/v1/topics/orders/messages"
RECEIVE = "/v1/topics/orders/groups/{}/receive"
CHUNKED_SEND = request("POST", SEND, None, "Transfer-Encoding: chunked")


def connect_many(server, count):
    allow_descriptors(count)
    return [RawHttp(server) for _ in range(count)]


@pytest.mark.parametrize(
    ("count", "unfinished"),
    [
        (100, request("POST", SEND, bytes(4 * MIB))[:-1]),
        (100, CHUNKED_SEND + b"400000\r\n" + bytes(4 * MIB)),
        (CROWD, request("GET", "/", None, "Large: " + "x" * 47 * KIB)[:-1]),
    ],
    ids=["bodies", "chunks", "heads"],
)
def test_unfinished_requests_starve_nobody(server, api, count, unfinished):
    with others_are_served(server):
        push(connect_many(server, count), unfinished)

        api.send(b"small")
        api.send(bytes(MIB))


def test_requests_that_trickle_in_are_served_once_whole(server):
    data = request("POST", SEND, b"slowly") + CHUNKED_SEND + b"2\r\nab\r\n0\r\nA: b\r\n\r\n"
    tricklers = connect_many(server, 20)

    with others_are_served(server):
        for index in range(len(data)):
            for trickler in tricklers:
                trickler.write(data[index : index + 1])
            time.sleep(0.002)

        assert {each.next_reply().status for each in tricklers for _ in range(2)} == {200}


def test_clients_that_ask_and_never_read_hold_little_memory(server, client):
    for _ in range(3):
        client.send(zlib.compress(bytes(4 * MIB)), sysFlag=1)

    with others_are_served(server):
        push(connect_many(server, 50), request("GET", "/v1/openapi.json") * 2000)
        for number, reader in enumerate(connect_many(server, 60)):
            reader.write(request("POST", RECEIVE.format(number)) * 3)
        give_the_server_time_to_overreach()


def test_a_client_that_reads_late_still_gets_every_reply(server):
    (late,) = connect_many(server, 1)

    late.write(request("GET", "/v1/openapi.json") * 500)
    give_the_server_time_to_overreach()

    assert {late.next_reply().status for _ in range(500)} == {200}


def test_a_crowd_waits_for_one_lock_and_leaves(server, api):
    secret = api.post("/v1/locks/job/acquire", ttl_ms=600_000)["secret"]
    wait = request("POST", "/v1/locks/job/acquire", b'{"wait_ms": 600000}')

    with others_are_served(server):
        crowd = connect_many(server, CROWD)
        push(crowd, wait + bytes(10 * KIB))
        wait_until(lambda: api.get("/v1/locks/job")["waiters"] == CROWD, "the line to form")
        for waiter in crowd:
            waiter.close()
        api.post("/v1/locks/job/release", secret=secret)

        assert api.try_post("/v1/locks/job/acquire", wait_ms=20_000).status == 200


def test_silent_connections_past_the_limit_keep_nobody_out(unstarted):
    unstarted.start("--max-connections", 50)

    with others_are_served(unstarted):
        connect_many(unstarted, 500)
        unstarted.api().send(b"served")
