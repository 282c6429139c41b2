"""TLS on every port, and the way from loopback to a network."""

import contextlib
import json
import random
import re
import shutil
import signal
import socket
import ssl
import subprocess
from pathlib import Path

import pytest
from harness import programs, requests
from harness.connection import LOOPBACK
from harness.frames import KIB, MIB
from harness.server import HTTP_PORT, NAME_SERVER_PORT, ROCKETMQ_PORTS, RUN_TIME_FAILURE
from harness.users import (
    ADMIN_SECRET,
    authority_of,
    clean_environment,
    connect_with_tls,
    start_secured,
)
from harness.waiting import PATIENCE, wait_until

MANUAL = Path(__file__).parents[2] / "docs" / "security.md"


def make_certificate(folder, name, ip=LOOPBACK):
    certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-noenc", "-subj", f"/CN={name}"]
    command += [
        "-addext",
        f"subjectAltName=IP:{ip}",
        "-addext",
        "keyUsage=digitalSignature,keyCertSign",
    ]
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    return certificate, key


def bench(server, *arguments, **variables):
    name_server = f"{LOOPBACK}:{server.port(NAME_SERVER_PORT)}"
    return subprocess.run(
        [programs.settle(), "bench", "--name-server", name_server, "--json", *arguments],
        env=clean_environment(**variables),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=False,
    )


def test_every_port_takes_tls_beside_plaintext_under_one_lasting_authority(server, api, tmp_path):
    authority = shutil.copy(authority_of(server), tmp_path)
    server.stop()
    server.start()
    bodies = [random.Random(size).randbytes(size) for size in (1, 16 * KIB + 1, 4 * MIB)]

    for port, body in zip(ROCKETMQ_PORTS, bodies, strict=True):
        connect_with_tls(server, authority, port).send(body)

    assert connect_with_tls(server, authority).read_bodies() == bodies
    assert server.connect().read_bodies() == bodies
    https = api.url.replace("http", "https")
    assert (
        api.command("lock", "list", "--json", "--server", https, "--ca-file", authority) == "[]\n"
    )
    assert "certificate" in api.try_command("lock", "list", "--server", https).stderr
    assert (server.data / "tls" / "ca.key").stat().st_mode & 0o077 == 0


def test_replies_arrive_whole_at_a_reader_that_falls_behind(server):
    body = random.Random(1).randbytes(3 * MIB)
    server.connect().send(body)
    client = connect_with_tls(server, authority_of(server))

    for _ in range(8):
        client.post(requests.pull(0))
    server.connect().send(b"others are served meanwhile", queue=1)

    assert all(body in client.next_reply().body for _ in range(8))


def test_plaintext_can_be_turned_off(unstarted):
    unstarted.start("--plaintext", "none")

    for port in ROCKETMQ_PORTS:
        assert unstarted.connect(port).reply_or_hang_up(requests.route().encode()) is None
    with pytest.raises(ConnectionError):
        unstarted.api().get("/v1/locks")
    connect_with_tls(unstarted, authority_of(unstarted)).send(b"order")


def test_a_new_certificate_is_taken_up_and_a_bad_one_is_not(unstarted, tmp_path):
    old, new, live = (make_certificate(tmp_path, name) for name in ("old", "new", "live"))
    flags = ("--tls-certificate", live[0], "--tls-key", live[1])
    shutil.copy(old[0], live[0])
    assert "not the certificate's" in unstarted.refusal(RUN_TIME_FAILURE, *flags)
    shutil.copy(old[1], live[1])
    unstarted.start(*flags)
    earlier = connect_with_tls(unstarted, old[0])

    shutil.copy(new[0], live[0])
    wait_until(lambda: "keeping the old certificate" in unstarted.log, "the warning")
    connect_with_tls(unstarted, old[0]).route()
    shutil.copy(new[1], live[1])
    unstarted.process.send_signal(signal.SIGHUP)
    wait_until(lambda: "new certificate" in unstarted.log, "the reload")

    connect_with_tls(unstarted, new[0]).route()
    earlier.route()


def test_unfinished_handshakes_hold_bounded_memory(server):
    # One record of a hello that claims to have 128 KiB.
    start = b"\x16\x03\x01\x40\x00" + b"\x01\x02\x00\x00".ljust(16 * KIB, b"\0")
    client = connect_with_tls(server, authority_of(server))
    client.route()
    before = server.anonymous_bytes()
    with contextlib.ExitStack() as stack:
        for _ in range(900):
            stalled = stack.enter_context(socket.create_connection((LOOPBACK, server.port())))
            stalled.sendall(start)
        wait_until(lambda: "held the most memory" in server.log, "hang-ups")

        client.send(b"order")
        assert server.anonymous_bytes() - before < 110 * MIB


@pytest.mark.parametrize("port", [ROCKETMQ_PORTS[0], HTTP_PORT])
def test_a_malformed_handshake_ends_its_connection(server, port):
    client = server.connect(port)

    client.write(b"\x16\x03\x01\x00\x08" + b"nonsense")

    assert client.input.read()[:1] == b"\x15"  # An alert.
    with pytest.raises(ssl.SSLCertVerificationError):
        connect_with_tls(server, None, port)


@pytest.mark.parametrize("workload", ["send", "produce", "consume"])
def test_our_own_clients_sign_and_use_tls(unstarted, workload):
    start_secured(unstarted, "--plaintext", "none")
    options = ("--count", "500", "--timeout", "20", "--ca-file", authority_of(unstarted))
    admin = {"SETTLE_USER": "admin", "SETTLE_SECRET": ADMIN_SECRET}
    assert bench(unstarted, *options, **admin).returncode == 0

    finished = bench(unstarted, "--workload", workload, *options, **admin)

    assert finished.returncode == 0, finished
    assert json.loads(finished.stdout)["messages"] >= 500
    assert "credentials" in bench(unstarted, "--workload", workload, *options).stderr


def test_our_own_clients_check_the_authority_and_the_name(unstarted, tmp_path):
    certificate, key = make_certificate(tmp_path, "misnamed", "127.0.0.2")
    unstarted.start("--tls-certificate", certificate, "--tls-key", key)

    assert "mismatch" in bench(unstarted, "--count", "1", "--ca-file", certificate).stderr
    assert "self-signed" in bench(unstarted, "--count", "1", SETTLE_TLS="true").stderr


# `serve` goes on in the background, and the manual's host is an address of this network.
PRELUDE = """
set -eu
ip link set lo up
ip address add 192.0.2.7/32 dev lo
settle() {
  if [[ $1 != serve ]]; then "$PROGRAM" "$@"; return; fi
  "$PROGRAM" "$@" >served 2>&1 &
  until grep -qx ready served; do kill -0 $! || { cat served; exit 1; }; sleep 0.02; done
}
status_of() { curl -s -o /dev/null -w '%{http_code}' -u "admin:$SETTLE_SECRET" "$@"; }
refuses() { ! "$PROGRAM" "${@:2}" 2>said && grep -q -- "$1" said; }
"""

EPILOGUE = """
[[ $(status_of --cacert "$SETTLE_CA_FILE" https://192.0.2.7:9800/v1/users) == 200 ]]
[[ $(status_of http://192.0.2.7:9800/v1/users) == 403 ]]
[[ $(status_of http://127.0.0.1:9800/v1/users) == 200 ]]
refuses 'in the clear' user list --server http://192.0.2.7:9800
kill $! && wait $! && rm served

settle serve --bind 0.0.0.0 --plaintext all
[[ $(status_of http://192.0.2.7:9800/v1/users) == 200 ]]
SETTLE_PLAINTEXT=all settle user list --server http://192.0.2.7:9800
kill $! && wait $!

mkdir no-users
refuses --insecure serve --bind 0.0.0.0 --data no-users
"""


def test_the_manuals_commands_secure_a_network_address(tmp_path):
    section = MANUAL.read_text().partition("## From loopback to a network")[2].partition("\n## ")[0]
    commands = "".join(re.findall(r"```sh\n(.*?)```", section, re.S))
    script = PRELUDE + commands.replace("mq.example.com", "192.0.2.7") + EPILOGUE

    # In a network of its own, which nothing else can reach, and which ends with the script.
    isolated = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child"]
    finished = subprocess.run(
        [*isolated, "bash", "-xc", script],
        cwd=tmp_path,
        env=clean_environment(PROGRAM=programs.settle()),
        capture_output=True,
        text=True,
        timeout=4 * PATIENCE,
        check=False,
    )

    assert finished.returncode == 0, finished.stderr[-3000:]
    assert "Added user 'orders'" in finished.stdout
