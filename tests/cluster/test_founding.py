"""How a group comes to be, and what may join it."""

import json

import pytest
from harness import files
from harness.server import BAD_SETTINGS, RUN_TIME_FAILURE
from harness.users import ADMIN_SECRET
from rig.certificates import Authority
from rig.network import Network
from rig.patience import eventually


def test_only_init_founds_a_group_and_only_once(unfounded, etcd):
    early = unfounded.new_member().join()
    eventually(lambda: "settle cluster init" in early.log, "it to say what is missing")
    assert not early.is_ready()
    assert early.refuses_sends()
    assert json.loads(unfounded.order("status", "--json"))["groups"] == []

    unfounded.found()
    unfounded.api.send_once(b"kept")
    again = unfounded.try_order("init")

    assert again.returncode == RUN_TIME_FAILURE
    assert "founded already" in again.stderr
    assert unfounded.bodies() == ["kept"]
    assert all(key.startswith("/settle/DefaultCluster/") for key in etcd.list_keys())


def test_empty_directories_do_not_take_the_place_of_a_group_with_data(group):
    group.api.send_once(b"kept")
    group.await_whole()
    old = group.running()
    for member in old:
        member.kill()

    new = [group.new_member().join() for _ in range(2)]

    assert all(member.refuses_sends() for member in new)
    assert "leader" not in group.status_in_etcd()
    for member in old:
        member.join()
    group.await_whole()
    assert group.bodies() == ["kept"]


def test_a_single_node_becomes_the_first_member_with_all_that_it_has(unfounded, tmp_path):
    group, authority = unfounded, Authority(tmp_path)
    first = group.new_member()
    first.secure(authority)
    assert first.try_start(*first.flags, environment={"SETTLE_ADMIN_SECRET": ADMIN_SECRET})
    group.api.send_once(b"from before")
    group.api.post("/v1/users", name="shop", rights=["send:orders"])
    token = group.api.take_lock("ledger", "a")
    first.stop()

    group.order("init")
    first.join()
    group.leader()
    for _ in range(2):
        other = group.new_member()
        other.secure(authority)
        other.join()
    group.await_whole()
    group.api.create("/v1/users", name="later", rights=["monitor"])
    first.kill()
    group.await_whole(in_sync=2)

    assert group.bodies() == ["from before"]
    assert group.api.get("/v1/users/shop")["rights"] == ["send:orders"]
    assert group.api.get("/v1/users/later")["rights"] == ["monitor"]
    assert group.api.try_post("/v1/locks/ledger/acquire").status == 409
    assert group.api.take_lock("ledger", "a") == token


def test_a_node_with_other_data_is_refused_and_unharmed(group):
    other = group.new_member()
    other.start()
    other.api().send(b"its own")
    other.stop()

    other.try_join()

    assert other.await_exit() == RUN_TIME_FAILURE
    assert "not that of replica group 'broker-a'" in other.log
    other.start()
    assert [each["body"] for each in other.api().drain()] == ["its own"]


def test_a_members_directory_does_not_start_alone(group):
    group.api.send_once(b"kept")
    member = group.fail_over()
    before = files.log_digests(member.data)

    assert "--etcd" in member.refusal(RUN_TIME_FAILURE)

    assert files.log_digests(member.data) == before
    member.join()
    group.await_whole()


@pytest.mark.parametrize(
    "flags", [("http://{}",), ("https://{}",), ("http://{}", "--etcd-user", "settle")]
)
def test_etcd_beyond_loopback_needs_tls_and_credentials(new_group, new_etcd, own, flags):
    etcd = new_etcd(own(Network()).add_host())
    etcd.flags = ["--etcd", flags[0].format(f"{etcd.host.ip}:2379"), *flags[1:]]
    etcd.environment = {"SETTLE_ETCD_PASSWORD": "a password"} if flags[1:] else {}
    group = new_group(etcd)
    member = group.new_member()

    assert not member.try_join()

    assert member.wait() == BAD_SETTINGS
    assert "beyond loopback" in member.log
    assert "beyond loopback" in group.try_order("init").stderr


def test_an_etcd_that_another_authority_vouches_for_is_not_trusted(
    new_group, new_etcd, new_directory, own
):
    etcd = new_etcd(own(Network()).add_host(), Authority(new_directory()))
    group = new_group(etcd)
    group.order("status")
    etcd.flags[etcd.flags.index("--etcd-ca-file") + 1] = Authority(new_directory()).file

    refused = group.try_order("init")

    assert refused.returncode == RUN_TIME_FAILURE
    assert "certificate" in refused.stderr


def test_members_log_in_to_etcd_and_again_when_it_restarts(unfounded, etcd):
    password = "what etcd was told"
    etcd.demand_login("settle", password)
    refused = unfounded.try_order("init", SETTLE_ETCD_PASSWORD="a wrong guess")
    assert refused.returncode == RUN_TIME_FAILURE
    assert "a wrong guess" not in refused.stderr
    group = unfounded.found()
    group.api.send_once(b"kept")

    etcd.kill()
    etcd.start()
    group.fail_over()

    assert group.bodies() == ["kept"]
    assert not any(password in member.log + member.output for member in group.members)
