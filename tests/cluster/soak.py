"""Every feature, with cleaning and faults, for SOAK_MINUTES. `scripts/test soak` runs it.

The first leader is never killed until the end, so that a leak has time to show. For half the run
only its followers suffer, since stepping down would free what a leader has gathered.

Descriptors take about ten minutes to level off, so a run of under half an hour can show growth.
"""

import itertools
import os
import time

import pytest
from harness.endpoint import Answer
from harness.frames import MIB
from harness.requests import TOPIC
from harness.volume import Volume
from rig import faults
from rig.callers import Locker, judge
from rig.gauges import Gauges
from rig.office import GRPC_TOPIC, ORDERED_TOPIC, Office
from rig.ordeal import SCHEDULE, Ordeal
from rig.patience import eventually
from rig.shop import Shop

SLOWNESS = 6
TOPICS = (TOPIC, ORDERED_TOPIC, GRPC_TOPIC)
ON_FOLLOWERS = [
    (fault, "follower", True)
    for fault in (faults.killed, faults.paused, faults.isolated, faults.cut_from_etcd, faults.wiped)
]
ON_ANYONE = [trial for trial in SCHEDULE if trial[0] is not faults.all_killed]


@pytest.fixture
def group(found_on_hosts):
    """Each member has a small volume, and so segments of 8 MiB."""
    volumes = {}

    def give_volume(member):
        volumes[member] = Volume(member.directory, 256 * MIB)
        member.data = volumes[member].root / "data"

    yield found_on_hosts("--retention", "40s", "--plaintext", "all", prepare=give_volume)
    for member, volume in volumes.items():
        member.abandon()
        volume.discard()


def change_topics(group, attribute):
    for topic in TOPICS:
        group.api.call("PATCH", f"/v1/topics/{topic}", {"attributes": [attribute]}).demand()


def fail_some_once(post):
    return Answer(500) if post.attempt == 1 and post.body.endswith(b"77") else Answer()


def trials(ordeal, seconds):
    """Pairs of a trial, and whether a second fault overlaps it."""
    for schedule in (ON_FOLLOWERS, ON_ANYONE):
        end = time.monotonic() + seconds / 2
        for repeat in itertools.takewhile(lambda _, e=end: time.monotonic() < e, itertools.count()):
            for trial in ordeal.shuffled(schedule):
                if time.monotonic() < end:
                    yield trial, schedule is ON_ANYONE and repeat % 2 == 1


def test_soak(group, database, endpoint, own, new_directory, tmp_path):
    for topic in TOPICS:
        attributes = ["retention=1h", "idempotency.window=5m"]
        group.api.create("/v1/topics", name=topic, attributes=attributes)
    endpoint.answer = fail_some_once
    shop = Shop(group, database, endpoint, own, new_directory, SLOWNESS)
    office = Office(group, shop.user, own, new_directory, SLOWNESS)
    # Retention is short only once every group is there to hold what it has not read.
    for topic, readers in zip(TOPICS, (3, 2, 1), strict=True):
        eventually(
            lambda t=topic, n=readers: group.api.get(f"/v1/topics/{t}")["groups"] >= n, topic
        )
    change_topics(group, "retention=")

    ordeal = Ordeal(group, shop)
    gauges = Gauges(group, tmp_path / "samples.csv")
    print("samples go to", tmp_path / "samples.csv")
    elder = ordeal.await_recovery()
    lock_calls = 0
    seconds = 60 * float(os.environ.get("SOAK_MINUTES", "60"))
    for number, (trial, overlap) in enumerate(trials(ordeal, seconds)):
        # A history with many unknown outcomes is slow to judge, so each trial has its own lock.
        history = []
        lockers = [own(Locker(group, each, history, f"lock-{number}", SLOWNESS)) for each in "abc"]
        ordeal.suffer(trial, overlap, immortal=elder)
        ordeal.await_recovery()
        office.await_traffic()
        for _ in range(3):
            time.sleep(4)
            gauges.sample(group.await_whole())
        for locker in lockers:
            locker.close()
        assert judge(history) == "Ok"
        lock_calls += len(history)
    growth = gauges.find_growth()

    ordeal.suffer((faults.all_killed, "anyone", False))
    ordeal.await_recovery()
    change_topics(group, "retention=1h")
    office.await_traffic()
    shop.stop_sending()
    print(shop.count_kinds(), {"lock calls": lock_calls, "epochs": group.status()["epoch"]})
    shop.check_deliveries()
    print(office.finish())
    assert shop.promised - shop.check_replicas(), "nothing was cleaned"
    assert growth == []
