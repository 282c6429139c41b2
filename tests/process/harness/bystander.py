"""A well-behaved client, and a watch on memory, for the time that others misbehave."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

MEMORY_LIMIT_BYTES = 256_000_000

_TOPIC = "bystander"


@contextlib.contextmanager
def others_are_served(server):
    """Fails unless sends and pulls succeed, within the memory limit, all through the block."""
    client = server.connect()
    over = threading.Event()

    def round_trip():
        receipt = client.send(b"still served", _TOPIC)
        (message,) = client.pull(receipt.offset, _TOPIC)
        assert message.body == b"still served"

    def keep_working():
        while not over.wait(0.02):
            round_trip()

    def peak_memory():
        peak = server.anonymous_bytes()
        while not over.wait(0.005):
            peak = max(peak, server.anonymous_bytes())
        return peak

    round_trip()
    with ThreadPoolExecutor() as pool:
        work, memory = pool.submit(keep_working), pool.submit(peak_memory)
        try:
            yield
            assert server.connect().route(), "a newcomer is served too"
        finally:
            over.set()
        work.result()
        assert memory.result() < MEMORY_LIMIT_BYTES
    round_trip()
