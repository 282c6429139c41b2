"""Passwords and TLS."""

from urllib.parse import urlsplit

import pytest
from harness.databases import SERVER_KINDS, DatabaseServer, on_servers
from harness.outbox import Outbox
from harness.waiting import wait_until


def try_urls(server, urls, environment=None):
    """Returns each one's error, or None if it got in. Only one of those can have the table."""
    flags = [part for name, url in urls.items() for part in ("--outbox", f"{name}={url}")]
    assert server.try_start(*flags, environment=environment), server.log
    api = server.api()

    def outcomes():
        sources = api.get("/v1/outboxes")["sources"]
        return all(each["connected"] or "error" in each for each in sources) and sources

    errors = {each["name"]: each.get("error") for each in wait_until(outcomes, "each to try")}
    return {
        name: None if "another relay" in (error or "") else error for name, error in errors.items()
    }


@on_servers
def test_a_password_comes_from_anywhere_and_is_never_shown(outbox, tmp_path):
    nameless = outbox.database.url.replace(":settle@", "@")
    file = tmp_path / "password"
    file.write_bytes(b"settle\r\n")
    urls = {
        "variable": f"{nameless}?password_env=DB_PASSWORD",
        "file": f"{nameless}?password_file={file}",
        "wrong": outbox.database.url.replace(":settle@", ":hunter%402@"),
        "unset": f"{nameless}?password_env=UNSET",
    }
    errors = try_urls(outbox.server, urls, {"DB_PASSWORD": "settle"})
    assert (errors["variable"], errors["file"]) == (None, None)
    assert "password" in errors["wrong"]
    assert "not set" in errors["unset"]
    assert (
        "hunter" not in f"{outbox.api.get('/v1/outboxes')}{outbox.server.log}{outbox.server.output}"
    )


@on_servers
def test_a_url_with_no_port_takes_that_of_the_databases_own_tools(outbox):
    port = str(urlsplit(outbox.database.url).port)
    urls = {"portless": outbox.database.url.replace(f":{port}/", "/")}

    errors = try_urls(outbox.server, urls, {"PGPORT": port, "MYSQL_TCP_PORT": port})

    assert errors == {"portless": None}


@on_servers
def test_tls_that_is_asked_for_is_not_done_without(outbox):
    # MySQL makes itself a certificate, which no one has signed.
    modes = ["verify-full"] if outbox.database.kind == "mysql" else ["verify-full", "require"]
    errors = try_urls(
        outbox.server, {mode: f"{outbox.database.url}?sslmode={mode}" for mode in modes}
    )
    for error in errors.values():
        assert "SSL" in error or "TLS" in error


@pytest.fixture(params=[kind for kind in SERVER_KINDS if kind != "mysql"])
def with_tls(request, unstarted):
    database = DatabaseServer(request.param, "--tls")
    made = Outbox(unstarted, database)
    yield made
    made.close()
    database.discard()


def test_tls_checks_the_authority_and_the_name(with_tls):
    with_tls.create_tables()
    with_tls.publish("paid")
    url = with_tls.database.url
    bare_url = url.partition("?")[0]
    urls = {
        "right": url,
        "unchecked": f"{bare_url}?sslmode=require",
        "stranger": f"{bare_url}?sslmode=verify-full",
        "alias": url.replace("@127.0.0.1:", "@localhost:"),
    }
    errors = try_urls(with_tls.server, urls)
    assert (errors["right"], errors["unchecked"]) == (None, None)
    assert "certificate" in errors["stranger"]
    assert "certificate" in errors["alias"]
    with_tls.wait_for_rows(0)
