"""A real etcd, of one node."""

import base64
import shutil
import subprocess
from contextlib import closing

from harness.api import Api

from .network import LOCAL
from .patience import eventually, retried

_PORT = 2379


class Etcd:
    """With an authority, it takes only TLS, from clients that have its certificates."""

    def __init__(self, directory, host=LOCAL, authority=None):
        self.directory = directory
        self.host = host
        self.url = f"{'https' if authority else 'http'}://{host.ip}:{_PORT}"
        self.flags = ["--etcd", self.url]  # What Settle needs to reach it.
        self.environment = {}
        self._process = None
        self._command = [*host.wrapper, "etcd", "--data-dir", directory / "etcd"]
        self._command += ["--listen-client-urls", self.url, "--advertise-client-urls", self.url]
        # At the usual cost, a login on a loaded machine takes longer than a member waits.
        self._command += ["--bcrypt-cost", "4"]
        if authority:
            certificate, key = authority.issue("etcd", host.ip)
            self._command += ["--cert-file", certificate, "--key-file", key]
            self._command += ["--client-cert-auth", "--trusted-ca-file", authority.file]
            certificate, key = authority.issue("settle", host.ip)
            self.flags += ["--etcd-ca-file", authority.file]
            self.flags += ["--etcd-certificate", certificate, "--etcd-key", key]

    def start(self):
        log = self.directory / "etcd.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(self._command, stdout=output, stderr=output)
        eventually(lambda: "serving" in log.read_text() or self._process.poll() is not None, "etcd")
        assert self._process.poll() is None, log.read_text()

    def kill(self):
        self._process.kill()
        self._process.wait()

    def wipe(self):
        shutil.rmtree(self.directory / "etcd")

    def list_keys(self):
        found = retried(lambda: self._call("kv/range", key="AA==", range_end="AA=="))
        return [base64.b64decode(each["key"]).decode() for each in found.get("kvs", [])]

    def demand_login(self, user, password):
        """That user may touch only Settle's keys."""
        first, end = (base64.b64encode(key).decode() for key in (b"/settle/", b"/settle0"))
        for name in ("root", user):
            self._call("auth/user/add", name=name, password=password)
            self._call("auth/role/add", name=name)
            self._call("auth/user/grant", user=name, role=name)
        right = {"permType": "READWRITE", "key": first, "range_end": end}
        self._call("auth/role/grant", name=user, perm=right)
        self._call("auth/enable")
        self.flags += ["--etcd-user", user]
        self.environment["SETTLE_ETCD_PASSWORD"] = password

    @staticmethod
    def _call(path, /, **fields):
        with closing(Api(_PORT)) as api:
            return api.post(f"/v3/{path}", **fields)
