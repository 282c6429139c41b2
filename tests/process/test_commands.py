"""The commands and routes for callbacks, parked entries and outboxes."""

import json
import socket
import sqlite3
import unicodedata
from contextlib import closing

import pytest
from harness.connection import LOOPBACK
from harness.openapi import CheckedApi
from harness.waiting import wait_until

SECRET = "whsec_" + "c2VjcmV0" * 4
WAIT_MS = 25_000


@pytest.fixture
def refusing_url():
    """Its port is ours, and nothing listens there."""
    with socket.socket() as bound:
        bound.bind((LOOPBACK, 0))
        yield f"http://{LOOPBACK}:{bound.getsockname()[1]}/paid"


@pytest.fixture
def add(api, refusing_url):
    def add_callback(name, *flags, url=refusing_url):
        return api.command("callback", "add", name, "--topic", "orders", "--url", url, *flags)

    return add_callback


def as_json(api, *arguments):
    return json.loads(api.command(*arguments, "--json"))


def await_parked(api, count):
    wait_until(lambda: len(api.parked()) == count, f"{count} parked entries")
    return api.parked()


def test_a_callback_keeps_its_settings_through_a_kill(server, api, add):
    flags = ["--filter", "amount > 5", "--ordered", "--form", "--expect-body", "success"]
    add("shop", *flags, "--retry", "1s,5s,1m", "--timeout", "2s", "--concurrency", "3")
    api.command("callback", "pause", "shop")
    server.kill()
    server.start()
    api.send(b"x")

    (listed,) = as_json(api, "callback", "list")

    assert listed == as_json(api, "callback", "show", "shop") == api.get("/v1/callbacks/shop")
    assert {
        "filter": "amount > 5",
        "filter_language": "SQL92",
        "ordered": True,
        "form": True,
        "expect_body": "success",
        "retry_ms": [1000, 5000, 60_000],
        "timeout_ms": 2000,
        "concurrency": 3,
        "state": "paused",
        "backlog": 1,
    }.items() <= listed.items()
    assert "1s,5s,1m" in api.command("callback", "show", "shop")
    assert as_json(api, "callback", "resume", "shop")["state"] == "active"
    api.command("callback", "remove", "shop", "--yes")
    assert as_json(api, "callback", "list") == []


def test_a_secret_is_shown_only_by_the_call_that_makes_it(server, api, add, refusing_url, tmp_path):
    (tmp_path / "secret").write_text(f"{SECRET}\n")
    assert "whsec_" in add("made")
    first, second = (as_json(api, "callback", "rotate", "made")["secret"] for _ in range(2))
    assert first != second

    shown = add("given", "--secret", SECRET, url=refusing_url.replace("//", "//ann:hunter2@"))
    shown += api.command("callback", "rotate", "made", "--secret-file", tmp_path / "secret")
    for arguments in (["list"], ["show", "made"], ["show", "given"], ["pause", "given"]):
        shown += api.command("callback", *arguments) + api.command("callback", *arguments, "--json")

    assert "whsec_" not in shown + server.log
    assert "hunter2" not in shown + server.log


def test_a_callback_starts_where_it_is_told_to(api, add):
    api.send(b"old")
    assert "waiting for it in topic 'orders': 1" in add("a", "--retry", "none")
    starts = {"b": "1h", "c": "2020-01-01T08:00:00+08:00", "d": "now"}
    for name, start in starts.items():
        add(name, "--from", start, "--retry", "none")
    api.send(b"new")

    assert sorted(entry["group"] for entry in await_parked(api, 7)) == list("aabbccd")
    assert [each["name"] for each in api.list("/v1/callbacks", "name", limit=3)] == list("abcd")


def test_bad_callbacks_name_the_field(api, refusing_url):
    good = {"name": "shop", "topic": "orders", "url": refusing_url}
    cases = [
        *[(field, None) for field in good],
        ("name", "a b"),
        ("topic", "a b"),
        ("url", "ftp://localhost/"),
        ("url", api.url),
        ("secret", "whsec_?"),
        ("retry", "often"),
        ("from", "9999-01-01T00:00:00Z"),
        ("filter", "amount >"),
        ("timeout_ms", 0),
        ("concurrency", 257),
    ]
    for field, value in cases:
        reply = api.try_post("/v1/callbacks", **good | {field: value})
        assert (reply.status, reply.json.get("field")) == (400, field), reply
    assert api.get("/v1/callbacks") == []


def test_callbacks_and_consumer_groups_cannot_be_taken_for_each_other(api, add, refusing_url):
    add("shop")
    api.receive(group="billing")

    for name in ("shop", "billing"):
        assert api.try_post("/v1/callbacks", name=name, topic="t", url=refusing_url).status == 409
    assert api.call("DELETE", "/v1/callbacks/billing").status == 404
    assert api.lease("receive", group="shop").status == 403


def test_a_parked_entry_shows_its_message_and_attempts_and_each_action_is_audited(api, add):
    add("shop", "--retry", "1ms")
    sent = {api.send(f"order {number}".encode())["id"]: f"order {number}" for number in range(3)}
    await_parked(api, 3)
    entries = as_json(api, "parked", "list")

    shown = api.get(f"/v1/parked/{entries[0]['id']}")
    assert shown == as_json(api, "parked", "show", entries[0]["id"])
    assert shown["message"]["body"] == sent[shown["message_id"]]
    assert [(each["attempt"], each["succeeded"]) for each in shown["attempts"]] == [
        (1, False),
        (2, False),
    ]
    attempts = as_json(api, "callback", "attempts", "shop")
    assert attempts == api.list("/v1/callbacks/shop/attempts", limit=1)
    assert len(attempts) == 6

    actions = ["retry", "resolve", "discard"]
    for action, entry in zip(actions, entries, strict=True):
        api.command("parked", action, entry["id"], "--note", "seen", "--yes")
        assert api.try_command("parked", action, entry["id"], "--yes").returncode == 1

    assert await_parked(api, 1)[0]["message_id"] == entries[0]["message_id"]
    assert as_json(api, "audit") == api.get("/v1/audit")
    assert [(each["action"], each["parked"], each["note"]) for each in api.get("/v1/audit")] == [
        (action, entry, "seen") for action, entry in zip(actions, entries, strict=True)
    ]


def test_a_message_that_a_receiver_keeps_giving_back_is_parked_and_can_be_retried(api):
    api.send(b"poison")
    for _ in range(17):
        api.lease("nack", receipt=api.receive(wait_ms=WAIT_MS)[0]["receipt"]).demand()
    (entry,) = await_parked(api, 1)

    api.post(f"/v1/parked/{entry['id']}/retry")

    (message,) = api.receive(wait_ms=WAIT_MS)
    assert (message["body"], message["attempt"]) == ("poison", 1)


def test_the_parked_list_has_no_cap_and_no_gap_after_removals(server, api, add):
    add("shop", "--retry", "none", "--form")
    quick = server.api()
    for _ in range(1100):
        quick.send(b"not a form")
    entries = await_parked(quick, 1100)
    server.stop()
    server.start()
    for entry in entries[:5]:
        api.post(f"/v1/parked/{entry['id']}/discard")

    assert api.get("/v1/parked", limit=2)[0] == entries[5]
    assert as_json(api, "parked", "list") == entries[5:]


def test_tables_are_aligned_and_users_text_cannot_drive_the_terminal(api, add):
    for name in ("a", "%E8%AE%A2%E5%8D%95", "c%C2%9B2J"):
        api.post(f"/v1/locks/{name}/acquire", owner="END")
    add("shop", "--retry", "none")
    api.send("\r\n\u009b2J".encode(), tag="\x1b[2J", property="\x07=\x08")
    (entry,) = await_parked(api, 1)

    table = api.command("lock", "list")
    details = api.command("parked", "show", entry["id"])

    def cells(text):
        return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in text)

    assert len({cells(line.rpartition("  ")[0]) for line in table.splitlines()}) == 1
    assert {letter for letter in table + details if unicodedata.category(letter) == "Cc"} == {"\n"}
    assert r"\x1B[2J" in details


def test_the_server_can_be_named_at_any_level_and_beats_the_environment(api, refusing_url):
    right, api.url = api.url, refusing_url.removesuffix("/paid")
    words = ["parked", "list", "--json"]

    for place in range(4):
        for server in (right, f"{right}/", right.removeprefix("http://")):
            assert api.command(*words[:place], "--server", server, *words[place:]) == "[]\n"

    failed = api.try_command(*words)
    assert (failed.returncode, failed.stdout) == (1, "")
    assert api.url in failed.stderr


def test_mistakes_and_refusals_are_one_line_with_their_own_status(api):
    cases = [
        (2, "--url is missing", ["callback", "add", "shop", "--topic", "t"]),
        (
            2,
            "--secret-file cannot read /no/such",
            ["callback", "rotate", "a", "--secret-file", "/no/such"],
        ),
        (2, "ID is missing", ["parked", "retry"]),
        (2, "NAME cannot be empty", ["callback", "remove", ""]),
        (2, "--ttl is 'soon'", ["lock", "run", "job", "--ttl", "soon", "--", "true"]),
        (1, "there is no callback 'a/../b'", ["callback", "pause", "a/../b"]),
        (1, "there is no callback '..'", ["callback", "pause", ".."]),
        (1, "there is no parked entry", ["parked", "show", "x"]),
    ]
    for status, reason, arguments in cases:
        finished = api.try_command(*arguments)
        assert (finished.returncode, finished.stdout) == (status, ""), finished
        assert finished.stderr.startswith(f"settle: {reason}")
        assert finished.stderr.count("\n") == 1


def test_outboxes_show_their_sources_and_the_topics_that_no_group_reads(unstarted, tmp_path):
    api = unstarted.api(CheckedApi)
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database:
        database.executescript(api.command("outbox", "schema", "sqlite"))
        database.executescript("INSERT INTO settle_outbox (topic, body) VALUES ('orders', 'x')")
    unstarted.start("--outbox", f"shop=sqlite:{tmp_path}/shop.db")

    def sent():
        return [(each["name"], each["sent"]) for each in api.get("/v1/outboxes")["sources"]]

    wait_until(lambda: sent() == [("shop", 1)], "the row to be sent")
    assert api.get("/v1/outboxes")["topics_without_group"] == ["orders"]
    assert len(api.drain()) == 1
    assert api.get("/v1/outboxes")["topics_without_group"] == []
