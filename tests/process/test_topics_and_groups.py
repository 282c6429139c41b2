"""The routes and commands with which an operator manages topics and groups."""

import pytest
from harness import requests
from harness.codes import Request, Result
from harness.endpoint import Answer
from harness.requests import GROUP, TOPIC
from harness.waiting import wait_until

GROUP_PATH = f"/v1/groups/{GROUP}"


def names(rows):
    return [row["name"] for row in rows]


def findings(api, group=GROUP):
    return api.get(f"/v1/groups/{group}/diagnosis", stuck_after_ms=0)["findings"]


def await_finding(api, kind, group=GROUP):
    def matching():
        return [each for each in findings(api, group) if each["kind"] == kind]

    return wait_until(matching, f"the finding {kind}")[0]


def cure(api, finding):
    action = finding["action"]
    return api.call(action["method"], action["path"], action["body"])


def join(client, name="member", *args, **kwargs):
    client.demand(requests.heartbeat(name, requests.consumer(*args, **kwargs)))


def test_a_topic_is_created_changed_and_deleted_through_a_kill(server, api):
    api.command("topic", "create", TOPIC, "--queues", "2", "--retention", "7d")
    api.send(b"x", ordering_key="a")
    api.command("topic", "update", TOPIC, "--queues", "3", "--writable=false", "--note", "frozen")
    server.kill()
    server.start()

    shown = api.get(f"/v1/topics/{TOPIC}")
    assert (shown["queues"], shown["messages"], shown["retention_ms"]) == (3, 1, 7 * 86_400_000)
    assert sorted("oldest_at" in queue for queue in shown["ranges"]) == [False, False, True]
    assert api.try_send(b"x").status == 403
    assert api.try_post("/v1/topics", name=TOPIC).status == 409
    api.command("topic", "update", TOPIC, "--retention", "default")
    assert api.command_json("topic", "show", TOPIC)["attributes"] == {}

    api.command("topic", "delete", TOPIC, "--yes")
    assert api.call("DELETE", f"/v1/topics/{TOPIC}").status == 404
    assert [action for action, _ in api.audited()] == ["change_topic"] * 2 + ["delete_topic"]
    assert "writable: true -> false" in api.get("/v1/audit")[0]["detail"]


def test_lists_are_searched_sorted_and_paged(api):
    for name, count in {"b-Pay": 1, "a-pay": 1, "c-pay": 3, "other": 2}.items():
        for _ in range(count):
            api.send(b"x", name)
        api.post("/v1/groups", name=name)
        api.post(f"/v1/groups/{name}/seek", topic=name, to="oldest")

    for noun, size in (("topic", "messages"), ("group", "lag")):
        path = f"/v1/{noun}s"
        assert names(api.list(path, "name", limit=3)) == ["a-pay", "b-Pay", "c-pay", "other"]
        reply = api.call("GET", f"{path}?search=PAY&sort={size}&skip=1&limit=1")
        assert (names(reply.json), reply.headers["X-Total-Count"]) == (["a-pay"], "3")
        assert names(api.get(path, sort=size, after="other")) == ["a-pay", "b-Pay"]
        assert names(api.command_json(noun, "list", "--sort", size))[:2] == ["c-pay", "other"]


def test_bad_requests_name_the_field(api):
    api.send(b"x")
    api.receive()
    cases = [
        ("name", "POST", "/v1/topics", {"name": "<b>"}),
        ("queues", "POST", "/v1/topics", {"name": "t", "queues": 0}),
        ("attributes", "PATCH", f"/v1/topics/{TOPIC}", {"attributes": ["max.age=0s"]}),
        ("attributes", "PATCH", GROUP_PATH, {"attributes": ["retry.schedule"]}),
        ("max_retries", "PATCH", GROUP_PATH, {"max_retries": -1}),
        ("to", "POST", f"{GROUP_PATH}/seek", {"topic": TOPIC, "to": "9999-01-01T00:00:00Z"}),
        ("queue", "POST", f"{GROUP_PATH}/park", {"topic": TOPIC, "queue": 4, "offset": 0}),
        ("offset", "POST", f"{GROUP_PATH}/park", {"topic": TOPIC, "queue": 0}),
        ("sort", "GET", "/v1/groups?sort=bytes", None),
        ("order", "GET", "/v1/messages?order=newest", None),
        ("after", "GET", "/v1/timers?after=x", None),
        ("reason", "POST", "/v1/parked-retries", {"reason": "any"}),
    ]
    for field, *request in cases:
        reply = api.call(*request)
        assert (reply.status, reply.json.get("field")) == (400, field), reply
    assert api.audited() == []


def test_a_group_shows_its_members_and_its_lag_in_messages_and_time(api, client):
    for queue in (1, 1, 1, 2):
        client.send(b"x", queue=queue)
    join(client)
    client.pull(0, queue=1, maxMsgNums=2)
    client.demand(requests.commit_offset(1, queue=1))

    wait_until(lambda: api.get(GROUP_PATH)["lag_ms"] > 0, "time to pass")
    shown = api.get(GROUP_PATH)

    assert (shown["kind"], shown["state"], shown["lag"]) == ("offset", "ok", 3)
    assert [each["client_id"] for each in shown["clients"]] == ["member"]
    rows = [(q["queue"], q["lag"], q["in_flight"], q["lag_ms"] > 0) for q in shown["queues"]]
    assert (rows[0], rows[1][:3], rows[2]) == ((1, 2, 1, True), (2, 1, 0), (0, 0, 0, False))
    assert api.get(f"/v1/topics/{TOPIC}")["readers"] == [{"group": GROUP, "lag": 3, "members": 1}]


def test_a_seek_does_what_its_preview_says_and_the_preview_does_nothing(api):
    api.send(b"old")
    stored = api.drain()[0]["stored_at"]
    wait_until(lambda: api.get("/v1/status")["now"] > stored, "the clock to move")
    api.send(b"new")
    seek = ["group", "seek", GROUP, "--topic", TOPIC, "--to", api.drain()[0]["stored_at"]]

    preview = api.command_json(*seek, "--preview")
    assert (preview["repeated"], preview["skipped"], api.drain()) == (1, 0, [])
    assert api.command_json(*seek, "--yes") == preview | {"applied": True}

    assert [message["body"] for message in api.drain()] == ["new"]
    api.send(b"unwanted")
    assert api.post(f"{GROUP_PATH}/seek", topic=TOPIC, to="now")["skipped"] == 1
    assert (api.drain(), api.audited()) == ([], [("seek", GROUP)] * 2)


def test_a_broadcast_group_is_told_of_a_seek(api, client):
    client.send(b"x")
    join(client, broadcast=True)

    api.post(f"{GROUP_PATH}/seek", topic=TOPIC, to="oldest")

    client.route()
    assert Request.RESET_OFFSETS in [each.code for each in client.server_requests]


def test_switches_that_stop_a_group_are_found_and_their_cures_work(api):
    api.receive()
    assert api.try_command("status").returncode == 0
    api.send(b"x")
    assert [each["kind"] for each in findings(api)] == ["no_members"]
    api.command("group", "update", GROUP, "--enabled=false")
    api.command("topic", "update", TOPIC, "--readable=false")
    assert api.get("/v1/status")["stuck_groups"][0]["state"] == "disabled"
    assert api.try_command("status").returncode == 1
    assert api.try_command("group", "diagnose", GROUP).returncode == 1

    for kind in ("disabled", "unreadable"):
        assert api.lease("receive").status == 403
        cure(api, await_finding(api, kind)).demand()

    assert len(api.drain()) == 1
    assert "Nothing" in api.command("group", "diagnose", GROUP)


@pytest.mark.parametrize(
    ("kind", "name", "filters"),
    [
        ("shared_client_id", "member", {TOPIC: "paid"}),
        ("different_filters", "other", {TOPIC: "lost"}),
        ("different_topics", "other", {"refunds": "paid"}),
        ("bad_filter", "other", {TOPIC: "||"}),
    ],
)
def test_a_conflict_between_members_is_found_while_it_lasts(server, api, kind, name, filters):
    first, second = server.connect(), server.connect()
    join(first, "member", {TOPIC: "paid"})
    assert findings(api) == []

    join(second, name, filters)

    await_finding(api, kind)
    first.close()
    second.close()
    wait_until(lambda: findings(api) == [], "the finding to go")


def test_only_the_message_that_blocks_a_queue_can_be_parked(server, api, client):
    for tag in ("unwanted", "paid", "paid"):
        client.send(b"x", properties={"TAGS": tag})
    join(client, "member", {TOPIC: "paid"})
    client.pull(0, tags="paid")

    finding = await_finding(api, "blocked")

    assert finding["message"]["offset"] == 1
    for offset in (0, 2, 3):
        assert api.try_post(f"{GROUP_PATH}/park", topic=TOPIC, queue=0, offset=offset).status == 409
    cure(api, finding).demand()
    assert cure(api, finding).status == 409
    assert client.call(requests.commit_offset(0)).code != Result.SUCCESS
    server.kill()
    server.start()
    assert server.connect().query_offset() == 2
    assert [(each["reason"], each["group"]) for each in api.parked()] == [("skipped", GROUP)]
    assert api.audited() == [("skip", GROUP)]
    api.command("parked", "retry", api.parked()[0]["id"])
    assert server.connect().read_bodies(requests.retry_topic()) == [b"x"]


def test_an_ordered_callback_that_fails_on_one_message_is_moved_on(api, callback, endpoint):
    endpoint.answer = lambda post: Answer(500 if post.body == b"poison" else 200)
    callback.add(endpoint.url, ordered=True, retry="1ms,1ms,1h")
    for body in (b"poison", b"next"):
        callback.send(body, ordering_key="a")
    assert "HTTP 500" in await_finding(api, "callback_failing", callback.name)["detail"]

    cure(api, await_finding(api, "blocked", callback.name)).demand()

    assert endpoint.wait_for(4)[-1].body == b"next"
    callback.do("pause")
    cure(api, await_finding(api, "callback_paused", callback.name)).demand()
    endpoint.answer = lambda _: Answer()
    api.command("parked", "retry", api.parked()[0]["id"])
    assert endpoint.wait_for(5)[-1].body == b"poison"
