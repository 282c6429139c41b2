"""A callback, with the requests that tests make about it."""

import itertools

from .waiting import wait_until

_NUMBERS = itertools.count()


class Callback:
    """Has a topic of its own, unless it is given one. Messages may be sent before `add`."""

    def __init__(self, api, topic=None):
        self.api = api
        self.name = f"callback-{next(_NUMBERS)}"
        self.topic = topic or f"for-{self.name}"
        self.path = f"/v1/callbacks/{self.name}"
        self.secret = None

    def add(self, url, **settings):
        named = {"name": self.name, "topic": self.topic, "url": url}
        self.secret = self.api.post("/v1/callbacks", **named | settings).get("secret")
        return self

    def send(self, body=b"paid", **options):
        """Returns the message's id."""
        return self.api.send(body, self.topic, **options)["id"]

    def send_numbers(self, count):
        bodies = [b"%d" % number for number in range(count)]
        for body in bodies:
            self.send(body)
        return bodies

    def do(self, action, **fields):
        return self.api.post(f"{self.path}/{action}", **fields)

    def show(self):
        return self.api.get(self.path)

    def wait_until_idle(self):
        """Messages that wait for a retry do not count."""
        wait_until(lambda: self.show()["backlog"] == 0, "the backlog to drain")

    def wait_for_attempts(self, count):
        return self._wait_for(count, "attempts", lambda: self.api.get(f"{self.path}/attempts"))

    def wait_for_parked(self, count=1):
        return self._wait_for(count, "parked messages", self.api.parked)

    @staticmethod
    def _wait_for(count, what, listing):
        wait_until(lambda: len(listing()) >= count, f"{count} {what}")
        return listing()
