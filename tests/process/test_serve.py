"""`settle serve`: its settings, its start and its stop."""

import contextlib
import os
import re
import socket
from pathlib import Path

import pytest
from harness import requests
from harness.codes import Request
from harness.connection import LOOPBACK
from harness.frames import Frame
from harness.load import Ledger
from harness.server import (
    BAD_SETTINGS,
    NAME_SERVER_PORT,
    PORTS,
    ROCKETMQ_PORTS,
    RUN_TIME_FAILURE,
    free_port_offset,
)


def write_config(server, text):
    path = server.directory / "settle.toml"
    path.write_text(text)
    return path


def test_serves_with_defaults_and_prints_where_to_connect(unstarted):
    server = unstarted
    assert server.launch("--port-offset", server.port_offset), server.log

    assert f"{LOOPBACK}:{server.port(NAME_SERVER_PORT)}" in server.output
    assert server.output.endswith("\nready\n")
    assert (server.directory / "settle-data" / "log").is_dir()
    route = server.connect(NAME_SERVER_PORT).route()
    (broker,), (queues,) = route["brokerDatas"], route["queueDatas"]
    assert (broker["cluster"], broker["brokerName"]) == ("DefaultCluster", "broker-a")
    assert broker["brokerAddrs"] == {"0": f"{LOOPBACK}:{server.port()}"}
    assert (queues["readQueueNums"], queues["writeQueueNums"], queues["perm"]) == (4, 4, 6)


@pytest.mark.parametrize("port", PORTS)
def test_listens_on_loopback_only(server, port):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    listening = [row[1] for row in rows if row[3] == "0A"]
    suffix = f":{server.port(port):04X}"

    assert [address for address in listening if address.endswith(suffix)] == ["0100007F" + suffix]


def test_all_three_ports_answer_from_one_state(server):
    for offset, port in enumerate(ROCKETMQ_PORTS):
        client = server.connect(port)
        assert client.broker_address() == f"{LOOPBACK}:{server.port()}"
        assert client.send(b"paid").offset == offset


def test_a_second_process_on_one_directory_is_refused(server, client, new_server):
    client.send(b"before")
    second = new_server()
    second.data = server.data

    reason = second.refusal(RUN_TIME_FAILURE)

    assert str(server.data) in reason
    assert "in use" in reason
    client.send(b"after")
    assert client.read_bodies() == [b"before", b"after"]


@pytest.mark.parametrize("port", PORTS)
def test_a_port_in_use_is_named_with_the_way_out(unstarted, port):
    with socket.create_server((LOOPBACK, unstarted.port(port))):
        reason = unstarted.refusal(RUN_TIME_FAILURE)

    assert str(unstarted.port(port)) in reason
    assert "--port-offset" in reason


def test_a_data_path_that_is_a_file_is_named_with_the_way_out(unstarted):
    unstarted.data.write_text("precious")

    reason = unstarted.refusal(RUN_TIME_FAILURE)

    assert str(unstarted.data) in reason
    assert "--data" in reason
    assert "not a directory" in reason.lower()
    assert unstarted.data.read_text() == "precious"


def test_an_unwritable_data_directory_is_named_with_the_way_out(unstarted):
    unstarted.data.mkdir(mode=0o500)
    # Root ignores permission bits until it gives up that capability.
    wrapper = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    reason = unstarted.refusal(RUN_TIME_FAILURE, wrapper=wrapper)

    assert str(unstarted.data) in reason
    assert "--data" in reason
    assert "permission denied" in reason.lower()


def test_binding_beyond_loopback_needs_insecure(unstarted):
    # With its ports taken, even a server without the check could not open itself to the network.
    with contextlib.ExitStack() as taken:
        for port in PORTS:
            taken.enter_context(socket.create_server((LOOPBACK, unstarted.port(port))))
        reason = unstarted.refusal(BAD_SETTINGS, "--bind", "0.0.0.0")

    assert "0.0.0.0" in reason
    assert "--insecure" in reason
    assert not unstarted.data.exists()


def test_an_unknown_config_key_is_named_with_its_line_and_the_nearest_key(unstarted):
    config = write_config(unstarted, '# Settings.\nflush = "sync"\nadvertize = "localhost"\n')

    reason = unstarted.refusal(BAD_SETTINGS, "--config", config)

    assert "advertize" in reason
    assert "advertise" in reason
    assert re.search(r"settle\.toml(:|,? line )3\b", reason)


@pytest.mark.parametrize(
    ("flag", "value"),
    [("--flush", "sometimes"), ("--max-connections", "12x"), ("--config", "absent.toml")],
)
def test_a_bad_value_is_named(unstarted, flag, value):
    assert value in unstarted.refusal(BAD_SETTINGS, flag, value)


def test_settings_come_from_the_environment(unstarted):
    server = unstarted
    environment = {"SETTLE_DATA": server.data, "SETTLE_PORT_OFFSET": server.port_offset}

    assert server.launch(environment=environment), server.log

    assert server.connect().send(b"paid").offset == 0
    assert (server.data / "log").is_dir()


def test_settings_come_from_a_file(unstarted):
    server = unstarted
    config = write_config(server, f'data = "{server.data}"\nport_offset = {server.port_offset}\n')

    assert server.launch("--config", config), server.log

    assert server.connect().send(b"paid").offset == 0
    assert (server.data / "log").is_dir()


def test_flags_outrank_the_environment_which_outranks_the_file(unstarted):
    server = unstarted
    config = write_config(server, 'advertise = "127.0.0.2:1111"\n')
    environment = {"SETTLE_ADVERTISE": "127.0.0.3:2222", "SETTLE_PORT_OFFSET": free_port_offset()}

    assert server.try_start("--config", config, environment=environment), server.log

    assert server.connect().broker_address() == "127.0.0.3:2222"


def test_a_clean_stop_under_load_loses_nothing_acknowledged(server):
    ledger = Ledger()
    with ledger.load(server):
        server.stop()

    server.start()
    assert ledger.lost(server.connect()) == []


def test_a_clean_stop_does_not_wait_for_idle_clients_or_held_pulls(server, client):
    server.connect()
    client.send(b"paid")
    client.post(requests.pull(1, hold_ms=600_000))
    client.route()

    server.process.terminate()

    assert server.wait() == 0


def test_the_advertised_address_is_in_routes_and_in_messages_old_and_new(server, client):
    old = client.send(b"old")
    assert old.store_host == (LOOPBACK, server.port())
    server.stop()

    server.start("--advertise", "127.0.0.2:1111")

    client = server.connect()
    assert client.broker_address() == "127.0.0.2:1111"
    new = client.send(b"new")
    assert new.store_host == ("127.0.0.2", 1111)
    assert [(message.store_host, message.position) for message in client.read_queue()] == [
        (new.store_host, old.position),
        (new.store_host, new.position),
    ]


def test_an_advertised_host_without_a_port_gets_the_brokers(unstarted):
    unstarted.start("--advertise", "127.0.0.2")

    assert unstarted.connect().broker_address() == f"127.0.0.2:{unstarted.port()}"


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_admin_tools_are_told_the_flush_mode(unstarted, mode):
    unstarted.start("--flush", mode)
    config = unstarted.connect().demand(Frame(Request.BROKER_CONFIG, {})).body
    assert f"flushDiskType={mode.upper()}_FLUSH" in config.decode().splitlines()
