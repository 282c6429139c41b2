"""Bounded waits."""

import time

# Seconds. Generous, because only a failing test waits this long.
PATIENCE = 30


def wait_until(condition, what):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {PATIENCE} s for {what}"
        time.sleep(0.01)
    return value
