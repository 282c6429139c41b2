"""Apache RocketMQ with two brokers and ACL, and `settle migrate data` from it."""

import json
import os
import signal
import struct
import subprocess
from pathlib import Path

from . import programs, requests
from .codes import Request, Result
from .connection import LOOPBACK
from .frames import MIB, Frame
from .messages import decode_messages, encode_batch_entry
from .requests import GROUP, TOPIC
from .server import BROKER_PORT, NAME_SERVER_PORT, free_port_offset
from .users import SigningClient, clean_environment
from .waiting import wait_until

SCRIPT = Path(__file__).resolve().parents[3] / "scripts" / "rocketmq"
IS_4 = os.environ.get("ROCKETMQ_VERSION", "").startswith("4.")
SMALL_JVM = ["-XX:TieredStopAtLevel=1", "-XX:-UseG1GC", "-XX:+UseSerialGC", "-Xmx384m"]
ACCESS_KEY, SECRET_KEY = "migrator", "rocketmq-secret"

# Seconds, for what takes RocketMQ several of its own periods.
LONG_PATIENCE = 240

# Not the usual levels: a migration must ask for them. The last is 15.
DELAY_LEVELS = " ".join([*(f"{seconds}s" for seconds in range(1, 15)), "3h"])
THREE_HOURS = 15

SETTINGS = {
    "autoCreateTopicEnable": "false",
    "brokerFastFailureEnable": "false",
    "cleanResourceInterval": 500,
    "deleteWhen": ";".join(f"{hour:02}" for hour in range(24)),
    "mappedFileSizeCommitLog": 6 * MIB,
    "messageDelayLevel": DELAY_LEVELS,
    "recallMessageEnable": "true",
    "serverChannelMaxIdleTimeSeconds": 3600,
    "timerFlushIntervalMs": 20_000,
    "transactionCheckInterval": 1000,
    # 5.x spins for ever once this has passed since a verdict. Each is written for its size.
    "transactionOpBatchInterval": 86_400_000,
    "transactionOpMsgMaxSize": 1,
    "transactionTimeOut": 500,
}
ACL_OF_4 = {"aclEnable": "true"}
ACL_OF_5 = {
    "authenticationEnabled": "true",
    "authenticationMetadataProvider": (
        "org.apache.rocketmq.auth.authentication.provider.LocalAuthenticationMetadataProvider"
    ),
    "initAuthenticationUser": json.dumps({"username": ACCESS_KEY, "password": SECRET_KEY}),
}

UPDATE_BROKER_CONFIG = 25
MIN_OFFSET = 31


class RocketClient(SigningClient):
    name, secret = ACCESS_KEY, SECRET_KEY

    def extent(self, topic=TOPIC, queue=0):
        asked = (
            Frame(code, {"topic": topic, "queueId": queue})
            for code in (MIN_OFFSET, Request.MAX_OFFSET)
        )
        return range(*(self.demand(request).number("offset") for request in asked))

    def read_all(self, topic=TOPIC, queue=0):
        """From RocketMQ or Settle, whatever the first offset."""
        messages, extent = [], self.extent(topic, queue)
        offset = extent.start
        while offset < extent.stop:
            reply = self.call(requests.pull(offset, topic, queue, consumerGroup="TOOLS_CONSUMER"))
            assert reply.number("nextBeginOffset") > offset, reply
            messages += decode_messages(reply.body)
            offset = reply.number("nextBeginOffset")
        return messages

    def put(self, body, topic=TOPIC, queue=0, properties=None, **replaced):
        """Sends with the body as its id, and waits until it can be read."""
        receipt = self.send(
            body, topic, queue, {"UNIQ_KEY": body.decode()} | (properties or {}), **replaced
        )
        wait_until(
            lambda: self.extent(topic, queue).stop > receipt.offset, "the message to be queued"
        )
        return receipt

    def put_batch(self, bodies, topic=TOPIC, queue=0):
        end = self.extent(topic, queue).stop + len(bodies)
        entries = b"".join(
            encode_batch_entry(body, {"UNIQ_KEY": body[:20].decode()}) for body in bodies
        )
        self.demand(requests.send(entries, topic, queue, batch="true"))
        wait_until(lambda: self.extent(topic, queue).stop == end, "the batch to be queued")

    def configure(self, **settings):
        lines = "".join(f"{key}={value}\n" for key, value in settings.items())
        self.demand(Frame(UPDATE_BROKER_CONFIG, body=lines.encode()))

    def put_topic(self, topic=TOPIC, queues=2, **replaced):
        request = requests.create_topic(topic, queues)
        self.demand(Frame(request.code, request.fields | replaced))

    def put_group(self, group=GROUP, **config):
        self.demand(
            Frame(Request.PUT_GROUP, body=json.dumps({"groupName": group} | config).encode())
        )

    def list_names(self, code, table):
        return set(json.loads(self.demand(Frame(code)).body)[table])


class RocketMq:
    def __init__(self, directory):
        self.directory = directory
        self.ports = []
        self.name_server = None
        self._processes = []

    def start(self):
        for name in ("broker-a", "broker-b"):
            # Another program can take a port between the look and the start.
            assert any(self._start_broker(name) for _ in range(3)), f"{name} did not start"

    def stop(self):
        """A clean stop takes half a minute."""
        for process in self._processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate(timeout=LONG_PATIENCE)

    def _start_broker(self, name):
        offset = free_port_offset()
        data = self.directory / f"{name}-{offset}"
        (data / "conf").mkdir(parents=True)
        account = {"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY, "admin": True}
        (data / "conf" / "plain_acl.yml").write_text(json.dumps({"accounts": [account]}))
        settings = SETTINGS | (ACL_OF_4 if IS_4 else ACL_OF_5) | {"brokerName": name}
        command = [SCRIPT, "serve", "--data", data, "--port-offset", offset, "--flush", "async"]
        command += ["--join", self.name_server] if self.name_server else []
        command += [f"{key}={value}" for key, value in settings.items()]
        process = subprocess.Popen(
            [*map(str, command)],
            env=os.environ | {"ROCKETMQ_JVM": " ".join(SMALL_JVM)},
            stdout=subprocess.PIPE,
            start_new_session=True,
        )
        self._processes.append(process)
        if process.stdout.readline() != b"ready\n":
            return False
        self.name_server = self.name_server or NAME_SERVER_PORT + offset
        self.ports.append(BROKER_PORT + offset)
        return True


class Move:
    """From RocketMQ's `brokers` to a Settle `server`."""

    def __init__(self, rocketmq, server):
        self.name_server = f"{LOOPBACK}:{rocketmq.name_server}"
        self.brokers = [RocketClient(port) for port in rocketmq.ports]
        self.server = server
        self.api = server.api()
        self._processes = []

    def connect(self):
        return self.server.connect(kind=RocketClient)

    def start(self, *flags, secret=SECRET_KEY):
        process = subprocess.Popen(
            [programs.settle(), "migrate", "data", "--from", self.name_server, *flags],
            env=clean_environment(
                SETTLE_SERVER=self.api.url,
                ROCKETMQ_ACCESS_KEY=ACCESS_KEY,
                ROCKETMQ_SECRET_KEY=secret,
            ),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._processes.append(process)
        return process

    def run(self, *flags, **options):
        """The tally of a command that must succeed."""
        process = self.start("--json", *flags, **options)
        output, errors = process.communicate(timeout=LONG_PATIENCE)
        assert process.returncode == 0, errors
        return json.loads(output)

    def refusal(self, *flags, **options):
        process = self.start(*flags, **options)
        output, errors = process.communicate(timeout=LONG_PATIENCE)
        assert process.returncode == 1, output + errors
        return errors.splitlines()[-1]

    def end_commands(self):
        for process in self._processes:
            process.kill()
            process.communicate()


def essence(message):
    """All that a copy must keep. A message with no id gets one."""
    flag, offset, system_flags, born, stored_at = struct.unpack_from(
        ">16xiq8xi16sq", message.record
    )
    properties = {k: v for k, v in message.properties.items() if k != "UNIQ_KEY"}
    compression = system_flags & 0x701
    return (
        offset,
        message.body,
        flag,
        compression,
        born,
        stored_at,
        message.reconsume_count,
        properties,
    )


def is_refused(reply):
    return reply.code == Result.UNAVAILABLE and "being copied from RocketMQ" in reply.remark
