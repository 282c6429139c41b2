"""Callbacks beside dead endpoints, bad messages, crashes and TLS."""

import socket
import ssl
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness.callbacks import Callback
from harness.connection import LOOPBACK
from harness.endpoint import Answer, Endpoint
from harness.waiting import wait_until

MIB = 1024 * 1024
NEVER_MS = 300_000


@pytest.fixture
def dead_url():
    """Makes URLs of ports that this process holds, and that refuse or else never answer."""
    with ExitStack() as held:

        def make(hangs):
            port = held.enter_context(socket.socket())
            port.bind((LOOPBACK, 0))
            if hangs:
                port.listen()
            return f"http://{LOOPBACK}:{port.getsockname()[1]}/"

        yield make


def test_every_message_for_a_dead_endpoint_ends_up_parked(callback, dead_url):
    callback.send_numbers(40)
    callback.add(dead_url(hangs=False), retry="100ms,100ms")

    assert all("refused" in entry["detail"] for entry in callback.wait_for_parked(40))


def test_a_changed_schedule_also_changes_the_number_of_attempts(callback, dead_url):
    callback.add(dead_url(hangs=False))
    callback.api.command("callback", "change", callback.name, "--retry=100ms", "--note=sooner")
    callback.send()

    assert "after 2 failures" in callback.wait_for_parked()[0]["detail"]
    assert callback.api.get("/v1/audit")[0]["note"] == "sooner"


def test_an_endpoint_gets_no_more_at_a_time_than_its_limit(callback, endpoint):
    endpoint.answer = endpoint.hang
    callback.send_numbers(10)
    callback.add(endpoint.url, concurrency=3, timeout_ms=NEVER_MS)
    endpoint.wait_for(3)

    # By the time that another callback has posted them all, this one could have.
    with Endpoint() as other:
        Callback(callback.api, callback.topic).add(other.url).wait_until_idle()
    assert len(endpoint.posts) == 3
    endpoint.released.set()
    endpoint.wait_for(10)


def test_bad_messages_hold_up_no_others(callback, endpoint):
    def answer(post):
        if post.body == b"hangs":
            return endpoint.hang(post)
        return Answer(500 if post.body == b"fails" else 200)

    endpoint.answer = answer
    for body in 4 * [b"hangs", b"fails"]:
        callback.send(body)
    callback.add(endpoint.url, timeout_ms=NEVER_MS, retry="1h")
    bodies = callback.send_numbers(100)

    endpoint.wait_for(108)
    assert set(bodies) <= set(endpoint.bodies())


def test_dead_endpoints_delay_no_other_and_hold_little(server, endpoint, dead_url):
    healthy = Callback(server.api())
    bodies = {b"%d" % number + bytes(100_000) for number in range(100)}
    for body in bodies:
        healthy.send(body)
    refusing, hanging = dead_url(hangs=False), dead_url(hangs=True)
    before = server.anonymous_bytes()
    for _ in range(150):
        Callback(healthy.api, healthy.topic).add(hanging, timeout_ms=NEVER_MS)
        # The wait gives those before it time to take all the room that they can.
        Callback(healthy.api, healthy.topic).add(refusing).wait_for_attempts(1)

    healthy.add(endpoint.url).wait_until_idle()
    assert set(endpoint.bodies()) == bodies
    # Between them they have 3 GB waiting, and could have 9,600 attempts in flight.
    assert server.anonymous_bytes() - before < 250 * MIB
    assert len(list(Path(f"/proc/{server.process.pid}/fd").iterdir())) < 1000


@pytest.mark.parametrize("ordered", [False, True])
def test_attempts_that_a_crash_cuts_off_are_made_again_and_do_not_count(server, endpoint, ordered):
    endpoint.answer = lambda post: endpoint.hang(post) if post.body == b"5" else Answer()
    callback = Callback(server.api())
    bodies = [b"%d" % number for number in range(30)]
    for body in bodies:
        callback.send(body, ordering_key="one")
    callback.add(endpoint.url, ordered=ordered, retry="none", timeout_ms=NEVER_MS)
    wait_until(lambda: b"5" in endpoint.bodies(), "the post that hangs")

    server.kill()
    endpoint.released.set()
    server.start()

    wait_until(lambda: endpoint.bodies().count(b"5") == 2, "the repeat")
    wait_until(lambda: set(endpoint.bodies()) == set(bodies), "every message")
    assert {post.attempt for post in endpoint.posts} == {1}
    assert len({post.headers["webhook-id"] for post in endpoint.posts}) == len(bodies)
    if ordered:
        assert endpoint.bodies() == bodies[:6] + bodies[5:]


def test_a_retry_and_a_pause_outlast_a_crash(server, endpoint):
    endpoint.answer = lambda post: Answer(500 if post.attempt == 1 else 200)
    callback = Callback(server.api()).add(endpoint.url, retry="1s")
    callback.send()
    callback.wait_for_attempts(1)
    callback.do("pause")

    server.kill()
    server.start()
    assert callback.show()["state"] == "paused"
    callback.do("resume")
    assert [post.attempt for post in endpoint.wait_for(2)] == [1, 2]


def tls_of_new_certificate(file, ip):
    key = file.with_suffix(".key")
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-noenc"]
    command += [
        "-subj",
        f"/CN={file.name}",
        "-addext",
        f"subjectAltName=IP:{ip}",
        "-keyout",
        key,
        "-out",
        file,
    ]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file, key)
    return context


def test_https_needs_a_trusted_certificate_and_no_proxy_is_used(unstarted, tmp_path, endpoint):
    ips = {"good": LOOPBACK, "misnamed": "127.0.0.2", "untrusted": LOOPBACK}
    contexts = {name: tls_of_new_certificate(tmp_path / name, ip) for name, ip in ips.items()}
    trusted = tmp_path / "trusted"
    trusted.write_text((tmp_path / "good").read_text() + (tmp_path / "misnamed").read_text())
    proxies = dict.fromkeys(["http_proxy", "https_proxy", "all_proxy"], endpoint.url)
    assert unstarted.try_start(environment=proxies | {"no_proxy": "", "SSL_CERT_FILE": trusted})

    for name, context in contexts.items():
        with Endpoint(context) as secure:
            callback = Callback(unstarted.api()).add(secure.url, retry="none")
            callback.send()
            (attempt,) = callback.wait_for_attempts(1)
            assert attempt["succeeded"] == bool(secure.posts) == (name == "good"), attempt
            assert name == "good" or "certificate" in attempt["reply"]
