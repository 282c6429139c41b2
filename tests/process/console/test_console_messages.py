"""Finding messages in the console, their bodies and journeys, and all that waits."""

import re

from harness.endpoint import Answer
from harness.requests import TOPIC
from harness.waiting import wait_until
from playwright.sync_api import expect

HOUR_MS = 3_600_000


def test_a_message_is_sent_found_and_shown_as_it_was_sent(api, console):
    keys = [f"order-{number}" for number in range(30)]
    for key in keys:
        api.send(b"\x00\xffpaid", key=key, ordering_key="one")
    console.open("Messages", "messages")
    console.main.get_by_label("From").select_option("1h")
    console.fill({"topic": TOPIC}, console.main)
    console.press("Search")
    expect(console.page).to_have_url(f"{console.url}/#/messages?topic={TOPIC}&from=1h")
    console.press("Next")
    expect(console.column(1)).to_have_text(keys[25:])
    console.press("Previous")
    expect(console.column(1)).to_have_text(keys[:25])

    console.page.get_by_label("Find a message").fill("order-27")
    console.page.keyboard.press("Enter")
    console.follow("order-27")
    body = console.panel("Body")
    expect(body.locator("pre")).to_have_text("000000  00 ff 70 61 69 64 ..paid")
    with console.page.expect_download() as download:
        body.get_by_role("link", name="Download").click()
    assert download.value.path().read_bytes() == b"\x00\xffpaid"

    # Read as a number, this id would be rounded.
    sent = '{"id":9007199254740993,"lines":[],"note":"a \\"{\\": b"}'
    console.open(TOPIC, "topics", name=TOPIC)
    console.act("Send a message", {"body": sent, "keys": "test-1", "properties": "by=me & you"})
    console.follow("test-1")
    assert body.locator("pre").inner_text() == (
        '{\n  "id": 9007199254740993,\n  "lines": [],\n  "note": "a \\"{\\": b"\n}'
    )
    body.get_by_text("Text", exact=True).click()
    expect(body.locator("pre")).to_have_text(sent)
    (stored,) = api.find(key="test-1", body="full")
    assert (stored["body"], stored["properties"]) == (sent, {"by": "me & you"})


def test_timers_transactions_and_locks_are_ended_by_a_person(api, client, console):
    for number in range(27):
        api.send(b"x", key=f"later-{number}", delay_ms=HOUR_MS + number * 1000)
    for key in ("paid", "declined"):
        half = {"KEYS": key, "UNIQ_KEY": key, "TRAN_MSG": "true", "PGROUP": "shop"}
        client.send(b"x", properties=half, sysFlag=4)
    api.post("/v1/locks/jobs%2Fnightly/acquire", ttl_ms=HOUR_MS)

    console.open("Transactions", "transactions")
    console.act("Roll back", within=console.row("declined"))
    console.follow("paid")
    console.act("Commit")
    expect(console.panel("Journey")).to_contain_text("Committed")
    assert [each["keys"] for each in api.find(topic=TOPIC)] == [["paid"]]

    console.open("Timers", "timers")
    console.press("Next")
    expect(console.column(1)).to_have_text(["later-25", "later-26"])
    console.act("Cancel timer", within=console.row("later-25"))
    expect(console.column(1)).to_have_text(["later-26"])

    console.open("Locks", "locks")
    console.act("Release", {"note": "its holder is gone"})
    expect(console.main).to_contain_text("No lock is held")

    console.open("Audit trail", "audit")
    expect(console.column(3)).to_have_text(["Rollback", "Commit", "Cancel timer", "Force release"])


def test_a_callback_is_managed_and_what_it_parks_is_dealt_with(api, endpoint, console):
    endpoint.answer = lambda _: Answer(503, b"down for repairs")
    for number in range(60):
        api.send(b"x", key=f"order-{number}")
    url = endpoint.url.replace("//", "//shop:hunter2@")
    console.open("Callbacks", "callbacks")
    console.act("Add callback", {"name": "notify", "topic": TOPIC, "url": url, "retry": "none"})
    secret = console.take_secret()
    wait_until(lambda: len(api.parked()) == 60, "all to be parked")
    console.act("Change", {"concurrency": 2})
    console.act("Rotate secret")
    assert console.take_secret() != secret
    console.act("Pause")
    assert api.get("/v1/callbacks/notify")["state"] == "paused"
    console.act("Resume")

    console.open("Messages", "messages", q="order-3")
    console.follow("order-3")
    expect(console.rows(console.panel("Journey"))).to_contain_text(["down for repairs"])
    console.main.get_by_role("link", name="See the parked entry").click()
    console.act("Discard")
    console.main.get_by_role("link", name="Out of retries").nth(-1).click()
    console.act("Resolve")

    endpoint.answer = lambda _: Answer()
    console.act("Retry", within=console.rows().first)
    assert endpoint.wait_for(61)[-1].headers["authorization"] == "Basic c2hvcDpodW50ZXIy"
    console.main.get_by_label("Group").fill("notify")
    console.press("Retry all that match")
    expect(console.dialog.get_by_role("status")).to_contain_text("57 entries: group notify")
    console.fill({"per_second": 1})
    console.confirm()
    console.act("Stop")
    console.act("Retry all that match", {"per_second": 1000})
    expect(console.main).to_contain_text("No parked entry matches")
    runs = console.rows(console.panel("Bulk retries"))
    expect(runs).to_contain_text([re.compile(r"Done.*1,000/s"), re.compile(r"Stopped.*retried1/s")])
    endpoint.wait_for(60 + 58)

    console.open("notify", "callbacks", name="notify")
    console.act("Remove", typed_name="notify")
    expect(console.main).to_contain_text("No callbacks yet")
