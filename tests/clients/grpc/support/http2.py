"""HTTP/2 by hand, for clients that do not keep to it."""

import struct

from harness.server import GRPC_PORT

PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
DATA, HEADERS, RESET, SETTINGS, PING, WINDOW_UPDATE, CONTINUATION = 0, 1, 3, 4, 6, 8, 9
END_STREAM = ACK = 1
END_HEADERS = 4


def frame(kind, stream=0, payload=b"", flags=0):
    return struct.pack(">IBI", len(payload) << 8 | kind, flags, stream) + payload


def headers(stream, method):
    fields = {
        ":method": "POST",
        ":scheme": "http",
        ":path": f"/apache.rocketmq.v2.MessagingService/{method}",
        ":authority": "settle",
        "content-type": "application/grpc",
        "te": "trailers",
        "x-mq-client-id": "raw",
    }
    block = "".join(f"\0{len(name):c}{name}{len(text):c}{text}" for name, text in fields.items())
    return frame(HEADERS, stream, block.encode(), END_HEADERS)


def prefix(size):
    return struct.pack(">BI", 0, size)


def call(stream, method, request):
    message = request.SerializeToString()
    data = frame(DATA, stream, prefix(len(message)) + message, END_STREAM)
    return headers(stream, method) + data


def reset(stream):
    return frame(RESET, stream, struct.pack(">I", 8))


def connect(server):
    client = server.connect(GRPC_PORT)
    client.write(PREFACE + frame(SETTINGS))
    return client


def read_until(client, wanted):
    """The payload of the first frame for which wanted(kind, stream, flags)."""
    while True:
        size_and_kind, flags, stream = struct.unpack(">IBI", client.input.read(9))
        payload = client.input.read(size_and_kind >> 8)
        if wanted(size_and_kind & 0xFF, stream, flags):
            return payload


def await_hang_up(client):
    try:
        while client.input.read1():
            pass
    except ConnectionError:
        pass
