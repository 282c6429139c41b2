"""Waits that outlast an election, which a loaded machine can cause at any moment."""

import time
from http.client import HTTPException

# Seconds. A stock client can take a minute to notice a new leader, and only a failure waits longer.
PATIENCE = 150

NO_ANSWER = (OSError, HTTPException)


def retried(action):
    """Returns what `action()` does, once it gets an answer and its assertions hold."""
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return action()
        except (AssertionError, *NO_ANSWER):
            if time.monotonic() > deadline:
                raise
        time.sleep(0.2)


def eventually(condition, what):
    """Returns the first true value of `condition()`."""

    def demand():
        value = condition()
        assert value, f"waited {PATIENCE} s for {what}"
        return value

    return retried(demand)


def await_none(remaining, what):
    """Waits until `remaining()` is empty."""

    def demand():
        left = sorted(remaining())
        assert not left, f"{len(left)} {what}, such as {left[:10]}"

    retried(demand)
