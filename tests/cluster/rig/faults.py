"""What can go wrong. Each fault lasts for its block, and is then mended."""

from contextlib import contextmanager

from .network import dropping, parted


def _peers(group, victim):
    return [member.host for member in group.members if member is not victim]


@contextmanager
def killed(_group, victim):
    victim.kill()
    yield
    victim.join()


@contextmanager
def wiped(group, victim):
    with killed(group, victim):
        victim.wipe()
        yield


def paused(_group, victim):
    return victim.paused()


def isolated(group, victim):
    """Clients still reach it, so it can do the most harm."""
    return parted([victim.host], [*_peers(group, victim), group.etcd.host])


def unheard_by_peers(group, victim):
    return dropping([victim.host], _peers(group, victim))


def cut_from_etcd(group, victim):
    return parted([victim.host], [group.etcd.host])


@contextmanager
def etcd_down(group, _victim):
    group.etcd.kill()
    yield
    group.etcd.start()


@contextmanager
def all_killed(group, _victim):
    for member in group.members:
        member.kill()
    yield
    for member in group.members:
        member.join()
