"""Whatever users can write shows as text, on every page."""

import re

from harness import requests
from harness.api import segment
from harness.databases import SqliteFile
from harness.endpoint import Answer
from harness.outbox import Outbox
from harness.requests import GROUP, TOPIC
from playwright.sync_api import expect

HOUR_MS = 3_600_000


def marked(field):
    return f"<marquee/id='{field}'>\"&amp;<img/src=x/onerror=alert(1)>"


def marked_as(*fields):
    return {field: marked(field) for field in fields}


def test_markup_stays_text(unstarted, endpoint, console, tmp_path):
    outbox = Outbox(unstarted, SqliteFile(tmp_path / "<marquee>.db"))
    outbox.create_tables()
    outbox.publish("x", topic=marked("row"))
    outbox.publish("x", topic="paid", message_keys=marked("relayed"))
    api, client = outbox.start().api, unstarted.connect()
    (row,) = outbox.wait_for_parked(1)
    outbox.wait_for_messages(1, "paid")
    outbox.close()

    properties = marked_as("KEYS", "TAGS", "UNIQ_KEY", "__SHARDINGKEY", "IDEMPOTENCY_KEY")
    body = b'{"<marquee>": "<marquee/id=body>"}'
    sent = client.send(body, properties=properties | {marked("name"): marked("value")})
    client.send(b"x", properties={"KEYS": marked("timer"), "TIMER_DELAY_SEC": 3600})
    half = {"UNIQ_KEY": marked("half"), "TRAN_MSG": "true", "PGROUP": marked("producer")}
    client.send(b"x", properties=half, sysFlag=4)
    client.demand(requests.heartbeat(marked("client"), requests.consumer({TOPIC: marked("TAGS")})))
    client.lock_queues(marked("client"), [0])
    client.pull(0)
    change = {"attributes": [f"<marquee>={marked('attribute')}"]} | marked_as("actor", "note")
    for path in (f"/v1/topics/{TOPIC}", f"/v1/groups/{GROUP}"):
        api.call("PATCH", path, change).demand()
    api.post(f"/v1/locks/{segment(marked('lock'))}/acquire", ttl_ms=HOUR_MS, owner=marked("owner"))
    endpoint.answer = lambda _: Answer(500, marked("reply").encode())
    settings = {"url": f"{endpoint.url}?{segment(marked('url'))}", "retry": "none"}
    api.post("/v1/callbacks", name="notify", topic=TOPIC, expect_body=marked("wanted"), **settings)
    (failed,) = (entry for entry in outbox.wait_for_parked(2) if entry != row)

    def check(*fields):
        for field in fields:
            expect(console.page.locator("body")).to_contain_text(marked(field))
        expect(console.page.locator("marquee, img[src^=x]")).to_have_count(0)

    console.open(marked("KEYS"), "messages", name=sent.position)
    check(*properties, "name", "value", "reply")
    for form in ("Text", "JSON"):
        console.panel("Body").get_by_text(form, exact=True).click()
        expect(console.panel("Body")).to_contain_text("<marquee/id=body>")
        check()
    console.open("Messages", "messages", q=marked("KEYS"))
    check("KEYS", "TAGS")
    console.open("Messages", "messages", topic="paid")
    console.follow(marked("relayed"))
    expect(console.panel("Journey")).to_contain_text(re.compile("Outbox row.*Stored"))
    console.open(TOPIC, "topics", name=TOPIC)
    check("attribute")
    console.open(GROUP, "groups", name=GROUP, patience=0)
    check("client", "TAGS", "attribute", "KEYS")
    console.open("Timers", "timers")
    check("timer")
    console.open("Transactions", "transactions")
    check("half", "producer")
    console.open("Parked", "parked")
    check("row")
    console.open(f"Parked entry {failed['id']}", "parked", name=failed["id"])
    check("KEYS", "TAGS", "UNIQ_KEY", "reply")
    console.open("notify", "callbacks", name="notify")
    check("wanted", "reply", "UNIQ_KEY")
    console.open("Audit trail", "audit")
    check("actor", "note")
    console.open("Outboxes", "outboxes")
    expect(console.rows()).to_contain_text(["<marquee>.db"])
    check()
    console.open("Overview")
    check()
    console.go("topics", name=marked("address"))
    expect(console.main.locator(".failure")).to_be_visible()
    check("address")
    console.open("Locks", "locks")
    console.press("Release")
    expect(console.dialog).to_contain_text(marked("lock"))
    check("lock", "owner")
    console.confirm()

    console.expect_failures("status of 401")
    api.post("/v1/users", name="root", secret="a secret", rights=["admin", f"lock:{marked('may')}"])
    console.go("users", name="root")
    console.log_in("root", "a secret")
    check("may")
