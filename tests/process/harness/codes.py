"""The remoting protocol's request and result codes."""

from enum import IntEnum


class Request(IntEnum):
    SEND = 10
    PULL = 11
    QUERY_OFFSET = 14
    COMMIT_OFFSET = 15
    CREATE_TOPIC = 17
    BROKER_CONFIG = 26
    MAX_OFFSET = 30
    HEARTBEAT = 34
    SEND_BACK = 36
    LIST_CONSUMERS = 38
    CONSUMERS_CHANGED = 40
    LOCK_QUEUES = 41
    UNLOCK_QUEUES = 42
    ROUTE = 105
    POP = 200050


class Result(IntEnum):
    SUCCESS = 0
    SYSTEM_ERROR = 1
    UNSUPPORTED = 3
    FLUSH_DISK_TIMEOUT = 10
    SLAVE_UNAVAILABLE = 11
    FLUSH_SLAVE_TIMEOUT = 12
    ILLEGAL_MESSAGE = 13
    UNAVAILABLE = 14
    NO_NEW_MESSAGE = 19
    PULL_AGAIN = 20
    OFFSET_MOVED = 21
    NOT_FOUND = 22
    BAD_PARAMETER = 29


TAKEN_AS_STORED = {
    Result.SUCCESS,
    Result.FLUSH_DISK_TIMEOUT,
    Result.SLAVE_UNAVAILABLE,
    Result.FLUSH_SLAVE_TIMEOUT,
}
