"""The official Python client, and the setting up that RocketMQ needs before it."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import rocketmq
from harness import requests
from harness.codes import Request, Result
from harness.connection import LOOPBACK
from harness.frames import Frame
from harness.server import GRPC_PORT, NAME_SERVER_PORT
from harness.waiting import PATIENCE, wait_until

LEASE_SECONDS = 300


def endpoint_of(server):
    return f"{LOOPBACK}:{server.port(GRPC_PORT)}"


def bodies(messages):
    return [message.body for message in messages]


class Listener(rocketmq.MessageListener):
    def __init__(self, fails):
        self.seen = []
        self._fails = fails

    def consume(self, message):
        self.seen.append(message)
        results = rocketmq.ConsumeResult
        return results.FAILURE if self._fails(message) else results.SUCCESS

    def wait_for(self, count):
        wait_until(lambda: len(self.seen) >= count, f"{count} deliveries")
        return self.seen


class Checker(rocketmq.TransactionChecker):
    """A message's body says how its transaction ended."""

    def check(self, message):
        return rocketmq.TransactionResolution.Value(message.body.decode().upper())


class Clients:
    """Clients of one topic and group, which are shut down at the end of a `with` block."""

    def __init__(self, server, topic, group, credentials=(), endpoint=None):
        self.server, self.topic, self.group = server, topic, group
        self.configuration = rocketmq.ClientConfiguration(
            endpoint or endpoint_of(server),
            rocketmq.Credentials(*credentials),
            request_timeout=PATIENCE,
        )
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda client: client.shutdown(), self._started))

    def prepare(self, kind="NORMAL", fifo=False, retries=16):
        """Creates the topic and the group, as mqadmin would."""
        admin, names = self.server.connect(), self.server.connect(NAME_SERVER_PORT)
        config = {"groupName": self.group, "consumeMessageOrderly": fifo, "retryMaxTimes": retries}
        admin.demand(Frame(Request.PUT_GROUP, {}, json.dumps(config).encode()))
        create = requests.create_topic(self.topic, 4)
        admin.demand(
            replace(create, fields=create.fields | {"attributes": f"+message.type={kind}"})
        )
        wait_until(lambda: names.call(requests.route(self.topic)).code == Result.SUCCESS, "a route")

    def message(self, body, **fields):
        message = rocketmq.Message()
        message.topic, message.body = self.topic, body
        for name, value in fields.items():
            setattr(message, name, value)
        return message

    def producer(self, **options):
        return self._start(rocketmq.Producer(self.configuration, [self.topic], **options))

    def consumer(self, *expression):
        wanted = {self.topic: rocketmq.FilterExpression(*expression)}
        consumer = rocketmq.SimpleConsumer(self.configuration, self.group, wanted, await_duration=5)
        # RocketMQ fails a receive that overtakes the settings.
        assert self._start(consumer)._init_settings_event.wait(PATIENCE)
        return consumer

    def listen(self, fails=lambda message: False):
        listener, wanted = Listener(fails), {self.topic: rocketmq.FilterExpression()}
        self._start(rocketmq.PushConsumer(self.configuration, self.group, listener, wanted))
        return listener

    def dead_letters(self):
        """Waits for the first, by the classic protocol."""
        client, pull = self.server.connect(), (0, f"%DLQ%{self.group}")
        wait_until(
            lambda: client.call(requests.pull(*pull)).code == Result.SUCCESS, "a dead letter"
        )
        return client.pull(*pull)

    def _start(self, client):
        client.startup()
        self._started.append(client)
        return client


def receive(consumer, count):
    """At least that many, unacknowledged."""
    messages = []

    def has_enough():
        messages.extend(consumer.receive(32, LEASE_SECONDS))
        return len(messages) >= count

    wait_until(has_enough, f"{count} messages")
    return messages
