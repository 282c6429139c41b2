"""Servers that have users, and callers who say who they are."""

import base64
import hmac
import os
import ssl
from dataclasses import replace

from .client import Client
from .connection import LOOPBACK
from .openapi import CheckedApi
from .server import BROKER_PORT

ADMIN_SECRET = "the admin's own secret"


def basic(name, secret):
    return "Basic " + base64.b64encode(f"{name}:{secret}".encode()).decode()


def signed(request, name, secret):
    fields = request.fields | {"AccessKey": name}
    content = "".join(str(fields[key]) for key in sorted(fields)).encode() + request.body
    signature = base64.b64encode(hmac.digest(secret.encode(), content, "sha1")).decode()
    return replace(request, fields=fields | {"Signature": signature})


class UsersApi(CheckedApi):
    headers = None

    def start(self, method, path, body=None, headers=None):
        super().start(method, path, body, self.headers | (headers or {}))


class SigningClient(Client):
    name = secret = None

    def post(self, request):
        return super().post(signed(request, self.name, self.secret))


class User:
    def __init__(self, server, name, secret):
        self.server = server
        self.name = name
        self.secret = secret
        self.api = api_with(server, Authorization=basic(name, secret))

    def connect(self):
        client = self.server.connect(kind=SigningClient)
        client.name, client.secret = self.name, self.secret
        return client

    def add(self, name, *rights):
        return User(
            self.server, name, self.api.post("/v1/users", name=name, rights=[*rights])["secret"]
        )

    def add_token(self, user, name="token", **fields):
        return self.api.post(f"/v1/users/{user}/tokens", name=name, **fields)["token"]


def api_with(server, **headers):
    api = server.api(UsersApi)
    api.headers = headers
    return api


def start_secured(server, *flags):
    """Returns its admin."""
    assert server.try_start(*flags, environment={"SETTLE_ADMIN_SECRET": ADMIN_SECRET}), server.log
    return User(server, "admin", ADMIN_SECRET)


def authority_of(server):
    return server.data / "tls" / "ca.pem"


def connect_with_tls(server, authority, port=BROKER_PORT):
    context = ssl.create_default_context(cafile=authority)
    context.verify_flags |= ssl.VERIFY_X509_STRICT
    client = server.connect(port)
    client.input.close()
    client.socket = context.wrap_socket(client.socket, server_hostname=LOOPBACK)
    client.input = client.socket.makefile("rb")
    return client


def clean_environment(**variables):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("SETTLE_")}
    return inherited | {name: str(value) for name, value in variables.items()}
