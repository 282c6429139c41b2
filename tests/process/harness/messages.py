"""Messages as a pull returns them, and the ids that a send returns."""

import socket
import struct
import zlib
from dataclasses import dataclass, field

from .frames import Reader

_MAGIC = 0xDAA320A7


@dataclass
class Message:
    topic: str
    queue: int
    offset: int
    position: int
    store_host: tuple
    reconsume_count: int
    properties: dict
    body: bytes = field(repr=False)
    record: bytes = field(repr=False)


def encode_properties(properties):
    return "".join(f"{name}\x01{value}\x02" for name, value in properties.items())


def encode_batch_entry(body, properties):
    text = encode_properties(properties).encode()
    rest = struct.pack(">iiii", 0, 0, 0, len(body)) + body + struct.pack(">h", len(text)) + text
    return struct.pack(">i", 4 + len(rest)) + rest


def decode_messages(records):
    messages, start = [], 0
    while start < len(records):
        (size,) = struct.unpack_from(">i", records, start)
        messages.append(_decode_message(records[start : start + size]))
        start += size
    return messages


def decode_message_id(offset_message_id):
    """Returns the store host and the position."""
    host, position = struct.unpack(">8sq", bytes.fromhex(offset_message_id))
    return _decode_host(host), position


def _decode_host(host):
    return socket.inet_ntoa(host[:4]), int.from_bytes(host[4:])


def _decode_message(record):
    reader = Reader(record)
    _size, magic, body_crc, queue, _flag, offset, position = reader.unpack(">iIIiiqq")
    _sys_flag, _born_at, _born_host, _stored_at, store_host = reader.unpack(">iq8sq8s")
    reconsume_count, _prepared_offset = reader.unpack(">iq")
    body = reader.sized(">i")
    topic = reader.sized(">B").decode()
    pairs = reader.sized(">h").decode().split("\x02")
    assert magic == _MAGIC
    assert body_crc == zlib.crc32(body) & 0x7FFFFFFF
    assert reader.at_end()
    return Message(
        topic=topic,
        queue=queue,
        offset=offset,
        position=position,
        store_host=_decode_host(store_host),
        reconsume_count=reconsume_count,
        properties=dict(pair.split("\x01", 1) for pair in pairs if pair),
        body=body,
        record=record,
    )
