"""Topics and groups in the console: lists, changes, seeks and cures."""

from datetime import datetime, timedelta, timezone

from harness import requests
from harness.requests import GROUP, TOPIC
from harness.waiting import wait_until
from playwright.sync_api import expect

BROWSERS_ZONE = timezone(timedelta(hours=5, minutes=30))


def test_topics_are_listed_created_changed_and_deleted(api, console):
    names = [f"shop%25{number:02}" for number in range(30)]
    for name in names:
        api.post("/v1/topics", name=name)
    api.send(b"x", names[7])
    console.open("Topics", "topics")
    console.press("Next")
    expect(console.column(1)).to_have_text(names[25:])
    console.press("Messages")
    expect(console.column(1).first).to_have_text(names[7])
    console.main.get_by_label("Filter topics").press_sequentially("%252")
    expect(console.column(1)).to_have_text(names[20:])
    console.follow(names[20])

    console.open("Topics", "topics")
    console.expect_failures("status of 400")
    console.press("Create topic")
    console.fill({"name": TOPIC, "read_queues": 2, "write_queues": 2, "retention": "soon"})
    console.submit()
    expect(console.dialog.locator(".failure")).to_contain_text("retention")
    console.fill({"retention": "5h", "attributes": "owner=shop"})
    console.confirm()
    console.wait_for(TOPIC)
    expect(console.rows(console.panel("Queues"))).to_have_count(2)

    # What another changes while the dialog is open is left alone.
    console.press("Change")
    api.call("PATCH", f"/v1/topics/{TOPIC}", {"queues": 3, "attributes": ["owner=bank"]}).demand()
    console.fill({"writable": False, "retention": "", "max.age": "9d"})
    console.confirm()
    topic = api.get(f"/v1/topics/{TOPIC}")
    assert (topic["read_queues"], topic["writable"]) == (3, False)
    assert topic["attributes"] == {"owner": "bank", "max.age": "9d"}

    console.press("Delete")
    expect(console.dialog.locator("[type=submit]")).to_be_disabled()
    console.confirm(typed_name=TOPIC)
    console.wait_for("Topics")
    assert api.call("GET", f"/v1/topics/{TOPIC}").status == 404


def test_a_group_is_created_moved_enabled_and_deleted(api, console):
    def stored_at(sent):
        return datetime.fromisoformat(api.find(id=sent["id"])[0]["stored_at"])

    cut = stored_at(api.send(b"early")).replace(microsecond=0) + timedelta(seconds=1)
    wait_until(lambda: datetime.now(BROWSERS_ZONE) > cut, "the next second")
    for _ in range(2):
        api.send(b"late")
    console.open("Groups", "groups")
    console.act("Create group", {"name": GROUP, "retry.schedule": "1s 5s"})
    console.wait_for(GROUP)
    api.post(f"/v1/groups/{GROUP}/seek", topic=TOPIC, to="oldest")

    console.press("Seek")
    console.fill({"topic": TOPIC})
    console.dialog.get_by_label("Move to", exact=True).select_option("now")
    expect(console.dialog.get_by_role("status")).to_contain_text("0 messages again, and skip 3")
    console.dialog.get_by_label("Move to", exact=True).select_option("exact")
    # A browser leaves out seconds that are zero.
    local = cut.astimezone(BROWSERS_ZONE).strftime("%Y-%m-%dT%H:%M:%S").removesuffix(":00")
    console.dialog.get_by_label("in local time").fill(local)
    expect(console.dialog.get_by_role("status")).to_contain_text("and skip 1")
    assert api.get(f"/v1/groups/{GROUP}")["lag"] == 3
    console.confirm()
    expect(console.figure("Lag")).to_have_text("2")
    expect(console.panel("Diagnosis")).to_contain_text("No members")

    console.act("Change", {"enabled": False, "fifo": True, "max_retries": 3})
    console.act("Enable the group", {"note": "mended"})
    group = api.get(f"/v1/groups/{GROUP}")
    assert (group["enabled"], group["fifo"], group["max_retries"]) == (True, True, 3)
    assert group["attributes"] == {"retry.schedule": "1s 5s"}
    assert api.list("/v1/audit")[-1]["note"] == "mended"

    console.act("Delete", typed_name=GROUP)
    expect(console.main).to_contain_text("No groups yet")


def test_a_conflict_is_explained_and_a_blocking_message_is_parked(server, api, client, console):
    for key in ("poison", "next"):
        client.send(b"x", properties={"KEYS": key, "TAGS": "paid"})
    other = server.connect()
    client.demand(requests.heartbeat("one", requests.consumer({TOPIC: "paid"})))
    other.demand(requests.heartbeat("two", requests.consumer({TOPIC: "sent"})))
    client.pull(0, tags="paid")

    console.open(GROUP, "groups", name=GROUP)
    expect(console.panel("Diagnosis")).to_contain_text("Different filters")
    expect(console.rows(console.panel("Members"))).to_have_count(2)

    other.close()
    console.panel("Diagnosis").get_by_role("combobox").select_option("0")
    expect(console.panel("Diagnosis")).to_contain_text("Blocked by poison")
    console.act("Park the message and move on")

    assert [entry["reason"] for entry in api.parked()] == ["skipped"]
    assert client.query_offset() == 1


def test_a_groups_hold_on_the_disk_is_released(api, console):
    api.post("/v1/topics", name=TOPIC, attributes=["retention=1ms"])
    api.post("/v1/groups", name=GROUP)
    api.post(f"/v1/groups/{GROUP}/seek", topic=TOPIC, to="oldest")
    api.send(b"x")
    console.open(GROUP, "groups", name=GROUP)

    console.press("Release disk hold")
    expect(console.dialog.get_by_role("status")).to_contain_text("never get 1 unread message")
    console.confirm()

    expect(console.figure("Lag")).to_have_text("0")
