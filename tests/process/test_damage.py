"""Files that were torn, flipped or removed while the server was down."""

import os
import random
import re
import shutil

import pytest
from harness import files, requests
from harness.codes import Result
from harness.files import BLOCK_BYTES
from harness.frames import KIB, MIB
from harness.server import RUN_TIME_FAILURE, Server
from harness.waiting import wait_until

BODIES = [b"message %02d " % number * 40 for number in range(20)]

# Bytes from a message's position: its envelope, its fixed fields and its body.
anywhere_in_a_message = pytest.mark.parametrize("depth", [0, 40, 300])


def fill(client, bodies=BODIES):
    """Returns the positions. One send at a time gives each message a batch of its own."""
    return [client.send(body, properties={"TAGS": "paid"}).position for body in bodies]


def assert_names_the_place(text, segment, position):
    assert segment.name in text
    numbers = map(int, re.findall(r"\d+", text.replace(segment.name, "")))
    assert any(abs(number - position) < BLOCK_BYTES for number in numbers), (position, text)


def zero_the_rest(segment, tear, _end):
    files.overwrite(segment, tear, bytes(128 * KIB))


def scramble_the_rest(segment, tear, _end):
    files.overwrite(segment, tear, random.Random(0).randbytes(128 * KIB))


def cut_the_file(segment, tear, _end):
    os.truncate(segment, tear)


def drop_one_sector(segment, tear, end):
    files.overwrite(segment, tear, bytes(512))
    zero_the_rest(segment, end, end)


@pytest.mark.parametrize("tear", [zero_the_rest, scramble_the_rest, cut_the_file, drop_one_sector])
def test_a_torn_tail_heals_unaided(server, client, tear):
    fill(client)
    torn = b"torn" * 16 * KIB
    segment, start = files.locate(server.data, client.send(torn).position)
    server.kill()
    # Each tear also takes whatever followed, so nothing says that this batch was ever synced.
    tear(segment, files.round_up_to_block(start) + 512, files.round_up_to_block(start + len(torn)))

    server.start()
    assert server.connect().send(b"next").offset == len(BODIES)
    server.kill()
    server.start()

    assert server.connect().read_bodies() == [*BODIES, b"next"]


@anywhere_in_a_message
@pytest.mark.parametrize("victim", [10, -1], ids=["middle", "last"])
def test_damage_after_the_checkpoint_stops_start_up_and_cuts_nothing(server, client, victim, depth):
    positions = fill(client)
    segment, last = files.locate(server.data, positions[-1])
    next_batch = files.round_up_to_block(last)
    wait_until(lambda: any(files.read(segment, next_batch, 64)), "the record of the last sync")
    server.kill()
    segment, start = files.locate(server.data, positions[victim])
    files.flip_bit(segment, start + depth)
    before = files.log_digests(server.data)

    reason = server.refusal(RUN_TIME_FAILURE)

    assert_names_the_place(reason, segment, positions[victim])
    assert files.log_digests(server.data) == before
    files.flip_bit(segment, start + depth)
    server.start()
    assert server.connect().read_bodies() == BODIES


@anywhere_in_a_message
def test_damage_before_the_checkpoint_is_reported_on_read_and_never_skipped(server, client, depth):
    positions = fill(client)
    server.stop()
    segment, start = files.locate(server.data, positions[10])
    files.flip_bit(segment, start + depth)

    server.start()

    client = server.connect()
    messages, refusal = client.read_until_refused()
    assert [message.body for message in messages] == BODIES[:10]
    assert refusal.code == Result.SYSTEM_ERROR
    assert_names_the_place(refusal.remark, segment, positions[10])
    assert client.call(requests.pull(10, tags="paid")).code == Result.SYSTEM_ERROR
    assert client.call(requests.send_back(positions[10])).code != Result.SUCCESS
    assert [message.body for message in client.pull(11)] == BODIES[11:]
    assert client.send(b"next").offset == len(BODIES)


def test_rebuilding_the_index_does_not_skip_damage(server, client):
    positions = fill(client)
    server.stop()
    segment, start = files.locate(server.data, positions[10])
    files.flip_bit(segment, start + 300)
    shutil.rmtree(server.data / "index")

    assert_names_the_place(server.refusal(RUN_TIME_FAILURE), segment, positions[10])


@pytest.mark.parametrize("end", [Server.stop, Server.kill])
def test_a_removed_middle_segment_is_reported_and_never_skipped(server, client, end):
    positions = []
    while len({files.locate(server.data, position)[0] for position in positions}) < 3:
        assert len(positions) < 200, "the log never rolled"
        positions += fill(client, [b"x" * 4 * MIB])
    end(server)
    removed = files.segments(server.data)[1]
    first_lost = [files.locate(server.data, at)[0] for at in positions].index(removed)
    removed.unlink()

    # It is found at start-up or on read, depending on where the newest checkpoint is.
    if server.try_start():
        refusal = server.connect().call(requests.pull(first_lost))
        assert refusal.code == Result.SYSTEM_ERROR
        report = refusal.remark
    else:
        assert server.wait() == RUN_TIME_FAILURE
        report = server.log
    assert re.search(rf"(?<![1-9])0*({int(removed.stem)}|{positions[first_lost]})\b", report)


def test_a_removed_last_segment_stops_start_up(server, client):
    fill(client)
    server.stop()
    for segment in files.segments(server.data):
        segment.unlink()

    assert str(server.data / "log") in server.refusal(RUN_TIME_FAILURE)


@pytest.mark.parametrize("end", [Server.stop, Server.kill])
def test_a_deleted_index_is_rebuilt(server, client, end):
    fill(client, BODIES[:10])
    server.stop()
    server.start()
    client = server.connect()
    fill(client, BODIES[10:])
    before = client.read_queue()
    end(server)
    shutil.rmtree(server.data / "index")

    server.start()

    client = server.connect()
    assert client.read_queue() == before
    assert len(client.pull(0, tags="paid")) == len(BODIES)
    assert client.send(b"next").offset == len(BODIES)


def flip_the_state(checkpoint):
    state = checkpoint / "state"
    files.flip_bit(state, state.stat().st_size // 2)


def empty_the_state(checkpoint):
    os.truncate(checkpoint / "state", 0)


def remove_the_tables(checkpoint):
    shutil.rmtree(checkpoint / "tables")


@pytest.mark.parametrize("damage", [flip_the_state, empty_the_state, remove_the_tables])
def test_a_damaged_newest_checkpoint_gives_way_to_the_older(server, client, damage):
    fill(client, BODIES[:10])
    server.stop()
    server.start()
    client = server.connect()
    positions = fill(client, BODIES[10:])
    client.demand(requests.commit_offset(15))
    client.demand(requests.send_back(positions[0]))
    server.stop()
    _older, newest = files.checkpoints(server.data)
    damage(newest)

    server.start()

    assert newest.name in server.log
    client = server.connect()
    assert client.read_bodies() == BODIES
    assert client.query_offset() == 15
    retried = wait_until(lambda: client.read_bodies(requests.retry_topic()), "the retry")
    assert retried == [BODIES[10]]
