"""A lock by SET NX. It has no fencing token, so it can save work but cannot protect data."""

import secrets

from redis import Redis  # type: ignore[import-not-found]

UNLOCK = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end"


def try_lock(redis: Redis, name: str, ttl_ms: int) -> str | None:
    secret = secrets.token_hex(16)
    return secret if redis.set(name, secret, nx=True, px=ttl_ms) else None


def unlock(redis: Redis, name: str, secret: str) -> bool:
    """A plain DEL would free the lock of whoever took it after ours ran out."""
    return bool(redis.eval(UNLOCK, 1, name, secret))
