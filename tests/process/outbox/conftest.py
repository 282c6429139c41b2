"""The database servers are shared, and each test starts with no tables."""

import pytest
from harness.databases import KINDS, DatabaseServer, SqliteFile
from harness.outbox import Outbox

TABLES = "settle_outbox, settle_inbox, payment_msg, outboxevent, backup"


@pytest.fixture(scope="session")
def database_servers():
    servers = {}
    yield servers
    for each in servers.values():
        each.discard()


@pytest.fixture(params=KINDS)
def database(request, database_servers, tmp_path):
    kind = request.param
    if kind == "sqlite":
        return SqliteFile(tmp_path / "payments.db")
    if kind not in database_servers:
        database_servers[kind] = DatabaseServer(kind)
    if not database_servers[kind].is_running():
        database_servers[kind].do("restart")
    return database_servers[kind]


@pytest.fixture
def bare(unstarted, database):
    """With no table, and not started."""
    made = Outbox(unstarted, database)
    if database.kind != "sqlite":
        made.sql.run(f"DROP TABLE IF EXISTS {TABLES}")
    yield made
    made.close()


@pytest.fixture
def outbox(bare):
    """With Settle's tables, and not started."""
    bare.create_tables()
    return bare
