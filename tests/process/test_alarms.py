"""Alarms as an operator meets them. Their timing is tested on a fake clock, in src/watch."""

import json
import re
import shlex
import sqlite3
from contextlib import closing

import pytest
from harness import requests
from harness.callbacks import Callback
from harness.frames import MIB
from harness.openapi import CheckedApi
from harness.requests import GROUP, TOPIC
from harness.volume import Volume
from harness.waiting import wait_until

ALARM_TOPIC = "SETTLE_ALARMS"
WARNING, CRITICAL = 1, 2


class Pager:
    def __init__(self, api, endpoint):
        self._endpoint = endpoint
        Callback(api, ALARM_TOPIC).add(endpoint.url, ordered=True)

    def wait_for(self, **wanted):
        def find():
            pages = map(json.loads, self._endpoint.bodies())
            return next((page for page in pages if wanted.items() <= page.items()), None)

        return wait_until(find, f"a page with {wanted}")


def raised(api):
    alarms = api.get("/v1/alarms")["alarms"]
    return {each["id"]: each for each in alarms if not each.get("clearing")}


def command_in(cure):
    return shlex.split(re.search(r"`settle (.*?)`", cure)[1])


@pytest.fixture
def volume(unstarted, tmp_path):
    made = Volume(tmp_path, 128 * MIB)
    unstarted.data = made.root / "data"
    yield made
    unstarted.abandon()
    made.discard()


def test_each_kind_of_trouble_pages_with_what_to_do(unstarted, endpoint, tmp_path):
    api = unstarted.api(CheckedApi)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript(api.command("outbox", "schema", "sqlite"))
        database.executescript("INSERT INTO settle_outbox (topic, body) VALUES ('unread', 'x')")
    outboxes = [f"--outbox={name}=sqlite:{tmp_path}/{name}.db" for name in ("shop", "lost")]
    unstarted.start("--alarm-after=200ms", *outboxes)

    api.receive(group="slow")
    api.send(b"waiting")
    api.post("/v1/topics", name="brief", attributes=["retention=1s"])
    api.receive("brief", "retired")
    api.send(b"old", "brief")
    for tags in ("paid", "shipped"):
        member = requests.consumer({"events": tags}, "split")
        unstarted.connect().demand(requests.heartbeat(f"for-{tags}", member))
    pager = Pager(api, endpoint)

    lag = pager.wait_for(id="lag/slow", state="raised", severity="warning", group="slow")
    assert "No member is online" in api.try_command(*command_in(lag["cure"])).stdout
    assert "'paid'" in pager.wait_for(id="conflict/split")["detail"]
    assert "past retention" in pager.wait_for(id="abandoned/retired")["detail"]
    assert pager.wait_for(kind="abandoned", topic="unread")
    assert "lost.db" in pager.wait_for(id="outbox/lost", severity="critical")["text"]
    for command in ("alarms", "status"):
        shown = api.try_command(command)
        assert shown.returncode == CRITICAL
        assert shown.stdout.count("Outbox 'lost' is failing") == 1
        assert shown.stdout.count("settle group diagnose 'slow'") == 1
    assert unstarted.log.count("alarm lag/slow: ") == 1

    action = raised(api)["abandoned/retired"]["action"]
    assert api.call(action["method"], action["path"], action["body"]).demand()["messages"] == 1
    assert "1 entry is parked" in pager.wait_for(id="parked")["detail"]
    api.drain(group="slow")
    pager.wait_for(id="lag/slow", state="cleared", since=lag["since"])


def test_status_shows_an_outbox_error_before_it_is_an_alarm(unstarted, tmp_path):
    unstarted.start("--outbox", f"lost=sqlite:{tmp_path}/lost.db")
    api = unstarted.api(CheckedApi)
    wait_until(lambda: api.get("/v1/status")["failing_outboxes"], "the relay to fail")

    status = api.try_command("status")
    assert status.returncode == WARNING
    assert "Outbox 'lost' is failing" in status.stdout
    assert api.command("alarms") == "No alarm is raised.\n"


def test_a_full_disk_pages_names_the_group_and_one_command_frees_it(unstarted, volume, endpoint):
    unstarted.start("--retention", "1s")
    api = unstarted.api(CheckedApi)
    api.receive()
    api.receive("quiet", "bystander")
    api.send(b"kept", "quiet")
    stored = 64
    for _ in range(stored):
        api.send(bytes(MIB))

    def holds_all():
        return api.post(f"/v1/groups/{GROUP}/release", preview=True)["messages"] == stored

    wait_until(holds_all, "the messages to pass their retention")
    pager = Pager(api, endpoint)
    volume.fill()

    page = pager.wait_for(id="disk", severity="critical", group=GROUP)
    assert api.try_send(b"refused").status == 507
    assert api.call("GET", "/readyz").status == 200
    assert api.call("GET", "/readyz?sends=true").status == 503
    assert api.try_command("status").returncode == CRITICAL
    assert api.try_command(*command_in(page["cure"])).returncode != 0, "it did not ask"
    assert api.audited() == []

    assert f"misses {stored} messages" in api.command(*command_in(page["cure"]), "--yes")
    assert api.audited() == [("release", GROUP)]
    assert [(each["reason"], each["topic"]) for each in api.parked()] == [("missed", TOPIC)]
    wait_until(lambda: "disk" not in raised(api), "the disk to empty")
    api.send(b"after")
    assert [each["body"] for each in api.drain()] == ["after"]
    assert [each["body"] for each in api.drain("quiet", "bystander")] == ["kept"]


def test_a_disk_that_other_files_have_filled_to_the_last_block_pages(unstarted, volume, endpoint):
    unstarted.start()
    api = unstarted.api(CheckedApi)
    pager = Pager(api, endpoint)

    volume.fill()

    assert "Remove other files" in pager.wait_for(id="disk", severity="critical")["cure"]
    assert api.try_send(b"refused").status == 507
