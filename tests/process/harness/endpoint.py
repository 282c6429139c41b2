"""A web service for callbacks to post to."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .connection import LOOPBACK
from .waiting import wait_until


@dataclass
class Post:
    path: str
    headers: dict
    body: bytes
    arrived: float = field(default_factory=time.monotonic)

    @property
    def attempt(self):
        return int(self.headers["settle-attempt"])


@dataclass
class Answer:
    status: int = 200
    body: bytes = b"success"
    headers: dict = field(default_factory=dict)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):  # noqa: N802
        body = self.rfile.read(int(self.headers["Content-Length"]))
        post = Post(self.path, {name.lower(): text for name, text in self.headers.items()}, body)
        self.server.posts.append(post)
        answer = self.server.answer(post)
        self.send_response(answer.status)
        for name, text in ({"Content-Length": len(answer.body)} | answer.headers).items():
            self.send_header(name, str(text))
        self.end_headers()
        self.wfile.write(answer.body)

    def handle(self):
        # Settle hangs up on what is slow or long, and when it is killed.
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass


class Endpoint(ThreadingHTTPServer):
    """Keeps every post, and replies with what `answer(post)` gives."""

    request_queue_size = 256

    def __init__(self, tls=None, host=LOOPBACK):
        super().__init__((host, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}/paid"
        self.posts = []
        self.answer = lambda _: Answer()
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_close(self):
        self.released.set()
        self.shutdown()
        super().server_close()

    def hang(self, _post):
        """An `answer` that succeeds only once `released` is set."""
        self.released.wait()
        return Answer()

    def wait_for(self, count):
        wait_until(lambda: len(self.posts) >= count, f"{count} posts")
        return list(self.posts)

    def bodies(self):
        return [post.body for post in list(self.posts)]
