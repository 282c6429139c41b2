"""Fixtures. Every test has a network namespace, an etcd and members of its own."""

import shutil
from contextlib import ExitStack, closing

import pytest

pytest.register_assert_rewrite("harness", "rig")

from harness.requests import BROKER  # noqa: E402
from rig.etcd import Etcd  # noqa: E402
from rig.group import Group  # noqa: E402
from rig.network import enter_new_namespace  # noqa: E402
from rig.stock import LANGUAGES, Workload  # noqa: E402


def pytest_collection_modifyitems(items):
    """The longest start first."""
    items.sort(key=lambda item: item.path.stem not in ("test_fault_run", "test_membership"))


@pytest.fixture(autouse=True)
def namespace():
    enter_new_namespace()


@pytest.fixture
def own(namespace):
    """Closes what it is given when the test ends."""
    with ExitStack() as stack:
        yield lambda thing: stack.enter_context(closing(thing))


@pytest.fixture
def new_directory(tmp_path_factory):
    return lambda: tmp_path_factory.mktemp("part")


@pytest.fixture
def new_etcd(namespace, new_directory):
    started = []

    def start(*arguments):
        started.append(Etcd(new_directory(), *arguments))
        started[-1].start()
        return started[-1]

    yield start
    for each in started:
        each.kill()
        each.wipe()


@pytest.fixture
def etcd(new_etcd):
    return new_etcd()


@pytest.fixture
def new_group(new_etcd, new_directory):
    """Makes groups that have not been founded."""
    groups = []

    def make(etcd, name=BROKER):
        groups.append(Group(etcd, new_directory, name))
        return groups[-1]

    yield make
    members = [member for group in groups for member in group.members]
    crashed = [each.log for each in members if each.process and each.process.poll() is not None]
    for member in members:
        member.abandon()
        member.disconnect_all()
        shutil.rmtree(member.data, ignore_errors=True)
    assert not crashed, "a member exited unasked"


@pytest.fixture
def unfounded(new_group, etcd):
    return new_group(etcd)


@pytest.fixture
def group(unfounded):
    """Three members, all in sync."""
    return unfounded.found()


@pytest.fixture
def stock_clients(own, new_directory):
    """Starts a workload in each language."""
    return lambda *arguments, **options: [
        own(Workload(language, new_directory(), *arguments, **options)) for language in LANGUAGES
    ]
