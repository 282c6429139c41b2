"""The probes, the metrics, the history, and the files in monitoring/. They need promtool."""

import json
import re
import subprocess
from pathlib import Path

from harness.openapi import CheckedApi
from harness.requests import GROUP, TOPIC
from harness.waiting import PATIENCE, wait_until

REPOSITORY = Path(__file__).parents[2]
MONITORING = REPOSITORY / "monitoring"
METRIC = re.compile(r"\b(?:settle|process)_[a-z_]+")


def promtool(*arguments, given=""):
    subprocess.run(["promtool", *arguments], input=given, text=True, check=True, timeout=PATIENCE)


def scrape(server, query=""):
    reply = server.api().call("GET", f"/metrics{query}")
    assert reply.status == 200
    return reply.body.decode()


def samples(text):
    lines = (line.rpartition(" ") for line in text.splitlines() if not line.startswith("#"))
    return {series: float(value) for series, _, value in lines}


def test_metrics_and_the_history_follow_what_happens(unstarted, endpoint, tmp_path):
    server, api = unstarted, unstarted.api(CheckedApi)
    server.start("--alarm-after=200ms", f"--outbox=lost=sqlite:{tmp_path}/lost.db")
    api.post("/v1/callbacks", name="hook", topic="other", url=endpoint.url)
    for _ in range(5):
        api.send(b"x")
    receipts = [each["receipt"] for each in api.receive(max=2)]
    api.lease("ack", receipts=receipts).demand()

    expected = {
        "settle_in_messages_total": 5,
        "settle_out_messages_total": 2,
        "settle_send_latency_seconds_count": 5,
        'settle_send_latency_seconds_bucket{le="+Inf"}': 5,
        "settle_accepts_sends": 1,
        f'settle_topic_messages{{topic="{TOPIC}"}}': 5,
        f'settle_group_lag_messages{{group="{GROUP}"}}': 3,
        'settle_callback_failures{group="hook"}': 0,
        'settle_outbox_up{outbox="lost"}': 0,
        f'settle_alarm{{kind="lag",subject="{GROUP}",severity="warning"}}': 1,
    }
    wait_until(lambda: expected.items() <= samples(scrape(server)).items(), "the metrics")
    text = scrape(server)
    assert samples(text)[f'settle_group_lag_seconds{{group="{GROUP}"}}'] >= 0.2
    promtool("check", "metrics", given=text)
    assert "settle_topic_" not in scrape(server, "?without=settle_topic_")

    def history():
        points = api.get("/v1/history")["points"]
        timed = [each for each in points if "send_p50_ms" in each]
        return timed and points[-1]["lag"] == 3 and timed

    point = wait_until(history, "a step of the history")[0]
    assert any(each["in_per_second"] > 0 for each in api.get("/v1/history")["points"])
    assert 0 < point["send_p50_ms"] <= point["send_p99_ms"]
    assert api.get("/v1/history", last_ms=0)["points"] == []


def test_the_dashboard_the_rules_and_the_manual_name_only_metrics_that_exist(server):
    text = scrape(server)
    declared = set(re.findall(r"^# TYPE (\w+)", text, re.M))
    existing = declared | {series.partition("{")[0] for series in samples(text)}

    for name in ("dashboard.json", "alerts.yml"):
        named = set(METRIC.findall((MONITORING / name).read_text()))
        assert named
        # Only members have the rest, and tests/cluster looks for them.
        assert all(each.startswith("settle_cluster_") for each in named - existing), name
    manual = set(METRIC.findall((REPOSITORY / "docs/monitoring.md").read_text()))
    assert declared <= manual


def test_the_rules_fire_when_they_should_and_the_dashboards_queries_parse(tmp_path):
    promtool("test", "rules", MONITORING / "alerts_test.yml")

    panels = json.loads((MONITORING / "dashboard.json").read_text())["panels"]
    queries = [target["expr"] for panel in panels for target in panel["targets"]]
    rules = [
        {"record": f"query_{number}", "expr": query.replace("$__rate_interval", "1m")}
        for number, query in enumerate(queries)
    ]
    (tmp_path / "rules.yml").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    promtool("check", "rules", tmp_path / "rules.yml")


def test_only_probes_and_scrapes_may_use_any_name_for_the_server(server):
    api, stranger = server.api(), {"Host": "settle.shop.svc"}
    for path in ("/healthz", "/readyz", "/readyz?sends=true", "/metrics"):
        assert api.call("GET", path, headers=stranger).status == 200
        assert api.call("GET", path, headers={"Origin": "http://other.example"}).status == 403
    assert api.call("GET", "/v1/alarms", headers=stranger).status == 403
