"""Single calls, made with the official schema, for what no official client would ask or show."""

import hmac
import queue
import uuid

from harness.waiting import PATIENCE, wait_until
from rocketmq.grpc_protocol import definition_pb2 as v2
from rocketmq.grpc_protocol import service_pb2, service_pb2_grpc

import grpc

from .clients import LEASE_SECONDS, endpoint_of

SERVICE = service_pb2.DESCRIPTOR.services_by_name["MessagingService"]
DATE = "20270101T000000Z"


def name_of(status):
    return v2.Code.Name(status.code)


def signature(user, secret, scope=""):
    digest = hmac.digest(secret.encode(), DATE.encode(), "sha1").hex()
    return (
        f"MQv2-HMAC-SHA1 Credential={user}{scope}, SignedHeaders=x-mq-date-time, Signature={digest}"
    )


class Stub:
    """One connection. Keywords are fields of a request, and dicts are its messages."""

    def __init__(self, server, topic, group, authorization=None, tls=None):
        self.topic, self.group = {"name": topic}, {"name": group}
        self.headers = {"x-mq-client-id": f"test@{uuid.uuid4().hex}", "x-mq-date-time": DATE}
        if authorization:
            self.headers["authorization"] = authorization
        options = [
            ("grpc.use_local_subchannel_pool", 1),
            ("grpc.enable_http_proxy", 0),
            ("grpc.max_receive_message_length", -1),
        ]
        where = endpoint_of(server)
        self.channel = (
            grpc.secure_channel(where, tls, options)
            if tls
            else grpc.insecure_channel(where, options)
        )
        self._calls = service_pb2_grpc.MessagingServiceStub(self.channel)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.channel.close()

    def method(self, name):
        return getattr(self._calls, name)

    def options(self, timeout=PATIENCE):
        return {"metadata": list(self.headers.items()), "timeout": timeout}

    @staticmethod
    def request(method, **fields):
        return getattr(service_pb2, SERVICE.methods_by_name[method].input_type.name)(**fields)

    def call(self, method, timeout=PATIENCE, **fields):
        return self.method(method)(self.request(method, **fields), **self.options(timeout))

    def message(self, body=b"paid", properties=None, **system):
        system = {"message_id": uuid.uuid4().hex.upper(), "body_encoding": "IDENTITY"} | system
        return {
            "topic": self.topic,
            "body": body,
            "user_properties": properties,
            "system_properties": system,
        }

    def try_send(self, *messages):
        return self.call("SendMessage", messages=messages)

    def send(self, *args, **kwargs):
        response = self.try_send(self.message(*args, **kwargs))
        assert name_of(response.status) == "OK", response
        return response.entries[0]

    def receiving(self, wait=0, **fields):
        return {
            "group": self.group,
            "message_queue": {"topic": self.topic, "id": -1},
            "batch_size": 32,
            "invisible_duration": {"seconds": LEASE_SECONDS},
            "long_polling_timeout": {"seconds": wait},
        } | fields

    def try_receive(self, **fields):
        """The status, and the messages."""
        first, *rest = self.call("ReceiveMessage", **self.receiving(**fields))
        return first.status, [each.message for each in rest if each.HasField("message")]

    def receive(self, **fields):
        """Waits for some."""
        return wait_until(lambda: self.try_receive(wait=1, **fields)[1], "a message")

    def holding(self, message):
        handle = message.system_properties.receipt_handle
        return {"group": self.group, "topic": self.topic, "receipt_handle": handle}

    def ack(self, *messages):
        entries = [{"receipt_handle": each.system_properties.receipt_handle} for each in messages]
        return self.call("AckMessage", group=self.group, topic=self.topic, entries=entries)

    def change(self, message, seconds, **fields):
        fields |= {"invisible_duration": {"seconds": seconds}, **self.holding(message)}
        return self.call("ChangeInvisibleDuration", **fields)

    def consumer_settings(self, client_type="PUSH_CONSUMER", **fields):
        subscription = {"group": self.group, "subscriptions": [{"topic": self.topic}]} | fields
        return {"client_type": client_type, "subscription": subscription}

    def open_session(self, **settings):
        """States the settings, and returns the server's commands. The stream stays open."""
        commands = queue.SimpleQueue()
        commands.put(self.request("Telemetry", settings=settings))
        answers = self._calls.Telemetry(iter(commands.get, None), **self.options(4 * PATIENCE))
        answers.add_done_callback(lambda _: commands.put(None))
        return answers
