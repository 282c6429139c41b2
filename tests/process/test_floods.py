"""Clients that hog memory or connections, each while a well-behaved client is served."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import requests
from harness.bystander import others_are_served
from harness.codes import Result
from harness.floods import allow_descriptors, give_the_server_time_to_overreach, push
from harness.frames import KIB, MAX_FRAME_BYTES, MIB
from harness.messages import decode_messages, encode_batch_entry
from harness.waiting import PATIENCE, wait_until

CROWD = 5000


@pytest.fixture(autouse=True, scope="module")
def _enough_descriptors():
    allow_descriptors(CROWD)


def connect_many(server, count):
    return [server.connect() for _ in range(count)]


def test_unfinished_large_frames_starve_nobody(server, client):
    unfinished = requests.send(bytes(MAX_FRAME_BYTES - KIB)).encode()[:-1]

    with others_are_served(server):
        push(connect_many(server, 100), unfinished)

        assert client.send(b"small").offset == 0
        assert client.send(bytes(MIB)).offset == 1


def test_thousands_of_unfinished_small_frames_starve_nobody(server, client):
    unfinished = requests.send(bytes(63 * KIB)).encode()[:-1]

    with others_are_served(server):
        push(connect_many(server, CROWD), unfinished)
        give_the_server_time_to_overreach()

        assert client.send(b"small").offset == 0


def test_frames_that_trickle_in_are_served_once_whole(server):
    frame = requests.send(b"slowly").encode()
    tricklers = connect_many(server, 50)

    with others_are_served(server):
        for index in range(len(frame)):
            for trickler in tricklers:
                trickler.write(frame[index : index + 1])
            time.sleep(0.002)

        assert {trickler.next_reply().code for trickler in tricklers} == {Result.SUCCESS}


def test_trickling_large_frames_give_way_to_a_real_one(server, client):
    frame = requests.send(bytes(MAX_FRAME_BYTES - KIB)).encode()
    tricklers = connect_many(server, 8)
    push(tricklers, frame[:KIB])
    deadline = time.monotonic() + PATIENCE

    with others_are_served(server), ThreadPoolExecutor() as pool:
        send = pool.submit(client.send, bytes(MIB))
        while not send.done() and time.monotonic() < deadline:
            push(tricklers, b"\0")
            time.sleep(0.05)

        assert send.result(timeout=0).offset == 0


@pytest.mark.parametrize("body_size", [8 * KIB, 4 * MIB])
@pytest.mark.parametrize("cold", [False, True], ids=["recent", "after a restart"])
def test_clients_that_pull_and_never_read_hold_little_memory(server, client, body_size, cold):
    for _ in range(min(32, 8 * MIB // body_size)):
        client.send(bytes(body_size))
    if cold:
        server.stop()
        server.start()

    with others_are_served(server):
        push(connect_many(server, 200), requests.pull(0).encode() * 500)
        give_the_server_time_to_overreach()


def test_a_client_that_reads_late_still_gets_every_reply(server, client):
    client.send(bytes(MIB))

    with others_are_served(server):
        opaques = {client.post(requests.pull(0)) for _ in range(300)}
        give_the_server_time_to_overreach()

        assert {client.next_reply().opaque for _ in opaques} == opaques


def test_very_many_held_pulls_hold_little_memory_even_when_all_wake(server, client):
    client.send(b"first")

    with others_are_served(server):
        push(connect_many(server, 20), requests.pull(1, hold_ms=600_000).encode() * 25_000)
        give_the_server_time_to_overreach()
        client.send(bytes(MIB))
        give_the_server_time_to_overreach()


def test_five_thousand_connections_each_send_and_wait_for_a_message(server, client):
    with others_are_served(server):
        crowd = connect_many(server, CROWD)
        for member in crowd:
            member.post(requests.send(bytes(KIB)))
        offsets = [member.next_reply().number("queueOffset") for member in crowd]
        assert sorted(offsets) == list(range(CROWD))

        for member in crowd:
            member.post(requests.pull(CROWD, hold_ms=600_000))
        client.send(b"news")
        for member in crowd:
            assert decode_messages(member.next_reply().body)[0].body == b"news"


def is_served(client):
    return client.reply_or_hang_up(requests.route().encode()) is not None


def test_silent_connections_past_the_limit_keep_nobody_out(unstarted):
    server = unstarted
    server.start("--max-connections", 50)

    with others_are_served(server):
        flood = connect_many(server, 500)
        assert is_served(server.connect())

        assert not any(map(is_served, flood[:450]))


def test_busy_connections_past_the_limit_are_closed_until_there_is_room(unstarted):
    server = unstarted
    server.start("--max-connections", 50)

    with others_are_served(server):
        admitted = [
            client for client in (server.connect() for _ in range(200)) if is_served(client)
        ]
        assert len(admitted) == 49, "the well-behaved client has the fiftieth"

        for client in admitted:
            client.close()
        wait_until(lambda: is_served(server.connect()), "room for a new connection")


def test_a_pop_passes_over_a_long_backlog_that_it_does_not_want(client):
    entry = encode_batch_entry(b"x", {"TAGS": "other"})
    for _ in range(20):
        client.demand(requests.send(entry * 10_000, batch="true"))
    client.send(b"wanted", properties={"TAGS": "mine"})

    (popped,) = decode_messages(client.demand(requests.pop(tags="mine")).body)
    assert popped.body == b"wanted"


def test_a_burst_of_repeated_send_backs_of_a_large_message(server, client):
    position = client.send(bytes(1100 * KIB)).position
    senders = [server.connect() for _ in range(40)]
    for sender in senders:
        sender.write(requests.send_back(position).encode() * 300)

    assert {sender.next_reply().code for sender in senders for _ in range(300)} == {Result.SUCCESS}
