"""The HTTP API and the commands that call it."""

import http.client
import json
import os
import subprocess
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from . import programs
from .connection import LOOPBACK
from .requests import GROUP, TOPIC
from .waiting import PATIENCE


def segment(name):
    return quote(name, safe="")


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    def demand(self):
        """The body of a reply that must be a success."""
        assert self.status in (200, 201), self
        return self.json


class Api:
    """One connection, which is made when it is needed. Keywords are fields of the request."""

    def __init__(self, port):
        self.url = f"http://{LOOPBACK}:{port}"
        self._connection = http.client.HTTPConnection(LOOPBACK, port, timeout=PATIENCE)
        self._asked = None

    @property
    def socket(self):
        return self._connection.sock

    def close(self):
        self._connection.close()

    def start(self, method, path, body=None, headers=None):
        """Sends a request without waiting. A dict is sent as JSON."""
        self._asked = (method, path, body)
        if isinstance(body, dict):
            body = json.dumps(body).encode()
        self._connection.request(method, path, body, headers or {})

    def finish(self):
        response = self._connection.getresponse()
        reply = Reply(response.status, response.headers, response.read())
        self.check(*self._asked, reply)
        return reply

    def check(self, method, path, body, reply):
        """Sees each exchange."""

    def call(self, method, path, body=None, headers=None):
        self.start(method, path, body, headers)
        return self.finish()

    def try_post(self, path, /, **fields):
        return self.call("POST", path, fields)

    def post(self, path, /, **fields):
        return self.try_post(path, **fields).demand()

    def get(self, path, /, **query):
        return self.call("GET", f"{path}?{urlencode(query)}" if query else path).demand()

    def list(self, path, cursor="id", limit=1000):
        """Every page of a listing."""
        entries, after = [], {}
        while page := self.get(path, limit=limit, **after):
            entries += page
            after = {"after": page[-1][cursor]}
        return entries

    def try_send(self, body, topic=TOPIC, headers=None, **query):
        path = f"/v1/topics/{segment(topic)}/messages?{urlencode(query, doseq=True)}"
        return self.call("POST", path, body, headers)

    def send(self, *args, **kwargs):
        return self.try_send(*args, **kwargs).demand()

    def lease(self, action, topic=TOPIC, group=GROUP, **fields):
        """`action` is receive, ack, extend or nack."""
        path = f"/v1/topics/{segment(topic)}/groups/{segment(group)}/{action}"
        return self.try_post(path, **fields)

    def receive(self, topic=TOPIC, group=GROUP, **fields):
        return self.lease("receive", topic, group, **fields).demand()["messages"]

    def drain(self, topic=TOPIC, group=GROUP, **fields):
        """Receives and acknowledges all that is there now."""
        messages = []
        while some := self.receive(topic, group, max=256, **fields):
            self.lease("ack", topic, group, receipts=[each["receipt"] for each in some]).demand()
            messages += some
        return messages

    def find(self, **query):
        """Every page of a search for messages."""
        messages, page = [], {"more": True}
        while page["more"]:
            page = self.get("/v1/messages", **query)
            messages += page["messages"]
            query["after"] = page["next"]
        return messages

    def audited(self):
        return [(each["action"], each["subject"]) for each in self.list("/v1/audit")]

    def parked(self):
        return self.list("/v1/parked")

    def start_command(self, *arguments, **options):
        """Starts `settle`, with this server in its environment, and its output as text in pipes."""
        return subprocess.Popen(
            [programs.settle(), *map(str, arguments)],
            env=os.environ | {"SETTLE_SERVER": self.url},
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
        )

    def try_command(self, *arguments, given=""):
        with self.start_command(*arguments, stdin=subprocess.PIPE) as process:
            try:
                output, errors = process.communicate(given, timeout=PATIENCE)
            finally:
                process.kill()
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)

    def command(self, *arguments, given=""):
        """The output of a command that must succeed. `given` is its input."""
        finished = self.try_command(*arguments, given=given)
        assert finished.returncode == 0, finished
        return finished.stdout

    def command_json(self, *arguments):
        return json.loads(self.command(*arguments, "--json"))
