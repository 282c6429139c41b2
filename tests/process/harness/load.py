"""Pipelined sends that run until the server goes away, and a ledger of what it promised."""

import contextlib
import itertools
import random
from concurrent.futures import ThreadPoolExecutor

from . import requests
from .codes import TAKEN_AS_STORED
from .requests import QUEUES
from .waiting import wait_until

_TOPICS = ("load-a", "load-b")
_IN_FLIGHT = 64
_MOST_SENDS_PER_CONNECTION = 100_000


class Ledger:
    def __init__(self):
        self._sent = set()
        self._promised = []  # Topic, queue, offset and body.
        self._seeds = itertools.count()

    @contextlib.contextmanager
    def load(self, server, warm_up=500):
        """Enters after `warm_up` acknowledgements. The block must end the server."""
        goal = len(self._promised) + warm_up
        with ThreadPoolExecutor() as pool:
            senders = [
                pool.submit(self._send_until_hang_up, server.connect(), topic, next(self._seeds))
                for topic in _TOPICS
            ]
            try:
                wait_until(lambda: len(self._promised) >= goal, "sends to be acknowledged")
                yield
            finally:
                server.abandon()
            for sender in senders:
                sender.result()

    def lost(self, client):
        """Returns the places of promised messages that are gone. What is there must be sound."""
        stored = {
            (topic, queue, message.offset): message.body
            for topic in _TOPICS
            for queue in QUEUES
            for message in client.read_queue(topic, queue)
        }
        bodies = set(stored.values())
        assert len(bodies) == len(stored), "a message was stored twice"
        assert not bodies - self._sent, "a stored message was never sent"
        lost = [place for place, body in self._promised if stored.get(place) != body]
        # A message that a consumer has seen may not vanish either.
        self._promised = list(stored.items())
        return lost

    def _send_until_hang_up(self, client, topic, seed):
        chance = random.Random(seed)
        in_flight = {}

        def take_reply():
            reply = client.next_reply()
            body = in_flight.pop(reply.opaque)
            if reply.code in TAKEN_AS_STORED:
                place = (topic, reply.number("queueId"), reply.number("queueOffset"))
                self._promised.append((place, body))

        with contextlib.suppress(ConnectionError):
            for _ in range(_MOST_SENDS_PER_CONNECTION):
                body = chance.randbytes(chance.randint(16, 3000))
                self._sent.add(body)
                in_flight[client.post(requests.send(body, topic, chance.choice(QUEUES)))] = body
                if len(in_flight) == _IN_FLIGHT:
                    take_reply()
        # A write can fail while acknowledgements are still waiting to be read.
        with contextlib.suppress(ConnectionError):
            while in_flight:
                take_reply()
