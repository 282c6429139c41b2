"""Everything at once, on hosts of their own, through a seeded schedule of faults.

FAULT_SEED and FAULT_ROUNDS choose the schedule; see `run`.
"""

import os
import random
import time
from collections import Counter
from contextlib import ExitStack

import pytest
from harness.databases import DatabaseServer
from harness.endpoint import Endpoint
from harness.outbox import TABLE, create_tables
from harness.requests import TOPIC
from rig import faults
from rig.callers import Locker, Publisher, Sender, await_sends, judge, misplaced
from rig.certificates import Authority
from rig.network import HUB, Network
from rig.patience import await_none, eventually
from rig.stock import ALL_KINDS

# Each with its victim, and whether the group must take sends and relay rows while it lasts.
SCHEDULE = [
    (faults.killed, "leader", True),
    (faults.paused, "leader", True),
    (faults.paused, "follower", True),
    (faults.isolated, "leader", True),
    (faults.cut_from_etcd, "leader", True),
    (faults.unheard_by_peers, "leader", True),
    (faults.wiped, "anyone", True),
    (faults.etcd_down, "anyone", False),
    (faults.all_killed, "anyone", False),
]
# Beside a second fault, a wiped disk can leave a group that only a person may mend.
ALONE = (faults.wiped, faults.all_killed)
SECOND = (faults.killed, faults.paused, faults.isolated, faults.unheard_by_peers)


@pytest.fixture
def network(own):
    return own(Network())


@pytest.fixture
def database(network):
    server = DatabaseServer("postgres", f"listen_addresses=127.0.0.1,{HUB}")
    with (server.folder / "data" / "pg_hba.conf").open("a") as rules:
        rules.write(f"host all all {HUB}/24 scram-sha-256\n")
    server.do("restart")
    yield server
    server.discard()


@pytest.fixture
def group(network, database, new_etcd, new_group, own, tmp_path):
    create_tables(own(database.connect()), database.dialect)
    source = f"payments={database.url.replace('127.0.0.1', HUB)}?sslmode=disable"
    authority = Authority(tmp_path)
    made = new_group(new_etcd(network.add_host(), authority))
    made.order("init")
    for _ in range(3):
        member = made.new_member("--outbox", source, host=network.add_host())
        member.secure(authority)
        member.join()
    made.await_whole()
    return made


@pytest.fixture
def endpoint(network):
    with Endpoint(host=HUB) as service:
        yield service


def suffer(group, sender, workloads, outbox):
    chance = random.Random(os.environ.get("FAULT_SEED", "1"))
    for overlap in range(int(os.environ.get("FAULT_ROUNDS", "1"))):
        for fault, role, must_serve in chance.sample(SCHEDULE, len(SCHEDULE)):
            leader = group.await_whole()
            await_sends([sender, *workloads])
            members = chance.sample(group.members, 3)
            members.sort(key=lambda each: (each is leader) == (role == "follower"))
            victim, other, _ = chance.sample(members, 3) if role == "anyone" else members
            with ExitStack() as lasting:
                inflict(lasting, fault, group, victim)
                if overlap and fault not in ALONE:
                    time.sleep(chance.uniform(0, 3))
                    inflict(lasting, chance.choice(SECOND), group, other)
                    must_serve = False
                time.sleep(chance.uniform(3, 6))
                if must_serve:
                    await_sends([sender])
                    await_relay(outbox)
    group.await_whole()
    await_sends([sender, *workloads])


def await_relay(outbox):
    ((last,),) = outbox.run(f"SELECT coalesce(max(id), 0) FROM {TABLE}")
    eventually(lambda: outbox.count(TABLE, f"id <= {last}") == 0, "rows to be relayed")


def inflict(lasting, fault, group, victim):
    print(time.strftime("%T"), fault.__name__, victim.address)
    lasting.enter_context(fault(group, victim))


def kind_of(body):
    return body.split("-")[1]


def test_no_promise_is_broken(group, database, endpoint, stock_clients, own):
    group.api.create("/v1/topics", name=TOPIC)
    group.api.create("/v1/callbacks", name="hook", topic=TOPIC, url=endpoint.url)
    group.api.create("/v1/users", name="shop", rights=["send:*", "read:*", "group:*"])
    user = ("shop", group.api.post("/v1/users/shop/rotate")["secret"])
    workloads = stock_clients(group.name_servers(), kinds=ALL_KINDS, hasty=True, user=user)
    sender = own(Sender(group, timeout=3))
    publisher = own(Publisher(own(database.connect())))
    outbox = own(database.connect())
    history = []
    lockers = [own(Locker(group, name, history)) for name in "abc"]

    suffer(group, sender, workloads, outbox)

    for caller in (sender, publisher, *lockers):
        caller.close()
    promised = publisher.committed | {body for _, body in sender.acknowledged()}
    allowed = publisher.committed | sender.tried
    for each in workloads:
        each.quieten()
        sent, tried = each.bodies("sent"), each.bodies("sending")
        assert {kind_of(body) for body in sent} == set(ALL_KINDS)
        without_transaction = {body for body in tried if kind_of(body) in ("plain", "delayed")}
        promised |= each.bodies("committed") | (sent & without_transaction)
        allowed |= each.bodies("committed") | without_transaction

    await_none(lambda: promised - set(group.bodies()), "messages were lost")
    for each in workloads:
        await_none(lambda e=each: promised - e.bodies("received"), f"never reached {each.name}")
    await_none(lambda: promised - set(map(bytes.decode, endpoint.bodies())), "were not posted")
    await_relay(outbox)

    # What was told to anyone before this read must be in it.
    claims = [pair for each in (sender, *workloads) for pair in each.acknowledged()]
    claims += [pair for each in workloads for pair in each.places("received")]
    posted = set(map(bytes.decode, endpoint.bodies()))
    stored = group.stored()
    assert misplaced(claims, stored) == []
    assert (set(stored.values()) | posted) - allowed == set()
    repeated = [body for body, count in Counter(stored.values()).items() if count > 1]
    assert [body for body in repeated if kind_of(body) != "plain"] == []

    group.await_whole()
    for replica in group.stored_in_replicas():
        assert misplaced(stored.items(), replica) == []

    assert judge(history) == "Ok"
    first, second = [call for call in history if call.get("token") and call["action"] == "acquire"][
        :2
    ]
    second["token"] = first["token"] - 1
    assert judge(history) == "Illegal"
    print(Counter(map(kind_of, stored.values())), Counter(call["outcome"] for call in history))


@pytest.mark.parametrize(
    ("verdict", "story"),
    [
        ("Ok", "a acquire done 1, b acquire refused, a release done, b acquire done 2"),
        ("Ok", "a acquire unknown, b acquire refused, a acquire done 1"),
        ("Ok", "a acquire done 1, a release unknown, a renew done 1, b acquire done 2"),
        ("Illegal", "a acquire done 1, b acquire done 2"),
        ("Illegal", "a acquire done 2, a release done, b acquire done 2"),
        ("Illegal", "a acquire done 1, a renew refused"),
        ("Illegal", "a acquire done 1, a release done, a renew done 1"),
        ("Illegal", "a acquire done 1, a release done, b acquire refused"),
        ("Illegal", "a acquire done 1, b release done"),
        ("Illegal", "a acquire done 5, a release done, b acquire unknown, b renew done 4"),
    ],
)
def test_the_model_of_a_lock_tells_right_from_wrong(verdict, story):
    history = []
    for step, words in enumerate(story.split(", ")):
        client, action, outcome, token, *_ = (*words.split(), 0)
        told = {"client": client, "action": action, "outcome": outcome, "token": int(token)}
        history.append(told | {"began": 2 * step, "finished": 2 * step + 1})

    assert judge(history) == verdict
