"""How the console is served, its empty pages, its overview, and its login."""

import gzip

from harness.api import Api
from harness.users import ADMIN_SECRET, start_secured
from harness.waiting import wait_until
from playwright.sync_api import expect

EMPTY_PAGES = {
    "Topics": "No topics yet",
    "Groups": "No groups yet",
    "Messages": "Where is your message?",
    "Parked": "Nothing is parked",
    "Timers": "No timers",
    "Transactions": "No open transactions",
    "Outboxes": "No outbox sources",
    "Callbacks": "No callbacks yet",
    "Locks": "No lock is held",
    "Cluster": "This server is alone",
    "Users": "No users yet",
    "Audit trail": "Nothing yet",
    "Overview": "Rates",
}


def test_its_files_are_open_to_a_link_from_anywhere_and_the_api_is_not(unstarted):
    start_secured(unstarted)
    anyone = unstarted.api(Api)
    linked = {"Sec-Fetch-Site": "cross-site"}

    page, script = (anyone.call("GET", path, headers=linked) for path in ("/", "/console.js"))

    assert (page.status, page.headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    policy = page.headers["Content-Security-Policy"]
    assert {word for rule in policy.split("; ") for word in rule.split()[1:]} == {
        "'none'",
        "'self'",
        "'script'",
    }
    assert "default-src 'none'" in policy
    assert "frame-ancestors 'none'" in policy
    assert b"/v1/session" in gzip.decompress(script.body)
    assert b"== react " in gzip.decompress(anyone.call("GET", "/licences.txt").body)
    assert anyone.call("GET", "/v1/session", headers=linked).status == 403
    assert anyone.call("GET", "/console.js/more").status == 404


def test_every_page_of_an_empty_server_says_so_in_light_and_in_dark(server, console):
    console.open("Overview")
    console.page.get_by_label("Use dark colours").click()
    expect(console.page.locator("body")).to_have_css("background-color", "rgb(15, 18, 26)")

    for title, text in EMPTY_PAGES.items():
        console.page.get_by_role("navigation").get_by_role("link", name=title).click()
        console.wait_for(title)
        expect(console.main).to_contain_text(text)

    console.go("topics", name="absent")
    expect(console.main).to_contain_text("Topic 'absent' does not exist")
    console.go("absent")
    expect(console.main).to_have_text("There is no such page")
    console.page.get_by_label("Use light colours").click()


def test_the_overview_is_live_and_says_when_the_server_is_away(server, api, console):
    api.post("/v1/groups", name="billing")
    api.send(b"x")
    api.post("/v1/groups/billing/seek", topic="orders", to="oldest")
    console.open("Overview")
    expect(console.figure("Lag")).to_have_text("1")

    api.send(b"x")

    expect(console.figure("Lag")).to_have_text("2")
    expect(console.panel("Lag")).to_contain_text("Messages 2")
    expect(console.main.locator("canvas")).to_have_count(4)

    console.expect_failures("net::ERR_", "status of 503")
    server.stop()
    expect(console.main).to_contain_text("The server is not answering. This is what it said last")
    server.start()
    console.wait_for("Overview")


def test_an_alarm_leads_to_its_cause(api, callback, endpoint, console):
    callback.add(endpoint.url, retry="none", expect_body="never").send()
    wait_until(lambda: "parked" in [a["kind"] for a in api.get("/v1/alarms")["alarms"]], "an alarm")

    console.open("Overview")

    expect(console.panel("Needs attention")).to_contain_text("Parked entries")
    console.follow("See what is parked", "Parked")
    expect(console.rows()).to_contain_text([callback.name])


def test_the_first_user_shuts_the_console_and_can_manage_others(server, console):
    console.expect_failures("status of 401")
    console.open("Users", "users")
    console.act("Add user", {"name": "root"})
    expect(console.page.locator("h1")).to_have_text("Log in to Settle")
    console.log_in("root", console.take_secret())
    console.wait_for("Users")

    console.act("Add user", {"name": "shop", "rights": "send:orders\nread:orders"})
    first = console.take_secret()
    console.follow("shop")
    console.act("Grant", {"rights": "monitor"})
    console.act("Revoke", within=console.row("read:orders"))
    expect(console.rows(console.panel("Rights"))).to_have_text(
        ["monitorRevoke", "send:ordersRevoke"]
    )
    console.act("Rotate secret")
    assert console.take_secret() != first
    console.act("Add token", {"name": "deploys", "days": 30})
    bearer = {"Authorization": f"Bearer {console.take_secret()}"}
    assert server.api().call("GET", "/v1/status", headers=bearer).status == 200
    console.act("Remove", within=console.row("deploys"))
    assert server.api().call("GET", "/v1/status", headers=bearer).status == 401
    console.act("Remove user", typed_name="shop")
    expect(console.column(1)).to_have_text(["root"])


def test_a_login_shows_only_what_its_rights_allow(unstarted, console):
    admin = start_secured(unstarted)
    admin.api.send(b"x", key="order-1", delay_ms=3_600_000)
    watcher, shop = admin.add("watcher", "monitor"), admin.add("shop", "send:orders")
    console.expect_failures("status of 401")
    console.open("Log in to Settle", "timers")

    console.log_in("admin", "a wrong guess")
    expect(console.main).to_contain_text("name or secret is wrong")
    console.log_in("admin", ADMIN_SECRET)
    expect(console.rows().get_by_role("button")).to_have_text(["Cancel timer"])
    console.press("Log out", console.page)

    console.log_in(watcher.name, watcher.secret)
    console.wait_for("Timers")
    expect(console.rows()).to_contain_text(["order-1"])
    expect(console.main.get_by_role("button")).to_have_count(0)
    console.follow("orders")
    expect(console.main.get_by_role("button")).to_have_count(0)
    console.open("Overview")
    expect(console.page.get_by_role("navigation")).not_to_contain_text("Messages")
    console.go("messages")
    expect(console.main).to_contain_text("This page needs the right “admin”")

    admin.api.post("/v1/users/watcher/rotate")
    console.log_in(shop.name, shop.secret)
    expect(console.main).to_contain_text("You have send:orders")
