"""HTTP as bytes, for what no client library would send."""

import http.client

from .api import Reply
from .server import HTTP_PORT


def request(method, target, body=None, *headers):
    length = [] if body is None else [f"Content-Length: {len(body)}"]
    lines = [f"{method} {target} HTTP/1.1", "Host: localhost", *length, *headers, "", ""]
    return "\r\n".join(lines).encode() + (body or b"")


class RawHttp:
    def __init__(self, server):
        connection = server.connect(HTTP_PORT)
        self.socket = connection.socket
        self.write = connection.write
        self.close = connection.close
        self._input = connection.input

    def next_reply(self, method="GET"):
        status = int(self._input.readline().split()[1])
        headers = http.client.parse_headers(self._input)
        size = 0 if method == "HEAD" else int(headers.get("Content-Length", 0))
        return Reply(status, headers, self._input.read(size))

    def rest(self):
        """All that comes before the server hangs up."""
        return self._input.read()
