"""HTTP itself: framing, limits, the guards against browsers, and the OpenAPI document."""

import json
from pathlib import Path

import jsonschema
import pytest
from harness.frames import KIB, MIB
from harness.openapi import DOCUMENT, PATHS
from harness.raw_http import RawHttp, request
from harness.syscalls import tampering

SEND = "/v1/topics/orders/messages"
CHUNKED = "Transfer-Encoding: chunked"


@pytest.fixture
def raw(server):
    return RawHttp(server)


def test_the_openapi_document_is_served_and_valid(api):
    schema = Path("/usr/share/openapi-specification/schemas/v3.0/schema.json").read_text()

    assert api.get("/v1/openapi.json") == DOCUMENT
    jsonschema.validate(DOCUMENT, json.loads(schema))
    ids = [operation["operationId"] for each in PATHS.values() for operation in each.values()]
    assert len(ids) == len(set(ids))


def test_each_route_takes_exactly_the_fields_that_the_document_gives_it(api):
    api.receive("topic", "group")  # Makes them.
    for template, operations in PATHS.items():
        path = template.replace("{", "").replace("}", "")
        for method, operation in operations.items():
            if operation["operationId"] == "showOpenApi":
                continue
            content = operation.get("requestBody", {}).get("content", {})
            parameters = operation.get("parameters", [])
            described = {each["name"] for each in parameters if each["in"] == "query"}
            if "application/json" in content:
                schema = content["application/json"]["schema"]
                parts = schema.get("allOf", [schema])
                described = {name for part in parts for name in part["properties"]}
            if method in ("post", "patch") and "*/*" not in content:
                reply = api.call(method.upper(), path, {"unheard_of": 1})
            else:
                reply = api.call(method.upper(), f"{path}?unheard_of=1")

            taken = reply.json["detail"].partition("this request takes ")[2]
            assert set(taken.split(", ")) == (described or {"none"}), template


def test_unknown_paths_and_methods(api):
    for path in ("/", "/v1", "/v1/locks/", "/v1/locks//acquire", "/v1/locks/a/acquire/b"):
        assert api.call("POST", path).status == 404, path

    get, put = api.call("GET", "/v1/locks/a/acquire"), api.call("PUT", "/v1/callbacks")
    assert (get.status, get.headers["Allow"]) == (405, "POST")
    assert (put.status, put.headers["Allow"]) == (405, "GET, HEAD, POST")
    assert put.headers["Content-Type"] == "application/problem+json"


def test_head_gives_the_length_and_no_body(raw):
    raw.write(request("HEAD", "/v1/locks") + request("HEAD", "/no") + request("GET", "/v1/locks"))

    head, missing, get = raw.next_reply("HEAD"), raw.next_reply("HEAD"), raw.next_reply()
    assert (head.status, missing.status, get.status) == (200, 404, 200)
    assert int(head.headers["Content-Length"]) == len(get.body)


def test_pipelined_requests_are_answered_in_order(raw):
    raw.write((request("POST", f"{SEND}?ordering_key=k", b"x") + request("GET", "/no")) * 100)

    for offset in range(100):
        assert raw.next_reply().json["offset"] == offset
        assert raw.next_reply().status == 404


def test_a_chunked_body_is_joined(raw, api):
    chunks = b"3;a=b\r\none\r\n" + b"10000\r\n%s\r\n" % (b"x" * 64 * KIB) * 40
    raw.write(request("POST", SEND, None, CHUNKED) + chunks + b"0\r\nIdempotency-Key: k\r\n\r\n")

    raw.next_reply().demand()
    (message,) = api.receive()
    assert message["body"] == "one" + "x" * 40 * 64 * KIB
    assert "idempotency_key" not in message


def test_a_client_that_expects_100_continue_gets_it_unless_its_body_is_too_large(raw):
    raw.write(request("POST", SEND, None, "Expect: 100-continue", f"Content-Length: {MIB}"))
    assert raw.next_reply().status == 100
    raw.write(bytes(MIB))
    raw.next_reply().demand()

    raw.write(request("POST", SEND, None, "Expect: 100-continue", f"Content-Length: {5 * MIB}"))
    assert raw.next_reply().status == 413


@pytest.mark.parametrize("size", [4 * MIB + 1, 30 * MIB])
def test_a_client_that_is_still_uploading_hears_that_its_body_is_too_large(api, size):
    assert api.try_send(bytes(size)).json["field"] == "body"
    assert api.try_send(iter([bytes(size - 1), b"x"])).status == 413
    assert api.drain() == []


def test_the_connection_ends_when_the_client_says_so(server):
    for last in (
        request("POST", SEND, b"x", "Connection: close"),
        b"GET /v1/locks HTTP/1.0\r\n\r\n",
    ):
        raw = RawHttp(server)
        raw.write(b"GET /v1/locks HTTP/1.0\r\nConnection: keep-alive\r\n\r\n" + last + last)

        assert raw.next_reply().headers["Connection"] == "keep-alive"
        assert raw.next_reply().headers["Connection"] == "close"
        assert raw.rest() == b""


def test_what_cannot_be_framed_ends_the_connection_and_nothing_behind_it_runs(server, api):
    cases = [
        (400, b"\x17\x03\x01\x02\x00"),
        (400, b"GET /v1/locks HTTP/2.0\r\n\r\n"),
        (400, b"GET /v1/locks HTTP/1.1\nHost: localhost\n\n"),
        (400, request("POST", SEND, b"x", "Content-Length: 2")),
        (400, request("POST", SEND, None, "Content-Length: -1")),
        (400, request("POST", SEND, b"x", CHUNKED)),
        (400, request("POST", SEND, None, "Transfer-Encoding: gzip")),
        (400, request("POST", SEND, None, CHUNKED) + b"xyz\r\n\r\n"),
        (400, request("POST", SEND, b"x", "Folded: a\r\n b")),
        (413, request("POST", SEND, None, f"Content-Length: {2**63}")),
        (431, request("POST", SEND, b"x", "Large: " + "x" * 49 * KIB)),
        (431, request("POST", SEND, b"x", *["Many: x"] * 101)),
        (431, request("POST", SEND, None, CHUNKED) + b"1;" + b"x" * 49 * KIB),
    ]
    for status, data in cases:
        raw = RawHttp(server)
        raw.write(data + request("POST", SEND, b"smuggled"))
        assert (raw.next_reply().status, raw.rest()) == (status, b""), data[:200]

    assert api.drain() == []


def test_bad_requests_that_are_well_framed_leave_the_connection_open(raw):
    acquire = "/v1/locks/a/acquire"
    cases = [
        (400, None, request("GET", "/v1/locks/%zz")),
        (400, "Host", b"GET /v1/locks HTTP/1.1\r\n\r\n"),
        (400, "Host", request("GET", "/v1/locks", None, "Host: localhost")),
        (400, "body", request("POST", acquire, b"ttl_ms=5")),
        (400, "body", request("POST", acquire, b"[]")),
        (400, "body", request("POST", acquire, b"[" * 100_000)),
        (400, "body", request("POST", acquire, b'{"owner": "%s"}' % (b"x" * MIB))),
        (400, "ttl_ms", request("POST", f"{acquire}?ttl_ms=5")),
        (400, "limit", request("GET", "/v1/parked?limit=0")),
        (415, "Content-Encoding", request("POST", SEND, b"x", "Content-Encoding: gzip")),
    ]
    for status, field, data in cases:
        raw.write(data)
        reply = raw.next_reply()
        assert (reply.status, reply.json.get("field")) == (status, field), reply


def test_pages_of_other_sites_are_refused_and_change_nothing(server, api):
    port = api.url.rpartition(":")[2]
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    refused = [
        {"Host": f"rebound.example:{port}", "Origin": f"http://rebound.example:{port}"},
        {"Host": "127.0.0.1.example"},
        {"Host": "localhost.example"},
        {"Host": ""},
        {"Origin": "https://other.example"} | form,
        {"Origin": "null"},
        {"Origin": f"{api.url}0"},
        {"Sec-Fetch-Site": "cross-site"} | form,
        {"Sec-Fetch-Site": "same-site"},
    ]
    for headers in refused:
        assert api.try_send(b"forged", headers=headers).status == 403, headers
        assert api.call("GET", "/v1/parked", None, headers).status == 403
    raw = RawHttp(server)
    raw.write(request("POST", f"http://rebound.example{SEND}", b"forged"))
    assert raw.next_reply().status == 403
    assert api.drain() == []

    for headers in ({"Origin": api.url, "Sec-Fetch-Site": "same-origin"}, {"Host": "[::1]:1"}):
        reply = api.try_send(b"own", headers=headers)
        assert (reply.status, reply.headers["Access-Control-Allow-Origin"]) == (200, None)


def test_other_names_of_the_server_can_be_allowed(unstarted):
    unstarted.start("--http-hosts", "settle,MQ.example", "--advertise", "localhost")
    api = unstarted.api()

    hosts = ["settle:9800", "mq.EXAMPLE", "LOCALHOST", "other.example"]
    statuses = [api.call("GET", "/v1/locks", None, {"Host": host}).status for host in hosts]
    assert statuses == [200, 200, 200, 403]


def test_nothing_is_answered_if_its_sync_fails(server, api):
    with tampering(server, "fdatasync", "error=EIO"), pytest.raises(ConnectionError):
        api.try_send(b"lost")

    assert server.wait() == 1
