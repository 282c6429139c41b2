"""One TCP connection that carries frames."""

import itertools
import socket
from dataclasses import replace

from .codes import Result
from .frames import RESPONSE, decode_frame
from .waiting import PATIENCE

LOOPBACK = "127.0.0.1"


class Connection:
    """Raises ConnectionError once the server has hung up, and TimeoutError if it stays silent."""

    def __init__(self, port, host=LOOPBACK):
        self.socket = socket.create_connection((host, port), timeout=PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.server_requests = []
        self.input = self.socket.makefile("rb")
        self._opaques = itertools.count(1)

    def close(self):
        self.input.close()
        self.socket.close()

    def write(self, data):
        self.socket.sendall(data)

    def post(self, request):
        """Sends without waiting, and returns the opaque that the reply will carry."""
        opaque = next(self._opaques)
        self.write(replace(request, opaque=opaque).encode())
        return opaque

    def next_reply(self):
        while True:
            frame = decode_frame(self._read(int.from_bytes(self._read(4))))
            if frame.flags & RESPONSE:
                return frame
            self.server_requests.append(frame)

    def call(self, request):
        opaque = self.post(request)
        reply = self.next_reply()
        assert reply.opaque == opaque, f"{reply} answers some other request"
        return reply

    def demand(self, request):
        """A call that must succeed."""
        reply = self.call(request)
        assert reply.code == Result.SUCCESS, reply
        return reply

    def reply_or_hang_up(self, data=b""):
        """Writes `data`, then returns the next reply, or None if the server hangs up instead."""
        try:
            self.write(data)
            return self.next_reply()
        except ConnectionError:
            return None

    def _read(self, size):
        data = self.input.read(size)
        if len(data) < size:
            raise ConnectionError("the server hung up")
        return data
