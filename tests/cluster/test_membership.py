"""Members that restart, come, go, fall behind and are damaged."""

from harness import files
from harness.frames import MIB
from rig.callers import Sender, await_sends, misplaced
from rig.patience import await_none, eventually


def restart_each(group, senders):
    """Returns the sends that failed meanwhile."""
    await_sends(senders)
    before = [len(each.failures()) for each in senders]
    for member in [*group.followers(), group.leader()]:
        member.stop()
        await_sends(senders)
        member.join()
        group.await_whole()
        await_sends(senders)
    pairs = zip(senders, before, strict=True)
    return [line for each, count in pairs for line in each.failures()[count:]]


def test_a_rolling_restart_fails_no_send(group, stock_clients, own):
    workloads = stock_clients(group.name_servers())
    sender = own(Sender(group))
    senders = [sender, *workloads]

    # While one member is away, a loaded machine can stall another, and refusals are then right.
    for _ in range(3):
        failures = restart_each(group, senders)
        if not any("replicas are in sync" in line for line in failures):
            break

    assert failures == []
    sender.close()
    for each in workloads:
        each.quieten()
    acknowledged = [pair for each in senders for pair in each.acknowledged()]
    assert misplaced(acknowledged, group.stored()) == []
    bodies = {body for _, body in acknowledged}
    for each in workloads:
        await_none(lambda e=each: bodies - e.bodies("received"), f"never reached {each.name}")


def test_members_are_added_removed_and_replaced_under_load(group, own):
    sender = own(Sender(group))
    await_sends([sender])
    first = list(group.members)

    group.new_member().join()
    eventually(lambda: "spare" in group.roles().values(), "a spare")
    group.order("resize", "--replicas", 4)
    group.await_whole(in_sync=4)
    await_sends([sender])

    def remove(member):
        group.order("remove", member.address, "--yes")
        assert member.await_exit() == 0
        group.await_whole(in_sync=len(group.running()))
        await_sends([sender])

    remove(next(member for member in group.followers() if member in first))
    group.order("resize", "--replicas", 3)
    group.new_member().join()
    group.await_whole()
    remove(group.leader())
    group.followers()[0].kill()
    group.new_member().join()
    group.await_whole()
    await_sends([sender])

    sender.close()
    group.await_whole()
    for replica in group.stored_in_replicas():
        assert misplaced(sender.acknowledged(), replica) == []


def test_removal_asks_first_and_keeps_the_minimum(group):
    going, staying = group.followers()
    assert "--yes" in group.try_order("remove", going.address).stderr
    group.await_whole()
    group.order("remove", going.address, "--yes")
    assert going.await_exit() == 0

    refused = group.try_order("remove", staying.address, "--yes")

    assert "fewer than 2 members" in refused.stderr
    going.try_join()
    going.await_exit()
    assert "removed" in going.log
    going.wipe()
    going.join()
    group.await_whole()


def test_a_member_that_is_behind_the_cleaning_catches_up_from_a_checkpoint(group, own):
    group.api.send_once(b"kept")
    group.api.create("/v1/topics", name="bulk", attributes=["retention=1s"])
    behind = group.fail_over()
    first = files.segments(behind.data)[0].name
    for _ in range(17):
        group.api.send(bytes(4 * MIB), "bulk")
    sender = own(Sender(group))
    eventually(
        lambda: not (group.leader().data / "log" / first).exists(), "the first to be cleaned"
    )

    behind.join()

    group.await_whole()
    assert "copying the log" in behind.log
    await_sends([sender])
    sender.close()
    group.await_whole()
    for replica in group.stored_in_replicas():
        assert "kept" in replica.values()
        assert misplaced(sender.acknowledged(), replica) == []


def damage(member, body):
    (segment,) = (path for path in files.segments(member.data) if body in path.read_bytes())
    files.flip_bit(segment, segment.read_bytes().index(body))


def send_numbers(group):
    bodies = [f"payment {number:03}" for number in range(50)]
    for body in bodies:
        group.api.send_once(body.encode())
    group.await_whole()
    return bodies


def push_out_of_memory(group):
    for _ in range(6):
        group.api.send(bytes(4 * MIB), "bulk")


def assert_repaired(group, member, bodies):
    eventually(lambda: list(member.data.glob("log.replaced-*")), "its log to be set aside")
    group.await_whole()
    for replica in group.stored_in_replicas():
        assert sorted(replica.values()) == bodies


def test_a_member_that_starts_with_a_damaged_log_copies_another(group):
    bodies = send_numbers(group)
    victim = group.fail_over()
    damage(victim, b"payment 007")

    victim.join()

    assert_repaired(group, victim, bodies)


def test_a_leader_that_reads_damage_hands_over_and_copies_another(group):
    bodies = send_numbers(group)
    push_out_of_memory(group)
    victim = group.await_whole()
    damage(victim, b"payment 007")

    assert group.bodies() == bodies

    assert_repaired(group, victim, bodies)
