"""What tests with many misbehaving clients share."""

import resource
import time

from .waiting import PATIENCE


def allow_descriptors(count):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    assert most > count + 500, f"this needs over {count + 500} descriptors: raise ulimit -Hn"
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def push(clients, data):
    """Writes `data` to each client, reading nothing, until the server stops taking it."""
    unsent = {client.socket: memoryview(data) for client in clients}
    for sock in unsent:
        sock.setblocking(False)
    started = progressed = time.monotonic()
    while unsent and time.monotonic() < min(progressed + 0.5, started + PATIENCE):
        for sock, rest in list(unsent.items()):
            try:
                unsent[sock] = rest[sock.send(rest) :]
                progressed = time.monotonic()
            except BlockingIOError:
                continue
            except ConnectionError:
                unsent[sock] = b""
            if not unsent[sock]:
                del unsent[sock]
        time.sleep(0.001)
    for client in clients:
        client.socket.settimeout(PATIENCE)


def give_the_server_time_to_overreach():
    time.sleep(1)
