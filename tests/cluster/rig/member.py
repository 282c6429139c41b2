"""One member of a replica group."""

import http.client
import shutil
import signal
from contextlib import closing, contextmanager

from harness.api import Api
from harness.client import Client
from harness.server import BROKER_PORT, HTTP_PORT, NAME_SERVER_PORT, Server
from harness.users import ADMIN_SECRET, SigningClient, basic
from harness.waiting import PATIENCE

from . import patience
from .network import LOCAL

MEMBERS_PORT = 10912


class MemberApi(Api):
    """Makes a connection for each request, as the admin if there is one."""

    def __init__(self, member, timeout=PATIENCE, trust=None):
        super().__init__(member.port(HTTP_PORT))
        self.url = f"http://{member.at(HTTP_PORT)}"
        self.headers = {"Authorization": basic("admin", ADMIN_SECRET)} if member.secured else {}
        if trust := trust or member.trust:
            self._connection = http.client.HTTPSConnection(
                member.at(HTTP_PORT), timeout=timeout, context=trust
            )
        else:
            self._connection = http.client.HTTPConnection(member.at(HTTP_PORT), timeout=timeout)

    def call(self, method, path, body=None, headers=None):
        with closing(self):
            return self.call_and_stay(method, path, body, headers)

    def call_and_stay(self, method, path, body=None, headers=None):
        return super().call(method, path, body, self.headers | (headers or {}))


class Member(Server):
    """It starts with the same flags each time."""

    def __init__(self, directory, etcd, flags=(), host=LOCAL):
        super().__init__(directory)
        self.etcd = etcd
        self.host = host
        self.flags = ["--bind", host.ip, *flags]
        self.secured = False
        self.trust = None
        self.address = self.at(MEMBERS_PORT)
        self.name_server = self.at(NAME_SERVER_PORT)

    def at(self, port):
        return f"{self.host.ip}:{self.port(port)}"

    def secure(self, authority):
        """Before it starts."""
        certificate, key = authority.issue(self.directory.name, self.host.ip)
        self.flags += ["--tls-certificate", certificate, "--tls-key", key]
        self.secured, self.trust = True, authority.trust

    def try_join(self):
        secret = {"SETTLE_ADMIN_SECRET": ADMIN_SECRET} if self.secured else {}
        return self.try_start(
            *self.etcd.flags,
            *self.flags,
            environment=self.etcd.environment | secret,
            wrapper=self.host.wrapper,
        )

    def join(self):
        assert self.try_join(), self.log
        return self

    def go_it_alone(self):
        (self.data / "member").unlink()
        flags = [flag for flag in self.flags if flag != "--standby"]
        assert self.try_start(*flags, wrapper=self.host.wrapper), self.log

    def await_exit(self):
        """Returns its status. A leader may go on relaying for 35 s."""
        self.process.wait(patience.PATIENCE)
        return self.wait()

    def stop(self):
        self.process.terminate()
        assert self.await_exit() == 0, self.log

    def wipe(self):
        shutil.rmtree(self.data)

    @contextmanager
    def paused(self):
        self.process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def api(self, **options):
        return MemberApi(self, **options)

    def connect(self, port=BROKER_PORT):
        client = (SigningClient if self.secured else Client)(self.port(port), self.host.ip)
        client.name, client.secret = "admin", ADMIN_SECRET
        self._clients.append(client)
        return client

    def is_ready(self):
        return self.api().call("GET", "/readyz").status == 200

    def refuses_sends(self):
        return patience.retried(lambda: self.api().try_send(b"refused")).status == 503

    def metrics(self):
        reply = self.api().call("GET", "/metrics")
        assert reply.status == 200, reply
        lines = [line for line in reply.body.decode().splitlines() if not line.startswith("#")]
        return {name: float(value) for name, value in (line.rsplit(" ", 1) for line in lines)}
