"""Stock Java clients, of the same release as RocketMQ."""

from collections import defaultdict

ROLES = ("orderly", "concurrent")
CUSTOMERS = 10


class Shop:
    """See Shop.java."""

    def __init__(self, process):
        self._process = process

    def run(self, name_server, sent, wanted):
        """Sends, and consumes until each role has all that is wanted. Gives what each took."""
        self._tell(f"{name_server} {sent.start} {sent.stop} {wanted.stop}")
        taken = defaultdict(list)
        missing = {(role, order) for role in ROLES for order in wanted}
        for line in self._process.stdout:
            role, *numbers = line.split() or [""]
            if role == "stopped":
                return taken
            if role not in ROLES:
                print(line, end="")
                continue
            order, queue = map(int, numbers)
            taken[role].append((order, queue))
            if missing == {(role, order)}:
                self._tell("stop")
            missing.discard((role, order))
        raise AssertionError(f"the clients never got {sorted(missing)}")

    def _tell(self, line):
        print(line, file=self._process.stdin, flush=True)
