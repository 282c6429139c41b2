"""The replica at another site."""

from harness.server import RUN_TIME_FAILURE
from rig.patience import eventually, retried


def add_standby(group):
    standby = group.new_member("--standby").join()
    group.await_whole()
    return standby


def test_a_standby_is_not_waited_for_nor_counted(group):
    standby = add_standby(group)
    eventually(lambda: group.roles().get(standby.address) == "standby", "its role")
    assert "has a leader" in retried(lambda: refusal(group, standby, "has a leader"))

    with standby.paused():
        retried(lambda: group.members[0].api().send(b"paid", headers={"Idempotency-Key": "1"}))

    last, *others = group.members[:3]
    for member in others:
        member.kill()
    eventually(lambda: not group.status_in_etcd()["writable"], "the others to be missed")
    assert last.refuses_sends()
    assert group.status_in_etcd().get("leader") != standby.address


def test_a_person_promotes_it_and_is_told_what_is_lost(group):
    old = list(group.members)
    standby = add_standby(group)
    group.api.send_once(b"copied")
    group.bodies()  # A group's first read is also a write.
    eventually(lambda: lag(group, standby) == 0, "the standby to have it")
    standby.stop()
    group.api.send_once(b"lost")
    lost_token = group.api.take_lock("ledger", "a")
    for member in old:
        member.kill()
    standby.join()

    assert standby.refuses_sends()
    assert "WILL BE LOST" in retried(lambda: refusal(group, standby, "--yes"))
    assert "leader" not in group.status_in_etcd()
    told = group.order("promote", standby.address, "--yes")

    assert "WILL BE LOST" in told
    assert group.bodies() == ["copied"]
    assert standby.refuses_sends()
    group.order("resize", "--minimum", 1, "--yes")
    assert group.api.take_lock("ledger", "b") > lost_token
    group.api.send_once(b"later")

    for member in old[:2]:
        member.join()
    group.await_whole()
    assert all(list(member.data.glob("log.replaced-*")) for member in old[:2])
    for replica in group.stored_in_replicas():
        assert sorted(replica.values()) == ["copied", "later"]


def test_a_group_whose_etcd_is_gone_for_good_is_founded_again(group, etcd):
    group.api.send_once(b"kept")
    chosen = group.await_whole()
    for member in group.members:
        member.kill()
    etcd.kill()
    etcd.wipe()
    etcd.start()

    group.order("init")
    for member in group.members:
        member.join()
    assert chosen.refuses_sends()
    group.order("promote", chosen.address, "--yes")

    group.await_whole()
    assert group.bodies() == ["kept"]


def refusal(group, member, reason):
    """All that a promotion says, which nobody has agreed to."""
    finished = group.try_order("promote", member.address)
    assert finished.returncode in (RUN_TIME_FAILURE, 2), finished
    assert reason in finished.stderr
    return finished.stdout + finished.stderr


def lag(group, member):
    shown = {each["address"]: each for each in group.status()["members"]}
    return shown.get(member.address, {}).get("lag_bytes")
